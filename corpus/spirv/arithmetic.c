/* The core instructions that work on each component alone. */
#include "corpus/spirv/lowering.h"

#include <math.h>

enum { SWAPPED = 1, NEGATED = 2 };

struct direct {
    enum opcode opcode; /* OP_OPAQUE, which is 0, where there is no row */
    unsigned how;
};

static const struct direct direct_rows[] = {
    [SpvOpConvertFToU] = {OP_F2U, 0},
    [SpvOpConvertFToS] = {OP_F2S, 0},
    [SpvOpConvertSToF] = {OP_S2F, 0},
    [SpvOpConvertUToF] = {OP_U2F, 0},
    [SpvOpUConvert] = {OP_U2U, 0},
    [SpvOpSConvert] = {OP_S2S, 0},
    [SpvOpFConvert] = {OP_F2F, 0},
    [SpvOpConvertPtrToU] = {OP_U2U, 0},
    [SpvOpConvertUToPtr] = {OP_U2U, 0},
    [SpvOpFNegate] = {OP_FNEG, 0},
    [SpvOpIAdd] = {OP_IADD, 0},
    [SpvOpFAdd] = {OP_FADD, 0},
    [SpvOpISub] = {OP_ISUB, 0},
    [SpvOpFSub] = {OP_FSUB, 0},
    [SpvOpIMul] = {OP_IMUL, 0},
    [SpvOpFMul] = {OP_FMUL, 0},
    [SpvOpUDiv] = {OP_UDIV, 0},
    [SpvOpSDiv] = {OP_SDIV, 0},
    [SpvOpUMod] = {OP_UREM, 0},
    [SpvOpSRem] = {OP_SREM, 0},
    [SpvOpVectorTimesScalar] = {OP_FMUL, 0},
    [SpvOpMatrixTimesScalar] = {OP_FMUL, 0},
    [SpvOpLogicalEqual] = {OP_XOR, NEGATED},
    [SpvOpLogicalNotEqual] = {OP_XOR, 0},
    [SpvOpLogicalOr] = {OP_OR, 0},
    [SpvOpLogicalAnd] = {OP_AND, 0},
    [SpvOpLogicalNot] = {OP_NOT, 0},
    [SpvOpIEqual] = {OP_IEQ, 0},
    [SpvOpINotEqual] = {OP_INE, 0},
    [SpvOpUGreaterThan] = {OP_ULT, SWAPPED},
    [SpvOpSGreaterThan] = {OP_SLT, SWAPPED},
    [SpvOpUGreaterThanEqual] = {OP_ULE, SWAPPED},
    [SpvOpSGreaterThanEqual] = {OP_SLE, SWAPPED},
    [SpvOpULessThan] = {OP_ULT, 0},
    [SpvOpSLessThan] = {OP_SLT, 0},
    [SpvOpULessThanEqual] = {OP_ULE, 0},
    [SpvOpSLessThanEqual] = {OP_SLE, 0},
    [SpvOpFOrdEqual] = {OP_FEQ, 0},
    [SpvOpFUnordEqual] = {OP_FLG, NEGATED},
    [SpvOpFOrdNotEqual] = {OP_FLG, 0},
    [SpvOpFUnordNotEqual] = {OP_FNE, 0},
    [SpvOpFOrdLessThan] = {OP_FLT, 0},
    [SpvOpFUnordLessThan] = {OP_FLE, SWAPPED | NEGATED},
    [SpvOpFOrdGreaterThan] = {OP_FLT, SWAPPED},
    [SpvOpFUnordGreaterThan] = {OP_FLE, NEGATED},
    [SpvOpFOrdLessThanEqual] = {OP_FLE, 0},
    [SpvOpFUnordLessThanEqual] = {OP_FLT, SWAPPED | NEGATED},
    [SpvOpFOrdGreaterThanEqual] = {OP_FLE, SWAPPED},
    [SpvOpFUnordGreaterThanEqual] = {OP_FLT, NEGATED},
    [SpvOpBitwiseOr] = {OP_OR, 0},
    [SpvOpBitwiseXor] = {OP_XOR, 0},
    [SpvOpBitwiseAnd] = {OP_AND, 0},
    [SpvOpNot] = {OP_NOT, 0},
    [SpvOpBitReverse] = {OP_BIT_REVERSE, 0},
    [SpvOpBitCount] = {OP_BIT_COUNT, 0},
    [SpvOpShiftRightLogical] = {OP_USHR, 0},
    [SpvOpShiftRightArithmetic] = {OP_SSHR, 0},
    [SpvOpShiftLeftLogical] = {OP_SHL, 0},
    [SpvOpBitFieldInsert] = {OP_BFI, 0},
    [SpvOpBitFieldSExtract] = {OP_SBFE, 0},
    [SpvOpBitFieldUExtract] = {OP_UBFE, 0},
};

/* From this operand on, an opcode takes counts of bits, which are one word. */
static int first_count_operand(enum opcode opcode)
{
    if (opcode == OP_SHL || opcode == OP_SSHR || opcode == OP_USHR || opcode == OP_SBFE ||
        opcode == OP_UBFE)
        return 1;
    return opcode == OP_BFI ? 2 : MAX_EVALUATED_OPERANDS;
}

