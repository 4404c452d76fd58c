/* Figures: the metrics, and the sums of them that reports use. */
#include "results/figures.h"

#include <string.h>

#define X(constant, name, type, unit, meaning, sql) {{#name, #type, unit, meaning}, sql},
static const struct {
    struct metric_column column;
    const char *sql;
} derived[FIGURE_COUNT - METRIC_COUNT] = {DERIVED_FIGURES(X)};
#undef X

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
