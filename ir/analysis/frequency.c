/* The estimate is a sum of flows, each conserved by itself. One unit runs from the entry to the
 * returns without repeating a loop. Then, from the outside in, each loop's remaining trips
 * circulate from its header to its latches. A flow divides evenly among the edges that lead to its
 * goal.
 *
 * Flow that enters an irreducible loop from the side is counted as arriving at the header, and is
 * carried there from its real entry together with that loop's trips. */
#include "ir/analysis/frequency.h"

#include "ir/analysis/given_frequencies.h"

struct side_entry {
    block_id block;
    double flow;
};

typedef ARRAY(struct side_entry) side_entries;

struct estimator {
    const struct function *f;
    const struct loops *loops;
    struct arena *arena;
    double *frequency, *arriving;
    bool *open;            /* of each block: the present flow's goal can be reached from it */
    side_entries *entries; /* of each loop */
};

/* The outermost loop that holds `block` but not `from`, or NONE. */
static loop_id loop_entered(const struct loops *loops, block_id from, block_id block)
{
    loop_id entered = NONE;
    for (loop_id loop = loops->innermost[block]; loop != NONE && !loop_contains(loops, loop, from);
         loop = loops->items[loop].parent)
        entered = loop;
    return entered;
}

static bool leads_to_goal(const struct estimator *e, loop_id region, block_id from, block_id to)
{
    const struct loops *loops = e->loops;
    if (region != NONE && !loop_contains(loops, region, to))
        return false;
    if (e->f->order_index[to] <= e->f->order_index[from])
        return region != NONE && to == loops->items[region].header;
    loop_id entered = loop_entered(loops, from, to);
    return e->open[entered == NONE ? to : loops->items[entered].header];
}

static uint32_t open_edges(const struct estimator *e, loop_id region, block_id block)
{
    uint32_t count = 0;
    for_each_id (to, successors_of(e->f, block))
        count += leads_to_goal(e, region, block, to);
    return count;
}

static void send(struct estimator *e, block_id from, block_id to, double flow)
{
    loop_id entered = loop_entered(e->loops, from, to);
    block_id arrival = entered == NONE ? to : e->loops->items[entered].header;
    e->arriving[arrival] += flow;
    if (arrival != to)
        array_push(e->arena, &e->entries[entered], (struct side_entry){to, flow});
}

/* `blocks` are the region's in reverse post-order, and `flow` starts at the first. */
static void route(struct estimator *e, loop_id region, struct ids blocks, double flow)
{
    const struct loops *loops = e->loops;
    for (uint32_t at = blocks.count; at-- > 0;) {
        block_id block = blocks.items[at];
        bool endless = loop_headed_by(loops, block) != NONE && loop_depth(loops, block) == 1;
        bool ends_run = region == NONE && (endless || !successors_of(e->f, block).count);
        e->open[block] = ends_run || open_edges(e, region, block);
        e->arriving[block] = 0;
    }
    e->arriving[blocks.items[0]] = flow;
    for (uint32_t at = 0; region != NONE && at < e->entries[region].count; at++)
        send(e, blocks.items[0], e->entries[region].items[at].block,
             e->entries[region].items[at].flow);
    for_each_id (block, blocks) {
        double here = e->arriving[block];
        uint32_t ways = here > 0 ? open_edges(e, region, block) : 0;
        e->frequency[block] += here;
        for_each_id (to, successors_of(e->f, block))
            if (ways && leads_to_goal(e, region, block, to))
                send(e, block, to, here / ways);
    }
}

static const double *estimate(struct arena *arena, const struct function *f,
                              const struct frequency_model *model)
{
    const struct loops *loops = find_loops(arena, f);
    const struct trips *trips = find_trips(arena, f, loops, model);
    uint32_t count = f->block_count;
    struct estimator e = {f,
                          loops,
                          arena,
                          arena_new(arena, double, count),
                          arena_new(arena, double, count),
                          arena_new(arena, bool, count),
                          arena_new(arena, side_entries, loops->count)};
    route(&e, NONE, (struct ids){f->order, count}, 1);
    uint64_t *keys = arena_raw(arena, uint64_t, count);
    block_id *ordered = arena_raw(arena, block_id, count);
    for (loop_id loop = 0; loop < loops->count; loop++) {
        struct ids blocks = loop_blocks(loops, loop);
        for (uint32_t at = 0; at < blocks.count; at++)
            keys[at] = f->order_index[blocks.items[at]];
        sort_keys(keys, blocks.count);
        for (uint32_t at = 0; at < blocks.count; at++)
            ordered[at] = f->order[keys[at]];
        double repeats = e.frequency[ordered[0]] * (trips[loop].header_runs - 1);
        route(&e, loop, (struct ids){ordered, blocks.count}, MIN(repeats, MAX_FREQUENCY));
    }
    return e.frequency;
}

void estimate_frequencies(struct function *f, const struct frequency_model *model)
{
    uint32_t given = 0;
    for_each_block (block, f)
        given += f->blocks[block].frequency_given;
    if (given == f->block_count)
        return;
    struct arena arena = {};
    const double *estimates = estimate(&arena, f, model);
    if (given)
        complete_frequencies(&arena, f, estimates);
    else
        for_each_block (block, f)
            f->blocks[block].frequency = estimates[block];
    arena_free(&arena);
}
