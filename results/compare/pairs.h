/* Matches the columns and shaders of two selections. */
#ifndef RESULTS_COMPARE_PAIRS_H
#define RESULTS_COMPARE_PAIRS_H

#include "results/ratios.h"

enum side { BEFORE, AFTER, SIDES };

struct column_pair {
    const struct column *columns[SIDES];
};

struct pairing {
    const struct selection *sides; /* two */
    uint64_t across;               /* the axes on which the columns of a pair may differ */
    ARRAY(struct column_pair) pairs;
    ARRAY(const struct column *) unpaired;
    uint32_t *names[SIDES]; /* of each shader, numbered alike on both sides */
    uint32_t name_count;
};

/* Pairs the columns that agree on all but the `named` axes, and those on which each side has a
 * single value. */
struct pairing pair_columns(const struct selection sides[SIDES], uint64_t named);

/* One pair as a selection of its own, with the shaders that have a cell on either side. */
struct matched {
    struct selection selection; /* its columns are BEFORE and AFTER */
    struct group group;
    uint32_t changed; /* shaders that were imported differently on the two sides */
};

struct matched *match_shaders(struct arena *arena, const struct pairing *pairing,
                              struct column_pair pair);

#endif
