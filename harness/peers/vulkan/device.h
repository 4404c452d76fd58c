/* A Vulkan device and compute pipelines on it. The loader is opened at run time, so the program
 * starts without it. A driver can crash or hang: use these in a process of their own, with which
 * the device ends. */
#ifndef HARNESS_PEERS_VULKAN_DEVICE_H
#define HARNESS_PEERS_VULKAN_DEVICE_H

#include "harness/peers/vulkan/layout.h"

/* A pointer to one of Vulkan's structures, with its sType. */
#define VULKAN_INFO(type, name, ...) (&(type){.sType = VK_STRUCTURE_TYPE_##name, __VA_ARGS__})

struct vulkan {
    PFN_vkGetInstanceProcAddr find;
    VkInstance instance;
    VkPhysicalDevice physical;
    VkDevice device;
    uint32_t queue_family;
    uint32_t push_bytes;  /* the most push constants */
    uint32_t least_lanes; /* of a subgroup */
    const char *driver;   /* its name and version, and the device's name */
};

/* One of Vulkan's functions. */
#define VULKAN(vulkan, name) ((PFN_##name)(vulkan)->find((vulkan)->instance, #name))

/* Opens the driver's first device, with all of its core features but robust access. With
 * `statistics`, pipelines can be asked about their code. */
bool vulkan_open(struct arena *arena, VkDriverId driver, bool statistics, struct vulkan *vulkan,
                 struct error *error);

struct compute_pipeline {
    struct bytes module;
    const char *entry;
    const struct vulkan_layout *bindings;
    VkPipelineCreateFlags flags;
    uint32_t lanes; /* the size that a subgroup must have, or 0 for the driver's choice */

    /* Filled by vulkan_compile. */
    VkDescriptorSetLayout sets[MAX_DESCRIPTOR_SETS];
    VkPipelineLayout layout;
    VkShaderModule code;
    VkPipeline pipeline;
};

/* Whether it fails or not, vulkan_discard frees what it made. */
bool vulkan_compile(const struct vulkan *vulkan, struct compute_pipeline *pipeline,
                    struct error *error);
void vulkan_discard(const struct vulkan *vulkan, const struct compute_pipeline *pipeline);

/* Fails with "the driver cannot WHAT" unless the result is a success. */
bool vulkan_check(VkResult result, const char *what, struct error *error);

#endif
