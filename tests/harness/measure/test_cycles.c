/* Each expected figure is worked out in the comments, as the cycle at which an issue ends. */
#include "tests/support/allocated.h"

#include "harness/measure/cycles.h"

#define TARGET                                                           \
    "[registers]\noccupancy = 2:4, 8:2\n[timing]\ninteger = alu 1 0 2\n" \
    "move = alu 0 1 0\nbranch = alu 1 0 0\nscratch = memory 1 1 10\n"

static struct cycle_estimate estimate(const char *text, uint32_t regs, bool assigned)
{
    struct allocated *code = allocate_as(text, TARGET, regs);
    struct cycle_estimate cycles =
        estimate_cycles(&code->allocation, assigned ? &code->machine : nullptr, &code->target);
    allocated_free(code);
    return cycles;
}

TEST(independent_instructions_overlap_and_dependent_ones_wait)
{
    /* a 1 (ready 3), b 2 (ready 4), c 5 (ready 7), ret 8. */
    struct cycle_estimate cycles =
        estimate("function f {\n@e\n%a = op\n%b = op\n%c = op %a, %b\nret %c\n}\n", 8, false);
    assert_near(cycles.latency, 8);
    assert_near(cycles.busy[cycles.busiest_unit], 4);
    assert_int_equal(cycles.occupancy.waves, 4);
    assert_near(cycles.cycles, 4);
}

TEST(each_block_drains_and_counts_by_its_frequency)
{
    /* @e: a 1, jmp 2, drained at 3. @next: b 1 (ready 3), ret 4. */
    struct cycle_estimate cycles = estimate(
        "function f {\n@e freq=1\n%a = op\njmp @next\n@next freq=5\n%b = op %a\nret %b\n}\n", 8,
        false);
    assert_near(cycles.latency, 3 + 5 * 4);
    assert_near(cycles.busy[cycles.busiest_unit], 2 + 5 * 2);
}

#define RELOAD                                                                                \
    "function f {\n@e freq=1\n%a = op\nspill %a\njmp @next\n@next freq=1\n%b = op\n%c = op\n" \
    "%d = op %b, %c\n%e = op %d\nfill %a\nret %a, %e\n}\n"

TEST(a_fill_is_issued_as_early_as_k_allows)
{
    /* @e: a 1 (ready 3), spill 5, jmp 6.
     * k = 2: b 1, c 2, d 5 (ready 7), fill 7 (ready 17), e 8, ret 18.
     * k = 3: fill 2 (ready 12), b 3, c 4, d 7, e 10 (ready 12), ret 13. */
    assert_near(estimate(RELOAD, 2, false).latency, 6 + 18);
    assert_near(estimate(RELOAD, 3, false).latency, 6 + 13);
    assert_near(estimate(RELOAD, 3, false).cycles, 7);
}

TEST(a_fill_stays_behind_its_spill)
{
    /* a 1 (ready 3), spill 6 with its two words, fill 9 (ready 19), b 10, ret 20. */
    struct cycle_estimate cycles = estimate(
        "function f {\n@e\n%a:2 = op\nspill %a\n%b = op\nfill %a\nret %a, %b\n}\n", 8, false);
    assert_near(cycles.latency, 20);
    assert_int_equal(cycles.occupancy.waves, 2);
    assert_near(cycles.cycles, 20.0 / 2);
}

TEST(assignment_adds_its_moves)
{
    const char *text = "function f {\n@e freq=1\n%a, %b = op\njmp @h\n"
                       "@h freq=11\n%x = phi @e %a, @l %y\n%y = phi @e %b, @l %x\nbr %x, @l, @out\n"
                       "@l freq=10\njmp @h\n@out freq=1\nret %y\n}\n";
    /* One swap, which counts as two words, on each of ten trips. */
    assert_near(estimate(text, 2, true).busy[0] - estimate(text, 2, false).busy[0], 10 * 2);
}

TEST(slot_copies_and_a_borrowed_register_are_paid_for)
{
    const char *text =
        "function f {\n@e freq=1\n%a = op\nspill %a\n%b = op\nspill %b\n%c = op\njmp @h\n"
        "@h freq=11\n%x = memphi @e %a, @l %y\n%y = memphi @e %b, @l %x\nbr %c, @l, @out\n"
        "@l freq=10\njmp @h\n@out freq=1\nfill %x\nret %x\n}\n";
    /* Each transfer takes 2. The plan has three, and four more a trip. With one register, saving
     * it and parking a word of the cycle take two each. */
    assert_near(estimate(text, 1, false).busy[2], 2 * (3 + 10 * 4));
    assert_near(estimate(text, 1, true).busy[2], 2 * (3 + 10 * (4 + 2 + 2)));
    assert_near(estimate(text, 2, true).busy[2], 2 * (3 + 10 * (4 + 2)));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(independent_instructions_overlap_and_dependent_ones_wait),
        cmocka_unit_test(each_block_drains_and_counts_by_its_frequency),
        cmocka_unit_test(a_fill_is_issued_as_early_as_k_allows),
        cmocka_unit_test(a_fill_stays_behind_its_spill),
        cmocka_unit_test(assignment_adds_its_moves),
        cmocka_unit_test(slot_copies_and_a_borrowed_register_are_paid_for),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
