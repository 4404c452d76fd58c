/* What is said about one figure of one pair of configurations. */
#ifndef RESULTS_COMPARE_CONTRAST_H
#define RESULTS_COMPARE_CONTRAST_H

#include "results/compare/statistics.h"
#include "results/document.h"
#include "results/ratios.h"

struct contrast {
    struct document *document;
    const struct selection *selection;
    const struct group *group;
    uint32_t figure;
    const double *before, *after;
};

/* The lines of shader-db's report, unless no shader has the figure on both sides. */
void add_change(const struct contrast *c);

/* Our ratio, its split by application, and the worst regressions. */
void add_ratio(const struct contrast *c);

/* The cells of a row under OUTCOME_HEADERS, for these shaders. */
#define OUTCOME_HEADERS ">shaders|>helped|>hurt|>before|>after|>of totals|>ratio"
void add_outcome(struct table *table, const struct contrast *c, id_array shaders);

/* The ratio's bootstrap interval. Sets `count` to the number of applications. */
struct interval interval_of(const struct contrast *c, id_array shaders, uint32_t *count);

#endif
