/* Closing the gap between the best plan and the bound with the solvers. */
#ifndef STRATEGIES_OPTIMUM_EXACT_H
#define STRATEGIES_OPTIMUM_EXACT_H

#include "strategies/optimum/pricing.h"

#include <stdatomic.h>

/* What has been found so far. It is whole at every moment, as its writer may be killed. */
struct progress {
    _Atomic double bound;
    atomic_bool out_of_time;
    atomic_uint choices; /* how many have been written; the latest is in half `choices % 2` */
    bool nodes[];        /* two halves, each a choice of the model's nodes */
};

struct exact_limits {
    double work;    /* the option of that name, or 0 */
    double seconds; /* of CPU time, or 0 */
};

/* Improves on `pricing`, which has webs, and reports each step in `progress`. */
void solve_exactly(const struct request *request, struct pricing *pricing,
                   const struct exact_limits *limits, struct progress *progress);

#endif
