/* Two selections compared, one pair of configurations at a time. */
#ifndef RESULTS_COMPARE_COMPARE_H
#define RESULTS_COMPARE_COMPARE_H

#include "results/compare/pairs.h"
#include "results/document.h"

struct comparison {
    struct pairing pairing;
    const char *names[SIDES]; /* as the user gave them */
    id_array figures;         /* the first gets the ratio, the split and the regressions */
    bool summary_only;

    /* Filled in: the pairs in which the first figure's ratio or total got worse, or a cell that
     * was ok no longer is. */
    uint32_t regressions;
};

bool add_comparison(struct document *document, struct comparison *comparison, struct error *error);

#endif
