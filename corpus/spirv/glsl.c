/* The GLSL.std.450 instruction set. Operands start at word 5. */
#include "corpus/spirv/lowering.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>
#include <string.h>

constexpr int FIRST = 5;

static const enum opcode direct_opcodes[GLSLstd450Count] = {
    [GLSLstd450Round] = OP_FROUND,      [GLSLstd450RoundEven] = OP_FROUND,
    [GLSLstd450Trunc] = OP_FTRUNC,      [GLSLstd450FAbs] = OP_FABS,
    [GLSLstd450SAbs] = OP_IABS,         [GLSLstd450FSign] = OP_FSIGN,
    [GLSLstd450Floor] = OP_FFLOOR,      [GLSLstd450Ceil] = OP_FCEIL,
    [GLSLstd450Fract] = OP_FFRACT,      [GLSLstd450Sin] = OP_FSIN,
    [GLSLstd450Cos] = OP_FCOS,          [GLSLstd450Exp2] = OP_FEXP2,
    [GLSLstd450Log2] = OP_FLOG2,        [GLSLstd450Sqrt] = OP_FSQRT,
    [GLSLstd450InverseSqrt] = OP_FRSQ,  [GLSLstd450FMin] = OP_FMIN,
    [GLSLstd450NMin] = OP_FMIN,         [GLSLstd450UMin] = OP_UMIN,
    [GLSLstd450SMin] = OP_SMIN,         [GLSLstd450FMax] = OP_FMAX,
    [GLSLstd450NMax] = OP_FMAX,         [GLSLstd450UMax] = OP_UMAX,
    [GLSLstd450SMax] = OP_SMAX,         [GLSLstd450Fma] = OP_FFMA,
    [GLSLstd450FindILsb] = OP_FIND_LSB, [GLSLstd450FindUMsb] = OP_FIND_MSB,
};

static struct operand clamp(struct lowering *l, enum opcode max, enum opcode min,
                            const struct operand *o)
{
    if (max == OP_FMAX && same_operand(o[1], real(l, 0)) && same_operand(o[2], real(l, 1)))
        return unary(l, OP_FSAT, o[0]);
    return binary(l, min, binary(l, max, o[0], o[1]), o[2]);
}

static struct operand mix(struct lowering *l, const struct operand *o)
{
    struct operand kept = binary(l, OP_FMUL, o[0], binary(l, OP_FSUB, real(l, 1), o[2]));
    return ternary(l, OP_FFMA, o[1], o[2], kept);
}

static struct operand smooth_step(struct lowering *l, const struct operand *o)
{
    struct operand along = binary(l, OP_FSUB, o[2], o[0]);
    struct operand t = unary(l, OP_FSAT, quotient(l, along, binary(l, OP_FSUB, o[1], o[0])));
    struct operand square = binary(l, OP_FMUL, t, t);
    return binary(l, OP_FMUL, square, ternary(l, OP_FFMA, t, real(l, -2), real(l, 3)));
}

/* An exponent of any size, as a signed word. */
static struct operand exponent_word(struct lowering *l, struct operand exponent)
{
    unsigned bits = argument(l, FIRST + 1)->type->bits;
    if (bits == 64) {
        exponent = build_binary(&l->b, OP_SMIN, 64, exponent, immediate_operand(INT32_MAX));
        exponent =
            build_binary(&l->b, OP_SMAX, 64, exponent, immediate_operand((uint64_t)INT32_MIN));
    }
    return convert(l, OP_S2S, exponent, bits, 32);
}

static bool expand_component(struct lowering *l, uint32_t function, const struct operand *o,
                             struct operand *result)
{
    switch (function) {
    case GLSLstd450Radians:
    case GLSLstd450Degrees:
        *result = binary(l, OP_FMUL, o[0],
                         real(l, function == GLSLstd450Radians ? M_PI / 180 : 180 / M_PI));
        return true;
    case GLSLstd450SSign:
        *result =
            clamp(l, OP_SMAX, OP_SMIN, (struct operand[]){o[0], integer(l, -1), integer(l, 1)});
        return true;
    case GLSLstd450FClamp:
    case GLSLstd450NClamp:
        *result = clamp(l, OP_FMAX, OP_FMIN, o);
        return true;
    case GLSLstd450UClamp:
        *result = clamp(l, OP_UMAX, OP_UMIN, o);
        return true;
    case GLSLstd450SClamp:
        *result = clamp(l, OP_SMAX, OP_SMIN, o);
        return true;
    case GLSLstd450FMix:
        *result = mix(l, o);
        return true;
    case GLSLstd450Step:
        *result = ternary(l, OP_SELECT, binary(l, OP_FLT, o[1], o[0]), real(l, 0), real(l, 1));
        return true;
    case GLSLstd450SmoothStep:
        *result = smooth_step(l, o);
        return true;
    case GLSLstd450Ldexp:
        *result = binary(l, OP_LDEXP, o[0], exponent_word(l, o[1]));
        return true;
    case GLSLstd450FindSMsb:
        *result = binary(l, OP_XOR, o[0], binary(l, OP_SSHR, o[0], immediate_operand(l->bits - 1)));
        *result = convert(l, OP_FIND_MSB, *result, l->bits, l->result->type->bits);
        return true;
    default:
        return elementary_function(l, function, o[0], o[1], result);
    }
}

