#include "ir/passes/builder.h"
#include "ir/passes/clean_up.h"

static bool is_texel(enum opcode opcode)
{
    return opcode == OP_SAMPLE || opcode == OP_TEXTURE || opcode == OP_IMAGE_LOAD ||
           opcode == OP_IMAGE_QUERY;
}

/* Whether a `split` alone reads a load or a texel, and takes it apart into its elements. */
static bool can_trim(const struct function *f, instruction_id split, const uint32_t *readers)
{
    if (f->instructions[split].opcode != OP_SPLIT || uses_of(f, split).count != 1 ||
        result_count(f, split) > 32)
        return false;
    value_id whole = uses_of(f, split).items[0];
    instruction_id source = f->values[whole].definition;
    const struct attributes *attributes = &f->attributes[source];
    for_each_result (part, f, split)
        if (width_of(f, part) != words_for(operand_bits(attributes)))
            return false;
    enum opcode opcode = (enum opcode)f->instructions[source].opcode;
    return readers[whole] == 1 && attributes->access != ACCESS_VOLATILE &&
           (opcode == OP_LOAD || (is_texel(opcode) && attributes->offset == 0));
}

/* Returns whether the `split` is still needed. */
static bool trim(struct draft *draft, const struct function *f, instruction_id i,
                 const uint32_t *readers)
{
    struct draft_instruction *split = &draft->instructions.items[i];
    value_id whole = split->operands[0].id;
    struct draft_instruction *source = &draft->instructions.items[f->values[whole].definition];
    uint32_t read = 0, kept = 0;
    for (uint32_t r = 0; r < split->result_count; r++)
        read |= (uint32_t)(readers[split->results[r]] > 0) << r;
    if (read == 0)
        return true;
    unsigned bits = operand_bits(&source->attributes);
    if (source->opcode == OP_LOAD) {
        unsigned first = (unsigned)__builtin_ctz(read), end = 32 - (unsigned)__builtin_clz(read);
        source->attributes.offset += first * bits / 8;
        read = (uint32_t)(all_ones(end) & ~all_ones(first));
    } else {
        source->attributes.offset = (uint32_t)all_ones(split->result_count) & ~read;
    }
    for (uint32_t r = 0; r < split->result_count; r++)
        if (read >> r & 1)
            split->results[kept++] = split->results[r];
    split->result_count = kept;
    draft->values.items[whole].width = (uint16_t)(kept * words_for(bits));
    if (kept == 1)
        draft->values.items[split->results[0]].replacement = whole;
    return kept > 1;
}

struct function *trim_loads(struct function *f)
{
    struct draft *draft = draft_from(f);
    uint32_t *readers = arena_new(&draft->arena, uint32_t, f->value_count);
    for (instruction_id i = 0; i < f->instruction_count; i++)
        for_each_id (value, uses_of(f, i))
            readers[value]++;
    for_each_block (block, f) {
        id_array *list = &draft->blocks.items[block].instructions;
        list->count = 0;
        for_each_instruction (i, f, block)
            if (!can_trim(f, i, readers) || trim(draft, f, i, readers))
                list->items[list->count++] = i;
    }
    return replace_function(f, draft);
}
