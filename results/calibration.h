/* Our figures beside a driver's, for the table and the plot. */
#ifndef RESULTS_CALIBRATION_H
#define RESULTS_CALIBRATION_H

#include "results/driver.h"
#include "results/selection.h"

#define CALIBRATION_FIGURES                                                                   \
    (BIT(FIGURE_OF_DRIVER) | BIT(METRIC_PRESSURE_AFTER) | BIT(METRIC_SCALAR_PRESSURE_AFTER) | \
     BIT(METRIC_SPILLS) | BIT(METRIC_SCALAR_SPILLS) | BIT(METRIC_WAVES) | BIT(METRIC_CYCLES))

/* The arrays have an entry for each of the selection's shaders. */
struct calibration {
    const struct selection *selection;
    id_array shaders;          /* those with figures on both sides */
    id_array tuning, held_out; /* the same, by whether the model was fitted to them */
    const double *ours[DRIVER_FIGURE_COUNT], *theirs[DRIVER_FIGURE_COUNT];
    const double *instructions; /* as imported */
    const char *driver;
    string_array left_out; /* why, for each of the other shaders */
};

/* Fails unless the selection has one configuration, and figures from one driver for its target. */
bool calibration_of(const struct selection *selection, struct calibration *calibration,
                    struct error *error);

/* Spearman's correlation, with ties at their mean rank. NAN for under three shaders or where one
 * side is constant. */
double rank_correlation(struct arena *arena, id_array shaders, const double *a, const double *b);

#endif
