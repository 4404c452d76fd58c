/* The schedules on a target with two register files, where only vector pressure is worth lowering.
 * `f` is one that wave_new accepts. Each returns a new function with the same blocks. */
#ifndef HARNESS_CELL_TWO_FILE_SCHEDULES_H
#define HARNESS_CELL_TWO_FILE_SCHEDULES_H

#include "harness/search/search.h"
#include "ir/target.h"

/* The pressure schedule, to which scalars weigh nothing unless they would then crowd their file. */
NEVER_NULL struct function *schedule_for_vectors(const struct function *f,
                                                 const struct target *target);

/* search_schedule for the vector k of `problem`. */
NEVER_NULL struct function *search_for_vectors(const struct function *f,
                                               const struct target *target,
                                               const struct search_problem *problem,
                                               double *schedule_cost);

#endif
