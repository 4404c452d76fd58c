/* The figures that reports can rank by. */
#ifndef RESULTS_FIGURES_H
#define RESULTS_FIGURES_H

#include "results/columns.h"
#include "util/error.h"

/* Figures that follow from the metrics. X(constant, name, SQL type, unit, meaning, SQL) */
#define DERIVED_FIGURES(X)                                                                  \
    X(TOTAL_COST, total_cost, REAL, "priced words per invocation", "cost + schedule_cost",  \
      "cost + coalesce(schedule_cost, 0)")                                                  \
    X(EXECUTED, executed_traffic, REAL, "words per invocation",                             \
      "executed_spills + executed_fills", "executed_spills + executed_fills")               \
    X(SPILLING_NS, spilling_ns, INT, "ns", "analysis_ns + strategy_ns",                     \
      "coalesce(analysis_ns, 0) + strategy_ns")                                             \
    X(TOTAL_NS, total_ns, INT, "ns", "schedule_ns + analysis_ns + strategy_ns",             \
      "coalesce(schedule_ns, 0) + coalesce(analysis_ns, 0) + strategy_ns")                  \
    X(REGS, regs, INT, "registers", "the cell's k", "regs")                                 \
    X(VECTOR_K, vector_k, INT, "registers", "the k that the vector plan had",               \
      "coalesce(vector_regs, regs)")                                                        \
    X(TIME_LIMITED, time_limited, INT, "cells", "1 if the result depended on a time limit", \
      "time_limited")

/* A figure is a metric or one of those. Executed figures are NAN where under half of the shader was
 * reached. */
#define X(constant, ...) FIGURE_##constant,
enum {
    FIGURE_LAST_METRIC = METRIC_COUNT - 1,
    DERIVED_FIGURES(X) FIGURE_COUNT,
    FIGURE_OF_DRIVER = 63 /* no figure of a cell: it asks for the latest run that has a driver's */
};
#undef X

/* Sets of figures and of axes are masks. */
#define BIT(n) (UINT64_C(1) << (n))
static_assert(FIGURE_COUNT <= FIGURE_OF_DRIVER, "a mask has a bit for each figure");

const struct metric_column *figure_column(uint32_t figure);
/* NONE, with an error, for an unknown name. */
uint32_t figure_find(const char *name, struct error *error);
bool figure_is_executed(uint32_t figure);
bool figure_more_is_better(uint32_t figure);
/* Appends its expression over a row of `cells`. */
void figure_sql(struct buffer *out, uint32_t figure);

#endif