static void lower_direct_as(struct lowering *l, struct direct row, uint32_t first)
{
    const struct opcode_info *info = &opcode_table[row.opcode];
    unsigned to = info->flags & OPCODE_CONVERTS ? l->result->type->bits : 32;
    for (uint32_t i = 0; i < l->result->type->scalars; i++) {
        struct expression e = {row.opcode, argument(l, first)->type->bits, to, {{}}};
        for (int o = 0; o < info->operands; o++) {
            const struct entity *value =
                argument(l, first + (uint32_t)(row.how & SWAPPED ? 1 - o : o));
            e.operands[o] = scalar(l, value, i);
            if (o >= first_count_operand(row.opcode))
                e.operands[o] = convert(l, OP_U2U, e.operands[o], value->type->bits, 32);
        }
        struct operand result = compute(l, e);
        set_result(l, i, row.how & NEGATED ? negation(l, result) : result);
    }
}

void lower_direct(struct lowering *l, enum opcode opcode, uint32_t first)
{
    lower_direct_as(l, (struct direct){opcode, 0}, first);
}

static struct operand signed_modulus(struct lowering *l, struct operand x, struct operand y)
{
    if (is_immediate(y) && y.bits && !(y.bits & (y.bits - 1)) && y.bits >> (l->bits - 1) == 0)
        return binary(l, OP_AND, x, immediate_operand(y.bits - 1));
    struct operand zero = integer(l, 0), remainder = binary(l, OP_SREM, x, y);
    struct operand signs_differ = binary(l, OP_SLT, binary(l, OP_XOR, remainder, y), zero);
    struct operand adjust = logical(l, OP_AND, signs_differ, binary(l, OP_INE, remainder, zero));
    return ternary(l, OP_SELECT, adjust, binary(l, OP_IADD, remainder, y), remainder);
}

static struct operand float_remainder(struct lowering *l, enum opcode round, struct operand x,
                                      struct operand y)
{
    return binary(l, OP_FSUB, x, binary(l, OP_FMUL, y, unary(l, round, binary(l, OP_FDIV, x, y))));
}

/* Results that would be denormal in 16 bits become zero. */
static struct operand quantize(struct lowering *l, struct operand x)
{
    struct operand tiny = binary(l, OP_FLT, unary(l, OP_FABS, x), real(l, 0x1p-14));
    struct operand rounded = convert(l, OP_F2F, convert(l, OP_F2F, x, l->bits, 16), 16, l->bits);
    return ternary(l, OP_SELECT, tiny, binary(l, OP_AND, x, real(l, -0.0)), rounded);
}

static struct operand expanded(struct lowering *l, uint32_t i)
{
    struct operand x = argument_scalar(l, 3, i);
    switch (l->in.opcode) {
    case SpvOpSNegate:
        return binary(l, OP_ISUB, integer(l, 0), x);
    case SpvOpIsNan:
        return binary(l, OP_FNE, x, x);
    case SpvOpIsInf:
        return binary(l, OP_FEQ, unary(l, OP_FABS, x), real(l, INFINITY));
    case SpvOpQuantizeToF16:
        return quantize(l, x);
    case SpvOpFDiv:
        return quotient(l, x, argument_scalar(l, 4, i));
    case SpvOpSMod:
        return signed_modulus(l, x, argument_scalar(l, 4, i));
    default:
        return float_remainder(l, l->in.opcode == SpvOpFMod ? OP_FFLOOR : OP_FTRUNC, x,
                               argument_scalar(l, 4, i));
    }
}

/* The result is a struct of the low parts and then the high ones. */
static void lower_extended(struct lowering *l)
{
    uint32_t count = argument(l, 3)->type->scalars, opcode = l->in.opcode;
    l->bits = argument(l, 3)->type->bits;
    for (uint32_t i = 0; i < count; i++) {
        struct operand x = argument_scalar(l, 3, i), y = argument_scalar(l, 4, i), low, high;
        if (opcode == SpvOpIAddCarry || opcode == SpvOpISubBorrow) {
            low = binary(l, opcode == SpvOpIAddCarry ? OP_IADD : OP_ISUB, x, y);
            high = convert(l, OP_U2U, binary(l, OP_ULT, opcode == SpvOpIAddCarry ? low : x, y), 1,
                           l->bits);
        } else {
            low = binary(l, OP_IMUL, x, y);
            high = binary(l, opcode == SpvOpUMulExtended ? OP_UMULH : OP_SMULH, x, y);
        }
        set_result(l, i, low);
        set_result(l, count + i, high);
    }
}

bool lower_arithmetic(struct lowering *l)
{
    uint32_t opcode = l->in.opcode;
    if (opcode < COUNT_OF(direct_rows) && direct_rows[opcode].opcode != OP_OPAQUE) {
        lower_direct_as(l, direct_rows[opcode], 3);
        return true;
    }
    switch (opcode) {
    case SpvOpSNegate:
    case SpvOpIsNan:
    case SpvOpIsInf:
    case SpvOpQuantizeToF16:
    case SpvOpFDiv:
    case SpvOpSMod:
    case SpvOpFMod:
    case SpvOpFRem:
        l->bits = argument(l, 3)->type->bits;
        for (uint32_t i = 0; i < l->result->type->scalars; i++)
            set_result(l, i, expanded(l, i));
        return true;
    case SpvOpIAddCarry:
    case SpvOpISubBorrow:
    case SpvOpUMulExtended:
    case SpvOpSMulExtended:
        lower_extended(l);
        return true;
    case SpvOpAny:
    case SpvOpAll: {
        struct operand so_far = argument_scalar(l, 3, 0);
        for (uint32_t i = 1; i < argument(l, 3)->type->scalars; i++)
            so_far =
                logical(l, opcode == SpvOpAny ? OP_OR : OP_AND, so_far, argument_scalar(l, 3, i));
        set_result(l, 0, so_far);
        return true;
    }
    default:
        return false;
    }
}
