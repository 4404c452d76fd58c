#include "harness/peers/vulkan/device.h"

#include <dlfcn.h>
#include <stdlib.h>

bool vulkan_check(VkResult result, const char *what, struct error *error)
{
    return result >= VK_SUCCESS || fail(error, "the driver cannot %s (VkResult %d)", what, result);
}

static bool create_instance(struct vulkan *v, struct error *error)
{
    void *loader = dlopen("libvulkan.so.1", RTLD_NOW);
    if (!loader)
        return fail(error, "%s", dlerror());
    v->find = (PFN_vkGetInstanceProcAddr)dlsym(loader, "vkGetInstanceProcAddr");
    /* Mesa's layer that orders the devices would connect to the display. */
    setenv("NODEVICE_SELECT", "1", true);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", true);
    VkApplicationInfo *application =
        VULKAN_INFO(VkApplicationInfo, APPLICATION_INFO, .apiVersion = VK_API_VERSION_1_3);
    VkInstanceCreateInfo *info =
        VULKAN_INFO(VkInstanceCreateInfo, INSTANCE_CREATE_INFO, .pApplicationInfo = application);
    return vulkan_check(VULKAN(v, vkCreateInstance)(info, nullptr, &v->instance), "start", error);
}

static bool choose_device(struct arena *arena, struct vulkan *v, VkDriverId wanted,
                          struct error *error)
{
    VkPhysicalDevice devices[64];
    uint32_t count = COUNT_OF(devices);
    if (!vulkan_check(VULKAN(v, vkEnumeratePhysicalDevices)(v->instance, &count, devices),
                      "list its devices", error))
        return false;
    for (uint32_t i = 0; i < count; i++) {
        VkPhysicalDeviceSubgroupSizeControlProperties *lanes =
            VULKAN_INFO(VkPhysicalDeviceSubgroupSizeControlProperties,
                        PHYSICAL_DEVICE_SUBGROUP_SIZE_CONTROL_PROPERTIES, .pNext = nullptr);
        /* NOLINTNEXTLINE(*-enum-default-initialization): Vulkan fills it */
        VkPhysicalDeviceDriverProperties *driver = VULKAN_INFO(
            VkPhysicalDeviceDriverProperties, PHYSICAL_DEVICE_DRIVER_PROPERTIES, .pNext = lanes);
        VkPhysicalDeviceProperties2 *about =
            VULKAN_INFO(VkPhysicalDeviceProperties2, PHYSICAL_DEVICE_PROPERTIES_2, .pNext = driver);
        VULKAN(v, vkGetPhysicalDeviceProperties2)(devices[i], about);
        if (driver->driverID != wanted)
            continue;
        v->physical = devices[i];
        v->least_lanes = lanes->minSubgroupSize;
        v->push_bytes = about->properties.limits.maxPushConstantsSize;
        v->driver = arena_printf(arena, "%s, %s, %s", driver->driverName, driver->driverInfo,
                                 about->properties.deviceName);
        return true;
    }
    return fail(error, "Vulkan offers no device of this driver");
}

static bool choose_queue(struct vulkan *v, struct error *error)
{
    VkQueueFamilyProperties families[16];
    uint32_t count = COUNT_OF(families);
    VULKAN(v, vkGetPhysicalDeviceQueueFamilyProperties)(v->physical, &count, families);
    for (v->queue_family = 0; v->queue_family < count; v->queue_family++)
        if (families[v->queue_family].queueFlags & VK_QUEUE_COMPUTE_BIT)
            return true;
    return fail(error, "the device has no compute queue");
}

static bool create_device(struct vulkan *v, bool statistics, struct error *error)
{
    void *reports =
        VULKAN_INFO(VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR,
                    PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR, .pNext = nullptr);
    VkPhysicalDeviceVulkan13Features *newest =
        VULKAN_INFO(VkPhysicalDeviceVulkan13Features, PHYSICAL_DEVICE_VULKAN_1_3_FEATURES,
                    .pNext = statistics ? reports : nullptr);
    void *chain = VULKAN_INFO(VkPhysicalDeviceVulkan12Features, PHYSICAL_DEVICE_VULKAN_1_2_FEATURES,
                              .pNext = newest);
    chain = VULKAN_INFO(VkPhysicalDeviceVulkan11Features, PHYSICAL_DEVICE_VULKAN_1_1_FEATURES,
                        .pNext = chain);
    VkPhysicalDeviceFeatures2 *features =
        VULKAN_INFO(VkPhysicalDeviceFeatures2, PHYSICAL_DEVICE_FEATURES_2, .pNext = chain);
    VULKAN(v, vkGetPhysicalDeviceFeatures2)(v->physical, features);
    features->features.robustBufferAccess = newest->robustImageAccess = VK_FALSE;

    VkDeviceQueueCreateInfo *queue = VULKAN_INFO(VkDeviceQueueCreateInfo, DEVICE_QUEUE_CREATE_INFO,
                                                 .queueFamilyIndex = v->queue_family,
                                                 .queueCount = 1, .pQueuePriorities = &(float){1});
    const char *extension = VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME;
    VkDeviceCreateInfo *info =
        VULKAN_INFO(VkDeviceCreateInfo, DEVICE_CREATE_INFO, .pNext = features,
                    .queueCreateInfoCount = 1, .pQueueCreateInfos = queue,
                    .enabledExtensionCount = statistics, .ppEnabledExtensionNames = &extension);
    return vulkan_check(VULKAN(v, vkCreateDevice)(v->physical, info, nullptr, &v->device),
                        "open its device", error);
}

