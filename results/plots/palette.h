/* Colours and markers. A built-in strategy has the same in every plot. */
#ifndef RESULTS_PLOTS_PALETTE_H
#define RESULTS_PLOTS_PALETTE_H

#include "util/interner.h"

struct look {
    const char *colour;
    uint32_t point, dash; /* gnuplot's numbers */
};

/* One for each label. Any other label's follows from its text, unless that one is taken. */
const struct look *looks_of(struct arena *arena, const struct interner *labels);

#endif
