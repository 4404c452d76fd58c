/* A plan from outside is refused, or can be assigned and passes the second checker. The input is a
 * function, a zero byte, and then what a command would print: that function with edits. After a
 * second zero byte come further edits as a plugin would make them, three bytes each. */
#include "harness/measure/assign.h"
#include "ir/passes/lower.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static struct bytes take_part(struct bytes *input)
{
    struct bytes part = {input->data, strnlen(input->data, input->size)};
    size_t taken = MIN(part.size + 1, input->size);
    *input = (struct bytes){input->data + taken, input->size - taken};
    return part;
}

static void add_raw_edits(struct plan *plan, const struct function *f, struct bytes raw)
{
    for (size_t at = 0; at + 3 <= raw.size; at += 3) {
        const uint8_t *edit = (const uint8_t *)raw.data + at;
        value_id value = edit[1] % (f->value_count + 1);
        if (edit[0] < 240)
            plan_add(plan, edit[0] % (EDIT_KIND_COUNT + 1), value, edit[2] % f->instruction_count);
        else if (value < f->value_count)
            plan->memory_phis[value / 64] ^= UINT64_C(1) << value % 64;
    }
    plan_sort(plan, f, false);
}

static void assign_if_accepted(struct arena *arena, struct check check)
{
    const struct function *f = check.function;
    struct error error;
    struct residency residency;
    if (!check_plan(arena, &check, &residency, &error))
        return;
    const uint32_t *home_slots = get_home_slots(check.analyses);
    plan_count(f, check.plan, home_slots, &GENERIC_PRICES, nullptr);
    struct target target;
    if (!target_load(arena, "generic", &target, &error))
        abort();
    /* As few registers as the plan allows. Only a lowered function can be assigned. */
    uint32_t regs = MAX(residency.peak, least_assignable_regs(f, nullptr));
    struct function *lowered = lower_for_target(f, &target, &error);
    if (lowered && lowered->instruction_count == f->instruction_count) {
        struct allocation allocation = {f, check.plan, &residency, home_slots, regs};
        struct machine machine =
            assign_registers(arena, &allocation, &target.registers, WITH_AFFINITIES);
        if (!check_machine(&machine, check.plan, regs, false, &error))
            abort();
    }
    function_free(lowered);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct bytes input = {(const char *)data, size};
    struct error error;
    struct function *f = sir_read("function", take_part(&input), &error);
    if (!f)
        return 0;
    struct arena arena = {};
    struct plan plan;
    struct plan_lines lines;
    struct check check = {f, analyses_new(f), &plan, 8 + size % 8, REMAT_CHEAP, "plan", &lines};
    if (sir_read_plan(&arena, f, "plan", take_part(&input), &plan, &lines, &error)) {
        add_raw_edits(&plan, f, input);
        check.lines = input.size ? nullptr : &lines;
        assign_if_accepted(&arena, check);
    }
    analyses_free(check.analyses);
    function_free(f);
    arena_free(&arena);
    return 0;
}
