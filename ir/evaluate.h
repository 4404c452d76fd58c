/* The meaning of the scalar instructions that depend on their operands alone. Constant folding and
 * the interpreter share it, so they cannot disagree. */
#ifndef IR_EVALUATE_H
#define IR_EVALUATE_H

#include "ir/attributes.h"

constexpr int MAX_EVALUATED_OPERANDS = 4;

/* Whether the opcode is such an instruction. It then has one result, of at most 64 bits, and at
 * most MAX_EVALUATED_OPERANDS operands. `collect` and `split` are not among them. */
bool can_evaluate(enum opcode opcode);

/* Operands and result are bit patterns: a number narrower than 64 bits lies in the low bits. The
 * result's other bits are zero, and an operand's are ignored. A boolean is 0 or 1. Where SPIR-V
 * leaves the result undefined, as for a division by zero, it is some fixed value: nothing traps. */
uint64_t evaluate(enum opcode opcode, const struct attributes *attributes,
                  const uint64_t operands[MAX_EVALUATED_OPERANDS]);

static inline uint64_t low_bits(uint64_t count)
{
    return count >= 64 ? UINT64_MAX : (UINT64_C(1) << count) - 1;
}

/* A float of 16, 32 or 64 bits, to and from its pattern. Rounds to nearest, ties to even. */
double float_from_bits(uint64_t pattern, uint32_t bits);
uint64_t float_to_bits(double number, uint32_t bits);

#endif
