/* The least cost of any plan for a tiny function, by trying everything that the checker's rules
 * allow. It knows nothing of the model in strategies/optimum/. */
#ifndef TESTS_SUPPORT_EXHAUSTIVE_H
#define TESTS_SUPPORT_EXHAUSTIVE_H

#include "strategies/strategy.h"

/* Negative where the search would fill more than about `budget` table entries. */
double exhaustive_least_cost(const struct request *request, double budget);

/* A few blocks and values, with constants and other rematerialisable values, wide values, early
 * clobbers, unread results and phis, and frequencies that may be zero or not add up. For
 * function_free. */
struct function *tiny_function(uint64_t seed);

#endif
