/* A selection's cells for other programs, one line each. The caller checks the stream. */
#ifndef RESULTS_EXPORT_H
#define RESULTS_EXPORT_H

#include "results/selection.h"

#include <stdio.h>

/* The columns of the `results` view. */
bool export_csv(FILE *out, const struct selection *selection, struct error *error);

#define SHADER_DB_FIGURES (BIT(METRIC_CYCLES) | BIT(METRIC_SPILLS) | BIT(METRIC_FILLS))

/* The lines that shader-db's report.py reads, for the ok cells of one column. */
void export_shader_db(struct buffer *out, const struct selection *selection,
                      const struct column *column);

#endif
