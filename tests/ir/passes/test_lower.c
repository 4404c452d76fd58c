#include "tests/support/allocated.h"

static struct allocated *lowered(const char *text, const char *target)
{
    struct function *f = function_from_text(text);
    struct allocated *code = allocated_new(f, target);
    function_free(f);
    return code;
}

#define WIDE "function f {\n@e\n%a:3 = op\n%b:5 = op %a\nret %b, %b\n}\n"

TEST(an_aligning_target_pads_to_powers_of_two)
{
    struct allocated *code = lowered(WIDE, "apple-agx"), *plain = lowered(WIDE, "generic");
    assert_int_equal(width_of(code->function, 0), 4);
    assert_int_equal(data_words(code->function, 0), 3);
    assert_int_equal(least_assignable_regs(code->function, nullptr), 8);
    assert_int_equal(least_assignable_regs(plain->function, nullptr), 5);
    allocated_free(code);
    allocated_free(plain);
}

TEST(an_early_clobber_needs_operands_and_results_at_once)
{
    struct allocated *code = lowered(WIDE, "[registers]\nearly_clobber = integer");
    assert_int_equal(least_assignable_regs(code->function, nullptr), 3 + 5);
    allocated_free(code);
}

TEST(each_fixed_operand_gets_one_copy)
{
    const char *target = "[registers]\noutput_register = 2";
    struct allocated *once = lowered(WIDE, target), *twice = allocated_new(once->function, target);
    assert_int_equal(once->function->instruction_count, 3 + 2);
    assert_int_equal(twice->function->instruction_count, 3 + 2);
    assert_int_equal(least_assignable_regs(once->function, nullptr), 2 + 5 + 5);
    allocated_free(twice);
    allocated_free(once);
}

TEST(a_fixed_register_that_cannot_be_met_is_refused)
{
    static const char *const rows[][2] = {
        {"function f {\n@e\n%a:2 = op\n%b = op %a fixed=1\nret %b\n}\n",
         "cannot read a wide value"},
        {"function f {\n@e\n%a = op\nbr %a, @x, @y fixed=1\n@x\nret\n@y\nret\n}\n",
         "a phi or branch"}};
    struct arena arena = {};
    struct target target = target_from(&arena, "generic");
    for (size_t n = 0; n < COUNT_OF(rows); n++) {
        struct error error;
        struct function *f = function_from_text(rows[n][0]);
        assert_null(lower_for_target(f, &target, &error));
        assert_contains(error.message, rows[n][1]);
        function_free(f);
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_aligning_target_pads_to_powers_of_two),
        cmocka_unit_test(an_early_clobber_needs_operands_and_results_at_once),
        cmocka_unit_test(each_fixed_operand_gets_one_copy),
        cmocka_unit_test(a_fixed_register_that_cannot_be_met_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
