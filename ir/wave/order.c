/* The order of a wave's stops: a topological sort within each loop, in which an inner loop counts
 * as one block. The blocks that are ready go in text order, except that a break goes first, and the
 * side of a branch to which it states a linear edge goes ahead of its other sides.
 */
#include "ir/wave/route.h"

#include "util/heap.h"
#include "util/interner.h"

#include <string.h>

struct sorter {
    struct arena *arena;
    const struct function *f;
    struct route *route;
    uint32_t *edges_missing; /* of each block; for a header, those into its whole loop */
    const block_id *stated;  /* of each block: where it states a linear edge to, or NONE */
    block_id *last_below;    /* of each block: the last in the text that it dominates */
    key_heap *ready;         /* of each loop plus 1, so that the top level has the first */
};

/* What the edge leads to at its own level: a block or an inner loop's header; NONE if it repeats.
 */
static block_id entered_by(const struct loops *loops, block_id from, block_id to)
{
    loop_id loop = loop_headed_by(loops, to);
    if (loop != NONE && loop_contains(loops, loop, from))
        return NONE;
    for (loop = loops->innermost[to]; loop != NONE && !loop_contains(loops, loop, from);
         loop = loops->items[loop].parent)
        to = loops->items[loop].header;
    return to;
}

/* The innermost loop in whose trips the wave runs the block, or NONE. */
static loop_id loop_run_in(const struct sorter *s, block_id block)
{
    bool breaks = is_break(s->route, s->f, block);
    return s->route->loops->innermost[breaks ? predecessors_of(s->f, block).items[0] : block];
}

static loop_id level_of(const struct sorter *s, block_id block)
{
    loop_id loop = loop_headed_by(s->route->loops, block);
    return loop == NONE ? loop_run_in(s, block) : s->route->loops->items[loop].parent;
}

static stop_id add_stop(struct sorter *s, block_id block, bool repeats)
{
    array_push(s->arena, &s->route->stops, (struct stop){.block = block, .repeats = repeats});
    return s->route->stops.count - 1;
}

static uint64_t rank_of(const struct sorter *s, block_id from, block_id block)
{
    const struct loops *loops = s->route->loops;
    if (is_break(s->route, s->f, block))
        return sort_key(0, block);
    block_id first = s->stated[from];
    bool gives_way =
        first != NONE && block < first && successors_of(s->f, from).count > 1 &&
        predecessors_of(s->f, first).count == 1 && predecessors_of(s->f, first).items[0] == from &&
        !is_break(s->route, s->f, first) && loops->innermost[first] == loops->innermost[block];
    return sort_key(gives_way ? 2 * s->last_below[first] + 1 : 2 * block, block);
}

static void place(struct sorter *s, block_id block)
{
    const struct loops *loops = s->route->loops;
    s->route->block_stop[block] = add_stop(s, block, false);
    for_each_id (to, successors_of(s->f, block)) {
        block_id entered = entered_by(loops, block, to);
        if (entered != NONE && --s->edges_missing[entered] == 0)
            heap_push(s->arena, &s->ready[level_of(s, entered) + 1], rank_of(s, block, entered));
    }
}

static block_id *find_last_below(struct arena *arena, const struct function *f,
                                 const struct dominators *tree)
{
    block_id *last = arena_raw(arena, block_id, f->block_count);
    for_each_block (block, f)
        last[block] = block;
    for (uint32_t at = f->block_count; at-- > 1;) {
        block_id block = f->order[at];
        last[tree->parent[block]] = MAX(last[tree->parent[block]], last[block]);
    }
    return last;
}

static bool read_stated(struct arena *arena, const struct function *f, block_id *stated,
                        struct error *error)
{
    struct interner names = {.arena = arena};
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        if (!f->attributes[i].linear)
            continue;
        block_id block = f->instructions[i].block;
        if (i != f->blocks[block].terminator)
            return fail(error, "in @%s: only a block's last instruction can state a linear edge",
                        block_name(f, block));
        for (block_id b = names.keys.count; b < f->block_count; b++) {
            const char *name = arena_string(arena, block_name(f, b));
            intern(&names, name, strlen(name));
        }
        const char *name = f->texts[f->attributes[i].linear];
        name += *name == '@';
        stated[block] = interner_find(&names, name, strlen(name));
        if (stated[block] == NONE)
            return fail(error, "@%s states a linear edge to @%s, but there is no such block",
                        block_name(f, block), name);
    }
    return true;
}

bool order_stops(struct arena *arena, const struct function *f, struct route *route,
                 const block_id **stated_next, struct error *error)
{
    const struct loops *loops = route->loops;
    block_id *stated = arena_ids(arena, f->block_count);
    *stated_next = stated;
    if (!read_stated(arena, f, stated, error))
        return false;
    route->block_stop = arena_ids(arena, f->block_count);
    route->repeat_stop = arena_ids(arena, loops->count);
    struct sorter s = {arena,
                       f,
                       route,
                       arena_new(arena, uint32_t, f->block_count),
                       stated,
                       find_last_below(arena, f, route->dominators),
                       arena_new(arena, key_heap, loops->count + 1)};
    for_each_block (from, f)
        for_each_id (to, successors_of(f, from))
            if (entered_by(loops, from, to) != NONE)
                s.edges_missing[entered_by(loops, from, to)]++;

    for (block_id block = 0; block != NONE;) {
        place(&s, block);
        loop_id level = loop_run_in(&s, block);
        while (!s.ready[level + 1].count && level != NONE) {
            route->repeat_stop[level] = add_stop(&s, loops->items[level].header, true);
            level = loops->items[level].parent;
        }
        block = s.ready[level + 1].count ? (block_id)heap_pop(&s.ready[level + 1]) : NONE;
    }
    add_stop(&s, NONE, false);
    return true;
}
