/* The elementary functions that GPUs lack, from exp2, log2, sin, cos and the square root. */
#include "corpus/spirv/lowering.h"

#include <math.h>
#include <spirv/unified1/GLSL.std.450.h>

static struct operand scaled(struct lowering *l, struct operand x, double factor)
{
    return binary(l, OP_FMUL, x, real(l, factor));
}

static struct operand plus(struct lowering *l, struct operand x, double term)
{
    return binary(l, OP_FADD, x, real(l, term));
}

static struct operand exponential(struct lowering *l, struct operand x, double factor)
{
    return unary(l, OP_FEXP2, scaled(l, x, factor * M_LOG2E));
}

static struct operand logarithm(struct lowering *l, struct operand x)
{
    return scaled(l, unary(l, OP_FLOG2, x), M_LN2);
}

static struct operand with_sign_of(struct lowering *l, struct operand magnitude, struct operand x)
{
    return binary(l, OP_XOR, magnitude, binary(l, OP_AND, x, real(l, -0.0)));
}

/* `angle`, or `from` minus it where the condition holds. */
static struct operand reflect_if(struct lowering *l, struct operand condition, double from,
                                 struct operand angle)
{
    return ternary(l, OP_SELECT, condition, binary(l, OP_FSUB, real(l, from), angle), angle);
}

static struct operand arc_tangent(struct lowering *l, struct operand y, struct operand x)
{
    /* Abramowitz and Stegun's polynomial for 0 to 1, good to about 1e-5. */
    static const double coefficients[] = {0.0208351, -0.0851330, 0.1801410, -0.3302995, 0.9998660};
    struct operand across = unary(l, OP_FABS, x), up = unary(l, OP_FABS, y);
    struct operand smaller = binary(l, OP_FMIN, across, up);
    struct operand t = quotient(l, smaller, binary(l, OP_FMAX, across, up));
    struct operand square = binary(l, OP_FMUL, t, t), sum = real(l, coefficients[0]);
    for (size_t c = 1; c < COUNT_OF(coefficients); c++)
        sum = ternary(l, OP_FFMA, sum, square, real(l, coefficients[c]));
    struct operand angle = binary(l, OP_FMUL, sum, t);
    angle = reflect_if(l, binary(l, OP_FLT, across, up), M_PI_2, angle);
    angle = reflect_if(l, binary(l, OP_FLT, x, real(l, 0)), M_PI, angle);
    return with_sign_of(l, angle, y);
}

/* The square root of sign * x * x + term. */
static struct operand root(struct lowering *l, double sign, struct operand x, double term)
{
    return unary(l, OP_FSQRT, ternary(l, OP_FFMA, scaled(l, x, sign), x, real(l, term)));
}

static struct operand hyperbolic_tangent(struct lowering *l, struct operand x)
{
    /* Past 10 the result rounds to 1, and the exponential must stay finite. */
    struct operand e = exponential(l, binary(l, OP_FMIN, x, real(l, 10)), 2);
    struct operand numerator = plus(l, e, -1);
    return quotient(l, numerator, plus(l, e, 1));
}

static struct operand trigonometric(struct lowering *l, uint32_t function, struct operand x,
                                    struct operand y)
{
    struct operand first;
    switch (function) {
    case GLSLstd450Tan:
        first = unary(l, OP_FSIN, x);
        return quotient(l, first, unary(l, OP_FCOS, x));
    case GLSLstd450Asin:
        return arc_tangent(l, x, root(l, -1, x, 1));
    case GLSLstd450Acos:
        return arc_tangent(l, root(l, -1, x, 1), x);
    case GLSLstd450Atan:
        return arc_tangent(l, x, real(l, 1));
    case GLSLstd450Atan2:
        return arc_tangent(l, x, y);
    case GLSLstd450Sinh:
    case GLSLstd450Cosh:
        first = exponential(l, x, 1);
        return scaled(
            l,
            binary(l, function == GLSLstd450Sinh ? OP_FSUB : OP_FADD, first, exponential(l, x, -1)),
            0.5);
    case GLSLstd450Tanh:
        return hyperbolic_tangent(l, x);
    case GLSLstd450Asinh:
        first = unary(l, OP_FABS, x);
        return with_sign_of(l, logarithm(l, binary(l, OP_FADD, first, root(l, 1, x, 1))), x);
    case GLSLstd450Acosh:
        return logarithm(l, binary(l, OP_FADD, x, root(l, 1, x, -1)));
    default:
        first = plus(l, x, 1);
        return scaled(l, logarithm(l, quotient(l, first, binary(l, OP_FSUB, real(l, 1), x))), 0.5);
    }
}

static struct operand power(struct lowering *l, struct operand x, struct operand y)
{
    if (same_operand(y, real(l, 2)))
        return binary(l, OP_FMUL, x, x);
    return unary(l, OP_FEXP2, binary(l, OP_FMUL, unary(l, OP_FLOG2, x), y));
}

bool elementary_function(struct lowering *l, uint32_t glsl_instruction, struct operand x,
                         struct operand y, struct operand *result)
{
    if (glsl_instruction == GLSLstd450Exp) {
        *result = exponential(l, x, 1);
    } else if (glsl_instruction == GLSLstd450Log) {
        *result = logarithm(l, x);
    } else if (glsl_instruction == GLSLstd450Pow) {
        *result = power(l, x, y);
    } else if (glsl_instruction >= GLSLstd450Tan && glsl_instruction <= GLSLstd450Atan2) {
        /* The formulas lose too much in 16 bits. */
        unsigned bits = l->bits;
        l->bits = MAX(bits, 32);
        x = convert(l, OP_F2F, x, bits, l->bits);
        y = glsl_instruction == GLSLstd450Atan2 ? convert(l, OP_F2F, y, bits, l->bits) : x;
        *result = convert(l, OP_F2F, trigonometric(l, glsl_instruction, x, y), l->bits, bits);
        l->bits = bits;
    } else {
        return false;
    }
    return true;
}
