/* Joining databases, such as the shards of one sweep. */
#ifndef RESULTS_MERGE_H
#define RESULTS_MERGE_H

#include "results/store.h"

/* Copies what the store lacks from each source, which store_open must have accepted. Their runs
 * become the latest, in the order given. Each source is copied whole or not at all. */
bool store_merge(struct store *store, string_array sources, struct error *error);

#endif
