/* The figures that reports can rank by. */
#ifndef RESULTS_FIGURES_H
#define RESULTS_FIGURES_H

#include "results/columns.h"
#include "util/error.h"

/* A figure is a metric, or one of these, which follow from the metrics. Executed figures are NAN
 * where under half of the shader was reached. */
enum {
    FIGURE_TOTAL_COST = METRIC_COUNT, /* cost + schedule_cost */
    FIGURE_EXECUTED,                  /* executed_spills + executed_fills */
    FIGURE_SPILLING_NS,               /* analysis_ns + strategy_ns */
    FIGURE_REGS,
    FIGURE_VECTOR_K, /* vector_regs, or regs on a target with one file */
    FIGURE_TIME_LIMITED,
    FIGURE_COUNT,
    FIGURE_OF_DRIVER = 63 /* no figure of a cell: it asks for the latest run that has a driver's */
};

/* Sets of figures and of axes are masks. */
#define BIT(n) (UINT64_C(1) << (n))
_Static_assert(FIGURE_COUNT <= 64, "a mask has a bit for each figure");

const struct metric_column *figure_column(uint32_t figure);
/* NONE, with an error, for an unknown name. */
uint32_t figure_find(const char *name, struct error *error);
bool figure_is_executed(uint32_t figure);
bool figure_more_is_better(uint32_t figure);
/* Appends its expression over a row of `cells`. */
void figure_sql(struct buffer *out, uint32_t figure);

#endif
