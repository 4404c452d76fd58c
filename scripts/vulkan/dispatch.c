/* Runs one workgroup of a compute shader on the first Vulkan device.
 *
 * Usage: dispatch MODULE.spv BUFFER...
 *
 * The files are the storage buffers of set 0, from binding 0 up, and are rewritten in place. All
 * of the device's features are on. Vulkan's objects end with the process. */
#include "util/file.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <vulkan/vulkan.h>

enum { MAX_BUFFERS = 8 };

#define INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})
#define MUST(call) must((call) == VK_SUCCESS, #call)

struct job {
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t family, buffer_count;
    VkDescriptorBufferInfo buffers[MAX_BUFFERS];
    void *mapped[MAX_BUFFERS];
    VkPipelineLayout layout;
    VkDescriptorSet set;
    VkPipeline pipeline;
};

static void must(bool held, const char *what)
{
    if (held)
        return;
    (void)fprintf(stderr, "dispatch: failed: %s\n", what);
    exit(EXIT_FAILURE);
}

static uint32_t compute_family(VkPhysicalDevice physical)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families), family = 0;
    vkGetPhysicalDeviceQueueFamilyProperties(physical, &count, families);
    while (family < count && !(families[family].queueFlags & VK_QUEUE_COMPUTE_BIT))
        family++;
    must(family < count, "finding a compute queue");
    return family;
}

static void open_device(struct job *job)
{
    VkInstance instance;
    VkApplicationInfo *application =
        INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3);
    MUST(vkCreateInstance(
        INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application), NULL,
        &instance));
    uint32_t count = 1;
    must(vkEnumeratePhysicalDevices(instance, &count, &job->physical) >= 0 && count,
         "finding a device");
    job->family = compute_family(job->physical);

    void *chain =
        INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES, .pNext = NULL);
    chain =
        INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES, .pNext = chain);
    chain =
        INFO(VkPhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES, .pNext = chain);
    chain = INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = chain);
    vkGetPhysicalDeviceFeatures2(job->physical, chain);
    VkDeviceQueueCreateInfo *queue =
        INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO, .queueFamilyIndex = job->family,
             .queueCount = 1, .pQueuePriorities = &(float){1});
    VkDeviceCreateInfo *info = INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = chain,
                                    .queueCreateInfoCount = 1, .pQueueCreateInfos = queue);
    MUST(vkCreateDevice(job->physical, info, NULL, &job->device));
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
    VkBufferCreateInfo *info = INFO(VkBufferCreateInfo, BUFFER_CREATE_INFO, .size = content.size,
                                    .usage = VK_BUFFER_USAGE_STORAGE_BUFFER_BIT);
    MUST(vkCreateBuffer(job->device, info, NULL, &buffer));
    VkMemoryRequirements needs;
    vkGetBufferMemoryRequirements(job->device, buffer, &needs);
    VkDeviceMemory memory;
    VkMemoryAllocateInfo *allocation =
        INFO(VkMemoryAllocateInfo, MEMORY_ALLOCATE_INFO, .allocationSize = needs.size,
             .memoryTypeIndex = host_memory_type(job->physical, needs.memoryTypeBits));
    MUST(vkAllocateMemory(job->device, allocation, NULL, &memory));
    MUST(vkBindBufferMemory(job->device, buffer, memory, 0));
    MUST(vkMapMemory(job->device, memory, 0, VK_WHOLE_SIZE, 0, &job->mapped[job->buffer_count]));
    memcpy(job->mapped[job->buffer_count], content.data, content.size);
    job->buffers[job->buffer_count++] = (VkDescriptorBufferInfo){buffer, 0, content.size};
}

