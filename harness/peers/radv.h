/* RADV, Mesa's driver for AMD GPUs, on its null device: it compiles without a GPU, and reports
 * what its compiler ACO made. docs/calibration.md has the method. */
#ifndef HARNESS_PEERS_RADV_H
#define HARNESS_PEERS_RADV_H

#include "corpus/import.h"
#include "harness/sweep/progress.h"
#include "results/store.h"

struct radv_survey {
    struct arena *arena;
    const char *family; /* the chip, as RADV_FORCE_FAMILY names it */
    uint32_t lanes;
    const char *target; /* the name that the reports are stored under */
    struct import_options import;
    uint32_t jobs, seconds; /* the limit on CPU time is for each shader */
    bool force;
    struct progress progress;

    /* Filled by radv_identify. */
    const char *driver;
    uint32_t least_lanes;
    /* Filled by radv_survey. */
    uint32_t compiled, found, failed;
};

/* Starts the driver in a child process. Fails where it is missing or cannot be that chip. */
bool radv_identify(struct radv_survey *survey, struct error *error);

/* Stores a report for each shader of the run, with the reason where there are no figures. Worker
 * processes compile the modules that the store does not know. */
bool radv_survey(struct radv_survey *survey, struct store *store, row_id run, struct error *error);

#endif
