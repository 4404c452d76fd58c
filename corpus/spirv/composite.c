/* Constants and composites. Moving scalars between lists makes no instruction. */
#include "corpus/spirv/lowering.h"

static uint32_t copy_into_result(struct lowering *l, uint32_t first, const struct entity *value)
{
    spend(l, value->type->scalars);
    for (uint32_t i = 0; i < value->type->scalars; i++)
        set_result(l, first + i, value->scalars[i]);
    return first + value->type->scalars;
}

/* The first scalar of the part that the literals from word `at` on select. */
static uint32_t selected_part(struct lowering *l, const struct type *type, uint32_t at)
{
    uint32_t first = 0;
    for (; at < l->in.count; at++)
        type = part_of(l, type, word(l, at), &first);
    return first;
}

static void lower_extract(struct lowering *l)
{
    const struct entity *composite = argument(l, 3);
    uint32_t first = selected_part(l, composite->type, 4);
    for (uint32_t i = 0; i < l->result->type->scalars; i++)
        set_result(l, i, scalar(l, composite, first + i));
    if (!composite->place || l->result->type->scalars > 0)
        return;
    struct place place = *composite->place;
    for (uint32_t at = 4; at < l->in.count; at++)
        place = place_of_part(l, place, immediate_operand(word(l, at)), 32);
    set_result_place(l, place);
}

static void lower_shuffle(struct lowering *l)
{
    uint32_t in_first = argument(l, 3)->type->scalars;
    for (uint32_t at = 5; at < l->in.count; at++) {
        uint32_t i = word(l, at);
        if (i != NONE)
            set_result(l, at - 5,
                       i < in_first ? argument_scalar(l, 3, i)
                                    : argument_scalar(l, 4, i - in_first));
    }
}

/* `chosen` if the index in word `at` is `i`, else `otherwise`. */
static struct operand if_index_is(struct lowering *l, uint32_t at, uint32_t i,
                                  struct operand chosen, struct operand otherwise)
{
    l->bits = argument(l, at)->type->bits;
    struct operand is_it = binary(l, OP_IEQ, argument_scalar(l, at, 0), integer(l, i));
    l->bits = l->result->type->bits;
    return ternary(l, OP_SELECT, is_it, chosen, otherwise);
}

static void lower_dynamic_extract(struct lowering *l)
{
    struct operand found = argument_scalar(l, 3, 0);
    for (uint32_t i = 1; i < argument(l, 3)->type->scalars; i++)
        found = if_index_is(l, 4, i, argument_scalar(l, 3, i), found);
    set_result(l, 0, found);
}

static void lower_select(struct lowering *l)
{
    const struct type *type = l->result->type;
    if (type->scalars == 0 && type->kind != TYPE_STRUCT)
        refuse(l, "a choice between pointers or images is not supported");
    for (uint32_t i = 0; i < type->scalars; i++) {
        l->bits = scalar_bits(type, i);
        set_result(l, i,
                   ternary(l, OP_SELECT, argument_scalar(l, 3, i), argument_scalar(l, 4, i),
                           argument_scalar(l, 5, i)));
    }
}

bool lower_composite(struct lowering *l)
{
    switch (l->in.opcode) {
    case SpvOpUndef:
    case SpvOpConstantNull:
    case SpvOpConstantFalse:
    case SpvOpSpecConstantFalse:
        return true; /* a result starts as zeros */
    case SpvOpConstantTrue:
    case SpvOpSpecConstantTrue:
        set_result(l, 0, immediate_operand(1));
        return true;
    case SpvOpConstant:
    case SpvOpSpecConstant:
        set_result(l, 0, immediate_operand(literal_number(l->in, 3, l->result->type->bits)));
        return true;
    case SpvOpConstantComposite:
    case SpvOpSpecConstantComposite:
    case SpvOpCompositeConstruct:
        for (uint32_t at = 3, first = 0; at < l->in.count; at++)
            first = copy_into_result(l, first, argument(l, at));
        return true;
    case SpvOpCopyObject:
    case SpvOpCopyLogical:
    case SpvOpExpectKHR:
        copy_into_result(l, 0, argument(l, 3));
        l->result->place = argument(l, 3)->place;
        return true;
    case SpvOpCompositeExtract:
        lower_extract(l);
        return true;
    case SpvOpCompositeInsert:
        copy_into_result(l, 0, argument(l, 4));
        copy_into_result(l, selected_part(l, l->result->type, 5), argument(l, 3));
        return true;
    case SpvOpVectorShuffle:
        lower_shuffle(l);
        return true;
    case SpvOpVectorExtractDynamic:
        lower_dynamic_extract(l);
        return true;
    case SpvOpVectorInsertDynamic:
        for (uint32_t i = 0; i < l->result->type->scalars; i++)
            set_result(l, i,
                       if_index_is(l, 5, i, argument_scalar(l, 4, 0), argument_scalar(l, 3, i)));
        return true;
    case SpvOpSelect:
        lower_select(l);
        return true;
    default:
        return false;
    }
}
