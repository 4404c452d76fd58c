#include "tests/support/testing.h"

#include "corpus/generator.h"
#include "ir/analysis/analyses.h"
#include "ir/passes/schedule.h"

/* `expected` is the results' names in their new order. */
static void expect_order(const char *body, const char *expected)
{
    struct arena arena = {};
    struct function *f = function_from_text(arena_printf(&arena, "function f {\n@e\n%s\n}", body)),
                    *g = schedule_for_pressure(f);
    struct buffer order = {.arena = &arena};
    for (value_id value = 0; value < g->value_count; value++)
        buffer_puts(&order, value_name(g, value));
    assert_string_equal(order.data, expected);
    function_free(g);
    function_free(f);
    arena_free(&arena);
}

#define SUM_AFTER(middle)                                                                         \
    "%a = load 0\n" middle "%b = load 4 space=uniform\n%c = load 8 space=uniform\n%d = fadd %b, " \
    "%c\n%e = fadd %a, %d\nret %e"

TEST(a_block_whose_peak_does_not_fall_keeps_its_order)
{
    expect_order("%a = const 1\n%b = const 2\n%c = iadd %b, %a\nret %c", "abc");
}

TEST(a_load_sinks_unless_an_effect_holds_it)
{
    expect_order(SUM_AFTER(""), "cbdae");
    expect_order(SUM_AFTER("op\n"), "abcde");
}

static bool depends(const struct id_lists *lists, instruction_id later, instruction_id earlier)
{
    bool found = later == earlier;
    for_each_id (other, id_lists_at(lists, later))
        found = found || depends(lists, other, earlier);
    return found;
}

TEST(effects_order_what_could_tell_the_difference)
{
    static const struct {
        const char *first, *second;
        bool ordered;
    } cases[] = {
        {"%a = load 0", "%b = load 0", false},
        {"%a = load 0", "store 0, %v binding=1", true},
        {"store 0, %v", "%b = load 0 space=global", true},
        {"store 0, %v", "%b = load 0 space=shared", false},
        {"store 0, %v", "%b = load 0 space=uniform", false},
        {"%a = load 0 space=shared", "barrier", true},
        {"barrier", "%b = fadd %v, %v", false},
        {"%a = ddx %v", "discard", true},
        {"%a = ddx %v", "%b = read_first %v", true},
        {"%a = fadd %v, %v", "op", true},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        struct arena arena = {};
        struct function *f = function_from_text(
            arena_printf(&arena, "function f {\n@e\n%%v = const 1\n%s\n%s\nret\n}", cases[at].first,
                         cases[at].second));
        struct id_lists lists = find_dependences(&arena, f);
        assert_int_equal(depends(&lists, 2, 1), cases[at].ordered);
        function_free(f);
        arena_free(&arena);
    }
}

TEST(no_blocks_peak_rises)
{
    uint32_t fell = 0;
    struct seeds seeds = test_seeds(200);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct shape shape = random_shape(seed, 30);
        struct function *f = generate_function(seed, &shape), *g = schedule_for_pressure(f);
        struct analyses *before = analyses_new(f), *after = analyses_new(g);
        for_each_block (block, f) {
            assert_true(get_pressure(after)->block_peak[block] <=
                        get_pressure(before)->block_peak[block]);
            fell +=
                get_pressure(after)->block_peak[block] < get_pressure(before)->block_peak[block];
        }
        analyses_free(after);
        analyses_free(before);
        function_free(g);
        function_free(f);
    }
    assert_true(fell > 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_block_whose_peak_does_not_fall_keeps_its_order),
        cmocka_unit_test(a_load_sinks_unless_an_effect_holds_it),
        cmocka_unit_test(effects_order_what_could_tell_the_difference),
        cmocka_unit_test(no_blocks_peak_rises),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
