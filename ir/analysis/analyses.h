/* A function's analyses, each computed when first asked for and then shared. */
#ifndef IR_ANALYSIS_ANALYSES_H
#define IR_ANALYSIS_ANALYSES_H

#include "ir/analysis/dominators.h"
#include "ir/analysis/home_slots.h"
#include "ir/analysis/next_use.h"

struct analyses;

/* The function must outlive them. All that the getters return lives until analyses_free. */
NEVER_NULL struct analyses *analyses_new(const struct function *f);
void analyses_free(struct analyses *analyses); /* nullptr is fine */

const struct dominators *get_dominators(struct analyses *analyses);
const struct loops *get_loops(struct analyses *analyses);
const struct liveness *get_liveness(struct analyses *analyses);
const struct pressure *get_pressure(struct analyses *analyses);
const struct next_use *get_next_use(struct analyses *analyses, uint32_t exit_weight);
const uint32_t *get_home_slots(struct analyses *analyses);

/* CPU time, so that each user of an analysis is charged for it, whoever asked first. */
struct analysis_bill {
    uint64_t needed_ns;   /* what all that were asked for took, whenever they were computed */
    uint64_t computed_ns; /* the part of it that passed since the last bill */
};

/* The bill for what was asked for since the last one. */
struct analysis_bill analyses_bill(struct analyses *analyses);

#endif
