/* The report that ranks strategies. */
#ifndef RESULTS_REPORT_H
#define RESULTS_REPORT_H

#include "results/store.h"

/* Appends what `spillbench report --run RUN` prints. */
bool report_run(struct store *store, row_id run, struct buffer *out, struct error *error);

#endif
