/* One block cut into stretches, and the pressure rows that bind them: the first half of building
 * the model. A stretch runs from one reference of a value to the next, the block's ends included.
 */
#ifndef STRATEGIES_OPTIMUM_STRETCHES_H
#define STRATEGIES_OPTIMUM_STRETCHES_H

#include "strategies/optimum/model.h"

enum stretch_kind {
    STRETCH_ARRIVAL,   /* only the entry of a join */
    STRETCH_TO_USE,    /* ends at an instruction that reads the value */
    STRETCH_THROUGH,   /* runs past the terminator */
    STRETCH_TO_END,    /* ends before the terminator, where a reload may stand */
    STRETCH_DEPARTURE, /* only the terminator, after a STRETCH_TO_END */
};

struct stretch {
    value_id value;
    enum stretch_kind kind;
    bool entering;                      /* no reference in the block comes before it */
    uint32_t first_row, end_row;        /* of the model */
    instruction_id first_gap, last_gap; /* it spans the edits before each of these */
};

/* Set the first four fields and call scanner_start. */
struct scanner {
    struct model *model;
    struct arena *arena;
    const struct liveness *liveness;
    const bool *stored_late; /* of each value: a store may follow a remat of it */
    block_id chain;          /* the first block of the chain that is being scanned */

    /* Of the block last scanned. */
    block_id block;
    ARRAY(struct stretch) stretches; /* in the order of their ends */
    bool stores_move_up;      /* a store costs no more at the ends of all predecessors than here */
    instruction_id roomy_gap; /* a gap where all that is live fits, or NONE */

    struct open_stretch *open; /* of each value */
    id_array row_points, first_row_at;
    /* The widths of the open stretches, and of those that began after the last row. */
    int64_t words, fresh_words;
    int64_t last_words, last_excess; /* at the last row */
};

void scanner_start(struct scanner *scanner);

/* Appends the block's rows to the model, without those that cannot be exceeded or that a neighbour
 * implies. */
void scan_block(struct scanner *scanner, block_id block);

/* At a join: the value has no reason to enter in a register unless it stays there. */
bool enters_held(const struct scanner *scanner, block_id block, value_id value);

#endif
