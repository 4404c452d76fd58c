#include "tests/support/allocated.h"

static uint32_t waves_on(const char *name, uint32_t regs)
{
    struct arena arena = {};
    struct target target = target_from(&arena, name);
    uint32_t waves = target_occupancy(&target, &(struct function){}, regs).waves;
    arena_free(&arena);
    return waves;
}

TEST(generic_has_1024_over_regs_waves_and_at_most_16)
{
    for (uint32_t regs = 1; regs <= 1100; regs += 7)
        assert_int_equal(waves_on("generic", regs), MAX(MIN(1024 / regs, 16), 1));
}

TEST(occupancy_steps_are_the_hardware_s)
{
    static const uint32_t halves_and_threads[][2] = {
        {104, 1024}, {112, 896}, {128, 832}, {136, 768}, {144, 704},
        {160, 640},  {184, 576}, {208, 512}, {232, 448}, {256, 384}};
    for (size_t n = 0; n < COUNT_OF(halves_and_threads); n++) {
        const uint32_t *step = halves_and_threads[n];
        assert_int_equal(waves_on("apple-agx", step[0] / 2) * 32, step[1]);
        assert_int_equal(waves_on("apple-agx", n ? halves_and_threads[n - 1][0] / 2 + 1 : 1) * 32,
                         step[1]);
    }
    assert_int_equal(waves_on("mali-valhall", 32), 2 * waves_on("mali-valhall", 33));
    assert_int_equal(waves_on("intel-gen9", 128), 7);
    assert_int_equal(waves_on("intel-gen9-simd32", 1), 7);
}

TEST(a_budget_above_the_target_s_is_refused)
{
    static const struct {
        const char *name;
        uint32_t budget, steps;
    } rows[] = {{"mali-valhall", 64, 2},
                {"intel-gen9", 128, 1},
                {"intel-gen9-simd8", 128, 1},
                {"intel-gen9-simd16", 64, 1},
                {"intel-gen9-simd32", 32, 1},
                {"APPLE-AGX", 128, 10},
                {"[registers]\nbudget = 40\npool = 256\ngranule = 4\nmax_waves = 10", 40, 5}};
    struct arena arena = {};
    struct error error;
    for (size_t n = 0; n < COUNT_OF(rows); n++) {
        struct target target = target_from(&arena, rows[n].name);
        assert_true(target_allows(&target, rows[n].budget, &error));
        assert_false(target_allows(&target, rows[n].budget + 1, &error));
        id_array budgets = target_budgets(&arena, &target);
        assert_int_equal(budgets.count, rows[n].steps);
        assert_int_equal(array_last(&budgets), rows[n].budget);
    }
    arena_free(&arena);
}

TEST(workgroups_and_shared_memory_cap_the_waves)
{
    struct arena arena = {};
    struct target target = target_from(&arena, "generic");
    /* 64 waves in a core hold two groups of 24, which is 12 on each of its 4 SIMDs. */
    struct function f = {.about = {.workgroup_x = 32, .workgroup_y = 24}};
    assert_int_equal(target_occupancy(&target, &f, 16).waves, 12);
    assert_int_equal(target_occupancy(&target, &f, 16).limit, LIMIT_WORKGROUP);
    /* 64 KiB hold three groups of 8 waves. */
    f.about = (struct function_attributes){.workgroup_x = 256, .shared_bytes = 20000};
    assert_int_equal(target_occupancy(&target, &f, 16).waves, 6);
    assert_int_equal(target_occupancy(&target, &f, 16).limit, LIMIT_SHARED_MEMORY);
    assert_int_equal(target_occupancy(&target, &f, 256).waves, 4);
    assert_int_equal(target_occupancy(&target, &f, 256).limit, LIMIT_REGISTERS);
    arena_free(&arena);
}

TEST(a_file_changes_only_what_it_names)
{
    struct arena arena = {};
    struct target target =
        target_from(&arena, "[Target]\r\nBase = apple-agx\r\n[prices]\r\n\tSTORE=7 ; dear\r\n"
                            "[frequency]\r\nloop_weights = 8, 4 2\r\n");
    assert_true(target.registers.aligned);
    assert_int_equal(target.registers.budget, 128);
    assert_near(target.prices.store, 7);
    assert_near(target.prices.remat_const, 0.25);
    assert_near(target.frequency_model.loop_weights[1], 4);
    assert_near(target.frequency_model.loop_weights[3], 2);

    struct error error;
    struct target generic = target_from(&arena, "generic");
    assert_ok(target_parse(&arena, "stored", generic.text, &target, &error), error);
    assert_memory_equal(&target.prices, &GENERIC_PRICES, sizeof target.prices);
    arena_free(&arena);
}

TEST(a_wrong_key_or_value_is_refused_with_its_line)
{
    static const char *const rows[][2] = {
        {"[registers]\n\nbudgte = 3", "t.ini:3: unknown key 'budgte'"},
        {"[registrs]\nbudget = 3", "t.ini:2: unknown section"},
        {"budget = 3", "t.ini:1: 'budget' comes before any [section]"},
        {"[prices]\nbudget = 3", "t.ini:2: 'budget' belongs in [registers]"},
        {"[registers]\nbudget = 0", "t.ini:2: budget: '0' is not"},
        {"[registers]\nbudget = 8\nbudget = 9", "t.ini:3: 'budget' was already given on line 2"},
        {"[registers]\naligned = perhaps", "t.ini:2: aligned:"},
        {"[registers]\noccupancy = 32:4, 64", "t.ini:2: occupancy: expected pairs"},
        {"[registers]\noccupancy = 32:4, 64:8", "t.ini:2: occupancy: registers must rise"},
        {"[registers]\noccupancy = 32:4\nbudget = 33", "t.ini:3: the budget is 33"},
        {"[registers]\noccupancy = 32:4\npool = 64", "t.ini:3: give either"},
        {"[registers]\npool = 4\ngranule = 8", "t.ini:3: the granule"},
        {"[registers]\nearly_clobber = textur", "t.ini:2: early_clobber: unknown class"},
        {"[prices]\nload = -1", "t.ini:2: load:"},
        {"[prices]\nload = 0,5", "t.ini:2: load:"},
        {"[prices]\nload = nan", "t.ini:2: load:"},
        {"[frequency]\nloop_weights = 0.5", "t.ini:2: loop_weights:"},
        {"[timing]\nfloat = 1 0 4", "t.ini:2: float: expected a unit"},
        {"[timing]\nflaot = alu 1 0 4", "t.ini:2: unknown class"},
        {"[target]\nbase = mali", "t.ini:2: unknown target"},
        {"# nothing", "t.ini: the target file sets nothing"},
    };
    struct arena arena = {};
    for (size_t n = 0; n < COUNT_OF(rows); n++) {
        struct target target;
        struct error error;
        assert_false(target_parse(&arena, "t.ini", bytes_of(rows[n][0]), &target, &error));
        assert_contains(error.message, rows[n][1]);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(generic_has_1024_over_regs_waves_and_at_most_16),
        cmocka_unit_test(occupancy_steps_are_the_hardware_s),
        cmocka_unit_test(a_budget_above_the_target_s_is_refused),
        cmocka_unit_test(workgroups_and_shared_memory_cap_the_waves),
        cmocka_unit_test(a_file_changes_only_what_it_names),
        cmocka_unit_test(a_wrong_key_or_value_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
