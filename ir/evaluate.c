#include "ir/evaluate.h"

#include "util/arena.h"

#include <math.h>
#include <string.h>

constexpr int HALF_SIGN = 0x8000;
constexpr int HALF_INFINITY = 0x7c00;
constexpr int HALF_NAN = 0x7e00;
constexpr int HALF_ONE_PLACE = 1 << 10;

static uint64_t sign_bit(uint64_t bits)
{
    return UINT64_C(1) << (bits - 1) % 64;
}

static int64_t as_signed(uint64_t pattern, uint64_t bits)
{
    return (int64_t)(((pattern & low_bits(bits)) ^ sign_bit(bits)) - sign_bit(bits));
}

static double half_from_bits(uint64_t pattern)
{
    int exponent = (int)(pattern >> 10 & 31), fraction = (int)(pattern % HALF_ONE_PLACE);
    double magnitude = exponent == 31  ? (fraction ? NAN : INFINITY)
                       : exponent == 0 ? fraction * 0x1p-24
                                       : (fraction + HALF_ONE_PLACE) * 0x1p-25 * (1 << exponent);
    return pattern & HALF_SIGN ? -magnitude : magnitude;
}

static uint64_t half_to_bits(double number)
{
    if (isnan(number))
        return HALF_NAN;
    uint64_t sign = signbit(number) ? HALF_SIGN : 0;
    double magnitude = fabs(number);
    if (magnitude >= 0x1p16)
        return sign | HALF_INFINITY;
    /* A significand that rounds up to the next power of two carries into the exponent. */
    int exponent = magnitude < 0x1p-14 ? -14 : ilogb(magnitude);
    uint64_t significand = (uint64_t)rint(ldexp(magnitude, 10 - exponent));
    return sign | ((uint64_t)(exponent + 14) * HALF_ONE_PLACE + significand);
}

double float_from_bits(uint64_t pattern, uint32_t bits)
{
    if (bits == 16)
        return half_from_bits(pattern);
    if (bits == 64) {
        double number;
        memcpy(&number, &pattern, sizeof number);
        return number;
    }
    float number;
    memcpy(&number, &(uint32_t){(uint32_t)pattern}, sizeof number);
    return number;
}

/* All NaNs become one, since a payload would depend on the machine and the operands' order. */
uint64_t float_to_bits(double number, uint32_t bits)
{
    if (bits == 16)
        return half_to_bits(number);
    if (isnan(number))
        return bits == 64 ? UINT64_C(0x7ff8) << 48 : 0x7fc00000;
    if (bits == 64) {
        uint64_t pattern;
        memcpy(&pattern, &number, sizeof pattern);
        return pattern;
    }
    uint32_t pattern;
    memcpy(&pattern, &(float){(float)number}, sizeof pattern);
    return pattern;
}

static double minimum(double a, double b)
{
    return isnan(b) || a < b || (a == b && signbit(a)) ? a : b;
}

static double maximum(double a, double b)
{
    return -minimum(-a, -b);
}

static uint64_t float_to_signed(double a, uint32_t to)
{
    double limit = (double)sign_bit(to);
    if (isnan(a))
        return 0;
    return a >= limit ? sign_bit(to) - 1 : a <= -limit ? sign_bit(to) : (uint64_t)(int64_t)a;
}

static uint64_t float_to_unsigned(double a, uint32_t to)
{
    return !(a > 0) ? 0 : a >= 2 * (double)sign_bit(to) ? UINT64_MAX : (uint64_t)a;
}

static uint64_t exponent_of(double a)
{
    int exponent = 0;
    if (isfinite(a))
        (void)frexp(a, &exponent);
    return (uint64_t)(int64_t)exponent;
}

static uint64_t reverse_bits(uint64_t a, uint32_t bits)
{
    uint64_t reversed = 0;
    for (uint32_t bit = 0; bit < bits; bit++)
        reversed = reversed << 1 | (a >> bit & 1);
    return reversed;
}