static void bind_buffers(struct job *job)
{
    const VkDescriptorType type = VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    VkDescriptorSetLayoutBinding bindings[MAX_BUFFERS];
    for (uint32_t b = 0; b < job->buffer_count; b++)
        bindings[b] = (VkDescriptorSetLayoutBinding){b, type, 1, VK_SHADER_STAGE_COMPUTE_BIT, NULL};
    VkDescriptorSetLayout set_layout;
    VkDescriptorSetLayoutCreateInfo *set_info =
        INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
             .bindingCount = job->buffer_count, .pBindings = bindings);
    MUST(vkCreateDescriptorSetLayout(job->device, set_info, NULL, &set_layout));
    VkPipelineLayoutCreateInfo *layout_info =
        INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO, .setLayoutCount = 1,
             .pSetLayouts = &set_layout);
    MUST(vkCreatePipelineLayout(job->device, layout_info, NULL, &job->layout));

    VkDescriptorPool pool;
    VkDescriptorPoolSize size = {type, job->buffer_count};
    VkDescriptorPoolCreateInfo *pool_info =
        INFO(VkDescriptorPoolCreateInfo, DESCRIPTOR_POOL_CREATE_INFO, .maxSets = 1,
             .poolSizeCount = 1, .pPoolSizes = &size);
    MUST(vkCreateDescriptorPool(job->device, pool_info, NULL, &pool));
    VkDescriptorSetAllocateInfo *allocation =
        INFO(VkDescriptorSetAllocateInfo, DESCRIPTOR_SET_ALLOCATE_INFO, .descriptorPool = pool,
             .descriptorSetCount = 1, .pSetLayouts = &set_layout);
    MUST(vkAllocateDescriptorSets(job->device, allocation, &job->set));
    for (uint32_t b = 0; b < job->buffer_count; b++) {
        VkWriteDescriptorSet *write =
            INFO(VkWriteDescriptorSet, WRITE_DESCRIPTOR_SET, .dstSet = job->set, .dstBinding = b,
                 .descriptorCount = 1, .descriptorType = type, .pBufferInfo = &job->buffers[b]);
        vkUpdateDescriptorSets(job->device, 1, write, 0, NULL);
    }
}

static void compile(struct job *job, struct bytes code)
{
    VkShaderModule module;
    VkShaderModuleCreateInfo *module_info =
        INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = code.size,
             .pCode = (const void *)code.data);
    MUST(vkCreateShaderModule(job->device, module_info, NULL, &module));
    VkPipelineShaderStageCreateInfo *stage =
        INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
             .stage = VK_SHADER_STAGE_COMPUTE_BIT, .module = module, .pName = "main");
    VkComputePipelineCreateInfo *info =
        INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .stage = *stage,
             .layout = job->layout);
    MUST(vkCreateComputePipelines(job->device, VK_NULL_HANDLE, 1, info, NULL, &job->pipeline));
}

static void run(const struct job *job)
{
    VkCommandPool pool;
    VkCommandPoolCreateInfo *pool_info =
        INFO(VkCommandPoolCreateInfo, COMMAND_POOL_CREATE_INFO, .queueFamilyIndex = job->family);
    MUST(vkCreateCommandPool(job->device, pool_info, NULL, &pool));
    VkCommandBuffer commands;
    VkCommandBufferAllocateInfo *allocation =
        INFO(VkCommandBufferAllocateInfo, COMMAND_BUFFER_ALLOCATE_INFO, .commandPool = pool,
             .commandBufferCount = 1);
    MUST(vkAllocateCommandBuffers(job->device, allocation, &commands));

    const VkPipelineBindPoint compute = VK_PIPELINE_BIND_POINT_COMPUTE;
    MUST(vkBeginCommandBuffer(
        commands, INFO(VkCommandBufferBeginInfo, COMMAND_BUFFER_BEGIN_INFO, .flags = 0)));
    vkCmdBindPipeline(commands, compute, job->pipeline);
    vkCmdBindDescriptorSets(commands, compute, job->layout, 0, 1, &job->set, 0, NULL);
    vkCmdDispatch(commands, 1, 1, 1);
    VkMemoryBarrier *to_host =
        INFO(VkMemoryBarrier, MEMORY_BARRIER, .srcAccessMask = VK_ACCESS_SHADER_WRITE_BIT,
             .dstAccessMask = VK_ACCESS_HOST_READ_BIT);
    vkCmdPipelineBarrier(commands, VK_PIPELINE_STAGE_COMPUTE_SHADER_BIT, VK_PIPELINE_STAGE_HOST_BIT,
                         0, 1, to_host, 0, NULL, 0, NULL);
    MUST(vkEndCommandBuffer(commands));

    VkQueue queue;
    vkGetDeviceQueue(job->device, job->family, 0, &queue);
    VkSubmitInfo *submission =
        INFO(VkSubmitInfo, SUBMIT_INFO, .commandBufferCount = 1, .pCommandBuffers = &commands);
    MUST(vkQueueSubmit(queue, 1, submission, VK_NULL_HANDLE));
    MUST(vkQueueWaitIdle(queue));
}

static struct bytes read_whole(struct arena *arena, const char *path)
{
    struct bytes content = {0};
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
    struct arena arena = {0};
    struct job job = {0};
    open_device(&job);
    for (int a = 2; a < argc; a++)
        add_buffer(&job, read_whole(&arena, argv[a]));
    bind_buffers(&job);
    compile(&job, read_whole(&arena, argv[1]));
    run(&job);
    for (uint32_t b = 0; b < job.buffer_count; b++) {
        struct error error;
        must(file_write(argv[2 + b], (struct bytes){job.mapped[b], job.buffers[b].range}, &error),
             error.message);
    }
    arena_free(&arena);
    return EXIT_SUCCESS;
}
