#include "tests/support/plans.h"

#include "corpus/generator.h"

static const char *printed(struct arena *arena, const struct function *f, const struct plan *plan,
                           enum sir_frequencies frequencies)
{
    struct buffer text = {.arena = arena};
    sir_print(&text, f, plan, frequencies);
    return text.data;
}

static void expect_printed(const char *text, const char *expected)
{
    struct arena arena = {};
    struct function *f = function_from_text(text);
    assert_string_equal(printed(&arena, f, nullptr, SIR_GIVEN_FREQUENCIES), expected);
    function_free(f);
    arena_free(&arena);
}

static const char clean[] =
    "function \"a \\22b\\22\" {\n.stage compute\n@e freq=0.5\n    %a:2, %b = op 1.50, word "
    "padding=1/0\n"
    "    %c = load %b space=uniform file=\"x #1.glsl\" line=3\n    ret %a, %c\n}\n";

TEST(normal_form_is_printed_as_it_was_read)
{
    expect_printed(clean, clean);
}

TEST(the_way_a_file_is_saved_or_typed_does_not_matter)
{
    expect_printed("\xef\xbb\xbf# caf\xe9\r\n\r\nFUNCTION \"a \\22b\\22\"\r\n{\r\n.Stage "
                   "compute\r\n@e\tFREQ = 5e-1 # hot\r%a:2,%b=OP 1.50 word padding=1/0\r\n"
                   "\t%c = Load %b LINE=3 space=UNIFORM file=\"x #1.glsl\"\r\n ret %a ,%c,\r\n}",
                   clean);
}

TEST(reading_makes_normal_form)
{
    expect_printed("function f {\n@e\n%a = op\nswitch %a, @j, @j, @one\n@dead\njmp @j\n@one\n%p = "
                   "phi @e %a\n%b = op %p\nbr %b, @e, @j\n"
                   "@j\n%q = phi @one %b, @dead %a, @e %a\nret %q\n}",
                   "function f {\n@b0\n    jmp @e\n@e\n    %a = op\n    switch %a, @b2, @b3, "
                   "@one\n@b2\n    jmp @j\n@b3\n    jmp @j\n"
                   "@one\n    %b = op %a\n    br %b, @b5, @b6\n@b5\n    jmp @e\n@b6\n    jmp @j\n"
                   "@j\n    %q = phi @b6 %b, @b2 %a, @b3 %a\n    ret %q\n}\n");
    expect_printed("function f {\n@b0\njmp @b0\n}",
                   "function f {\n@b0_\n    jmp @b0\n@b0\n    jmp @b0\n}\n");
}

TEST(immediates_take_their_instructions_type)
{
    struct function *f =
        function_from_text("function f {\n@e\n%a = fadd 2, 0x10\n%b = iadd -1, 2 bits=8\n%c:2 = "
                           "const 1.0\n%d = fmul 1, -2.0 bits=16\nret\n}");
    const uint64_t expected[] = {0x40000000, 0x10, 0xff, 2, 0x3ff0000000000000, 0x3c00, 0xc000};
    for (size_t at = 0; at < COUNT_OF(expected); at++)
        assert_int_equal(f->operands[at].bits, expected[at]);
    function_free(f);
}

TEST(faults_name_their_line_and_cause)
{
    static const char *const cases[][2] = {
        {"@e\n%a = op\n%a = op\nret", "t:4: %a is defined a second time"},
        {"@e\nret %a", "t:3: %a is used, but no reachable block defines it"},
        {"@e\n%a = op %a\nret", "t:3: the definition of %a does not dominate this use"},
        {"@e\nbr 0, @l, @j\n@l\n%a = op\njmp @j\n@j\nret %a",
         "t:8: the definition of %a does not dominate"},
        {"@e\njmp @x\n@x\n%a = phi @e %a\nret", "t:5: the definition of %a does not dominate"},
        {"@e\njmp @x\n@x\n%a = phi @e %b\n%b = op\nret %a",
         "t:5: the definition of %b does not dominate"},
        {"@e\n%a = op\nbr 0, @l, @j\n@l\njmp @j\n@j\n%p = phi @l %a\nret",
         "t:8: the phi has no value for the predecessor @e"},
        {"@e\n%a = op\njmp @j\n@j\n%p = phi @e %a, @j %a\nret",
         "t:6: the phi names @j, which is no predecessor of @j"},
        {"@e\n%a = op\njmp @j\n@j\n%p:2 = phi @e %a\nret",
         "t:6: the phi's width is 2, but that of %a is 1"},
        {"@e\njmp @j\n@j\n%p = phi @e 1\nret", "t:5: phi takes pairs of a @block and a %value"},
        {"@e\nop", "t:2: @e does not end in jmp, br, switch or ret"},
        {"@e\nret\nop", "t:4: an instruction after the end of @e"},
        {"@e\njmp @nowhere", "t:3: there is no block @nowhere"},
        {"@e\nret\n@e\nret", "t:4: @e is defined a second time"},
        {"@e\n%a = fmull 1, 2\nret", "t:3: unknown opcode 'fmull'; the nearest is 'fmul'"},
        {"@e\n%a = fmul 1\nret", "t:3: fmul takes 2 operands, not 1"},
        {"@e\n%a:0 = op\nret", "t:3: a width must be from 1 to 256 words"},
        {"@e\n%a = op\nop [%a]\nret",
         "t:4: expected a %value, a @block or an immediate, not '[%a]'"},
        {"@e freq=0,5\nret", "t:2: freq takes one number, with a decimal point"},
        {"@e freq=-1\nret", "t:2: expected a frequency from 0"},
        {"@e\nret lien=3", "t:3: unknown attribute 'lien'; the nearest is 'line'"},
        {"@e\n%a = op\nspill %a\nret", "t:4: 'spill' belongs to a plan"},
        {"@e\nret\n}\nfunction g {", "t:5: a file holds one function"},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        struct arena arena = {};
        struct error error;
        assert_null(sir_read(
            "t", bytes_of(arena_printf(&arena, "function f {\n%s\n}", cases[at][0])), &error));
        assert_contains(error.message, cases[at][1]);
        arena_free(&arena);
    }
}

