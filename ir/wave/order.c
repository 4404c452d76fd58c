/* The order of a wave's stops: a topological sort within each loop, in which an inner loop counts
 * as one block. Among the blocks that are ready, a stated linear edge decides, and then text order.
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

static loop_id level_of(const struct loops *loops, block_id block)
{
    loop_id loop = loop_headed_by(loops, block);
    return loop == NONE ? loops->innermost[block] : loops->items[loop].parent;
}

static stop_id add_stop(struct sorter *s, block_id block, bool repeats)
{
    array_push(s->arena, &s->route->stops, (struct stop){.block = block, .repeats = repeats});
    return s->route->stops.count - 1;
}

static void place(struct sorter *s, block_id block)
{
    const struct loops *loops = s->route->loops;
    s->route->block_stop[block] = add_stop(s, block, false);
    for_each_id (to, successors_of(s->f, block)) {
        block_id entered = entered_by(loops, block, to);
        if (entered != NONE && --s->edges_missing[entered] == 0)
            heap_push(s->arena, &s->ready[level_of(loops, entered) + 1], entered);
    }
}

static block_id take_ready(struct sorter *s, loop_id level, block_id wanted)
{
    const stop_id *placed = s->route->block_stop;
    if (wanted != NONE && placed[wanted] == NONE && !s->edges_missing[wanted] &&
        level_of(s->route->loops, wanted) == level)
        return wanted;
    for (key_heap *ready = &s->ready[level + 1]; ready->count;) {
        block_id block = (block_id)heap_pop(ready);
        if (placed[block] == NONE)
            return block;
    }
    return NONE;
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
    struct sorter s = {arena, f, route, arena_new(arena, uint32_t, f->block_count),
                       arena_new(arena, key_heap, loops->count + 1)};
    for_each_block (from, f)
        for_each_id (to, successors_of(f, from))
            if (entered_by(loops, from, to) != NONE)
                s.edges_missing[entered_by(loops, from, to)]++;

    for (block_id block = 0; block != NONE;) {
        place(&s, block);
        loop_id level = loops->innermost[block];
        block_id wanted = stated[block];
        while ((block = take_ready(&s, level, wanted)) == NONE && level != NONE) {
            route->repeat_stop[level] = add_stop(&s, loops->items[level].header, true);
            level = loops->items[level].parent;
        }
    }
    add_stop(&s, NONE, false);
    return true;
}
