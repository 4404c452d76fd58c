/* Follows needs backwards through the blocks, for a batch of up to 64 items at a time, each a bit.
 * Only the blocks that a batch reaches are visited, so the cost is at most the size of the result.
 *
 * For each batch: set its items' providers and origins, add their needs, solve, read the `reached`
 * blocks, and end the batch. */
#ifndef IR_ANALYSIS_BACKFLOW_H
#define IR_ANALYSIS_BACKFLOW_H

#include "ir/function.h"
#include "util/bitset.h"

constexpr uint32_t BATCH_SIZE = 64;

struct block_needs {
    uint64_t at_start, at_end;
    uint64_t provided; /* a need at the block's end does not pass to its start */
    uint64_t origin;   /* a need at its start does not pass to its predecessors */
    bool reached;
};

struct batch_result {
    const uint32_t *items;
    uint64_t needs[2]; /* at the start and at the end */
    block_id block;
};

struct backflow {
    struct arena *arena;
    const struct function *f;
    struct block_needs *blocks;
    id_array reached;
    uint64_t *waiting; /* the blocks with new needs at their start, by reverse post-order */
    uint32_t waiting_count, last_waiting;
    ARRAY(struct batch_result) results;
};

struct backflow backflow_new(struct arena *arena, const struct function *f);

static inline struct block_needs *backflow_at(struct backflow *flow, block_id block)
{
    struct block_needs *needs = &flow->blocks[block];
    flow->reached.items[flow->reached.count] = block;
    flow->reached.count += !needs->reached;
    needs->reached = true;
    return needs;
}

static inline void need_at_start(struct backflow *flow, block_id block, uint64_t bits)
{
    struct block_needs *needs = backflow_at(flow, block);
    bool passes = bits & ~needs->at_start & ~needs->origin;
    needs->at_start |= bits;
    uint32_t place = flow->f->order_index[block];
    if (passes && !bitset_has(flow->waiting, place)) {
        bitset_add(flow->waiting, place);
        flow->waiting_count++;
        flow->last_waiting = MAX(flow->last_waiting, place);
    }
}

static inline void need_at_end(struct backflow *flow, block_id block, uint64_t bits)
{
    flow->blocks[block].at_end |= bits;
    need_at_start(flow, block, bits & ~flow->blocks[block].provided);
}

/* Passes the needs on until nothing changes. More may be added afterwards, and solved again. */
void backflow_solve(struct backflow *flow);

/* Clears the blocks. With `items`, which name the bits and must outlive the flow, it keeps their
 * needs for backflow_lists. */
void backflow_end_batch(struct backflow *flow, const uint32_t *items);

/* Of each block: the kept items that it needs at its start, or at its end, in the order given. */
struct id_lists backflow_lists(struct arena *arena, const struct backflow *flow, bool at_end);

#endif
