/* Estimates of how often each block runs. Flow is conserved, branches are even, and a loop runs its
 * trip count where that is known and by the loop weight otherwise. */
#ifndef IR_ANALYSIS_FREQUENCY_H
#define IR_ANALYSIS_FREQUENCY_H

#include "ir/analysis/loops.h"

/* The trips of the loop whose exit test or header is on a source line. */
struct trip_hint {
    uint32_t line;
    double trips;
};

struct frequency_model {
    /* The trips of a loop with no known count, by depth from 1; the last is for all deeper ones. */
    double loop_weights[4];
    const struct trip_hint *hints;
    uint32_t hint_count;
    /* Unless `counted_trips` is 0, only loops that a compiler would unroll keep their counts:
     * those with at most this many constant trips, that come to at most
     * this many instructions, and whose inner loops are such loops too. */
    uint32_t counted_trips, counted_instructions;
};

#define GENERIC_FREQUENCY_MODEL ((struct frequency_model){.loop_weights = {10, 10, 10, 10}})

enum trip_source { TRIPS_GUESSED, TRIPS_CONSTANT, TRIPS_SUPPLIED };

struct trips {
    double header_runs; /* for each entry into the loop */
    enum trip_source source;
};

/* Of each loop. */
const struct trips *find_trips(struct arena *arena, const struct function *f,
                               const struct loops *loops, const struct frequency_model *model);

/* Sets each frequency that is not given. Do it before the function is shared. */
void estimate_frequencies(struct function *f, const struct frequency_model *model);

#endif
