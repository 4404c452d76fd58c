/* The method of `priced`, which `optimal` starts from. */
#ifndef STRATEGIES_OPTIMUM_PRICING_H
#define STRATEGIES_OPTIMUM_PRICING_H

#include "strategies/optimum/webs.h"

/* The options of `priced`. */
struct pricing_options {
    double effort, gap;
    bool prices, repair, packing, bargain, merge;
};

struct pricing {
    struct plan plan; /* sorted; never dearer than that of braun-hack:store=cheaper */
    double cost, bound;

    /* Left nullptr where a plan that costs nothing was found without them. */
    const struct webs *webs;
    bool *chosen; /* the best choice of members */
};

/* All that it gives is in the request's arena. */
bool run_pricing(const struct request *request, const struct pricing_options *options,
                 struct pricing *pricing, struct error *error);

/* Takes the plan for a choice of the model's nodes, unless the present one is cheaper. */
void pricing_offer(struct pricing *pricing, const struct request *request, const bool *nodes);

/* A bound that is above the cost by more than rounding stays so, for the harness to report. */
void pricing_answer(const struct pricing *pricing, struct answer *answer);

#endif
