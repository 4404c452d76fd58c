/* The kinds of plot. Cells of different k, targets or schedules get a panel each. */
#ifndef RESULTS_PLOTS_PLOTS_H
#define RESULTS_PLOTS_PLOTS_H

#include "results/plots/chart.h"
#include "results/tables/tables.h"

struct plot_kind {
    const char *name;
    uint64_t figures; /* that it needs besides the question's */
    /* Fills in an empty chart. Where nothing can be drawn it adds no panel. */
    bool (*draw)(struct chart *, const struct question *, struct error *);
};

extern const struct plot_kind sweep_plot, occupancy_plot, pressure_plot, profile_plot, scatter_plot,
    bars_plot, pareto_plot, calibration_plot;

/* Draws the plot, and fails with the reason where it would be empty. */
bool draw_plot(const struct plot_kind *kind, const struct question *question, struct chart *chart,
               struct error *error);

#endif
