/* The walk of assignment: what assign.c, within blocks, shares with joins.c, between them. */
#ifndef HARNESS_MEASURE_ASSIGN_WALK_H
#define HARNESS_MEASURE_ASSIGN_WALK_H

#include "harness/measure/assign/room.h"
#include "harness/measure/assign/stack.h"

/* The place of a value that is loaded on an edge, until the join has said where. */
constexpr int UNPLACED = UINT16_MAX;

struct walk {
    struct arena *arena; /* for all that does not outlive it */
    const struct allocation *allocation;
    const struct function *f;
    const struct residency *residency;
    struct machine machine;
    struct registers registers;
    struct affinity *affinity; /* or nullptr */
    struct stack stack;
    struct parallel_copy copy;
    step_array steps;
    uint16_t *entering, *leaving; /* beside the items of the residency's `in` and `out` */
    id_array arriving, dying;
    struct joins *joins;
};

/* Gives the range a free place, unless none is wide enough. */
static inline bool try_place(struct walk *walk, range_id range, value_id value, uint32_t hint)
{
    struct registers *registers = &walk->registers;
    uint32_t first = walk->affinity ? choose_register(walk->affinity, range, value, hint)
                                    : lowest_fit(registers, registers->free, value);
    if (first != NONE)
        occupy(registers, value, first);
    return first != NONE;
}

/* Places `walk->arriving`, with moves before the instruction unless that is NONE. */
void place_by_moving(struct walk *walk, instruction_id before);

/* Appends the plan's edit `e`, whose value is in `reg`. */
void add_edit_step(struct walk *walk, uint32_t e, uint32_t reg);

/* Copies into `place` where the values were at the end of `block`. */
static inline void recall_end_of(const struct walk *walk, block_id block, uint16_t *place)
{
    const struct id_lists *out = &walk->residency->out;
    for (uint32_t at = out->start[block], end = out->start[block + 1]; at < end; at++)
        place[out->items[at]] = walk->leaving[at];
}

struct joins *joins_new(struct walk *walk);

/* The edits that end a block before a join, and only load what the join takes in registers. They
 * wait until the join's registers are known, and then go straight there. */
struct edge_loads {
    uint32_t first, end;
};
struct edge_loads find_edge_loads(struct walk *walk, block_id block, uint32_t first_edit);

/* Chooses the join's registers, and connects its forward edges. All registers must be free. */
void enter_join(struct walk *walk, block_id join);

/* Connects the edge from `block`, which has been walked, to a join that was entered before. */
void close_loop(struct walk *walk, block_id block, block_id header);

#endif
