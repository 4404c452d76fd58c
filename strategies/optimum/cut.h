/* The cheapest choice for one web, as a minimum cut. A member with a negative cost has a surplus,
 * which flows along implications to members with positive costs. What a surplus that is left can
 * still reach is chosen. The flow is kept, so a cut at similar costs has little to do. */
#ifndef STRATEGIES_OPTIMUM_CUT_H
#define STRATEGIES_OPTIMUM_CUT_H

#include "strategies/optimum/webs.h"

struct flow {
    int64_t *on_arc;
    int64_t *balance; /* of each member: what flows in less what flows out */
};

/* The arrays are beside the members. */
struct cutter {
    const struct webs *webs;
    int64_t *cost; /* the caller's input, at most FORBIDDEN; a cut overwrites it */
    bool *chosen;  /* the output */
    int64_t *rent; /* what the rows charged for it in the last cut_bound */
    uint64_t work; /* members visited so far */

    struct reached *queue;
    uint32_t *seen, *place, search;
    uint64_t links_met;     /* by the searches of this cut */
    int64_t *prices_before; /* of each row */
};

struct flow flow_new(struct arena *arena, const struct webs *webs);
struct cutter cutter_new(struct arena *arena, const struct webs *webs);

/* Chooses the smallest of the cheapest sets, and returns its cost. */
int64_t cut_web(struct cutter *cutter, struct flow *flow, const struct web *web);

/* Cuts every web at its true costs plus `rent`, and returns the total. */
int64_t cut_at_rents(struct cutter *cutter, struct flow *flow);

/* The Lagrangian bound for any prices of the rows, none negative, given in units: no plan costs
 * less. It leaves each web's cut in `chosen`. */
double cut_bound(struct cutter *cutter, struct flow *flow, const double *prices);

#endif