static bool lower_by_component(struct lowering *l, uint32_t function)
{
    for (uint32_t i = 0; i < l->result->type->scalars; i++) {
        struct operand operands[3], result;
        for (uint32_t o = 0; o < COUNT_OF(operands); o++)
            operands[o] = argument_scalar(l, MIN(FIRST + o, l->in.count - 1), i);
        if (!expand_component(l, function, operands, &result))
            return false;
        set_result(l, i, result);
    }
    return true;
}

/* modf and frexp. The second result follows the first in a struct, or goes through a pointer. */
static void lower_pair(struct lowering *l, bool is_modf, bool in_struct)
{
    const struct entity *x = argument(l, FIRST);
    struct place place = in_struct ? (struct place){} : place_of(l, word(l, FIRST + 1));
    struct entity *second = in_struct ? l->result : new_value(l, place.type);
    uint32_t count = x->type->scalars, first = in_struct ? count : 0;
    if (second->type->scalars != first + count)
        refuse(l, "the results do not match the operand");
    for (uint32_t i = 0; i < count; i++) {
        unsigned to = scalar_bits(second->type, first + i);
        struct operand part = is_modf ? unary(l, OP_FTRUNC, x->scalars[i])
                                      : convert(l, OP_FREXP_EXPONENT, x->scalars[i], l->bits, to);
        second->scalars[first + i] = sized(l, part, to);
        set_result(l, i,
                   is_modf ? binary(l, OP_FSUB, x->scalars[i], part)
                           : unary(l, OP_FREXP_FRACTION, x->scalars[i]));
    }
    if (!in_struct)
        store_value(l, place, second);
}

struct vector {
    struct operand at[MAX_COMPONENTS];
    uint32_t count;
};

static struct vector vector_argument(struct lowering *l, uint32_t number)
{
    struct vector v = {.count = MIN(argument(l, FIRST)->type->scalars, MAX_COMPONENTS)};
    if (v.count == 0)
        refuse(l, "the operand is not a vector");
    for (uint32_t i = 0; i < v.count; i++)
        v.at[i] = argument_scalar(l, FIRST + number, i);
    return v;
}

static struct operand dot_arguments(struct lowering *l, uint32_t first, uint32_t second)
{
    struct vector x = vector_argument(l, first), y = vector_argument(l, second);
    return dot(l, x.at, 1, y.at, 1, x.count);
}

static void lower_length(struct lowering *l, bool of_difference)
{
    struct vector v = vector_argument(l, 0);
    for (uint32_t i = 0; of_difference && i < v.count; i++)
        v.at[i] = binary(l, OP_FSUB, v.at[i], argument_scalar(l, FIRST + 1, i));
    set_result(l, 0,
               v.count == 1 ? unary(l, OP_FABS, v.at[0])
                            : unary(l, OP_FSQRT, dot(l, v.at, 1, v.at, 1, v.count)));
}

static void scale_first(struct lowering *l, struct operand factor)
{
    for (uint32_t i = 0; i < l->result->type->scalars; i++)
        set_result(l, i, binary(l, OP_FMUL, argument_scalar(l, FIRST, i), factor));
}

/* Adds the second argument times `factor` to the result. */
static void add_second(struct lowering *l, struct operand factor)
{
    for (uint32_t i = 0; i < l->result->type->scalars; i++)
        set_result(
            l, i,
            ternary(l, OP_FFMA, argument_scalar(l, FIRST + 1, i), factor, l->result->scalars[i]));
}