TEST(a_plan_changes_nothing_else)
{
    static const char *const cases[][2] = {
        {"@e freq=2\n%a = const 1\n%b = op\nret %a",
         "p:2: the plan changes the frequency of @e from 1 to 2"},
        {"@e\n%a = const 1\n%b = op\nret %a", "p:2: the plan leaves out the frequency of @e"},
        {"@e freq=1\n%a = const 2\n%b = op\nret %a",
         "p:3: the plan changes the function: in @e, '%a = const 2' stands where"},
        {"@e freq=1\n%b = op\n%a = const 1\nret %a", "p:3: the plan changes the function"},
        {"@e freq=1\n%a = const 1\nret %a", "p:4: the plan changes the function"},
        {"@e freq=1\n%a = const 1\n%b = op\nret %b", "p:5: the plan changes the function"},
        {"@e freq=1\n%a = const 1\n%b:2 = op\nret %a", "p:4: the plan changes the function"},
        {"@e freq=1\n%a = const 1\n%b = op\nfill %c\nret %a",
         "p:5: in @e, this fill names no value"},
        {"@e freq=1\n%a = const 1\n%b = op\nret %a\nspill %a",
         "p:6: an edit must come before the terminator of @e"},
    };
    struct function *f =
        function_from_text("function f {\n@e freq=1\n%a = const 1\n%b = op\nret %a\n}");
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        struct arena arena = {};
        struct error error;
        struct plan plan;
        assert_false(sir_read_plan(
            &arena, f, "p", bytes_of(arena_printf(&arena, "function f {\n%s\n}", cases[at][0])),
            &plan, nullptr, &error));
        assert_contains(error.message, cases[at][1]);
        arena_free(&arena);
    }
    function_free(f);
}

TEST(functions_and_plans_read_back_the_same)
{
    struct seeds seeds = test_seeds(100);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct shape shape = random_shape(seed, 40);
        struct function *f = generate_function(seed, &shape),
                        *again =
                            function_from_text(printed(&arena, f, nullptr, SIR_GIVEN_FREQUENCIES));
        struct analyses *analyses = analyses_new(f);
        struct plan plan = run_checked(&arena, f, analyses, "braun-hack",
                                       least_regs(f, nullptr) + 1, REMAT_CONST)
                               .answer.plan,
                    read;
        const char *text = printed(&arena, f, &plan, SIR_ALL_FREQUENCIES);
        struct plan_lines lines;
        struct error error;
        assert_ok(sir_read_plan(&arena, again, "p", bytes_of(text), &read, &lines, &error), error);
        assert_string_equal(printed(&arena, again, &read, SIR_ALL_FREQUENCIES), text);
        for (instruction_id i = 0; i < f->instruction_count; i++)
            assert_int_equal(sir_line_of(f, &plan, i, NONE), lines.instructions[i]);
        for (uint32_t at = 0; at < plan.edits.count; at++)
            assert_int_equal(sir_line_of(f, &plan, plan.edits.items[at].before, at),
                             lines.edits[at]);
        analyses_free(analyses);
        function_free(again);
        function_free(f);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(normal_form_is_printed_as_it_was_read),
        cmocka_unit_test(the_way_a_file_is_saved_or_typed_does_not_matter),
        cmocka_unit_test(reading_makes_normal_form),
        cmocka_unit_test(immediates_take_their_instructions_type),
        cmocka_unit_test(faults_name_their_line_and_cause),
        cmocka_unit_test(a_plan_changes_nothing_else),
        cmocka_unit_test(functions_and_plans_read_back_the_same),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
