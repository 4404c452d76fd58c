/* Which values share a place in memory. The classes depend on the function alone: all pairs of a
 * phi's result and operand are merged, hottest predecessor first and ties in text order, unless
 * members of the two classes interfere. */
#ifndef IR_ANALYSIS_HOME_SLOTS_H
#define IR_ANALYSIS_HOME_SLOTS_H

#include "ir/analysis/liveness.h"

/* Each value's class, named by its lowest member. */
const uint32_t *find_home_slots(struct arena *arena, const struct function *f,
                                const struct liveness *liveness);

#endif
