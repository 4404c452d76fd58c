/* Most nodes need no flow. One that is implied by at most one other and implies at most one can be
 * folded away: a positive cost goes to the one below it, a negative cost to the one above, and the
 * first then implies the second. What cannot be folded is the core. */
#ifndef STRATEGIES_OPTIMUM_FOLDING_H
#define STRATEGIES_OPTIMUM_FOLDING_H

#include "strategies/optimum/model.h"

struct folded {
    node_id node;
    node_id below, above; /* the one that implies it and the one that it implies, or NONE */
};

/* Together they allow the same choices as the model's implications. */
struct folding {
    ARRAY(struct folded) folded;    /* each before its `below` and `above` */
    ARRAY(struct implication) core; /* no two alike */
};

struct folding fold_model(struct arena *arena, const struct model *model);

#endif
