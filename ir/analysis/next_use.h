/* How far each live value is from its next use (Braun and Hack, section 4.1): the least number of
 * instructions on any path, saturating. Phis take no distance, and read at the end of the
 * predecessor. An edge adds `exit_weight` for each loop that it leaves. */
#ifndef IR_ANALYSIS_NEXT_USE_H
#define IR_ANALYSIS_NEXT_USE_H

#include "ir/analysis/liveness.h"
#include "ir/analysis/loops.h"

constexpr uint32_t NO_USE = UINT32_MAX; /* beyond every distance of a live value */

/* Within a block, each distance is from its first non-phi: instruction first_non_phi + n is at n.
 */
struct next_use {
    uint32_t *at_entry;         /* beside the items of live_in */
    uint32_t *after_use;        /* beside the function's `uses`, for non-phis */
    uint32_t *after_definition; /* of each result of a non-phi */
};

/* The arrays, not initialised. */
struct next_use next_use_new(struct arena *arena, const struct function *f,
                             const struct liveness *liveness);

const struct next_use *find_next_use(struct arena *arena, const struct function *f,
                                     const struct liveness *liveness, const struct loops *loops,
                                     uint32_t exit_weight);

#endif
