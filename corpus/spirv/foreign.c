/* An instruction with no lowering keeps its operands and results, as the grammar gives them. */
#include "corpus/spirv/lowering.h"

struct foreign {
    ARRAY(struct operand) operands;
    struct attributes attributes;
    bool sees_memory;
};

static void add_operand(struct lowering *l, struct foreign *foreign, uint32_t id)
{
    const struct entity *value = entity_of(l, id);
    if (!value->scalars)
        return;
    spend(l, value->type->scalars);
    for (uint32_t i = 0; i < value->type->scalars; i++)
        array_push(&l->arena, &foreign->operands, value->scalars[i]);
    const struct place *place = value->place;
    if (!place || value->type->scalars > 0)
        return;
    foreign->sees_memory = true;
    if (!is_immediate(place->address))
        array_push(&l->arena, &foreign->operands, place->address);
    if (place->indexed)
        array_push(&l->arena, &foreign->operands, place->index);
    if (place->memory.space == SPACE_PRIVATE)
        l->private_words.items[place->memory.binding] = NONE;
}

static const char *foreign_name(struct lowering *l, const struct grammar_row *row)
{
    if (l->in.opcode != SpvOpExtInst)
        return row->name;
    const char *set = entity_of(l, word(l, 3))->text;
    return arena_printf(&l->arena, "%.64s.%u", set ? set : "", word(l, 4));
}

void lower_foreign(struct lowering *l, const struct grammar_row *row)
{
    struct foreign foreign = {.attributes.name = draft_text(l->b.draft, foreign_name(l, row))};
    const char *kind = row->operands;
    for (uint32_t at = 1; at < l->in.count && *kind && *kind != '.'; at++) {
        if (*kind == 'i' || *kind == '*')
            add_operand(l, &foreign, word(l, at));
        kind += *kind != '*';
    }
    uint32_t count = l->result ? l->result->type->scalars : 0;
    value_id *results = arena_ids(&l->arena, count);
    for (uint32_t i = 0; i < count; i++) {
        results[i] = draft_value(l->b.draft, words_for(scalar_bits(l->result->type, i)));
        set_result(l, i, value_operand(results[i]));
    }
    /* The extended instructions that graphics shaders use compute, and no more. */
    if (l->in.opcode == SpvOpExtInst && count > 0 && foreign.operands.count > 0 &&
        !foreign.sees_memory)
        foreign.attributes.access = ACCESS_READONLY;
    build_with_results(&l->b, OP_FOREIGN, foreign.attributes, (struct ids){results, count},
                       foreign.operands.items, foreign.operands.count);
}
