#include "corpus/spirv/lowering.h"

#include <stdio.h>

void refuse(struct lowering *l, const char *format, ...)
{
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    const struct grammar_row *row = l->in.words ? grammar_instruction(l->in.opcode) : nullptr;
    error_set(l->error, nullptr, 0, "cannot import %s: %s", row ? row->name : "the module", cause);
    longjmp(l->refused, 1);
}

void spend(struct lowering *l, uint64_t work)
{
    l->work += work;
    if (l->work > MAX_WORK || l->b.draft->instructions.count > MAX_LOWERED)
        refuse(l, "the shader passes the limit of %d instructions or %d scalars", MAX_LOWERED,
               MAX_WORK);
}

uint32_t word(struct lowering *l, uint32_t at)
{
    if (at >= l->in.count)
        refuse(l, "an operand is missing");
    return l->in.words[at];
}

struct entity *entity_of(struct lowering *l, uint32_t id)
{
    if (id >= l->module.bound)
        refuse(l, "id %u is past the module's bound", id);
    if (!l->entities[id])
        l->entities[id] = arena_new(&l->arena, struct entity, 1);
    return l->entities[id];
}

const struct type *type_of(struct lowering *l, uint32_t id)
{
    const struct entity *entity = entity_of(l, id);
    if (!entity->type || entity->scalars)
        refuse(l, "id %u is not a type", id);
    return entity->type;
}

const struct entity *value_of(struct lowering *l, uint32_t id)
{
    const struct entity *entity = entity_of(l, id);
    if (!entity->scalars)
        refuse(l, "id %u is not a value that has been defined", id);
    return entity;
}

const struct entity *argument(struct lowering *l, uint32_t at)
{
    return value_of(l, word(l, at));
}

struct entity *new_value(struct lowering *l, const struct type *type)
{
    if (type->scalars > MAX_SCALARS)
        refuse(l, "a value has more than %d scalars", MAX_SCALARS);
    spend(l, 1 + type->scalars);
    struct entity *value = arena_new(&l->arena, struct entity, 1);
    value->type = type;
    value->scalars = arena_raw(&l->arena, struct operand, 1 + type->scalars);
    for (uint32_t i = 0; i <= type->scalars; i++)
        value->scalars[i] = immediate_operand(0);
    return value;
}

block_id block_of(struct lowering *l, uint32_t id)
{
    block_id block = entity_of(l, id)->block;
    if (!block)
        refuse(l, "id %u is not a label of the entry point", id);
    return block;
}

struct operand scalar(struct lowering *l, const struct entity *value, uint32_t i)
{
    if (value->type->scalars == 1)
        return value->scalars[0];
    if (i >= value->type->scalars)
        refuse(l, "an operand has too few components");
    return value->scalars[i];
}

struct operand argument_scalar(struct lowering *l, uint32_t at, uint32_t i)
{
    return scalar(l, argument(l, at), i);
}

uint32_t constant_argument(struct lowering *l, uint32_t at)
{
    struct operand operand = argument_scalar(l, at, 0);
    if (!is_immediate(operand))
        refuse(l, "id %u is not a constant", word(l, at));
    return (uint32_t)MIN(operand.bits, UINT32_MAX);
}

struct operand sized(struct lowering *l, struct operand operand, unsigned bits)
{
    if (is_immediate(operand))
        return immediate_operand(operand.bits & all_ones(bits));
    if (l->b.draft->values.items[operand.id].width != words_for(bits))
        refuse(l, "an operand has the wrong size");
    return operand;
}

void set_result(struct lowering *l, uint32_t i, struct operand operand)
{
    if (!l->result || i >= l->result->type->scalars)
        refuse(l, "the result has too few components");
    l->result->scalars[i] = sized(l, operand, scalar_bits(l->result->type, i));
}

struct operand compute(struct lowering *l, struct expression e)
{
    unsigned flags = opcode_table[e.opcode].flags;
    bool from_float = flags & OPCODE_FLOAT_OPERANDS || e.opcode == OP_LDEXP;
    bool to_float = e.opcode == OP_S2F || e.opcode == OP_U2F || e.opcode == OP_F2F;
    if (e.bits < (from_float ? 16 : 1) || e.to < (to_float ? 16 : 1))
        refuse(l, "an operand or the result has the wrong type");
    spend(l, 1);
    return build_expression(&l->b, e);
}

struct operand convert(struct lowering *l, enum opcode opcode, struct operand x, unsigned from,
                       unsigned to)
{
    return compute(l, (struct expression){opcode, from, to, {x}});
}

struct operand unary(struct lowering *l, enum opcode opcode, struct operand x)
{
    return compute(l, (struct expression){opcode, l->bits, 32, {x}});
}

struct operand binary(struct lowering *l, enum opcode opcode, struct operand x, struct operand y)
{
    return compute(l, (struct expression){opcode, l->bits, 32, {x, y}});
}

struct operand ternary(struct lowering *l, enum opcode opcode, struct operand x, struct operand y,
                       struct operand z)
{
    return compute(l, (struct expression){opcode, l->bits, 32, {x, y, z}});
}

struct operand real(struct lowering *l, double number)
{
    if (l->bits < 16)
        refuse(l, "an operand is not a float");
    return immediate_operand(float_to_bits(number, l->bits));
}

struct operand integer(struct lowering *l, int64_t number)
{
    return immediate_operand((uint64_t)number & all_ones(l->bits));
}

struct operand logical(struct lowering *l, enum opcode opcode, struct operand x, struct operand y)
{
    return compute(l, (struct expression){opcode, 1, 32, {x, y}});
}

struct operand negation(struct lowering *l, struct operand boolean)
{
    return convert(l, OP_NOT, boolean, 1, 32);
}

/* GPUs multiply by the reciprocal, which the components of a vector then share. */
struct operand quotient(struct lowering *l, struct operand x, struct operand y)
{
    if (l->bits != 32 || (is_immediate(x) && is_immediate(y)))
        return binary(l, OP_FDIV, x, y);
    return binary(l, OP_FMUL, x, unary(l, OP_FRCP, y));
}
