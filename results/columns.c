#include "results/columns.h"

#include <math.h>
#include <string.h>

#define X(constant, column, type, unit, meaning) {#column, #type, unit, meaning},
const struct metric_column metric_columns[METRIC_COUNT] = {METRICS(X)};
#undef X

#define X(constant, column, option, meaning) {#column, option},
const struct axis_column axis_columns[AXIS_COUNT] = {AXES(X)};
#undef X

#define X(constant, column) #column,
const char *const fact_names[FACT_COUNT] = {FACTS(X)};
#undef X

const char *const cell_status_names[CELL_STATUS_COUNT] = {"ok", "infeasible", "invalid", "timeout",
                                                          "crash"};

bool metric_is_time(enum metric metric)
{
    return strcmp(metric_columns[metric].unit, "ns") == 0;
}

void metrics_clear(double *metrics)
{
    for (uint32_t metric = 0; metric < METRIC_COUNT; metric++)
        metrics[metric] = NAN;
}
