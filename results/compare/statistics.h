/* The statistics of Mesa's shader-db report, and a bootstrap for our ratio. */
#ifndef RESULTS_COMPARE_STATISTICS_H
#define RESULTS_COMPARE_STATISTICS_H

#include "util/array.h"

struct interval {
    double low, high; /* NAN where there is too little to tell */
};

struct spread {
    double least, most, mean, median;
};

/* Changes of one direction, by their size. A change from zero has no relative size. */
struct direction {
    uint32_t count;
    struct spread absolute, relative;
};

enum verdict {
    VERDICT_UNCHANGED,
    VERDICT_TOO_FEW,
    VERDICT_INCONCLUSIVE,
    VERDICT_HELPED,
    VERDICT_HURT
};

struct change {
    double before, after;                   /* totals */
    double affected_before, affected_after; /* totals of the shaders that changed */
    struct direction helped, hurt;
    uint32_t from_zero;
    struct interval absolute, relative; /* Student's 95%, for the mean change of those shaders */
    enum verdict verdict;
};

/* Less is better. */
struct change change_of(struct arena *arena, id_array shaders, const double *before,
                        const double *after);

/* Whether two figures differ by more than rounding. */
bool figures_differ(double a, double b);

/* The 95% percentile interval of exp(mean of `logs`), which is the same on every run. */
struct interval bootstrap_ratio(struct arena *arena, const double *logs, uint32_t count);

#endif
