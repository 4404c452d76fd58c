/* Constant arithmetic, and identities that hold for every operand (a NaN's payload aside). */
#include "ir/passes/builder.h"

static void become(struct expression *e, struct operand operand)
{
    e->opcode = OP_COPY;
    e->operands[0] = operand;
}

static bool evaluate_if_constant(struct expression *e)
{
    uint64_t bits[MAX_EVALUATED_OPERANDS] = {};
    for (int o = 0; o < opcode_table[e->opcode].operands; o++) {
        if (!is_immediate(e->operands[o]))
            return false;
        bits[o] = e->operands[o].bits;
    }
    struct attributes sizes = {.bits = size_attribute(e->bits), .to = size_attribute(e->to)};
    become(e, immediate_operand(evaluate(e->opcode, &sizes, bits)));
    return true;
}

/* The first operand's definition, if it is the same operation. */
static const struct draft_instruction *inner(struct builder *b, const struct expression *e)
{
    const struct draft_instruction *definition = defined_by(b, e->operands[0], e->opcode);
    return definition && operand_bits(&definition->attributes) == e->bits ? definition : nullptr;
}

/* (x op c) op d is x op (c op d). */
static void merge_constants(struct builder *b, struct expression *e)
{
    const struct draft_instruction *first = inner(b, e);
    if (!first || !is_immediate(first->operands[1]))
        return;
    struct expression constants = {e->opcode, e->bits, 32, {first->operands[1], e->operands[1]}};
    evaluate_if_constant(&constants);
    e->operands[0] = known(b, first->operands[0]);
    e->operands[1] = constants.operands[0];
}

/* Turns an operation with a constant into a cheaper one, or one that merges with others. */
static void weaken(struct expression *e)
{
    uint64_t c = e->operands[1].bits;
    bool power_of_two = c && !(c & (c - 1));
    if (e->opcode == OP_ISUB) {
        e->opcode = OP_IADD;
        c = -c & all_ones(e->bits);
    } else if (e->opcode == OP_UDIV && power_of_two) {
        e->opcode = OP_USHR;
        c = (uint64_t)__builtin_ctzll(c);
    } else if (e->opcode == OP_UREM && power_of_two) {
        e->opcode = OP_AND;
        c--;
    } else {
        return;
    }
    e->operands[1] = immediate_operand(c);
}

static bool is_neutral(const struct expression *e, uint64_t c)
{
    switch (e->opcode) {
    case OP_IADD:
    case OP_OR:
    case OP_XOR:
    case OP_SHL:
    case OP_SSHR:
    case OP_USHR:
    case OP_UMAX:
        return c == 0;
    case OP_IMUL:
    case OP_SDIV:
        return c == 1;
    case OP_AND:
    case OP_UMIN:
        return c == all_ones(e->bits);
    case OP_IEQ:
    case OP_INE:
        return e->bits == 1 && c == (e->opcode == OP_IEQ);
    case OP_FMUL:
    case OP_FDIV:
        return c == float_to_bits(1.0, e->bits);
    case OP_FADD:
        return c == float_to_bits(-0.0, e->bits);
    case OP_FSUB:
        return c == 0;
    default:
        return false;
    }
}

static bool absorbs(const struct expression *e, uint64_t c)
{
    if (e->opcode == OP_OR)
        return c == all_ones(e->bits);
    return c == 0 && (e->opcode == OP_IMUL || e->opcode == OP_AND || e->opcode == OP_UMIN);
}

static void simplify_with_constant(struct builder *b, struct expression *e)
{
    weaken(e);
    if (e->opcode == OP_IADD || e->opcode == OP_IMUL || e->opcode == OP_AND || e->opcode == OP_OR)
        merge_constants(b, e);
    if (is_neutral(e, e->operands[1].bits))
        become(e, e->operands[0]);
    else if (absorbs(e, e->operands[1].bits))
        become(e, e->operands[1]);
}

static void simplify_equal_operands(struct expression *e)
{
    switch (e->opcode) {
    case OP_AND:
    case OP_OR:
    case OP_SMIN:
    case OP_SMAX:
    case OP_UMIN:
    case OP_UMAX:
        become(e, e->operands[0]);
        break;
    case OP_ISUB:
    case OP_XOR:
    case OP_INE:
    case OP_SLT:
    case OP_ULT:
        become(e, immediate_operand(0));
        break;
    case OP_IEQ:
    case OP_SLE:
    case OP_ULE:
        become(e, immediate_operand(1));
        break;
    default:
        break;
    }
}

static void simplify_select(struct expression *e)
{
    const struct operand *o = e->operands;
    if (is_immediate(o[0]))
        become(e, o[0].bits ? o[1] : o[2]);
    else if (same_operand(o[1], o[2]))
        become(e, o[1]);
    else if (e->bits == 1 && same_operand(o[1], immediate_operand(1)) &&
             same_operand(o[2], immediate_operand(0)))
        become(e, o[0]);
}

static void simplify_unary(struct builder *b, struct expression *e)
{
    const struct draft_instruction *first = inner(b, e);
    if (first && (e->opcode == OP_NOT || e->opcode == OP_FNEG))
        become(e, known(b, first->operands[0]));
    /* A narrow number already has zeros above it. A boolean stays apart: it may be a lane mask. */
    else if ((e->opcode == OP_U2U && e->bits > 1 && e->bits <= e->to && e->to <= 32) ||
             (e->bits == e->to &&
              (e->opcode == OP_U2U || e->opcode == OP_S2S || e->opcode == OP_F2F)))
        become(e, e->operands[0]);
}

void simplify(struct builder *b, struct expression *e)
{
    const struct opcode_info *info = &opcode_table[e->opcode];
    struct operand *o = e->operands;
    for (int at = 0; at < info->operands; at++)
        o[at] = known(b, o[at]);
    if (evaluate_if_constant(e))
        return;
    if (info->flags & OPCODE_COMMUTATIVE && is_immediate(o[0]) && !is_immediate(o[1])) {
        struct operand constant = o[0];
        o[0] = o[1];
        o[1] = constant;
    }
    if (e->opcode == OP_SELECT)
        simplify_select(e);
    else if (info->operands == 1)
        simplify_unary(b, e);
    else if (info->operands == 2 && is_immediate(o[1]))
        simplify_with_constant(b, e);
    else if (info->operands == 2 && same_operand(o[0], o[1]))
        simplify_equal_operands(e);
}
