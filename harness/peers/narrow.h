/* Takes wide values apart, so that an allocator without them can be given the same function. */
#ifndef HARNESS_PEERS_NARROW_H
#define HARNESS_PEERS_NARROW_H

#include "ir/function.h"

/* A function, for function_free, in which each value of n words is n values of one word. Blocks,
 * frequencies and the order of instructions stay. An instruction that touched a wide value becomes
 * an opaque one, which no schedule moves, so schedule first. Fixed registers are dropped. */
NEVER_NULL struct function *narrow_values(const struct function *f);

#endif
