/* Measures a study's cells again, from the functions that it holds, and compares them. */
#ifndef HARNESS_SWEEP_REPRODUCE_H
#define HARNESS_SWEEP_REPRODUCE_H

#include "harness/sweep/progress.h"
#include "harness/sweep/study.h"

struct reproduction {
    struct store *store;
    struct study *study; /* gives plugins, commands and limits */
    uint32_t jobs;
    struct progress progress;

    /* Filled by reproduce_study, in the study's arena. */
    uint64_t compared, differing;
    uint64_t time_limited; /* of those that differ, where a time limit had a say */
    uint64_t skipped, peers;
    string_array differences; /* sorted */
    string_array obstacles;   /* why cells were skipped, each once */
    bool other_code;          /* some cells were made by another build or plugin */
};

bool reproduce_study(struct reproduction *reproduction, struct error *error);

#endif
