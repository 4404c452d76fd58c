/* The choice among free registers. A web claims the register of its first range, and others keep
 * out of a claimed register unless they are gone before the web's next range starts. The operands
 * of a `collect` claim their places in its result together, and wide ranges are booked ahead. */
#ifndef HARNESS_MEASURE_ASSIGN_AFFINITY_H
#define HARNESS_MEASURE_ASSIGN_AFFINITY_H

#include "harness/measure/assign/bookings.h"

/* Searches look at this many candidates, so that the time per value does not grow with k. */
constexpr int MOST_CANDIDATES = 16;
constexpr int MOST_CLAIMS = 4;

#define for_each_candidate(reg, registers, mask)                                      \
    for (uint32_t reg = next_bit(mask, true, 0, (registers)->count), reg##_tried = 0; \
         (reg) < (registers)->count && reg##_tried < MOST_CANDIDATES;                 \
         (reg) = next_bit(mask, true, (reg) + 1, (registers)->count), reg##_tried++)

struct claim {
    range_id web;
    uint32_t first; /* the web's claim when this was made; it lapses when that changes */
    uint32_t next;  /* an older claim on the same register, or NONE */
};

struct affinity {
    struct arena *arena;
    const struct registers *registers;
    struct webs webs;
    struct bookings bookings;
    uint32_t now;      /* the time that the walk has reached */
    range_id *current; /* of each value that is in a register */
    ARRAY(struct claim) claims;
    uint32_t *newest_claim; /* of each register, or NONE */
    uint64_t *claimed;      /* the registers that may have a claim or a booking */
    uint32_t *busy_until;   /* of each register: the latest end of a range that was put there */
    uint64_t *scratch;
};

struct affinity affinity_new(struct arena *arena, const struct allocation *allocation,
                             const struct registers *registers, const block_id *order);

static inline struct range *web_at(const struct affinity *affinity, range_id range)
{
    return web_in(&affinity->webs, range);
}

static inline struct range *current_web(const struct affinity *affinity, value_id value)
{
    return web_at(affinity, affinity->current[value]);
}

/* Where a join is likely to want the value, or NONE. */
static inline uint32_t place_at_next_join(const struct affinity *affinity, value_id value)
{
    return affinity->webs.ranges[affinity->current[value]].meets_join
               ? current_web(affinity, value)->claim
               : NONE;
}

/* `in` is the residency's, and `previous` the block before in the walk, or NONE. */
void block_entered(struct affinity *affinity, const struct id_lists *in, block_id block,
                   block_id previous);

/* A free place for the range: its web's claim, else `hint`, else its booking, else one that harms
 * others least. NONE if no free run is wide enough, or if clearing its claim takes fewer moves. */
uint32_t choose_register(struct affinity *affinity, range_id id, value_id value, uint32_t hint);

/* Tells where the range went. Ranges start in the order of the walk. */
void range_placed(struct affinity *affinity, range_id id, value_id value);

/* Tells that the range started without a place. */
void range_passed(struct affinity *affinity, range_id id);

/* Makes the range's web want `first` for its ranges that are still to come. */
void claim_register(struct affinity *affinity, range_id range, value_id value, uint32_t first);

#endif
