/* Pressure curves in the store. */
#ifndef RESULTS_STORE_CURVES_H
#define RESULTS_STORE_CURVES_H

#include "results/store.h"

/* A copy of the curve in the arena. */
struct stored_curve curve_copy(struct arena *arena, const struct stored_curve *curve);

/* These go between sql_begin and sql_end. The loops are a shared text, whose id is 0 for none. */
row_id sql_put_loops(struct store *store, struct arena *arena, const struct stored_curve *curve);
void sql_put_curves(struct store *store, struct arena *arena, row_id id,
                    const struct stored_cell *cell);
struct stored_curve sql_get_curve(struct store *store, struct arena *arena, row_id cell,
                                  bool scalar);

#endif
