/* Which values are live at the ends of blocks, where each dies, and the pressure that follows. */
#ifndef IR_ANALYSIS_LIVENESS_H
#define IR_ANALYSIS_LIVENESS_H

#include "ir/function.h"

/* The lists are sorted by value. */
struct liveness {
    /* Of each block: the values live just after its phis, so with the results of those phis that
     * anything reads. */
    struct id_lists live_in;
    /* The values live just after its terminator, with the operands of its successor's phis. */
    struct id_lists live_out;
    bool *dies; /* beside the function's `uses`, for non-phis: the value is dead after this read */
    bool *read; /* of each value: some instruction or phi reads it */
};

const struct liveness *find_liveness(struct arena *arena, const struct function *f);

static inline struct ids live_in(const struct liveness *liveness, block_id block)
{
    return id_lists_at(&liveness->live_in, block);
}

static inline struct ids live_out(const struct liveness *liveness, block_id block)
{
    return id_lists_at(&liveness->live_out, block);
}

/* Whether each of uses_of(f, i) dies there. */
static inline const bool *deaths_at(const struct function *f, const struct liveness *liveness,
                                    instruction_id i)
{
    return liveness->dies + f->instructions[i].first_use;
}

/* The value's index in `lists->items` within the block's list, or NONE; by binary search. */
uint32_t live_index(const struct id_lists *lists, block_id block, value_id value);

/* The pressure of the function with nothing spilled. */
struct pressure {
    /* The two sums of each instruction. For a phi, both are the pressure at its block's entry. */
    uint32_t *before, *after;
    uint32_t *block_peak;
    uint32_t peak;
};

const struct pressure *find_pressure(struct arena *arena, const struct function *f,
                                     const struct liveness *liveness);

#endif
