/* Figures: the metrics, and the sums of them that reports use. */
#include "results/figures.h"

#include <string.h>

static const struct {
    struct metric_column column;
    const char *sql;
} derived[FIGURE_COUNT - METRIC_COUNT] = {
    {{"total_cost", "REAL", "priced words per invocation", "cost + schedule_cost"},
     "cost + coalesce(schedule_cost, 0)"},
    {{"executed_traffic", "REAL", "words per invocation", "executed_spills + executed_fills"},
     "executed_spills + executed_fills"},
    {{"spilling_ns", "INT", "ns", "analysis_ns + strategy_ns"},
     "coalesce(analysis_ns, 0) + strategy_ns"},
    {{"regs", "INT", "registers", "the cell's k"}, "regs"},
    {{"vector_k", "INT", "registers", "the k that the vector plan had"},
     "coalesce(vector_regs, regs)"},
    {{"time_limited", "INT", "cells", "1 if the result depended on a time limit"}, "time_limited"},
};

const struct metric_column *figure_column(uint32_t figure)
{
    return figure < METRIC_COUNT ? &metric_columns[figure] : &derived[figure - METRIC_COUNT].column;
}

uint32_t figure_find(const char *name, struct error *error)
{
    const char *names[FIGURE_COUNT];
    for (uint32_t figure = 0; figure < FIGURE_COUNT; figure++)
        names[figure] = figure_column(figure)->name;
    return names_find(NAMES_OF(names), "metric", name, error);
}

bool figure_is_executed(uint32_t figure)
{
    return strncmp(figure_column(figure)->name, "executed", strlen("executed")) == 0;
}

bool figure_more_is_better(uint32_t figure)
{
    return figure == METRIC_WAVES || figure == METRIC_LOWER_BOUND ||
           figure == METRIC_SCALAR_LOWER_BOUND || figure == METRIC_REACHED;
}

void figure_sql(struct buffer *out, uint32_t figure)
{
    buffer_printf(out, figure_is_executed(figure) ? "iif(reached >= 0.5, %s, NULL)" : "%s",
                  figure < METRIC_COUNT ? metric_columns[figure].name
                                        : derived[figure - METRIC_COUNT].sql);
}
