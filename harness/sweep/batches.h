/* Measures cells of stored functions in worker processes. */
#ifndef HARNESS_SWEEP_BATCHES_H
#define HARNESS_SWEEP_BATCHES_H

#include "harness/cell/configuration.h"
#include "harness/sweep/progress.h"

/* Cells of one function. */
struct batch {
    const char *shader;
    row_id function;
    id_array trials; /* indices */
};

typedef ARRAY(struct batch) batch_array;

struct measuring {
    struct store *store; /* functions are read from it, and it is flushed when workers are quiet */
    batch_array batches; /* the longest should come first */
    trial_array trials;
    uint32_t jobs;
    struct progress *progress;

    /* Gets the cell of batch->trials.items[at], which has no ids and lives until this returns. */
    bool (*accept)(void *context, const struct batch *batch, uint32_t at, struct stored_cell *cell,
                   struct error *error);
    void *context;
};

bool measure_batches(const struct measuring *measuring, struct error *error);

#endif
