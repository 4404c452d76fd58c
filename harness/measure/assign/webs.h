/* The rewrite. Each definition, fill and remat starts a range: a new name for its value. Where
 * different ranges of a value reach a join, repaired SSA would have a phi. Such ranges, and those
 * of a phi and its operands of the same home slot, form a web. No two ranges of a web are live
 * together, so one register can serve them all. */
#ifndef HARNESS_MEASURE_ASSIGN_WEBS_H
#define HARNESS_MEASURE_ASSIGN_WEBS_H

#include "harness/measure/assign.h"

/* A definition's range has its value's number; those of the edits follow. */
typedef uint32_t range_id;

/* Times follow the walk. The second group of fields holds only in the range that names a web. */
struct range {
    range_id web;
    uint32_t start, end;
    range_id next; /* the web's next range, or NONE */

    range_id pending; /* its first range that has no register yet, or NONE */
    uint32_t web_end;
    instruction_id reader; /* a `collect` or `copy` at which one of its ranges ends, or NONE */
    uint32_t claim;        /* the register that it wants, or NONE */
};

struct webs {
    struct range *ranges;
    range_id *entering; /* beside the items of the residency's `in`, for joins */
    range_id *read;     /* beside the function's `uses`, for non-phis */
};

/* Each block comes after all predecessors but those of its back edges; otherwise the hottest
 * successor goes first, which keeps a loop's blocks together. */
const block_id *walk_order(struct arena *arena, const struct function *f);

struct webs find_webs(struct arena *arena, const struct allocation *allocation,
                      const block_id *order);

static inline bool is_forward_edge(const struct function *f, block_id from, block_id to)
{
    return f->order_index[from] < f->order_index[to];
}

#endif
