/* How a wave of lanes goes through a function, and which values and branches differ between lanes.
 *
 * The blocks are put in one order in which each loop is contiguous and every other edge leads
 * forward. Lanes that cannot follow the wave wait at the block that they are bound for, and the
 * wave always goes on to the first stop at which some may wait. This is partial linearisation (Moll
 * and Hack, PLDI 2018), and it takes any graph. docs/two-files.md has the rules. */
#ifndef IR_WAVE_ROUTE_H
#define IR_WAVE_ROUTE_H

#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"
#include "util/error.h"

typedef uint32_t stop_id;

/* Each stop at which lanes wait has a live mask, so the work grows with the square of this. */
constexpr int MAX_WAITING = 1024;

/* A block, the end of a loop's trip, or the end of the run, which is the last stop. */
struct stop {
    block_id block;   /* for the end of a trip, the loop's header; NONE for the end of the run */
    bool repeats;     /* it is the end of a trip */
    bool guarded;     /* lanes may wait for it, so its execution mask is a saved one */
    bool merges;      /* lanes that run it together may have come by different edges */
    id_array waiting; /* the later stops at which lanes may wait meanwhile, rising */
};

struct route {
    const struct loops *loops;
    const struct dominators *dominators;
    ARRAY(struct stop) stops;
    stop_id *block_stop, *repeat_stop; /* of each block, and of each loop */
    bool *divergent_branch;            /* of each block */
    loop_id *divergent_loop; /* of each block: the innermost that lanes leave at different trips */
    bool *divergent;         /* of each value, where it is defined */
};

/* Fails where the function states a linear edge that no wave takes, or passes MAX_WAITING. */
bool find_route(struct arena *arena, const struct function *f, struct route *route,
                struct error *error);

/* The first part of find_route: the stops in order, with nothing known of them. */
bool order_stops(struct arena *arena, const struct function *f, struct route *route,
                 const block_id **stated_next, struct error *error);

static inline stop_id end_stop(const struct route *route)
{
    return route->stops.count - 1;
}

static inline stop_id edge_stop(const struct route *route, block_id from, block_id to)
{
    loop_id loop = loop_headed_by(route->loops, to);
    return loop != NONE && loop_contains(route->loops, loop, from) ? route->repeat_stop[loop]
                                                                   : route->block_stop[to];
}

/* Whether the block is all of a path from a loop's exit to the join where that loop's exits meet.
 * As in ACO, the wave runs such a block within the trip, so that the lanes of all breaks share the
 * join's mask. A loop's only exit runs after the loop, so that its lanes go on together. */
static inline bool is_break(const struct route *route, const struct function *f, block_id block)
{
    struct ids from = predecessors_of(f, block);
    block_id join = join_after(f, block);
    return from.count == 1 && loops_left(route->loops, from.items[0], block) && join != NONE &&
           loop_contains(route->loops, route->loops->innermost[from.items[0]],
                         route->dominators->parent[join]);
}

/* Where the wave goes after a block that does not end in a uniform branch. */
stop_id stop_after(const struct route *route, const struct function *f, block_id block);

/* Whether `reader` lies outside a divergent loop in which the value changes, so that each lane
 * needs the value of its own last trip. */
static inline bool escapes_to(const struct route *route, const struct function *f, value_id value,
                              block_id reader)
{
    loop_id loop = route->divergent_loop[defining_block(f, value)];
    return loop != NONE && f->values[value].remat == REMAT_NEVER &&
           !loop_contains(route->loops, loop, reader);
}

/* The block in which an instruction reads its operand `n`: for a phi, the predecessor. */
static inline block_id reading_block(const struct function *f, instruction_id i, uint32_t n)
{
    return is_phi(f, i) ? operands_of(f, i).items[n - 1].id : f->instructions[i].block;
}

/* Of each value: whether it escapes to some reader. */
const bool *find_escaping(struct arena *arena, const struct route *route, const struct function *f);

bool is_among(id_array rising, stop_id stop);
/* Returns whether it was new. */
bool add_stop_to(struct arena *arena, id_array *rising, stop_id stop);
/* A copy with `stop` added, unless it is there. */
id_array with_stop(struct arena *arena, id_array rising, stop_id stop);

/* How often a wave runs each block, from how often a lane does. `side_share` is the target's. */
const double *wave_frequencies(struct arena *arena, const struct route *route,
                               const struct function *f, const double *of_lane, double side_share);

/* Turns a lane's frequencies into a wave's. Those that were given stand, unless `all`. Do it before
 * the function is shared. Fails as find_route does. */
bool follow_wave(struct function *f, bool all, double side_share, struct error *error);

#endif
