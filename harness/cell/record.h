/* A measured cell as the database holds it. */
#ifndef HARNESS_CELL_RECORD_H
#define HARNESS_CELL_RECORD_H

#include "harness/cell/cell.h"

/* Measures the trial's cell, and gives its status, metrics and curves in `arena`, without ids. */
struct stored_cell record_cell(struct arena *arena, struct pipeline *pipeline,
                               const struct trial *trial);

#endif
