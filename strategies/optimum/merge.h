/* Keeping the best parts of two choices. */
#ifndef STRATEGIES_OPTIMUM_MERGE_H
#define STRATEGIES_OPTIMUM_MERGE_H

#include "strategies/optimum/webs.h"

/* The best choice so far, which always fits. */
struct incumbent {
    const struct webs *webs;
    bool *chosen;
    int64_t cost; /* in units, at the webs' `dearest` costs */

    int32_t *over; /* of each row */
    int32_t *change;
    uint32_t *differing, *parent, *contested_before, *run_of;
    int64_t *difference;
};

/* Starts with every member at 0. */
struct incumbent incumbent_new(struct arena *arena, const struct webs *webs);

/* The members in which `other` differs fall into groups, joined by implications and by the rows
 * that both choices together would overfill. Adopts each group that fits and costs no more. `other`
 * may break implications and overfill rows. */
void incumbent_merge(struct incumbent *best, const bool *other);

/* Adopts the whole of `other`, which fits, if it costs no more. */
void incumbent_replace(struct incumbent *best, const bool *other);

#endif
