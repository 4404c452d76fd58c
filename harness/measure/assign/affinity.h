/* The choice among free registers. A web claims the register of its first range, and others keep
 * out of a claimed register unless they are gone before the web's next range starts. The operands
 * of a `collect` claim their places in its result together. */
#ifndef HARNESS_MEASURE_ASSIGN_AFFINITY_H
#define HARNESS_MEASURE_ASSIGN_AFFINITY_H

#include "harness/measure/assign/registers.h"
#include "harness/measure/assign/webs.h"

struct claim {
    range_id web;
    uint32_t first; /* the web's claim when this was made; it lapses when that changes */
    uint32_t next;  /* an older claim on the same register, or NONE */
};

struct affinity {
    struct arena *arena;
    const struct registers *registers;
    struct webs webs;
    ARRAY(struct claim) claims;
    uint32_t *newest_claim; /* of each register, or NONE */
    uint64_t *claimed;      /* the registers that may have one */
    uint32_t *busy_until;   /* of each register: the latest end of a range that was put there */
    uint64_t *scratch;
};

struct affinity affinity_new(struct arena *arena, const struct allocation *allocation,
                             const struct registers *registers, const block_id *order);

/* A free place for the range: its web's claim, else `hint`, else one that harms others least. NONE
 * if no free run is wide enough. */
uint32_t choose_register(struct affinity *affinity, range_id id, value_id value, uint32_t hint);

/* Tells where the range went. Ranges start in the order of the walk. */
void range_placed(struct affinity *affinity, range_id id, value_id value);

/* Makes the range's web want `first` for its ranges that are still to come. */
void claim_register(struct affinity *affinity, range_id range, value_id value, uint32_t first);

#endif