static void lower_cross(struct lowering *l)
{
    for (uint32_t i = 0; i < 3; i++) {
        uint32_t j = (i + 1) % 3, k = (i + 2) % 3;
        struct operand forward =
            binary(l, OP_FMUL, argument_scalar(l, FIRST, j), argument_scalar(l, FIRST + 1, k));
        struct operand backward =
            binary(l, OP_FMUL, argument_scalar(l, FIRST, k), argument_scalar(l, FIRST + 1, j));
        set_result(l, i, binary(l, OP_FSUB, forward, backward));
    }
}

static void lower_refract(struct lowering *l)
{
    struct operand eta = convert(l, OP_F2F, argument_scalar(l, FIRST + 2, 0),
                                 argument(l, FIRST + 2)->type->bits, l->bits);
    struct operand cosine = dot_arguments(l, 0, 1);
    struct operand minus_sine_squared = ternary(l, OP_FFMA, cosine, cosine, real(l, -1));
    struct operand k =
        ternary(l, OP_FFMA, binary(l, OP_FMUL, eta, eta), minus_sine_squared, real(l, 1));
    scale_first(l, eta);
    add_second(l, unary(l, OP_FNEG, ternary(l, OP_FFMA, eta, cosine, unary(l, OP_FSQRT, k))));
    struct operand reflected = binary(l, OP_FLT, k, real(l, 0));
    for (uint32_t i = 0; i < l->result->type->scalars; i++)
        set_result(l, i, ternary(l, OP_SELECT, reflected, real(l, 0), l->result->scalars[i]));
}

static bool lower_geometric(struct lowering *l, uint32_t function)
{
    switch (function) {
    case GLSLstd450Length:
    case GLSLstd450Distance:
        lower_length(l, function == GLSLstd450Distance);
        return true;
    case GLSLstd450Cross:
        lower_cross(l);
        return true;
    case GLSLstd450Normalize:
        scale_first(l, unary(l, OP_FRSQ, dot_arguments(l, 0, 0)));
        return true;
    case GLSLstd450FaceForward:
        scale_first(l, ternary(l, OP_SELECT, binary(l, OP_FLT, dot_arguments(l, 1, 2), real(l, 0)),
                               real(l, 1), real(l, -1)));
        return true;
    case GLSLstd450Reflect:
        scale_first(l, real(l, 1));
        add_second(l, binary(l, OP_FMUL, dot_arguments(l, 0, 1), real(l, -2)));
        return true;
    case GLSLstd450Refract:
        lower_refract(l);
        return true;
    case GLSLstd450Determinant:
    case GLSLstd450MatrixInverse:
        lower_determinant(l, argument(l, FIRST), function == GLSLstd450MatrixInverse);
        return true;
    default:
        return false;
    }
}

static void lower_interpolation(struct lowering *l)
{
    load_value(l, place_of(l, word(l, FIRST)), l->result);
    struct operand operands[3];
    uint32_t count =
        l->in.count > FIRST + 1 ? 1 + MIN(argument(l, FIRST + 1)->type->scalars, 2) : 1;
    for (uint32_t o = 1; o < count; o++)
        operands[o] = argument_scalar(l, FIRST + 1, o - 1);
    unsigned bits = l->result->type->bits;
    for (uint32_t i = 0; i < l->result->type->scalars; i++) {
        operands[0] = l->result->scalars[i];
        set_result(l, i,
                   build(&l->b, OP_INTERPOLATE, (struct attributes){.bits = size_attribute(bits)},
                         words_for(bits), operands, count));
    }
}

bool lower_glsl(struct lowering *l)
{
    const char *set = l->in.opcode == SpvOpExtInst ? entity_of(l, word(l, 3))->text : nullptr;
    if (!set || strcmp(set, "GLSL.std.450") != 0 || word(l, 4) >= GLSLstd450Count)
        return false;
    uint32_t function = word(l, 4);
    l->bits = argument(l, FIRST)->type->bits;
    bool is_modf = function == GLSLstd450Modf || function == GLSLstd450ModfStruct;
    if (direct_opcodes[function] != OP_OPAQUE)
        lower_direct(l, direct_opcodes[function], FIRST);
    else if (is_modf || function == GLSLstd450Frexp || function == GLSLstd450FrexpStruct)
        lower_pair(l, is_modf,
                   function == GLSLstd450ModfStruct || function == GLSLstd450FrexpStruct);
    else if (function >= GLSLstd450InterpolateAtCentroid &&
             function <= GLSLstd450InterpolateAtOffset)
        lower_interpolation(l);
    else
        return lower_packing(l, function) || lower_geometric(l, function) ||
               lower_by_component(l, function);
    return true;
}