bool vulkan_open(struct arena *arena, VkDriverId driver, bool statistics, struct vulkan *vulkan,
                 struct error *error)
{
    *vulkan = (struct vulkan){};
    return create_instance(vulkan, error) && choose_device(arena, vulkan, driver, error) &&
           choose_queue(vulkan, error) && create_device(vulkan, statistics, error);
}

static bool create_layout(const struct vulkan *v, struct compute_pipeline *p, struct error *error)
{
    for (uint32_t set = 0; set < p->bindings->set_count; set++) {
        VkDescriptorSetLayoutCreateInfo *info =
            VULKAN_INFO(VkDescriptorSetLayoutCreateInfo, DESCRIPTOR_SET_LAYOUT_CREATE_INFO,
                        .bindingCount = p->bindings->sets[set].count,
                        .pBindings = p->bindings->sets[set].items);
        if (!vulkan_check(
                VULKAN(v, vkCreateDescriptorSetLayout)(v->device, info, nullptr, &p->sets[set]),
                "lay out a descriptor set", error))
            return false;
    }
    VkPushConstantRange push = {VK_SHADER_STAGE_COMPUTE_BIT, 0, v->push_bytes};
    VkPipelineLayoutCreateInfo *info =
        VULKAN_INFO(VkPipelineLayoutCreateInfo, PIPELINE_LAYOUT_CREATE_INFO,
                    .setLayoutCount = p->bindings->set_count, .pSetLayouts = p->sets,
                    .pushConstantRangeCount = 1, .pPushConstantRanges = &push);
    return vulkan_check(VULKAN(v, vkCreatePipelineLayout)(v->device, info, nullptr, &p->layout),
                        "lay out the pipeline", error);
}

bool vulkan_compile(const struct vulkan *v, struct compute_pipeline *p, struct error *error)
{
    VkShaderModuleCreateInfo *module =
        VULKAN_INFO(VkShaderModuleCreateInfo, SHADER_MODULE_CREATE_INFO, .codeSize = p->module.size,
                    .pCode = (const void *)p->module.data);
    if (!create_layout(v, p, error) ||
        !vulkan_check(VULKAN(v, vkCreateShaderModule)(v->device, module, nullptr, &p->code),
                      "take the module", error))
        return false;
    void *lanes = VULKAN_INFO(VkPipelineShaderStageRequiredSubgroupSizeCreateInfo,
                              PIPELINE_SHADER_STAGE_REQUIRED_SUBGROUP_SIZE_CREATE_INFO,
                              .requiredSubgroupSize = p->lanes);
    VkPipelineShaderStageCreateInfo *stage =
        VULKAN_INFO(VkPipelineShaderStageCreateInfo, PIPELINE_SHADER_STAGE_CREATE_INFO,
                    .pNext = p->lanes ? lanes : nullptr, .stage = VK_SHADER_STAGE_COMPUTE_BIT,
                    .module = p->code, .pName = p->entry);
    VkComputePipelineCreateInfo *info =
        VULKAN_INFO(VkComputePipelineCreateInfo, COMPUTE_PIPELINE_CREATE_INFO, .flags = p->flags,
                    .stage = *stage, .layout = p->layout);
    return vulkan_check(VULKAN(v, vkCreateComputePipelines)(v->device, VK_NULL_HANDLE, 1, info,
                                                            nullptr, &p->pipeline),
                        "compile the shader", error);
}

void vulkan_discard(const struct vulkan *v, const struct compute_pipeline *p)
{
    VULKAN(v, vkDestroyPipeline)(v->device, p->pipeline, nullptr);
    VULKAN(v, vkDestroyShaderModule)(v->device, p->code, nullptr);
    VULKAN(v, vkDestroyPipelineLayout)(v->device, p->layout, nullptr);
    for (uint32_t set = 0; set < p->bindings->set_count; set++)
        VULKAN(v, vkDestroyDescriptorSetLayout)(v->device, p->sets[set], nullptr);
}
