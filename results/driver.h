/* What a GPU driver reported about the shaders of a study. */
#ifndef RESULTS_DRIVER_H
#define RESULTS_DRIVER_H

#include "results/store.h"

/* In the order of the table's columns. put_report.sql takes them from the statistics. */
enum driver_figure {
    DRIVER_VECTOR_DEMAND,
    DRIVER_SCALAR_DEMAND,
    DRIVER_VECTOR_SPILLS,
    DRIVER_SCALAR_SPILLS,
    DRIVER_WAVES,
    DRIVER_CYCLES, /* of one wave */
    DRIVER_FIGURE_COUNT
};

struct driver_report {
    row_id function_id;
    const char *target;     /* the one whose hardware it compiled for */
    const char *key;        /* a hash of all that decides the statistics; nullptr for a failure */
    const char *driver;     /* its name, version and device */
    const char *statistics; /* a JSON object, under the driver's own names; nullptr for a failure */
    const char *message;    /* of a failure */
    /* Only stored: a workgroup's threads, a wave's lanes, and the device's fewest lanes. */
    uint32_t threads, lanes, least_lanes;
    double figures[DRIVER_FIGURE_COUNT]; /* only read; NAN where there is none */
};

typedef ARRAY(struct driver_report) driver_reports;

/* Replaces the report of the same function and target. */
bool store_put_report(struct store *store, row_id run, const struct driver_report *report,
                      struct error *error);
/* All of them, in any order. */
bool store_get_reports(struct store *store, struct arena *arena, driver_reports *reports,
                       struct error *error);

/* The latest run that asked a driver about one of these targets, or about any if none is listed.
 * Fails where there is none. */
bool store_find_calibration(struct store *store, string_array targets, row_id *run,
                            struct error *error);

#endif
