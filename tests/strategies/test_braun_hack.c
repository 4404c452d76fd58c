#include "tests/support/plans.h"

/* The plan as "kind %value@block" for each edit, then its memory phis. */
static void expect_plan(struct function *f, const char *strategy, uint32_t regs,
                        const char *expected)
{
    struct arena arena = {};
    struct analyses *analyses = analyses_new(f);
    struct plan plan = run_checked(&arena, f, analyses, strategy, regs, REMAT_CONST).answer.plan;
    struct buffer text = {.arena = &arena};
    for (const struct edit *edit = plan.edits.items; edit < plan.edits.items + plan.edits.count;
         edit++)
        buffer_printf(&text, "%s %%%s@%s; ", edit_names[edit->kind], value_name(f, edit->value),
                      block_name(f, f->instructions[edit->before].block));
    for (value_id value = 0; value < f->value_count; value++)
        if (bitset_has(plan.memory_phis, value))
            buffer_printf(&text, "memphi %%%s; ", value_name(f, value));
    assert_string_equal(buffer_bytes(&text).data, expected);
    analyses_free(analyses);
    function_free(f);
    arena_free(&arena);
}

TEST(the_furthest_use_goes_and_is_stored_once)
{
    expect_plan(function_from_file("tests/cases/straight-line.sir"), "braun-hack", 3,
                "spill %c@entry; spill %a@entry; fill %c@entry; fill %a@entry; ");
}

TEST(what_only_passes_through_a_loop_stays_in_memory)
{
    expect_plan(function_from_file("tests/cases/through-loop.sir"), "braun-hack", 3,
                "spill %far@entry; fill %far@exit; ");
    /* By distance alone %far, at 1, is nearer than %x, at 3, and %y, at 4, which share a register.
     */
    expect_plan(function_from_file("tests/cases/through-loop.sir"), "hack-thesis", 3,
                "spill %y@entry; spill %x@body; fill %y@body; fill %x@body; ");
}

TEST(stores_go_late_or_to_the_definition_or_to_the_cheaper)
{
    /* %b goes in @cold. The join then has it stored, so @hot must store it too. */
    expect_plan(function_from_file("tests/cases/one-side-spills.sir"), "braun-hack", 4,
                "spill %b@cold; fill %b@cold; spill %b@hot; ");
    expect_plan(function_from_file("tests/cases/one-side-spills.sir"), "braun-hack:store=def", 4,
                "spill %b@entry; fill %b@cold; ");
    const char *cold = "function f {\n@e freq=1\n%a = op\nbr 0, @c, @h\n@c freq=0.1\n%b = op\nop "
                       "%b\nret %a\n@h freq=0.9\nret %a\n}";
    expect_plan(function_from_text(cold), "braun-hack:store=cheaper", 1, "spill %a@c; fill %a@c; ");
    expect_plan(function_from_text(cold), "braun-hack:store=def", 1, "spill %a@e; fill %a@c; ");
}

TEST(a_constant_goes_first_unless_it_is_needed_at_once)
{
    expect_plan(function_from_text(
                    "function f {\n@e\n%k = const 1\n%a = op\n%b = op\nop %b\nop %k\nret %a\n}"),
                "braun-hack", 2, "remat %k@e; ");
    expect_plan(function_from_text(
                    "function f {\n@e\n%k = const 1\n%a = op\n%b = op\nop %b, %k\nret %a\n}"),
                "braun-hack", 2, "spill %a@e; fill %a@e; ");
}

TEST(a_constant_is_stored_for_a_memory_phi)
{
    expect_plan(function_from_file("tests/cases/constant-into-memory-phi.sir"), "braun-hack", 2,
                "spill %one@entry; spill %a@left; spill %a@right; spill %x@right; fill %a@right; "
                "fill %p@join; memphi %p; ");
}

TEST(a_narrow_value_stays_where_a_wide_one_makes_the_room)
{
    expect_plan(function_from_text(
                    "function f {\n@e\n%w:3 = op\n%n = op\n%r:2 = op\nop %r\nop %w\nret %n\n}"),
                "braun-hack", 4, "spill %w@e; fill %w@e; ");
}

TEST(aco_evicts_the_value_with_few_uses_left)
{
    /* When %c is made, %a is at 8 / 3 and %b at 5 / 1, though %b is needed first. */
    const char *text =
        "function f {\n@e\n%a = op\n%b = op\n%c = op\nop %c\nop %b\nop %a\nop %a\nret %a\n}";
    expect_plan(function_from_text(text), "braun-hack", 2, "spill %a@e; fill %a@e; ");
    expect_plan(function_from_text(text), "braun-hack:score=aco", 2, "spill %b@e; fill %b@e; ");
    expect_plan(function_from_text(text), "braun-hack:score=aco,uses-weight=0", 2,
                "spill %a@e; fill %a@e; ");
}

TEST(options_are_named_canonically_and_typos_refused)
{
    struct arena arena = {};
    strategy_table table = builtin_strategies(&arena);
    struct strategy_choice choice;
    struct error error;
    assert_ok(strategy_parse(&arena, &table,
                             "Braun-Hack: store = DEF, header=loop ,exit-weight=1e3", &choice,
                             &error),
              error);
    assert_string_equal(choice.name, "braun-hack:exit-weight=1000,store=def");
    static const char *const cases[][2] = {
        {"braun-hak", "unknown strategy 'braun-hak'; the nearest is 'braun-hack'"},
        {"braun-hack:stor=def", "unknown option 'stor'; the nearest is 'store'"},
        {"braun-hack:store=soon", "unknown store 'soon'"},
        {"braun-hack:store", "expected option=value"},
        {"braun-hack:store=def,store=late", "store is given twice"},
        {"braun-hack:exit-weight=1.5", "exit-weight takes a whole number from 0 to 1000000000"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        assert_false(strategy_parse(&arena, &table, cases[at][0], &choice, &error));
        assert_contains(error.message, cases[at][1]);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_furthest_use_goes_and_is_stored_once),
        cmocka_unit_test(what_only_passes_through_a_loop_stays_in_memory),
        cmocka_unit_test(stores_go_late_or_to_the_definition_or_to_the_cheaper),
        cmocka_unit_test(a_constant_goes_first_unless_it_is_needed_at_once),
        cmocka_unit_test(a_constant_is_stored_for_a_memory_phi),
        cmocka_unit_test(a_narrow_value_stays_where_a_wide_one_makes_the_room),
        cmocka_unit_test(aco_evicts_the_value_with_few_uses_left),
        cmocka_unit_test(options_are_named_canonically_and_typos_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
