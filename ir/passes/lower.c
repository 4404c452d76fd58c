#include "ir/passes/lower.h"

#include "ir/draft.h"

uint32_t fixed_registers_end(const struct function *f, instruction_id i)
{
    if (!f->attributes[i].fixed)
        return 0;
    uint64_t end = f->attributes[i].fixed - 1;
    for_each_result (value, f, i)
        end += data_words(f, value);
    if (!result_count(f, i))
        for_each_id (value, uses_of(f, i))
            end += data_words(f, value);
    return (uint32_t)MIN(end, UINT32_MAX);
}

uint32_t least_assignable_regs(const struct function *f, instruction_id *neediest)
{
    uint32_t least = least_regs(f, neediest);
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        uint32_t end = fixed_registers_end(f, i);
        if (end > least && neediest)
            *neediest = i;
        least = MAX(least, end);
    }
    return least;
}

/* Assignment meets a fixed register by permuting single words around the instruction. That needs
 * a place after the instruction, and may take apart any wide value that is not itself fixed. */
static const char *fixed_fault(const struct function *f, instruction_id i)
{
    enum opcode opcode = (enum opcode)f->instructions[i].opcode;
    if (opcode == OP_PHI || (opcode_table[opcode].flags & OPCODE_TERMINATOR && opcode != OP_RET))
        return "a phi or branch cannot have fixed registers";
    if (result_count(f, i))
        for_each_id (value, uses_of(f, i))
            if (width_of(f, value) > 1)
                return "an instruction with fixed results cannot read a wide value";
    return nullptr;
}

static void pad_to_power_of_two(struct draft_value *value)
{
    uint16_t width = 1;
    while (width < value->width)
        width *= 2;
    value->padding = (uint16_t)(value->padding + width - value->width);
    value->width = width;
}

/* Whether `value` is a copy that only the fixed instruction ahead of it reads. */
static bool is_own_copy(const struct function *f, const uint32_t *reads, value_id value,
                        block_id block)
{
    return f->instructions[f->values[value].definition].opcode == OP_COPY && reads[value] == 1 &&
           defining_block(f, value) == block;
}

/* Appends the copies to the block, whose list is being rebuilt. */
static void copy_operands(struct draft *draft, const struct function *f, const uint32_t *reads,
                          instruction_id i)
{
    block_id block = f->instructions[i].block;
    struct operands operands = operands_of(f, i);
    for (uint32_t n = 0; n < operands.count; n++) {
        struct operand operand = operands.items[n];
        if (operand.kind != OPERAND_VALUE || is_own_copy(f, reads, operand.id, block))
            continue;
        value_id copy = draft_value(draft, 1);
        draft->values.items[copy] = draft->values.items[operand.id];
        draft->values.items[copy].name = nullptr;
        instruction_id added = draft_add(draft, block, OP_COPY, &copy, 1, &operand, 1);
        draft->instructions.items[added].attributes =
            (struct attributes){.file = f->attributes[i].file, .line = f->attributes[i].line};
        draft->instructions.items[i].operands[n] = value_operand(copy);
    }
}

static const uint32_t *count_reads(struct arena *arena, const struct function *f)
{
    uint32_t *reads = arena_new(arena, uint32_t, f->value_count);
    for (uint32_t n = 0; n < f->instructions[f->instruction_count].first_operand; n++)
        if (f->operands[n].kind == OPERAND_VALUE)
            reads[f->operands[n].id]++;
    return reads;
}

static void constrain(struct attributes *attributes, const struct function *f, instruction_id i,
                      const struct target *target)
{
    enum opcode opcode = (enum opcode)f->instructions[i].opcode;
    if (is_phi(f, i) || !uses_of(f, i).count)
        return;
    if (result_count(f, i) && target->early_classes >> class_of(opcode, attributes) & 1)
        attributes->early = 1;
    if (opcode == OP_RET && !attributes->fixed && target->output_register != NONE)
        attributes->fixed = target->output_register + 1;
}

struct function *lower_for_target(const struct function *f, const struct target *target,
                                  struct error *error)
{
    for (instruction_id i = 0; i < f->instruction_count; i++)
        if (f->attributes[i].fixed && fixed_fault(f, i)) {
            error_set(error, nullptr, 0, "in block @%s: %s",
                      block_name(f, f->instructions[i].block), fixed_fault(f, i));
            return nullptr;
        }

    struct draft *draft = draft_from(f);
    for (value_id value = 0; target->registers.aligned && value < f->value_count; value++)
        pad_to_power_of_two(&draft->values.items[value]);
    const uint32_t *reads = count_reads(&draft->arena, f);
    for_each_block (b, f) {
        draft->blocks.items[b].instructions = (id_array){};
        for_each_instruction (i, f, b) {
            constrain(&draft->instructions.items[i].attributes, f, i, target);
            if (draft->instructions.items[i].attributes.fixed && !result_count(f, i))
                copy_operands(draft, f, reads, i);
            array_push(&draft->arena, &draft->blocks.items[b].instructions, i);
        }
    }
    return draft_finish(draft, nullptr, error);
}