static uint64_t dot_of_bytes(uint64_t a, bool a_signed, uint64_t b, bool b_signed)
{
    int64_t sum = 0;
    for (int byte = 0; byte < 4; byte++, a >>= 8, b >>= 8)
        sum +=
            (a_signed ? as_signed(a, 8) : (uint8_t)a) * (b_signed ? as_signed(b, 8) : (uint8_t)b);
    return (uint64_t)sum;
}

static uint64_t add_saturating(int64_t a, int64_t b, uint32_t bits)
{
    __int128 sum = (__int128)a + b, limit = sign_bit(bits);
    return (uint64_t)MAX(-limit, MIN(sum, limit - 1));
}

static uint64_t extract_field(uint64_t a, uint32_t first, uint32_t count, uint32_t n, bool extend)
{
    count = MIN(count, n - first);
    uint64_t field = a >> first & low_bits(count);
    return extend && count ? (uint64_t)as_signed(field, count) : field;
}

static uint64_t insert_field(uint64_t a, uint64_t b, uint32_t first, uint32_t count)
{
    uint64_t field = low_bits(count) << first;
    return (a & ~field) | (b << first & field);
}

/* clang-format off */

/* A double has over twice a float's precision, so rounding twice gives the correctly rounded sum,
 * product, quotient and root (Figueroa, 1995). That does not hold for the fused multiply-add. */
static uint64_t evaluate_float(enum opcode opcode, uint32_t n, uint32_t to, const uint64_t *x)
{
    double a = float_from_bits(x[0], n), r;
    double b = opcode_table[opcode].operands > 1 ? float_from_bits(x[1], n) : 0;
    switch (opcode) {
    case OP_FADD: r = a + b; break;
    case OP_FSUB: r = a - b; break;
    case OP_FMUL: r = a * b; break;
    case OP_FFMA:
        r = float_from_bits(x[2], n);
        r = n == 32 ? fmaf((float)a, (float)b, (float)r) : fma(a, b, r);
        break;
    case OP_FDIV: r = a / b; break;
    case OP_FMIN: r = minimum(a, b); break;
    case OP_FMAX: r = maximum(a, b); break;
    case OP_FSAT: r = minimum(maximum(a, 0), 1); break;
    case OP_FSIGN: r = (a > 0) - (a < 0); break;
    case OP_FFLOOR: r = floor(a); break;
    case OP_FCEIL: r = ceil(a); break;
    case OP_FTRUNC: r = trunc(a); break;
    case OP_FROUND: r = rint(a); break;
    case OP_FFRACT: r = a - floor(a); break;
    case OP_FRCP: r = 1 / a; break;
    case OP_FSQRT: r = sqrt(a); break;
    case OP_FRSQ: r = 1 / sqrt(a); break;
    case OP_FEXP2: r = exp2(a); break;
    case OP_FLOG2: r = log2(a); break;
    case OP_FSIN: r = sin(a); break;
    case OP_FCOS: r = cos(a); break;
    case OP_FREXP_FRACTION: r = frexp(a, &(int){}); break;
    case OP_F2F: r = a; break;
    case OP_FNEG: return x[0] ^ sign_bit(n);
    case OP_FABS: return x[0] & ~sign_bit(n);
    case OP_FREXP_EXPONENT: return exponent_of(a);
    case OP_FEQ: return a == b;
    case OP_FNE: return a != b;
    case OP_FLG: return islessgreater(a, b) != 0;
    case OP_FLT: return a < b;
    case OP_FLE: return a <= b;
    case OP_F2S: return float_to_signed(a, to);
    case OP_F2U: return float_to_unsigned(a, to);
    default: __builtin_trap(); /* the opcode table has a row that is missing here */
    }
    return float_to_bits(r, to);
}

