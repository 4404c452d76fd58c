/* Dominator-based value numbering (Briggs, Cooper and Simpson, 1997). */
#include "ir/analysis/dominators.h"
#include "ir/passes/builder.h"
#include "ir/passes/clean_up.h"
#include "util/text.h"

struct numbering {
    const struct function *f;
    struct draft *draft;
    const struct dominators *tree;
    struct interner keys;
    /* Blocks go in pre-order, so only the latest instruction of a key can dominate what follows. */
    id_array latest;
    struct buffer key;
};

static void append_operand(struct numbering *n, struct operand operand)
{
    uint64_t words[] = {operand.kind, is_immediate(operand) ? operand.bits : operand.id};
    buffer_append(&n->key, words, sizeof words);
}

static uint32_t key_of(struct numbering *n, instruction_id i)
{
    const struct function *f = n->f;
    struct draft_instruction *instruction = &n->draft->instructions.items[i];
    struct attributes attributes = instruction->attributes;
    attributes.file = attributes.line = 0;
    /* A phi means something only in its block. */
    uint32_t head[] = {instruction->opcode, instruction->result_count,
                       is_phi(f, i) ? f->instructions[i].block : NONE};
    n->key.size = 0;
    buffer_append(&n->key, head, sizeof head);
    buffer_append(&n->key, &attributes, sizeof attributes);
    for_each_result (value, f, i)
        buffer_append(&n->key, &f->values[value].width, sizeof f->values[value].width);

    struct operand *o = instruction->operands;
    for (uint32_t at = 0; at < instruction->operand_count; at++)
        if (o[at].kind == OPERAND_VALUE)
            o[at].id = draft_resolve(n->draft, o[at].id);
    bool swap = opcode_table[instruction->opcode].flags & OPCODE_COMMUTATIVE &&
                !is_immediate(o[0]) && !is_immediate(o[1]) && o[0].id > o[1].id;
    for (uint32_t at = 0; at < instruction->operand_count; at++)
        append_operand(n, o[swap && at < 2 ? 1 - at : at]);
    return intern(&n->keys, n->key.data, n->key.size);
}

static bool replace_if_redundant(struct numbering *n, instruction_id i)
{
    const struct function *f = n->f;
    if (instruction_effects(f, i))
        return false;
    uint32_t key = key_of(n, i);
    if (key == n->latest.count)
        array_push(&n->draft->arena, &n->latest, NONE);
    instruction_id earlier = n->latest.items[key];
    if (earlier == NONE ||
        !dominates(n->tree, f->instructions[earlier].block, f->instructions[i].block)) {
        n->latest.items[key] = i;
        return false;
    }
    value_id replacement = f->instructions[earlier].first_result;
    for_each_result (value, f, i)
        n->draft->values.items[value].replacement = replacement++;
    return true;
}

struct function *number_values(struct function *f)
{
    struct draft *draft = draft_from(f);
    struct arena *arena = &draft->arena;
    struct numbering n = {f, draft, find_dominators(arena, f), .keys.arena = arena,
                          .key.arena = arena};
    struct ids order = dominator_preorder(arena, f, n.tree);
    for_each_id (block, order) {
        id_array *list = &draft->blocks.items[block].instructions;
        list->count = 0;
        for_each_instruction (i, f, block)
            if (!replace_if_redundant(&n, i))
                list->items[list->count++] = i;
    }
    return replace_function(f, draft);
}
