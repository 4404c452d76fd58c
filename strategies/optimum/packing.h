/* The rows without the implications: which members to hold, when each has a worth of
 * its own. That is a minimum-cost flow, whose potentials are the best prices for those worths. It
 * breaks the ties among the many like stretches of unrolled code, which single cuts cannot. */
#ifndef STRATEGIES_OPTIMUM_PACKING_H
#define STRATEGIES_OPTIMUM_PACKING_H

#include "strategies/optimum/webs.h"

struct packer;

struct packer *packer_new(struct arena *arena, const struct webs *webs);

/* Makes `chosen` the cheapest choice that fits the rows at the members' `cost`, and `prices`
 * its proof. A wide member that fits only in part is left out. The nearer both are to that already,
 * the less there is to do. Returns the work done, and gives up on the rest after `most_work`. */
uint64_t pack(struct packer *packer, const int64_t *cost, bool *chosen, double *prices,
              uint64_t most_work);

#endif
