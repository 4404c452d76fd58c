/* Expected types are those that the Vulkan specification gives for each GLSL declaration. */
#include "corpus/import.h"
#include "harness/peers/vulkan/layout.h"
#include "tests/support/testing.h"
#include "util/random.h"

static struct bytes module_with(struct arena *arena, const char *constant)
{
    struct import_options options = {.constants = {&constant, 1, 1}, .module_only = true};
    struct imported_shader shader;
    struct error error;
    assert_ok(import_one(arena, "tests/harness/peers/descriptors.comp", &options, &shader, &error),
              error);
    return shader.module;
}

static uint32_t count_at(const struct vulkan_layout *layout, uint32_t set, uint32_t binding,
                         VkDescriptorType type)
{
    for (uint32_t i = 0; i < layout->sets[set].count; i++) {
        const VkDescriptorSetLayoutBinding *found = &layout->sets[set].items[i];
        if (found->binding == binding && found->descriptorType == type)
            return found->descriptorCount;
    }
    return 0;
}

TEST(each_variable_gets_its_descriptor)
{
    struct arena arena = {};
    struct vulkan_layout layout;
    struct error error;
    assert_ok(layout_of_module(&arena, module_with(&arena, "0=6"), &layout, &error), error);
    assert_int_equal(layout.set_count, 3);
    assert_int_equal(layout.sets[0].count, 6);
    assert_int_equal(layout.sets[1].count, 0);
    assert_int_equal(layout.sets[2].count, 3);
    assert_int_equal(count_at(&layout, 0, 0, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER), 1);
    assert_int_equal(count_at(&layout, 0, 1, VK_DESCRIPTOR_TYPE_UNIFORM_BUFFER), 6 + 1);
    assert_int_equal(count_at(&layout, 0, 2, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER), 1);
    assert_true(count_at(&layout, 0, 3, VK_DESCRIPTOR_TYPE_SAMPLED_IMAGE) > 1);
    assert_int_equal(count_at(&layout, 0, 4, VK_DESCRIPTOR_TYPE_SAMPLER), 1);
    assert_int_equal(count_at(&layout, 0, 5, VK_DESCRIPTOR_TYPE_COMBINED_IMAGE_SAMPLER), 1);
    assert_int_equal(count_at(&layout, 2, 7, VK_DESCRIPTOR_TYPE_STORAGE_IMAGE), 1);
    assert_int_equal(count_at(&layout, 2, 8, VK_DESCRIPTOR_TYPE_STORAGE_TEXEL_BUFFER), 1);
    assert_int_equal(count_at(&layout, 2, 9, VK_DESCRIPTOR_TYPE_UNIFORM_TEXEL_BUFFER), 1);
    arena_free(&arena);
}

TEST(what_no_descriptor_can_serve_is_refused)
{
    struct arena arena = {};
    struct vulkan_layout layout = {};
    struct error error;
    VkDescriptorSetLayoutBinding binding = {3, VK_DESCRIPTOR_TYPE_STORAGE_BUFFER, 1, 0, nullptr};
    assert_ok(layout_add(&arena, &layout, 1, binding, &error), error);
    binding.descriptorType = VK_DESCRIPTOR_TYPE_SAMPLER;
    assert_false(layout_add(&arena, &layout, 1, binding, &error));
    assert_contains(error.message, "set 1, binding 3 has variables of different");
    assert_false(layout_add(&arena, &layout, MAX_DESCRIPTOR_SETS, binding, &error));
    assert_contains(error.message, "past the limit");
    arena_free(&arena);
}

TEST(a_damaged_module_gives_a_layout_or_an_error)
{
    struct arena arena = {};
    struct bytes module = module_with(&arena, "0=2");
    struct seeds seeds = test_seeds(2000);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena scratch = {};
        struct random random = {seed};
        uint32_t *words = arena_copy(&scratch, module.data, module.size);
        words[random_below(&random, (uint32_t)module.size / 4)] = random_below(&random, 200);
        struct vulkan_layout layout;
        struct error error = {""};
        if (layout_of_module(&scratch, (struct bytes){(char *)words, module.size}, &layout, &error))
            assert_in_range(layout.set_count, 0, MAX_DESCRIPTOR_SETS);
        else
            assert_true(*error.message);
        arena_free(&scratch);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_variable_gets_its_descriptor),
        cmocka_unit_test(what_no_descriptor_can_serve_is_refused),
        cmocka_unit_test(a_damaged_module_gives_a_layout_or_an_error),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
