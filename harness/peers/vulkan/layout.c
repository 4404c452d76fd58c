#include "harness/peers/vulkan/layout.h"

#include "corpus/spirv/module.h"

constexpr int UNSIZED_LENGTH = 1024; /* of an array of descriptors whose length the program sets */
constexpr int MAX_DESCRIPTORS = 1 << 20;
constexpr int MAX_BINDING = 1 << 16;
constexpr int MAX_DIMENSIONS = 8;

#define NO_DESCRIPTOR VK_DESCRIPTOR_TYPE_MAX_ENUM

struct reflector {
    struct module module;
    uint32_t *definition; /* of each type and constant: its instruction, or NONE */
};

static bool is_part_of_combined(VkDescriptorType type)
{
    return type == VK_DESCRIPTOR_TYPE_SAMPLER || type == VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE ||
           type == VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
}

bool layout_add(struct arena *arena, struct vulkan_layout *layout, uint32_t set,
                VkDescriptorSetLayoutBinding binding, struct error *error)
{
    if (set >= MAX_DESCRIPTOR_SETS || binding.binding >= MAX_BINDING)
        return fail(error, "set %u, binding %u is past the limit of %d sets of %d bindings", set,
                    binding.binding, MAX_DESCRIPTOR_SETS, MAX_BINDING);
    layout->set_count = MAX(layout->set_count, set + 1);
    binding.stageFlags = VK_SHADER_STAGE_COMPUTE_BIT;
    for (uint32_t i = 0; i < layout->sets[set].count; i++) {
        VkDescriptorSetLayoutBinding *known = &layout->sets[set].items[i];
        if (known->binding != binding.binding)
            continue;
        known->descriptorCount = MAX(known->descriptorCount, binding.descriptorCount);
        if (known->descriptorType == binding.descriptorType)
            return true;
        if (!is_part_of_combined(known->descriptorType) ||
            !is_part_of_combined(binding.descriptorType))
            return fail(error, "set %u, binding %u has variables of different descriptor types",
                        set, binding.binding);
        known->descriptorType = VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER;
        return true;
    }
    array_push(arena, &layout->sets[set], binding);
    return true;
}

static uint32_t word(struct spirv_instruction in, uint32_t at)
{
    return (uint32_t)literal_number(in, at, 32);
}

/* An OpNop where there is none. */
static struct spirv_instruction defined(const struct reflector *r, uint32_t id)
{
    return id < r->module.bound && r->definition[id] != NONE
               ? r->module.instructions.items[r->definition[id]]
               : (struct spirv_instruction){};
}

static VkDescriptorType image_descriptor(struct spirv_instruction image, VkDescriptorType sampled)
{
    constexpr int DIMENSION_WORD = 3;
    constexpr int SAMPLED_WORD = 7;
    constexpr int FOR_STORAGE = 2;
    bool storage = word(image, SAMPLED_WORD) == FOR_STORAGE;
    if (word(image, DIMENSION_WORD) == SpvDimBuffer)
        return storage ? VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER
                       : VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER;
    return storage ? VK_DESCRIPTOR_TYPE_STORAGE_IMAGE : sampled;
}

/* The Vulkan specification's table "Shader Resource and Storage Class Correspondence". */
static VkDescriptorType descriptor_of(const struct reflector *r, uint32_t storage_class,
                                      struct spirv_instruction type)
{
    if (storage_class == SpvStorageClassStorageBuffer)
        return VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
    if (storage_class == SpvStorageClassUniform)
        return is_decorated(&r->module, word(type, 1), NONE, SpvDecorationBufferBlock)
                   ? VK_DESCRIPTOR_TYPE_STORAGE_BUFFER
                   : VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER;
    if (storage_class != SpvStorageClassUniformConstant)
        return NO_DESCRIPTOR;
    switch (type.opcode) {
    case SpvOpTypeSampler:
        return VK_DESCRIPTOR_TYPE_SAMPLER;
    case SpvOpTypeImage:
        return image_descriptor(type, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE);
    case SpvOpTypeSampledImage:
        return image_descriptor(defined(r, word(type, 2)),
                                VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER);
    case SpvOpTypeAccelerationStructureKHR:
        return VK_DESCRIPTOR_TYPE_ACCELERATION_STRUCTURE_KHR;
    default:
        return NO_DESCRIPTOR;
    }
}

static bool add_variable(struct arena *arena, const struct reflector *r,
                         struct spirv_instruction variable, struct vulkan_layout *layout,
                         struct error *error)
{
    uint32_t id = word(variable, 2), storage_class = word(variable, 3);
    if (storage_class != SpvStorageClassUniformConstant &&
        storage_class != SpvStorageClassUniform && storage_class != SpvStorageClassStorageBuffer &&
        storage_class != SpvStorageClassAtomicCounter)
        return true;
    struct spirv_instruction type = defined(r, word(defined(r, word(variable, 1)), 3));
    uint64_t count = 1;
    for (int depth = 0; depth < MAX_DIMENSIONS && count <= MAX_DESCRIPTORS &&
                        (type.opcode == SpvOpTypeArray || type.opcode == SpvOpTypeRuntimeArray);
         depth++) {
        struct spirv_instruction length = defined(r, word(type, 3));
        count *= length.opcode == SpvOpConstant ? word(length, 3) : UNSIZED_LENGTH;
        type = defined(r, word(type, 2));
    }
    VkDescriptorSetLayoutBinding binding = {
        .binding = decoration(&r->module, id, NONE, SpvDecorationBinding, 0),
        .descriptorType = descriptor_of(r, storage_class, type),
        .descriptorCount = (uint32_t)count};
    if (binding.descriptorType == NO_DESCRIPTOR)
        return fail(error, "a uniform outside a block or an atomic counter is OpenGL's, and has no "
                           "Vulkan descriptor");
    if (count > MAX_DESCRIPTORS)
        return fail(error, "binding %u has over %d descriptors", binding.binding, MAX_DESCRIPTORS);
    return layout_add(arena, layout,
                      decoration(&r->module, id, NONE, SpvDecorationDescriptorSet, 0), binding,
                      error);
}

bool layout_of_module(struct arena *arena, struct bytes module, struct vulkan_layout *layout,
                      struct error *error)
{
    struct reflector r;
    *layout = (struct vulkan_layout){};
    if (!module_read(arena, module, &r.module, error))
        return false;
    r.definition = arena_ids(arena, r.module.bound);
    for (uint32_t at = 0; at < r.module.instructions.count; at++) {
        struct spirv_instruction in = r.module.instructions.items[at];
        bool is_type = (in.opcode >= SpvOpTypeVoid && in.opcode <= SpvOpTypePointer) ||
                       in.opcode == SpvOpTypeAccelerationStructureKHR;
        uint32_t id = is_type ? word(in, 1) : in.opcode == SpvOpConstant ? word(in, 2) : NONE;
        if (id < r.module.bound)
            r.definition[id] = at;
        if (in.opcode == SpvOpVariable && !add_variable(arena, &r, in, layout, error))
            return false;
    }
    return true;
}
