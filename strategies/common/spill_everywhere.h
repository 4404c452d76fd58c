/* For strategies that keep a value either in a register or in memory for its whole life. */
#ifndef STRATEGIES_COMMON_SPILL_EVERYWHERE_H
#define STRATEGIES_COMMON_SPILL_EVERYWHERE_H

#include "strategies/strategy.h"

/* Adds the edits for the `spilled` values. Each is reloaded before every read, and stored after its
 * definition if anything takes it from its slot. A spilled phi is a memory phi, whose other
 * operands are stored on the edge. `no_reload`, unless nullptr, lies beside the function's `uses`
 * and marks the reads that find a spilled value still in a register. */
void spill_everywhere(const struct request *request, const bool *spilled, const bool *no_reload,
                      struct plan *plan);

/* Spills further values until the edits above fit k. It takes block entries and both pressure sums
 * in text order, and while one is over k spills the value of least `priority` among those that the
 * sum does not read or write. With `classes`, which names each value's class by a member, both
 * arrays are indexed by class. */
void relieve_pressure(const struct request *request, const uint32_t *classes,
                      const double *priority, bool *spilled);

#endif
