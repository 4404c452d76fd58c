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
    range_id next;           /* the web's next range, or NONE */
    instruction_id splitter; /* the `split` at which it ends, or NONE */
    bool meets_join;         /* at which its web goes on */

    uint16_t open_loops; /* how many loops around the walk's block it enters at the header */
    range_id pending;    /* its first range that has not started yet, or NONE */
    uint32_t web_end;
    instruction_id reader; /* a `collect` or `copy` at which one of its ranges ends, or NONE */
    uint32_t claim;        /* the register that it wants, or NONE */
};

/* The part of a range that lies in one block. */
struct stay {
    range_id range;
    value_id value;
    uint32_t start, end;
    bool first; /* the range starts with it */
};

struct webs {
    struct range *ranges;
    uint32_t range_count;
    ARRAY(struct stay) wide_stays; /* in the order of time */
    uint32_t *block_end;           /* of each block: the time */
    range_id *entering;            /* beside the items of the residency's `in` */
    range_id *read;                /* beside the function's `uses`, for non-phis */
};

static inline struct range *web_in(const struct webs *webs, range_id range)
{
    return &webs->ranges[webs->ranges[range].web];
}

/* Each block comes after all predecessors but those of its back edges; otherwise the hottest
 * successor goes first, which keeps a loop's blocks together. */
const block_id *walk_order(struct arena *arena, const struct function *f);

struct webs find_webs(struct arena *arena, const struct allocation *allocation,
                      const block_id *order);

/* A value operand of a `collect` or `copy`, and its place in the result. */
struct part {
    value_id value;
    range_id range;
    uint32_t offset;
};

struct parts {
    struct part items[MAX_WIDTH];
    uint32_t count;
};

/* Those whose webs end at the instruction. */
void find_parts(const struct function *f, const struct webs *webs, instruction_id i,
                struct parts *parts);

static inline bool is_forward_edge(const struct function *f, block_id from, block_id to)
{
    return f->order_index[from] < f->order_index[to];
}

#endif
