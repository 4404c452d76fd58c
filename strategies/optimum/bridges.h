/* Branches that meet again, and loops with one way in and out. An edit on every path through such a
 * region costs no less than one beside it, so a value that is not used there is in the same place
 * at both ends. A bridge joins two blocks of which that is so:
 *
 *   - a fork, and the join where all its paths and no others meet;
 *   - the block before a loop, and the loop's header;
 *   - the block that leaves that loop, which bridges lead to from the header, and its exit.
 *
 * Frequency must be conserved on the way. Blocks that bridges join make a chain. */
#ifndef STRATEGIES_OPTIMUM_BRIDGES_H
#define STRATEGIES_OPTIMUM_BRIDGES_H

#include "ir/analysis/analyses.h"

struct bridges {
    block_id *next, *previous; /* of each block, in its chain, or NONE */
    /* Beside the live-in lists: a bridge leads to the block, and the value is neither used nor
     * defined in its region, which starts with the terminator before it. */
    bool *crosses;
};

struct bridges bridges_find(struct arena *arena, const struct function *f,
                            const struct liveness *liveness);

/* Whether the block runs at least as often as all of `others` together. */
bool runs_as_often(const struct function *f, block_id block, struct ids others);

#endif
