/* The integer program that `optimal` solves, as text for other solvers. */
#ifndef STRATEGIES_OPTIMUM_LP_FORMAT_H
#define STRATEGIES_OPTIMUM_LP_FORMAT_H

#include "strategies/strategy.h"
#include "util/text.h"

/* Appends the program in CPLEX LP format. Its least objective is the least cost of any valid plan.
 * The request's k must be feasible; its options and deadline are not read. */
void write_lp(struct buffer *out, const struct request *request);

#endif
