/* Puts a target's constraints into a function, so that pressure within k means assignable. */
#ifndef IR_PASSES_LOWER_H
#define IR_PASSES_LOWER_H

#include "ir/target.h"

/* Returns a new function with the same blocks and frequencies, for function_free: widths padded
 * where the target aligns, its early clobbers marked, and a copy for each operand that is needed in
 * a fixed register. Lowering twice changes nothing more. nullptr where the function asks for a
 * fixed register in a way that no k can meet. */
struct function *lower_for_target(const struct function *f, const struct target *target,
                                  struct error *error);

/* least_regs, or the end of the highest fixed register if that is more. Below it a cell is
 * infeasible. `neediest` may be nullptr. */
uint32_t least_assignable_regs(const struct function *f, instruction_id *neediest);

/* The words of a value that hold data: its width without padding. */
static inline uint32_t data_words(const struct function *f, value_id value)
{
    return (uint32_t)f->values[value].width - f->values[value].padding;
}

/* The register after the last that the instruction fixes, or 0. Fixed values lie side by side
 * without their padding. */
uint32_t fixed_registers_end(const struct function *f, instruction_id i);

#endif
