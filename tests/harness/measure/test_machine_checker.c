/* Assignments broken on purpose are refused. */
#include "tests/support/allocated.h"

#include "corpus/generator.h"

static bool accepted(const struct allocated *code, struct error *error)
{
    return check_machine(&code->machine, &code->plan, code->allocation.regs,
                         code->target.registers.aligned, error);
}

static void refuse_and_free(struct allocated *code, const char *cause)
{
    struct error error;
    assert_false(accepted(code, &error));
    assert_contains(error.message, cause);
    allocated_free(code);
}

/* Puts the value into `reg` wherever it is defined or read. */
static void reassign(struct allocated *code, const char *name, uint16_t reg)
{
    const struct function *f = code->function;
    value_id value = value_named(f, name);
    code->machine.result_register[value] = reg;
    for (uint32_t use = 0; use < f->instructions[f->instruction_count].first_use; use++)
        if (f->uses[use] == value)
            code->machine.use_register[use] = reg;
}

TEST(a_value_left_from_the_last_trip_is_refused)
{
    /* Without its move, %x is the %y of this trip and not of the one before. */
    struct allocated *code =
        allocate_as("function f {\n@e\n%a = op\njmp @h\n@h\n%x = phi @e %a, @l %y\n%y = op\n"
                    "br %x, @l, @out\n@l\njmp @h\n@out\nret\n}\n",
                    "generic", 2);
    assert_int_equal(code->machine.step_count, 1);
    code->machine.steps[0].from = code->machine.steps[0].to;
    reassign(code, "y", code->machine.result_register[0]);
    refuse_and_free(code, "should hold word 0 of %x, but %y is written there");
}

#define TWO_SLOTS \
    "function f {\n@e\n%a = op\nspill %a\n%b = op\nspill %b\nfill %a\nfill %b\nret %a, %b\n}\n"

TEST(a_shared_slot_is_refused)
{
    struct allocated *code = allocate_as(TWO_SLOTS, "generic", 2);
    struct step *steps = code->machine.steps;
    steps[1].to = steps[3].from = steps[0].to;
    refuse_and_free(code, "s0 should hold");
}

TEST(code_that_departs_from_the_plan_or_its_bounds_is_refused)
{
    struct allocated *code = allocate_as(TWO_SLOTS, "generic", 2);
    code->machine.steps[3] =
        (struct step){code->machine.steps[3].before, 1, 0, 1, STEP_MOVE, CAUSE_ROOM};
    refuse_and_free(code, "an edit of the plan is missing");
    code = allocate_as(TWO_SLOTS, "generic", 2);
    code->machine.steps[0].cause = CAUSE_BORROW;
    refuse_and_free(code, "neither the plan nor a copy");
    code = allocate_as(TWO_SLOTS, "generic", 2);
    code->machine.stack_words--;
    refuse_and_free(code, "outside");
    code = allocate_as(TWO_SLOTS, "generic", 2);
    code->machine.regs_used++;
    refuse_and_free(code, "uses 3 registers of 2");
}

TEST(a_broken_constraint_is_refused)
{
    static const struct {
        const char *instructions, *target;
        uint16_t a, b;
        const char *cause;
    } rows[] = {
        {"%a = op\n%b:2 = op\nret %a, %b", "apple-agx", 0, 1, "not aligned"},
        {"%a = op\n%b:2 = op\nret %a, %b", "generic", 0, 2, "past the registers"},
        {"%a = op\n%b:2 = op\nret %a, %b", "generic", 1, 0, "should hold"},
        {"%a = op\n%b = op %a early=1\nret %b", "generic", 0, 0, "overlaps an operand"},
        {"%a, %b = op\nret %b", "generic", 0, 0, "two results overlap"},
        {"%a, %b = op fixed=1\nret %a, %b", "generic", 1, 0, "not in its fixed register"},
    };
    for (size_t n = 0; n < COUNT_OF(rows); n++) {
        struct arena arena = {};
        struct allocated *code =
            allocate_as(arena_printf(&arena, "function f {\n@e\n%s\n}\n", rows[n].instructions),
                        rows[n].target, 3);
        reassign(code, "a", rows[n].a);
        reassign(code, "b", rows[n].b);
        refuse_and_free(code, rows[n].cause);
        arena_free(&arena);
    }
}

/* Two operands are two values, and the plan keeps neither in both registers. */
static uint32_t swap_each_pair_of_operands(struct allocated *code)
{
    const struct function *f = code->function;
    struct error error;
    uint32_t tried = 0;
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        if (is_phi(f, i) || uses_of(f, i).count < 2)
            continue;
        uint16_t *pair = &code->machine.use_register[f->instructions[i].first_use];
        const uint16_t right[2] = {pair[0], pair[1]};
        pair[0] = right[1];
        pair[1] = right[0];
        assert_false(accepted(code, &error));
        memcpy(pair, right, sizeof right);
        tried++;
    }
    return tried;
}

/* Dropping a move is harmless where its target still has a copy of the value from before. */
static uint32_t drop_each_move(struct allocated *code, uint32_t *dropped)
{
    struct error error;
    uint32_t refused = 0;
    for (struct step *step = code->machine.steps;
         step < code->machine.steps + code->machine.step_count; step++) {
        if (step->kind != STEP_MOVE || step->cause != CAUSE_PHI)
            continue;
        struct step right = *step;
        step->from = step->to;
        refused += !accepted(code, &error);
        ++*dropped;
        *step = right;
    }
    return refused;
}

TEST(swapped_registers_and_dropped_moves_are_refused_in_generated_programs)
{
    uint32_t swapped = 0, dropped = 0, refused = 0;
    struct seeds seeds = test_seeds(40);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct shape shape = {10, 70, 14, 5, 1, 2, 3, seed % 2};
        struct function *f = generate_function(seed, &shape);
        struct allocated *code = allocated_new(f, "generic");
        allocate_by(code, "braun-hack", least_regs(f, nullptr) + 4, REMAT_CONST,
                    WITHOUT_AFFINITIES);
        swapped += swap_each_pair_of_operands(code);
        refused += drop_each_move(code, &dropped);
        allocated_free(code);
        function_free(f);
    }
    assert_true(swapped > 100 && dropped > 20);
    assert_in_range(refused, dropped * 9 / 10, dropped);
}

TEST(each_dropped_move_of_a_shift_is_refused)
{
    struct allocated *code = allocate_as(
        "function f {\n@e\n%a, %b, %c = op\njmp @h\n@h\n%x = phi @e %a, @l %y\n%y = phi @e %b, @l "
        "%z\n"
        "%z = phi @e %c, @l %n\n%n = op %x, %y, %z\nbr %x, @l, @out\n@l\njmp @h\n@out\nret\n}\n",
        "generic", 4);
    uint32_t dropped = 0;
    assert_int_equal(drop_each_move(code, &dropped), 3);
    allocated_free(code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_value_left_from_the_last_trip_is_refused),
        cmocka_unit_test(a_shared_slot_is_refused),
        cmocka_unit_test(code_that_departs_from_the_plan_or_its_bounds_is_refused),
        cmocka_unit_test(a_broken_constraint_is_refused),
        cmocka_unit_test(swapped_registers_and_dropped_moves_are_refused_in_generated_programs),
        cmocka_unit_test(each_dropped_move_of_a_shift_is_refused),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
