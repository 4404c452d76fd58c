/* What the parts of the Braun-Hack spiller share. */
#ifndef STRATEGIES_BRAUN_HACK_ENGINE_H
#define STRATEGIES_BRAUN_HACK_ENGINE_H

#include "strategies/braun_hack/register_set.h"
#include "strategies/strategy.h"

enum { IN_W = 1, IN_S = 2 };

struct belady {
    const struct request *request;
    const struct function *f;
    struct arena *arena;
    struct plan *plan;
    const struct liveness *liveness;
    const struct loops *loops;
    const struct next_use *distances;

    struct register_set in_registers; /* W */
    bool *stored;                     /* S, for the values live in the block at hand */
    /* IN_W and IN_S beside the items of live_in and live_out. */
    uint8_t *at_entry, *at_exit;
    uint8_t *leaving;  /* of each value: at_exit of the predecessor at hand */
    value_id *missing; /* the operands that the instruction at hand must reload */

    /* For choosing W at a block's entry. */
    uint64_t *candidates;
    uint32_t *held_by;   /* of each value: how many predecessors have it in W */
    bool *used_in_loop;  /* beside live_in, at headers; nullptr for header=nearest */
    uint32_t *loop_peak; /* of each loop */
};

static inline uint64_t rank_in(const struct belady *b, uint32_t distance, value_id value)
{
    bool rematerialisable = can_remat(b->f, value, b->request->remat) && distance > 0;
    return rank_of(distance, value) | (rematerialisable ? RANK_REMAT : 0);
}

static inline void look_at_exit(struct belady *b, block_id block)
{
    const struct id_lists *out = &b->liveness->live_out;
    for (uint32_t at = out->start[block]; at < out->start[block + 1]; at++)
        b->leaving[out->items[at]] = b->at_exit[at];
}

/* Fills used_in_loop and loop_peak. */
void survey_loops(struct belady *b);

/* Sets W and S for the block's start, and marks its memory phis. */
void enter_block(struct belady *b, block_id block);

/* ACO's scores, in the place of next-use distances. */
const struct next_use *score_like_aco(const struct request *request, double last_use_weight,
                                      double uses_weight);

#endif