static uint64_t evaluate_integer(enum opcode opcode, uint32_t n, uint32_t to, const uint64_t *x)
{
    uint64_t a = x[0] & low_bits(n), b = opcode_table[opcode].operands > 1 ? x[1] & low_bits(n) : 0;
    int64_t sa = as_signed(a, n), sb = as_signed(b, n);
    switch (opcode) {
    case OP_SELECT: return (uint32_t)x[0] ? b : x[2];
    case OP_IADD: return a + b;
    case OP_ISUB: return a - b;
    case OP_IMUL: return a * b;
    case OP_SMULH: return (uint64_t)((__int128)sa * sb >> n);
    case OP_UMULH: return (uint64_t)((unsigned __int128)a * b >> n);
    case OP_SDIV: return sb == 0 ? UINT64_MAX : sb == -1 ? -a : (uint64_t)(sa / sb);
    case OP_UDIV: return b == 0 ? UINT64_MAX : a / b;
    case OP_SREM: return sb == 0 ? UINT64_MAX : sb == -1 ? 0 : (uint64_t)(sa % sb);
    case OP_UREM: return b == 0 ? UINT64_MAX : a % b;
    case OP_SADD_SAT: return add_saturating(sa, sb, n);
    case OP_UADD_SAT: return a > low_bits(n) - b ? UINT64_MAX : a + b;
    case OP_IABS: return sa < 0 ? -a : a;
    case OP_SMIN: return sa < sb ? a : b;
    case OP_SMAX: return sa > sb ? a : b;
    case OP_UMIN: return MIN(a, b);
    case OP_UMAX: return MAX(a, b);
    case OP_AND: return a & b;
    case OP_OR: return a | b;
    case OP_XOR: return a ^ b;
    case OP_NOT: return ~a;
    case OP_SHL: return a << (uint32_t)x[1] % n;
    case OP_SSHR: return (uint64_t)(sa >> (uint32_t)x[1] % n);
    case OP_USHR: return a >> (uint32_t)x[1] % n;
    case OP_SBFE: return extract_field(a, (uint32_t)x[1] % n, (uint32_t)x[2], n, true);
    case OP_UBFE: return extract_field(a, (uint32_t)x[1] % n, (uint32_t)x[2], n, false);
    case OP_BFI: return insert_field(a, b, (uint32_t)x[2] % n, (uint32_t)x[3]);
    case OP_BIT_REVERSE: return reverse_bits(a, n);
    case OP_BIT_COUNT: return (uint64_t)__builtin_popcountll(a);
    case OP_FIND_LSB: return a ? (uint64_t)__builtin_ctzll(a) : UINT64_MAX;
    case OP_FIND_MSB: return a ? 63 - (uint64_t)__builtin_clzll(a) : UINT64_MAX;
    case OP_SDOT4: return x[2] + dot_of_bytes(a, true, b, true);
    case OP_UDOT4: return x[2] + dot_of_bytes(a, false, b, false);
    case OP_SUDOT4: return x[2] + dot_of_bytes(a, true, b, false);
    case OP_IEQ: return a == b;
    case OP_INE: return a != b;
    case OP_SLT: return sa < sb;
    case OP_SLE: return sa <= sb;
    case OP_ULT: return a < b;
    case OP_ULE: return a <= b;
    case OP_S2S: return (uint64_t)sa;
    case OP_U2U: return a;
    case OP_S2F: return float_to_bits(to == 32 ? (float)sa : (double)sa, to);
    case OP_U2F: return float_to_bits(to == 32 ? (float)a : (double)a, to);
    case OP_LDEXP: return float_to_bits(ldexp(float_from_bits(a, n), (int32_t)x[1]), n);
    default: __builtin_trap(); /* the opcode table has a row that is missing here */
    }
}

/* clang-format on */

bool can_evaluate(enum opcode opcode)
{
    return opcode_table[opcode].flags & OPCODE_ARITHMETIC;
}

uint64_t evaluate(enum opcode opcode, const struct attributes *attributes,
                  const uint64_t operands[MAX_EVALUATED_OPERANDS])
{
    /* A text can give any number as a size. */
    uint32_t n = MIN(operand_bits(attributes), 64), to = result_bits(opcode, attributes);
    uint64_t result = opcode_table[opcode].flags & OPCODE_FLOAT_OPERANDS
                          ? evaluate_float(opcode, n, to, operands)
                          : evaluate_integer(opcode, n, to, operands);
    return result & low_bits(to);
}
