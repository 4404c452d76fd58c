/* Counting and printing allocated code. */
#include "harness/measure/machine.h"

#include "ir/sir.h"

uint32_t misplaced_words(const struct machine *machine, instruction_id i)
{
    const struct function *f = machine->function;
    value_id result = f->instructions[i].first_result, end = f->instructions[i + 1].first_result;
    uint32_t misplaced = 0, word = 0;
    struct operands operands = operands_of(f, i);
    for (const struct operand *o = operands.items; o < operands.items + operands.count; o++) {
        bool is_value = o->kind == OPERAND_VALUE;
        uint32_t from = is_value ? operand_register(machine, i, o->id) : 0;
        for (uint32_t n = is_value ? data_words(f, o->id) : 1; n > 0 && result < end; n--) {
            misplaced += !is_value || from++ != machine->result_register[result] + word;
            if (++word == data_words(f, result)) {
                word = 0;
                result++;
            }
        }
    }
    return misplaced;
}

struct machine_counts machine_count(const struct machine *machine)
{
    const struct function *f = machine->function;
    struct machine_counts counts = {.regs_used = machine->regs_used,
                                    .stack_bytes = machine->stack_words * 4};
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        uint32_t moves = is_rearrangement(f, i) ? misplaced_words(machine, i) : 0, phi_moves = 0;
        for_each_step (step, machine, i) {
            moves += step->kind == STEP_MOVE || step->kind == STEP_SWAP;
            phi_moves += step->cause == CAUSE_PHI;
        }
        counts.moves += moves;
        counts.weighted_phi_moves += f->blocks[f->instructions[i].block].frequency * phi_moves;
    }
    return counts;
}

/* As r4, or r4..7 for several words. */
static void print_place(struct buffer *out, char file, uint32_t first, uint32_t words)
{
    buffer_printf(out, "%c%u", file, first);
    if (words > 1)
        buffer_printf(out, "..%u", first + words - 1);
}

/* `value` is that of the plan's edit, or NONE. */
static void print_step(struct buffer *out, const struct function *f, const struct step *step,
                       value_id value)
{
    static const char *const kinds[] = {"spill", "fill", "remat", "move", "swap"};
    static const char *const causes[] = {"", "for a join", "makes room", "slot copy", "borrowed"};
    buffer_printf(out, "    %s ", kinds[step->kind]);
    print_place(out, step->kind == STEP_SPILL ? 's' : 'r', step->to, step->words);
    if (step->kind != STEP_REMAT) {
        buffer_puts(out, ", ");
        print_place(out, step->kind == STEP_FILL ? 's' : 'r', step->from, step->words);
    }
    if (value != NONE)
        buffer_printf(out, "    # %%%s\n", value_name(f, value));
    else
        buffer_printf(out, "    # %s\n", causes[step->cause]);
}

static void print_value(struct buffer *out, const struct function *f, value_id value,
                        uint32_t first)
{
    print_place(out, 'r', first, data_words(f, value));
    buffer_printf(out, "(%%%s)", value_name(f, value));
}

static void print_instruction(struct buffer *out, const struct machine *machine, instruction_id i)
{
    const struct function *f = machine->function;
    buffer_puts(out, "    ");
    for_each_result (value, f, i) {
        print_value(out, f, value, machine->result_register[value]);
        buffer_puts(out, value + 1 < f->instructions[i + 1].first_result ? ", " : " = ");
    }
    buffer_puts(out, opcode_table[f->instructions[i].opcode].name);
    struct operands operands = operands_of(f, i);
    for (uint32_t n = 0; n < operands.count; n++) {
        struct operand operand = operands.items[n];
        buffer_puts(out, n ? ", " : " ");
        if (operand.kind == OPERAND_VALUE)
            print_value(out, f, operand.id, operand_register(machine, i, operand.id));
        else
            sir_print_operand(out, f, i, operand);
    }
    sir_print_attributes(out, f, i);
    buffer_puts(out, "\n");
}

void machine_print(struct buffer *out, const struct machine *machine, const struct plan *plan)
{
    const struct function *f = machine->function;
    struct machine_counts counts = machine_count(machine);
    buffer_printf(out, "# regs_used=%u stack_bytes=%u moves=%u\nfunction %s {\n", counts.regs_used,
                  counts.stack_bytes, counts.moves, f->name);
    const struct edit *edit = plan->edits.items;
    for_each_block (b, f) {
        buffer_printf(out, "@%s freq=%g\n", block_name(f, b), f->blocks[b].frequency);
        for_each_phi (phi, f, b) {
            buffer_puts(out, "    # ");
            sir_print_instruction(out, f, plan, phi);
            buffer_puts(out, "\n");
        }
        for_each_non_phi (i, f, b) {
            for_each_step (step, machine, i)
                print_step(out, f, step, step->cause == CAUSE_PLAN ? edit++->value : NONE);
            print_instruction(out, machine, i);
        }
    }
    buffer_puts(out, "}\n");
}
