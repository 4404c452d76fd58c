/* What each member is worth by itself, for packing: its cost, with the gains of its web shared out
 * along the implications. */
#ifndef STRATEGIES_OPTIMUM_SHARES_H
#define STRATEGIES_OPTIMUM_SHARES_H

#include "strategies/optimum/cut.h"

/* Fills `shares` from the cutter's last cut_at_rents. They prove the same bound as that cut, so
 * better prices for them give a better bound. */
void share_gains(const struct cutter *cutter, int64_t *shares);

#endif
