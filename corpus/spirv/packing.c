/* Instructions that regroup bits: bit casts, packing, and dot products of packed bytes. */
#include "corpus/spirv/lowering.h"

#include <spirv/unified1/GLSL.std.450.h>

/* One number of `to` bits from its parts of `from` bits, lowest first. */
static struct operand join(struct lowering *l, const struct operand *parts, unsigned from,
                           unsigned to)
{
    if (from == to)
        return parts[0];
    if (to == 64) {
        struct operand words[] = {join(l, parts, from, 32), join(l, parts + 32 / from, from, 32)};
        if (is_immediate(words[0]) && is_immediate(words[1]))
            return immediate_operand(words[1].bits << 32 | words[0].bits);
        return build_collect(&l->b, words, 2, 1);
    }
    struct operand whole = parts[0];
    for (unsigned p = 1; p < to / from; p++)
        whole = compute(l, (struct expression){OP_BFI,
                                               to,
                                               32,
                                               {whole, parts[p], immediate_operand(p * from),
                                                immediate_operand(from)}});
    return whole;
}

/* The reverse of join. */
static void divide(struct lowering *l, struct operand whole, unsigned from, unsigned to,
                   struct operand *parts)
{
    if (from == to) {
        parts[0] = whole;
    } else if (from == 64) {
        struct operand words[2];
        build_split(&l->b, whole, words, 2, 1);
        divide(l, words[0], 32, to, parts);
        divide(l, words[1], 32, to, parts + 32 / to);
    } else {
        for (unsigned p = 0; p < from / to; p++)
            parts[p] = compute(
                l,
                (struct expression){
                    OP_UBFE, from, 32, {whole, immediate_operand(p * to), immediate_operand(to)}});
    }
}

static void lower_bit_cast(struct lowering *l, const struct entity *source)
{
    const struct type *type = l->result->type;
    unsigned from = source->type->bits, to = type->bits;
    if (from < 8 || to < 8 || from * source->type->scalars != to * type->scalars)
        refuse(l, "it does not cast between numbers of one total size");
    for (uint32_t i = 0; from <= to && i < type->scalars; i++)
        set_result(l, i, join(l, source->scalars + i * (to / from), from, to));
    for (uint32_t i = 0; from > to && i < source->type->scalars; i++)
        divide(l, source->scalars[i], from, to, l->result->scalars + i * (from / to));
}

enum format { HALF, SIGNED_NORMAL, UNSIGNED_NORMAL };

static double largest(enum format format, unsigned bits)
{
    return (double)all_ones(format == SIGNED_NORMAL ? bits - 1 : bits);
}

static struct operand encode(struct lowering *l, struct operand x, enum format format,
                             unsigned bits)
{
    if (format == HALF)
        return convert(l, OP_F2F, x, 32, 16);
    x = format == SIGNED_NORMAL ? binary(l, OP_FMIN, binary(l, OP_FMAX, x, real(l, -1)), real(l, 1))
                                : unary(l, OP_FSAT, x);
    x = unary(l, OP_FROUND, binary(l, OP_FMUL, x, real(l, largest(format, bits))));
    return convert(l, format == SIGNED_NORMAL ? OP_F2S : OP_F2U, x, 32, bits);
}

static struct operand decode(struct lowering *l, struct operand x, enum format format,
                             unsigned bits)
{
    if (format == HALF)
        return convert(l, OP_F2F, x, 16, 32);
    x = convert(l, format == SIGNED_NORMAL ? OP_S2F : OP_U2F, x, bits, 32);
    x = quotient(l, x, real(l, largest(format, bits)));
    return format == SIGNED_NORMAL ? binary(l, OP_FMAX, x, real(l, -1)) : x;
}

bool lower_packing(struct lowering *l, uint32_t glsl_instruction)
{
    static const struct {
        uint32_t pack, unpack;
        enum format format;
        unsigned bits;
    } rows[] = {
        {GLSLstd450PackHalf2x16, GLSLstd450UnpackHalf2x16, HALF, 16},
        {GLSLstd450PackSnorm2x16, GLSLstd450UnpackSnorm2x16, SIGNED_NORMAL, 16},
        {GLSLstd450PackUnorm2x16, GLSLstd450UnpackUnorm2x16, UNSIGNED_NORMAL, 16},
        {GLSLstd450PackSnorm4x8, GLSLstd450UnpackSnorm4x8, SIGNED_NORMAL, 8},
        {GLSLstd450PackUnorm4x8, GLSLstd450UnpackUnorm4x8, UNSIGNED_NORMAL, 8},
    };
    if (glsl_instruction == GLSLstd450PackDouble2x32 ||
        glsl_instruction == GLSLstd450UnpackDouble2x32) {
        lower_bit_cast(l, argument(l, 5));
        return true;
    }
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        unsigned bits = rows[r].bits;
        struct operand parts[4] = {{}};
        if (glsl_instruction == rows[r].pack) {
            l->bits = 32;
            for (uint32_t i = 0; i < 32 / bits; i++)
                parts[i] = encode(l, argument_scalar(l, 5, i), rows[r].format, bits);
            set_result(l, 0, join(l, parts, bits, 32));
            return true;
        }
        if (glsl_instruction == rows[r].unpack) {
            l->bits = 32;
            divide(l, argument_scalar(l, 5, 0), 32, bits, parts);
            for (uint32_t i = 0; i < 32 / bits; i++)
                set_result(l, i, decode(l, parts[i], rows[r].format, bits));
            return true;
        }
    }
    return false;
}

static struct operand integer_dot(struct lowering *l, enum opcode packed)
{
    const struct entity *x = argument(l, 3), *y = argument(l, 4);
    unsigned from = x->type->bits, to = l->result->type->bits;
    uint32_t count = x->type->scalars;
    if (y->type->scalars != count || y->type->bits != from)
        refuse(l, "its operands differ in size");
    if (from * count == 32 && (count == 1 || count == 4)) {
        l->bits = 32;
        struct operand first = join(l, x->scalars, from, 32),
                       second = join(l, y->scalars, from, 32);
        return convert(l, OP_S2S, ternary(l, packed, first, second, integer(l, 0)), 32, to);
    }
    l->bits = to;
    struct operand sum = integer(l, 0);
    for (uint32_t i = 0; i < count; i++) {
        struct operand first =
            convert(l, packed == OP_UDOT4 ? OP_U2U : OP_S2S, x->scalars[i], from, to);
        struct operand second =
            convert(l, packed == OP_SDOT4 ? OP_S2S : OP_U2U, y->scalars[i], from, to);
        sum = binary(l, OP_IADD, sum, binary(l, OP_IMUL, first, second));
    }
    return sum;
}

bool lower_bits(struct lowering *l)
{
    static const enum opcode dots[] = {OP_SDOT4, OP_UDOT4, OP_SUDOT4};
    uint32_t opcode = l->in.opcode;
    if (opcode == SpvOpBitcast) {
        lower_bit_cast(l, argument(l, 3));
        return true;
    }
    /* The three dot products are followed by the same three with a saturating sum. */
    if (opcode < SpvOpSDot || opcode > SpvOpSUDotAccSat)
        return false;
    enum opcode packed = dots[(opcode - SpvOpSDot) % COUNT_OF(dots)];
    struct operand sum = integer_dot(l, packed);
    l->bits = l->result->type->bits;
    if (opcode >= SpvOpSDotAccSat)
        sum = binary(l, packed == OP_UDOT4 ? OP_UADD_SAT : OP_SADD_SAT, sum,
                     argument_scalar(l, 5, 0));
    set_result(l, 0, sum);
    return true;
}
