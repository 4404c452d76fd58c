#include "ir/passes/builder.h"

static void note_definition(struct builder *b, instruction_id i)
{
    struct draft *draft = b->draft;
    while (b->definitions.count < draft->values.count)
        array_push(&draft->arena, &b->definitions, NONE);
    const struct draft_instruction *instruction = &draft->instructions.items[i];
    for (uint32_t r = 0; r < instruction->result_count; r++)
        b->definitions.items[instruction->results[r]] = i;
}

struct builder builder_on(struct draft *draft)
{
    struct builder b = {.draft = draft, .constant_keys.arena = &draft->arena};
    for (instruction_id i = 0; i < draft->instructions.count; i++)
        note_definition(&b, i);
    return b;
}

id_array builder_reopen(struct builder *b, block_id block)
{
    id_array *list = &b->draft->blocks.items[block].instructions;
    id_array held = *list;
    *list = (id_array){};
    array_reserve(&b->draft->arena, list, held.count);
    b->block = block;
    return held;
}

void builder_keep(struct builder *b, instruction_id i)
{
    array_push(&b->draft->arena, &b->draft->blocks.items[b->block].instructions, i);
}

void builder_finish(struct builder *b)
{
    id_array rest = builder_reopen(b, 0);
    for_each_id (i, b->constants)
        builder_keep(b, i);
    for_each_id (i, rest)
        builder_keep(b, i);
}

const struct draft_instruction *defined_by(struct builder *b, struct operand operand,
                                           enum opcode opcode)
{
    if (operand.kind != OPERAND_VALUE)
        return nullptr;
    value_id value = draft_resolve(b->draft, operand.id);
    if (value >= b->definitions.count || b->definitions.items[value] == NONE)
        return nullptr;
    const struct draft_instruction *definition =
        &b->draft->instructions.items[b->definitions.items[value]];
    return definition->opcode == opcode ? definition : nullptr;
}

struct operand known(struct builder *b, struct operand operand)
{
    if (operand.kind != OPERAND_VALUE)
        return operand;
    const struct draft_instruction *constant = defined_by(b, operand, OP_CONST);
    if (constant && is_immediate(constant->operands[0]))
        return immediate_operand(constant->operands[0].bits);
    return value_operand(draft_resolve(b->draft, operand.id));
}

struct operand in_register(struct builder *b, struct operand operand, uint32_t width)
{
    if (!is_immediate(operand))
        return operand;
    uint64_t key[] = {operand.bits, width};
    uint32_t number = intern(&b->constant_keys, key, sizeof key);
    if (number == b->constants.count) {
        value_id value = draft_value(b->draft, width);
        instruction_id i = draft_add(b->draft, NONE, OP_CONST, &value, 1, &operand, 1);
        b->draft->instructions.items[i].attributes.bits = width == 2 ? 64 : 0;
        note_definition(b, i);
        array_push(&b->draft->arena, &b->constants, i);
    }
    return value_operand(b->draft->instructions.items[b->constants.items[number]].results[0]);
}

instruction_id build_with_results(struct builder *b, enum opcode opcode,
                                  struct attributes attributes, struct ids results,
                                  const struct operand *operands, uint32_t operand_count)
{
    instruction_id i = draft_add(b->draft, b->block, opcode, results.items, results.count, operands,
                                 operand_count);
    attributes.file = b->file;
    attributes.line = b->line;
    b->draft->instructions.items[i].attributes = attributes;
    note_definition(b, i);
    return i;
}

struct operand build(struct builder *b, enum opcode opcode, struct attributes attributes,
                     uint32_t width, const struct operand *operands, uint32_t operand_count)
{
    value_id result = width ? draft_value(b->draft, width) : NONE;
    build_with_results(b, opcode, attributes, (struct ids){&result, width > 0}, operands,
                       operand_count);
    return value_operand(result);
}

struct operand build_collect(struct builder *b, const struct operand *parts, uint32_t count,
                             uint32_t width)
{
    if (count == 1)
        return in_register(b, parts[0], width);
    struct operand *values = arena_raw(&b->draft->arena, struct operand, count);
    for (uint32_t p = 0; p < count; p++)
        values[p] = in_register(b, parts[p], width);
    return build(b, OP_COLLECT, (struct attributes){}, count * width, values, count);
}

void build_split(struct builder *b, struct operand whole, struct operand *parts, uint32_t count,
                 uint32_t width)
{
    if (count == 1) {
        parts[0] = whole;
        return;
    }
    value_id *results = arena_raw(&b->draft->arena, value_id, count);
    for (uint32_t p = 0; p < count; p++) {
        results[p] = draft_value(b->draft, width);
        parts[p] = value_operand(results[p]);
    }
    whole = in_register(b, whole, count * width);
    build_with_results(b, OP_SPLIT, (struct attributes){}, (struct ids){results, count}, &whole, 1);
}

struct operand build_expression(struct builder *b, struct expression e)
{
    simplify(b, &e);
    if (e.opcode == OP_COPY)
        return e.operands[0];
    struct attributes sizes = {.bits = size_attribute(e.bits), .to = size_attribute(e.to)};
    return build(b, e.opcode, sizes, words_for(result_bits(e.opcode, &sizes)), e.operands,
                 (uint32_t)opcode_table[e.opcode].operands);
}

/* The phis' operands that are read at the end of each block, as indices into `pairs`. */
static struct id_lists reads_on_edges(struct draft *draft, const struct function *f,
                                      struct operand ***pairs)
{
    id_array blocks = {};
    ARRAY(struct operand *) reads = {};
    for_each_block (block, f)
        for_each_phi (i, f, block)
            for (uint32_t o = 0; o < draft->instructions.items[i].operand_count; o += 2) {
                array_push(&draft->arena, &blocks, draft->instructions.items[i].operands[o].id);
                array_push(&draft->arena, &reads, &draft->instructions.items[i].operands[o + 1]);
            }
    *pairs = reads.items;
    return id_lists_group(&draft->arena, f->block_count, blocks.items, nullptr, blocks.count);
}

void visit_reads(struct builder *b, const struct function *f, read_visitor *visit, void *context)
{
    struct operand **pairs;
    struct id_lists on_edge = reads_on_edges(b->draft, f, &pairs);
    for_each_block (block, f) {
        builder_reopen(b, block);
        for_each_instruction (i, f, block) {
            b->file = f->attributes[i].file;
            b->line = f->attributes[i].line;
            struct operand *operands = b->draft->instructions.items[i].operands;
            for (uint32_t o = 0; !is_phi(f, i) && o < operands_of(f, i).count; o++)
                if (operands[o].kind == OPERAND_VALUE)
                    visit(context, &operands[o]);
            if (pairs && i == f->blocks[block].terminator)
                for_each_id (read, id_lists_at(&on_edge, block))
                    visit(context, pairs[read]);
            builder_keep(b, i);
        }
    }
}
