/* The search's steps on whole functions. Each returns a new function with the same blocks, and in
 * `sources` (from that function's arena) the instruction of `f` that each of its own is or repeats.
 * A step that finds nothing to do returns nullptr. */
#ifndef HARNESS_SEARCH_STEPS_H
#define HARNESS_SEARCH_STEPS_H

#include "harness/measure/checker.h"
#include "harness/search/search.h"

/* Whether the instruction may run elsewhere, or twice, wherever its operands are defined. */
static inline bool is_movable(const struct function *f, instruction_id i)
{
    return !is_phi(f, i) && !instruction_effects(f, i) && !f->attributes[i].fixed &&
           result_count(f, i);
}

static inline bool goes_to_memory(const struct function *f, instruction_id i)
{
    enum opcode_class class = class_of((enum opcode)f->instructions[i].opcode, &f->attributes[i]);
    return class == CLASS_MEMORY || class == CLASS_SHARED || class == CLASS_SCRATCH ||
           class == CLASS_TEXTURE;
}

/* Moves computations to the last block that dominates their uses, but never into a loop or a hotter
 * block. One moves if its operands then take less than `tolerance` times the room of its results.
 */
struct function *sink_instructions(const struct function *f, struct analyses *analyses,
                                   double tolerance, uint32_t **sources);

/* Moves arithmetic up to where its last operand is defined, but never into a hotter block. An
 * instruction moves if its results take less than `tolerance` times the room that this frees. */
struct function *hoist_instructions(const struct function *f, struct analyses *analyses,
                                    double tolerance, uint32_t **sources);

/* Reorders each block that spills, by the problem's steps among `steps`. */
struct function *order_blocks(const struct function *f, struct analyses *analyses,
                              const struct search_problem *problem, unsigned steps,
                              uint32_t **sources);

/* Computes or loads values again where a plan fills them, if that is cheaper and their operands are
 * in registers, or would serve `sharers` or more spilled values if they were. */
struct function *recompute_fills(const struct check *planned, const struct residency *residency,
                                 const struct prices *prices, uint32_t sharers, uint32_t **sources);

/* What one more run of the instruction costs. */
double repeat_price(const struct function *f, const struct prices *prices, instruction_id i);

#endif
