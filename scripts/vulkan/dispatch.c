/* Runs one workgroup of a compute shader on lavapipe.
 *
 * Usage: dispatch MODULE.spv BUFFER...
 *
 * The files are the storage buffers of set 0, from binding 0 up, and are rewritten in place.
 * Vulkan's objects end with the process. */
#include "harness/peers/vulkan/device.h"
#include "util/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int MAX_BUFFERS = 8;

#define MUST(call) must((call) == VK_SUCCESS, #call)

struct job {
    struct vulkan vulkan;
    uint32_t buffer_count;
    VkDescriptorBufferInfo buffers[MAX_BUFFERS];
    void *mapped[MAX_BUFFERS];
    struct compute_pipeline compute;
    VkDescriptorSet set;
};

static void must(bool held, const char *what)
{
    if (held)
        return;
    (void)fprintf(stderr, "dispatch: failed: %s\n", what);
    exit(EXIT_FAILURE);
}

static uint32_t host_memory_type(VkPhysicalDevice physical, uint32_t allowed)
{
    VkMemoryPropertyFlags wanted =
        VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
    VkPhysicalDeviceMemoryProperties memory;
    vkGetPhysicalDeviceMemoryProperties(physical, &memory);
    uint32_t type = 0;
    while (type < memory.memoryTypeCount &&
           !(allowed >> type & 1 && (memory.memoryTypes[type].propertyFlags & wanted) == wanted))
        type++;
    must(type < memory.memoryTypeCount, "finding memory that the host can map");
    return type;
}

static void add_buffer(struct job *job, struct bytes content)
{
    VkBuffer buffer;
    VkBufferCreateInfo *info =
        VULKAN_INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = content.size,
                    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    MUST(vkCreateBuffer(job->vulkan.device, info, nullptr, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(job->vulkan.device, buffer, &needs);
    VkDeviceMemory memory;
    VkMemoryAllocateInfo *allocation = VULKAN_INFO(
        VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
        .memoryTypeIndex = host_memory_type(job->vulkan.physical, needs.memoryTypeBits));
    MUST(vkAllocateMemory(job->vulkan.device, allocation, nullptr, &memory));
    MUST(vkBindBufferMemory(job->vulkan.device, buffer, memory, 0));
    MUST(vkMapMemory(job->vulkan.device, memory, 0, VK_WHOLE_SIZE, 0,
                     &job->mapped[job->buffer_count]));
    memcpy(job->mapped[job->buffer_count], content.data, content.size);
    job->buffers[job->buffer_count++] = (VkDescriptorBufferInfo){buffer, 0, content.size};
}

static void bind_buffers(struct job *job)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorPool pool;
    VkDescriptorPoolSize size = {type, job->buffer_count};
    VkDescriptorPoolCreateInfo *pool_info =
        VULKAN_INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
                    .poolSizeCount = 1, .pPoolSizes = &size);
    MUST(vkCreateDescriptorPool(job->vulkan.device, pool_info, nullptr, &pool));
    VkDescriptorSetAllocateInfo *allocation = VULKAN_INFO(
        VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
        .descriptorSetCount = 1, .pSetLayouts = job->compute.sets);
    MUST(vkAllocateDescriptorSets(job->vulkan.device, allocation, &job->set));
    for (uint32_t b = 0; b < job->buffer_count; b++) {
        VkWriteDescriptorSet *write = VULKAN_INFO(
            VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = job->set, .dstBinding = b,
            .descriptorCount = 1, .descriptorType = type, .pBufferInfo = &job->buffers[b]);
        vkUpdateDescriptorSets(job->vulkan.device, 1, write, 0, nullptr);
    }
}

static void compile(struct arena *arena, struct job *job, struct bytes module)
{
    struct vulkan_layout *layout = arena_new(arena, struct vulkan_layout, 1);
    struct error error;
    for (uint32_t b = 0; b < job->buffer_count; b++) {
        VkDescriptorSetLayoutBinding binding = {.binding = b,
                                                .descriptorType = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER,
                                                .descriptorCount = 1};
        must(layout_add(arena, layout, 0, binding, &error), error.message);
    }
    job->compute = (struct compute_pipeline){.module = module, .entry = "main", .bindings = layout};
    must(vulkan_compile(&job->vulkan, &job->compute, &error), error.message);
}

static void run(const struct job *job)
{
    VkCommandPool pool;
    VkCommandPoolCreateInfo *pool_info =
        VULKAN_INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO,
                    .queueFamilyIndex = job->vulkan.queue_family);
    MUST(vkCreateCommandPool(job->vulkan.device, pool_info, nullptr, &pool));
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo *allocation =
        VULKAN_INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
                    .commandBufferCount = 1);
    MUST(vkAllocateCommandBuffers(job->vulkan.device, allocation, &commands));

    const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    MUST(vkBeginCommandBuffer(
        commands, VULKAN_INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
    vkCmdBindPipeline(commands, compute, job->compute.pipeline);
    vkCmdBindDescriptorSets(commands, compute, job->compute.layout, 0, 1, &job->set, 0, nullptr);
    vkCmdDispatch(commands, 1, 1, 1);
    VkMemoryBarrier *to_host =
        VULKAN_INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
                    .dstAccessMask = VK_ACCESS_HOST_READ_BIT);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, to_host, 0, nullptr, 0, nullptr);
    MUST(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(job->vulkan.device, job->vulkan.queue_family, 0, &queue);
    VkSubmitInfo *submission = VULKAN_INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1,
                                           .pCommandBuffers = &commands);
    MUST(vkQueueSubmit(queue, 1, submission, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(queue));
}

static struct bytes read_whole(struct arena *arena, const char *path)
{
    struct bytes content = {};
    struct error error;
    must(file_read(arena, path, MAX_FILE_BYTES, &content, &error), error.message);
    must(content.size > 0, arena_printf(arena, "%s is empty", path));
    return content;
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 2 + MAX_BUFFERS) {
        (void)fprintf(stderr, "usage: dispatch MODULE.spv BUFFER... (at most %d)\n", MAX_BUFFERS);
        return 2;
    }
    struct arena arena = {};
    struct job job = {};
    struct error error;
    must(vulkan_open(&arena, VK_DRIVER_ID_MESA_LLVMPIPE, false, &job.vulkan, &error),
         error.message);
    for (int a = 2; a < argc; a++)
        add_buffer(&job, read_whole(&arena, argv[a]));
    compile(&arena, &job, read_whole(&arena, argv[1]));
    bind_buffers(&job);
    run(&job);
    for (uint32_t b = 0; b < job.buffer_count; b++)
        must(file_write(argv[2 + b], (struct bytes){job.mapped[b], job.buffers[b].range}, &error),
             error.message);
    arena_free(&arena);
    return EXIT_SUCCESS;
}
