/* The sweep: every shader of a study under every trial, into the store, but for what it has. */
#ifndef HARNESS_SWEEP_SWEEP_H
#define HARNESS_SWEEP_SWEEP_H

#include "harness/sweep/shaders.h"

constexpr int MAX_CELLS = 100000000;
constexpr int MAX_LISTED_FAILURES = 10;

struct sweep {
    struct arena *arena;
    const struct study *study;
    trial_array trials;
    struct store *store; /* may be nullptr in a dry run */
    const char *command;
    uint32_t jobs;
    uint32_t shard, shard_count; /* from 1; both 0 for the whole */
    bool force;
    bool dry_run; /* import and count, and write nothing */
    struct progress progress;
};

struct sweep_outcome {
    row_id run; /* 0 in a dry run */
    uint32_t shaders, duplicates, failed_imports;
    uint64_t cells, measured, failed_cells; /* of this shard */
    string_array failures;                  /* the messages of the first few of each kind */
    string_array faults;                    /* costs below a proven bound */
};

bool sweep_run(struct sweep *sweep, struct sweep_outcome *outcome, struct error *error);

#endif
