/* The three steps of `linear-split`: build intervals, scan them, and resolve the result to edits.
 *
 * Blocks are laid out in reverse post-order with each loop in one piece. A block's entry and each
 * of its non-phis has two positions: the even one reads, or holds all phis; the odd one writes. */
#ifndef STRATEGIES_LINEAR_SPLIT_SPLIT_H
#define STRATEGIES_LINEAR_SPLIT_SPLIT_H

#include "strategies/strategy.h"

struct range {
    uint32_t from, to; /* without `to` */
};

/* A use is twice its position, plus this where it does not need a register: a phi's read, or the
 * end of a loop in which the value is used. */
constexpr int USE_OPTIONAL = 1;

struct intervals {
    uint32_t position_count;
    block_id *layout;
    uint32_t *entry;     /* the position of each place in `layout`, and then position_count */
    uint32_t *place;     /* of each block in `layout` */
    uint32_t *place_at;  /* of each position / 2 */
    uint32_t *shallower; /* of each place: the last one before it in fewer loops, or NONE */
    /* Of each value, ascending. `bounds` has the start and the end of each range in turn. A result
     * counts as a use. */
    struct id_lists bounds, uses;
};

struct intervals build_intervals(const struct request *request);

/* Where a value has some register. Elsewhere in its interval it is in memory. */
struct span {
    value_id value;
    struct range range; /* may be empty, and may cover holes */
};

typedef ARRAY(struct span) span_array;

/* Each value's spans are in ascending order, and no two touch. */
span_array scan_intervals(const struct request *request, const struct intervals *intervals);

void resolve_spans(const struct request *request, const struct intervals *intervals,
                   span_array spans, struct plan *plan);

static inline bool is_entry(const struct intervals *intervals, uint32_t position)
{
    return intervals->entry[intervals->place_at[position / 2]] == position;
}

#endif
