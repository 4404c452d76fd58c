#include "tests/support/testing.h"

#include "ir/analysis/frequency.h"

/* `expected` is pairs of a block's name and its frequency. */
static void expect_under(const struct frequency_model *model, const char *body,
                         const char *expected)
{
    struct arena arena = {};
    struct function *f = function_from_text(arena_printf(&arena, "function f {\n%s\n}", body));
    estimate_frequencies(f, model);
    string_array words = text_split(&arena, expected, " =");
    for (uint32_t at = 0; at < words.count; at += 2)
        assert_near(f->blocks[block_named(f, words.items[at])].frequency,
                    strtod(words.items[at + 1], nullptr));
    function_free(f);
    arena_free(&arena);
}

static void expect(const char *body, const char *expected)
{
    expect_under(&GENERIC_FREQUENCY_MODEL, body, expected);
}

#define WHILE(first, test, step)                                        \
    "@e\n%z = " first "\njmp @h\n@h\n%i = phi @e %z, @b %n\n%c = " test \
    "\nbr %c, @b, @x line=7\n@b\n%n = " step "\njmp @h\n@x\nret"

TEST(branches_are_even)
{
    expect("@e\nswitch 0, @a, @b, @c\n@a\nbr 0, @d, @c\n@d\nret\n@b\njmp @c\n@c\nret",
           "a=0.3333333333333 d=0.1666666666667 c=0.8333333333333");
}

TEST(an_unknown_loop_runs_its_body_ten_times)
{
    expect(WHILE("op", "op %i", "op %i"), "h=11 b=10 x=1");
    expect("@e\njmp @h\n@h\n%c = op\nbr %c, @l, @x\n@l\njmp @h\n@x\nret", "h=10 l=9 x=1");
    expect("@e\njmp @h\n@h\nop\njmp @h", "h=10");
}

TEST(a_constant_loop_runs_its_trip_count)
{
    expect(WHILE("const 0", "ult %i, 4", "iadd %i, 1"), "h=5 b=4 x=1");
    expect(WHILE("const -3", "sle %i, 3", "iadd %i, 2"), "b=4");
    expect(WHILE("const 128", "ult 0, %i", "ushr %i, 1"), "b=8");
    expect(WHILE("const 0.0", "flt %i, 1.0", "fadd %i, 0.125"), "b=8");
    expect(WHILE("const 5", "ult %i, 4", "iadd %i, 1"), "h=1 b=0");
    expect(WHILE("const 0", "ult %i, 1000001", "iadd %i, 2"), "b=500001");
    expect(WHILE("const 70000", "ine %i, 0", "isub %i, 1"), "b=70000");
    expect(WHILE("const 1", "ine %i, 0", "iadd %i, 2"), "b=10");
}

TEST(hints_and_loop_weights_replace_the_guess)
{
    struct frequency_model model = {{8, 4, 2, 2}, .hints = &(struct trip_hint){7, 100}};
    expect_under(
        &model,
        "@e\njmp @h\n@h\nbr 0, @g, @x\n@g\nbr 0, @b, @l\n@b\nop\njmp @g\n@l\nop\njmp @h\n@x\nret",
        "h=9 l=8 b=32");
    model.hint_count = 1;
    expect_under(&model, WHILE("op", "op %i", "op %i"), "h=101 b=100");
}

TEST(a_model_may_count_only_the_loops_that_unroll)
{
    struct frequency_model model = {{8, 4, 2, 2}, .counted_trips = 32, .counted_instructions = 64};
    expect_under(&model, WHILE("const 0", "ult %i, 32", "iadd %i, 1"), "b=32");
    expect_under(&model, WHILE("const 0", "ult %i, 33", "iadd %i, 1"), "b=8");
    expect_under(&model, WHILE("const 0", "ult %i, 32", "iadd %i, 1\nop"), "b=8");
    /* A loop that stays keeps the one around it. */
    expect_under(&model,
                 "@e\n%z = const 0\njmp @h\n@h\n%i = phi @e %z, @l %n\n%c = ult %i, 2\n"
                 "br %c, @b, @x\n@b\njmp @g\n@g\nbr 0, @k, @l\n@k\nop\njmp @g\n"
                 "@l\n%n = iadd %i, 1\njmp @h\n@x\nret",
                 "b=8 k=32");
}

TEST(given_frequencies_decide_the_others)
{
    /* b1 is the block that normal form puts on the edge from @e to @j. */
    expect("@e freq=8\nbr 0, @a, @j\n@a freq=1\njmp @j\n@j freq=8\nret", "b1=7");
    expect("@e freq=8\nbr 0, @a, @b\n@a\nret\n@b\nret", "a=4 b=4");
    expect("@e\njmp @h\n@h freq=101\nbr 0, @b, @x\n@b\nop\njmp @h\n@x\nret", "e=1 b=100 x=1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(branches_are_even),
        cmocka_unit_test(an_unknown_loop_runs_its_body_ten_times),
        cmocka_unit_test(a_constant_loop_runs_its_trip_count),
        cmocka_unit_test(hints_and_loop_weights_replace_the_guess),
        cmocka_unit_test(a_model_may_count_only_the_loops_that_unroll),
        cmocka_unit_test(given_frequencies_decide_the_others),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
