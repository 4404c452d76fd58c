#include "tests/support/allocated.h"

static struct machine_counts counts_of(const char *text, const char *target, uint32_t regs)
{
    struct allocated *code = allocate_as(text, target, regs);
    struct machine_counts counts = machine_count(&code->machine);
    allocated_free(code);
    return counts;
}

TEST(a_loop_s_values_come_back_to_their_registers)
{
    /* %t must not take the register that %i leaves, nor %u that of %n. */
    struct machine_counts counts = counts_of(
        "function f {\n@e\n%n, %a, %b = op\nspill %n\njmp @h\n@h\n%i = phi @e %a, @l %i2\n"
        "%s = phi @e %b, @l %s2\nbr %n, @l, @out\n@l\n%t = op %i\n%u = op %s\n%s2 = op %u, %t\n"
        "%i2 = op %t\nfill %n\njmp @h\n@out\nret %s\n}\n",
        "generic", 3);
    assert_int_equal(counts.moves, 0);
    assert_int_equal(counts.regs_used, 3);
}

TEST(a_rotation_of_three_phis_takes_two_swaps)
{
    struct machine_counts counts = counts_of(
        "function f {\n@e freq=1\n%a, %b, %c = op\njmp @h\n@h freq=11\n%x = phi @e %a, @l %y\n"
        "%y = phi @e %b, @l %z\n%z = phi @e %c, @l %x\nbr %x, @l, @out\n@l freq=10\njmp @h\n"
        "@out freq=1\nret %y\n}\n",
        "generic", 3);
    assert_int_equal(counts.moves, 2);
    assert_near(counts.weighted_phi_moves, 20);
}

TEST(parts_are_made_where_they_are_collected)
{
    assert_int_equal(
        counts_of("function f {\n@e\n%c = op\n%b = op\n%a = op\n%v:3 = collect %a, %b, %c\n"
                  "%w:3 = op %v\n%x, %y, %z = split %w\nret %z, %x, %y\n}\n",
                  "generic", 3)
            .moves,
        0);
}

TEST(a_wide_value_gets_room_at_full_pressure)
{
    /* The inputs leave r0 and r2 free, so one of the others has to move. */
    struct machine_counts counts =
        counts_of("function f {\n@e\n%a, %b, %c, %d = op fixed=1\n%v:2 = op\nret %b, %d, %v\n}\n",
                  "generic", 4);
    assert_int_equal(counts.moves, 1);
    assert_int_equal(counts.regs_used, 4);
}

TEST(room_for_a_loop_is_made_once_on_entry)
{
    /* %b stays in r1 unless it is moved, and %v needs three registers in a row. */
    struct machine_counts counts =
        counts_of("function f {\n@e freq=1\n%a, %b = op fixed=1\njmp @h\n@h freq=11\n%v:3 = op\n"
                  "op %v\nbr %b, @l, @out\n@l freq=10\njmp @h\n@out freq=1\nret\n}\n",
                  "generic", 4);
    assert_int_equal(counts.moves, 1);
    assert_near(counts.weighted_phi_moves, 1);
}

TEST(a_load_on_an_edge_goes_straight_to_the_join_s_register)
{
    /* %i2 and %j2 can only be made where %m and %n were. Loading those into the free registers
     * first would leave a cycle of four, which takes three swaps. */
    struct machine_counts counts = counts_of(
        "function f {\n@e freq=1\n%m, %n, %a, %b = op\nspill %m\nspill %n\njmp @h\n@h freq=11\n"
        "%i = phi @e %a, @l %i2\n%j = phi @e %b, @l %j2\nop %n\nbr %m, @l, @out\n@l freq=10\n"
        "%i2, %j2 = op\nop %i, %j\nfill %n\nfill %m\njmp @h\n@out freq=1\nret\n}\n",
        "generic", 4);
    assert_int_equal(counts.moves, 2);
}

