/* The `search` schedule: orders, sinks and repeats instructions so that spilling at one k costs
 * least. docs/schedules.md explains the method. */
#ifndef HARNESS_SEARCH_SEARCH_H
#define HARNESS_SEARCH_SEARCH_H

#include "strategies/strategy.h"

/* The steps, which can be switched off to measure them. */
enum search_step {
    SEARCH_SINK = 1,
    SEARCH_LISTS = 2,
    SEARCH_BISECT = 4,
    SEARCH_RECOMPUTE = 8, /* never at REMAT_NONE */
    SEARCH_HOIST = 16,
    SEARCH_MOVES = 32,
    SEARCH_ALL = 63,
};

struct search_problem {
    uint32_t regs;
    struct prices prices;
    enum remat_level remat;
    unsigned steps; /* enum search_step */
};

/* The cost by which the search ranks a function: that of a quick spiller's plan, which is left in
 * `answer`. Infinite where the function does not fit. */
double judged_cost(struct arena *arena, const struct function *f, struct analyses *analyses,
                   const struct search_problem *problem, struct answer *answer);

/* A new function with the same blocks and frequencies, and the weighted work that it adds. It is
 * the same on every machine. It has passed check_schedule. */
NEVER_NULL struct function *search_schedule(const struct function *f,
                                            const struct search_problem *problem,
                                            double *schedule_cost);

#endif
