/* The descriptors that a module needs. A driver takes a pipeline's layout on trust: it crashes
 * where a binding is missing, and makes other code where one has the wrong type. */
#ifndef HARNESS_PEERS_VULKAN_LAYOUT_H
#define HARNESS_PEERS_VULKAN_LAYOUT_H

#include "util/error.h"
#include "util/text.h"

#include <vulkan/vulkan_core.h>

constexpr int MAX_DESCRIPTOR_SETS = 32;

struct vulkan_layout {
    uint32_t set_count;
    ARRAY(VkDescriptorSetLayoutBinding) sets[MAX_DESCRIPTOR_SETS];
};

/* Variables may share a binding if one descriptor can serve them all. */
bool layout_add(struct arena *arena, struct vulkan_layout *layout, uint32_t set,
                VkDescriptorSetLayoutBinding binding, struct error *error);

/* Of a module whose specialization constants have been folded. Messages do not name the file. */
bool layout_of_module(struct arena *arena, struct bytes module, struct vulkan_layout *layout,
                      struct error *error);

#endif
