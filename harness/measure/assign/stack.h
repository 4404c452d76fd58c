/* The stack frame: a place for each home slot, and the copies between them that memory phis need.
 */
#ifndef HARNESS_MEASURE_ASSIGN_STACK_H
#define HARNESS_MEASURE_ASSIGN_STACK_H

#include "harness/measure/assign.h"
#include "harness/measure/assign/parallel_copy.h"
#include "harness/measure/assign/registers.h"

struct stack {
    const struct allocation *allocation;
    uint32_t *offset;    /* of each home slot that is stored to */
    uint32_t slot_words; /* taken by the home slots */
    uint32_t words;      /* with those that slot copies park above them */
    uint32_t regs_used;  /* by slot copies */
    bool has_memory_phis;
    struct parallel_copy copy;
    step_array copies;
};

/* A slot is live from a store to the last load that this reaches. Two share words if one's last
 * live point comes before the other's first, with the blocks in `order`. */
struct stack lay_out_stack(struct arena *arena, const struct allocation *allocation,
                           const block_id *order);

static inline uint32_t stack_offset(const struct stack *stack, value_id value)
{
    return stack->offset[stack->allocation->home_slot[value]];
}

/* Appends the slot copies of the edge from `block` to `join`, with the registers as they are at the
 * block's end. */
void lower_slot_copies(struct stack *stack, const struct registers *registers, step_array *steps,
                       block_id block, block_id join);

#endif