TEST(a_word_keeps_out_of_the_run_that_a_later_wide_value_needs)
{
    /* In r1 or r2, %b would leave no three registers in a row. */
    assert_int_equal(counts_of("function f {\n@e\n%a = op\n%b = op\n%c = op\nop %a, %c\n"
                               "%v:3 = op\nret %b, %v\n}\n",
                               "generic", 4)
                         .moves,
                     0);
}

TEST(room_among_wide_values_moves_only_those_between_the_gaps)
{
    /* Free are r0, r9 and r13. Only %z lies between the last two, and it fits nowhere else. */
    struct machine_counts counts =
        counts_of("function f {\n@e\n%a, %x:4, %y:4, %b, %z:3, %c, %w:4 = op fixed=1\n%v:2 = op\n"
                  "ret %x, %y, %z, %w, %v\n}\n",
                  "generic", 18);
    assert_int_equal(counts.moves, 3);
}

TEST(a_fixed_register_may_cut_through_a_wide_value)
{
    struct allocated *code =
        allocate_as("function f {\n@e\n%v:3 = op\n%a = op fixed=2\nret %v, %a\n}\n", "generic", 4);
    assert_int_equal(code->machine.result_register[value_named(code->function, "a")], 1);
    allocated_free(code);
}

TEST(slots_share_words_unless_they_are_live_together)
{
    const char *in_turn = "function f {\n@e\n%a:2 = op\nspill %a\nfill %a\n%b = op %a\nspill %b\n"
                          "%c = op\nspill %c\nfill %b\nfill %c\nret %b, %c\n}\n";
    const char *never_loaded =
        "function f {\n@e\n%a = op\nspill %a\n%b = op\nspill %b\nop %b\nfill %a\nret %a\n}\n";
    const char *round_a_loop =
        "function f {\n@e\n%a = op\nspill %a\njmp @h\n@h\nfill %a\n%b = op %a\n"
        "spill %b\nfill %b\nbr %b, @l, @out\n@l\njmp @h\n@out\nret\n}\n";
    assert_int_equal(counts_of(in_turn, "generic", 2).stack_bytes, 8);
    assert_int_equal(counts_of(never_loaded, "generic", 2).stack_bytes, 8);
    assert_int_equal(counts_of(round_a_loop, "generic", 2).stack_bytes, 8);
}

TEST(the_listing_names_registers_slots_and_values)
{
    struct allocated *code =
        allocate_as("function f {\n@e\n%a:2 = op 7\nspill %a\nfill %a\nret %a\n}\n", "generic", 2);
    struct buffer out = {.arena = &code->arena};
    machine_print(&out, &code->machine, &code->plan);
    assert_string_equal(buffer_bytes(&out).data,
                        "# regs_used=2 stack_bytes=8 moves=0\nfunction f {\n@e freq=1\n"
                        "    r0..1(%a) = op 7\n    spill s0..1, r0..1    # %a\n"
                        "    fill r0..1, s0..1    # %a\n    ret r0..1(%a)\n}\n");
    allocated_free(code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_loop_s_values_come_back_to_their_registers),
        cmocka_unit_test(a_rotation_of_three_phis_takes_two_swaps),
        cmocka_unit_test(parts_are_made_where_they_are_collected),
        cmocka_unit_test(a_wide_value_gets_room_at_full_pressure),
        cmocka_unit_test(room_for_a_loop_is_made_once_on_entry),
        cmocka_unit_test(a_load_on_an_edge_goes_straight_to_the_join_s_register),
        cmocka_unit_test(a_word_keeps_out_of_the_run_that_a_later_wide_value_needs),
        cmocka_unit_test(room_among_wide_values_moves_only_those_between_the_gaps),
        cmocka_unit_test(a_fixed_register_may_cut_through_a_wide_value),
        cmocka_unit_test(slots_share_words_unless_they_are_live_together),
        cmocka_unit_test(the_listing_names_registers_slots_and_values),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
