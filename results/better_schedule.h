/* In a filter, the schedule "A+B" stands for whichever of A and B has the lower cost +
 * schedule_cost for each shader, as a compiler that tried both would choose. All figures are that
 * cell's. */
#ifndef RESULTS_BETTER_SCHEDULE_H
#define RESULTS_BETTER_SCHEDULE_H

#include "results/selection.h"

/* The schedules to load: those of the list, with each "A+B" taken apart. */
string_array single_schedules(struct arena *arena, string_array schedules);

/* The figures that the choice needs. */
uint64_t better_schedule_figures(const struct filter *filter);

/* Adds the columns of each "A+B" in the selection's filter, and drops those that were only loaded
 * to make them. Fails where no configuration has both. */
bool take_better_schedules(struct selection *selection, struct error *error);

#endif
