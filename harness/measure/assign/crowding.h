/* A value that lives through a loop in the way of a wide one is moved out and back on every trip.
 * Closing the gaps between the registers on entry to such a loop pays for moves only once. */
#ifndef HARNESS_MEASURE_ASSIGN_CROWDING_H
#define HARNESS_MEASURE_ASSIGN_CROWDING_H

#include "harness/measure/assign.h"
#include "harness/measure/assign/registers.h"

/* Of each block: whether it heads a loop that often defines a value wider than a pair with few of
 * `regs` registers to spare. `order` is the walk's. */
const bool *find_crowded_loops(struct arena *arena, const struct allocation *allocation,
                               const block_id *order, uint32_t regs);

/* Moves values down into free registers, the highest first. */
void close_gaps(struct registers *registers);

#endif
