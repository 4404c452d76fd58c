/* Where a selection's cells came from. These go between sql_begin and sql_end. */
#ifndef RESULTS_STORE_PROVENANCE_H
#define RESULTS_STORE_PROVENANCE_H

#include "results/selection.h"

/* Refuses configurations from two versions of the program, of a strategy or of a target, or warns
 * of them where the filter allows that. */
void sql_check_versions(struct selection *selection,
                        const struct stored_configuration *configurations, uint32_t count);

/* Fills `origin`, and warns of unfinished runs and missing shards. */
void sql_describe_origin(struct selection *selection, row_id run);

#endif
