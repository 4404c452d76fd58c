/* Random programs of real instructions in which some values and branches are uniform and others are
 * not. Their control flow is any graph: loops with several exits and entries, switches, early
 * returns. Every run ends. */
#ifndef TESTS_SUPPORT_DIVERGENT_H
#define TESTS_SUPPORT_DIVERGENT_H

#include "util/text.h"

/* As `.sir`. */
struct bytes divergent_program(struct arena *arena, uint64_t seed);

#endif
