/* The report that ranks strategies. */
#ifndef RESULTS_REPORT_H
#define RESULTS_REPORT_H

#include "results/tables/tables.h"

/* The figures that a report needs, besides the one that it ranks by. */
uint64_t report_figures(void);

/* Adds each table for which the selection has cells, and what could not be counted. */
bool add_report(struct document *document, const struct question *question, struct error *error);

/* Appends the run's headline table, and what failed. */
bool report_run(struct store *store, row_id run, struct buffer *out, struct error *error);

#endif
