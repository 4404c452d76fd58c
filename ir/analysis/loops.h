/* The loop forest, irreducible loops included. A header is a block with a predecessor that does not
 * come before it in reverse post-order. Its loop is the blocks on cycles through it that avoid all
 * earlier blocks. */
#ifndef IR_ANALYSIS_LOOPS_H
#define IR_ANALYSIS_LOOPS_H

#include "ir/function.h"

typedef uint32_t loop_id;

/* Loops are numbered in pre-order: those inside `loop` are the ids after it and below `end`. */
struct loop {
    block_id header;
    loop_id parent, end; /* the parent is NONE at the top */
    uint32_t depth;      /* 1 at the top */
    bool irreducible;    /* an edge from outside enters it at another block than its header */
};

struct loops {
    uint32_t count;
    struct loop *items;
    loop_id *innermost; /* of each block, or NONE */
    struct id_lists
        own_blocks;   /* of each loop, without those of inner loops; in reverse post-order */
    bool irreducible; /* any of them */
};

const struct loops *find_loops(struct arena *arena, const struct function *f);

static inline bool loop_contains(const struct loops *loops, loop_id loop, block_id block)
{
    return loops->innermost[block] >= loop && loops->innermost[block] < loops->items[loop].end;
}

/* All of the loop's blocks, its header first. */
static inline struct ids loop_blocks(const struct loops *loops, loop_id loop)
{
    const uint32_t *start = loops->own_blocks.start;
    return (struct ids){loops->own_blocks.items + start[loop],
                        start[loops->items[loop].end] - start[loop]};
}

static inline uint32_t loop_depth(const struct loops *loops, block_id block)
{
    return loops->innermost[block] == NONE ? 0 : loops->items[loops->innermost[block]].depth;
}

/* The loop whose header is `block`, or NONE. */
static inline loop_id loop_headed_by(const struct loops *loops, block_id block)
{
    loop_id loop = loops->innermost[block];
    return loop != NONE && loops->items[loop].header == block ? loop : NONE;
}

/* How many loops the edge leaves. */
static inline uint32_t loops_left(const struct loops *loops, block_id from, block_id to)
{
    uint32_t left = 0;
    for (loop_id loop = loops->innermost[from]; loop != NONE && !loop_contains(loops, loop, to);
         loop = loops->items[loop].parent)
        left++;
    return left;
}

#endif
