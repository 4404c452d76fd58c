/* Headers are taken last to first in reverse post-order, and each loop is found by walking back
 * from its latches. In that order, a block after the header that reaches it without passing an
 * earlier block is its descendant in the search, so the header reaches that block too. */
#include "ir/analysis/loops.h"

struct finder {
    const struct function *f;
    struct arena *arena;
    block_id *outermost; /* union-find: the header of the outermost loop so far around each block */
    block_id *enclosing; /* the header of the next loop around each block or inner header */
    /* For each header, the blocks outside its loop with an edge into it. */
    id_array *entries;
    bool *is_header, *irreducible;
    id_array work;
};

static void find_loop(struct finder *finder, block_id header)
{
    const struct function *f = finder->f;
    struct arena *arena = finder->arena;
    for_each_id (from, predecessors_of(f, header)) {
        if (f->order_index[from] >= f->order_index[header]) {
            finder->is_header[header] = true;
            array_push(arena, &finder->work, from);
        }
    }
    while (finder->work.count) {
        block_id reached = array_pop(&finder->work);
        if (f->order_index[reached] < f->order_index[header]) {
            finder->irreducible[header] = true;
            array_push(arena, &finder->entries[header], reached);
            continue;
        }
        block_id block = union_find_root(finder->outermost, reached);
        if (block == header)
            continue;
        finder->outermost[block] = finder->enclosing[block] = header;
        for_each_id (from, predecessors_of(f, block))
            array_push(arena, &finder->work, from);
        for_each_id (from, finder->entries[block])
            array_push(arena, &finder->work, from);
    }
}

static void number_loops(const struct finder *finder, struct loops *loops)
{
    const struct function *f = finder->f;
    uint32_t *size = arena_new(finder->arena, uint32_t, f->block_count);
    for (uint32_t at = f->block_count; at-- > 0;) {
        block_id block = f->order[at];
        size[block] += finder->is_header[block];
        if (finder->enclosing[block] != NONE)
            size[finder->enclosing[block]] += size[block];
        else
            loops->count += size[block];
    }
    loops->items = arena_new(finder->arena, struct loop, loops->count);
    /* A loop's `end` grows as its children take their numbers. */
    for (uint32_t at = 0, next_at_top = 0; at < f->block_count; at++) {
        block_id block = f->order[at], around = finder->enclosing[block];
        loop_id parent = loops->innermost[block] = around == NONE ? NONE : loops->innermost[around];
        if (!finder->is_header[block])
            continue;
        uint32_t *next = parent == NONE ? &next_at_top : &loops->items[parent].end;
        loop_id loop = loops->innermost[block] = *next;
        *next += size[block];
        uint32_t depth = parent == NONE ? 1 : loops->items[parent].depth + 1;
        loops->items[loop] =
            (struct loop){block, parent, loop + 1, depth, finder->irreducible[block]};
        loops->irreducible |= finder->irreducible[block];
    }
}

const struct loops *find_loops(struct arena *arena, const struct function *f)
{
    uint32_t count = f->block_count;
    struct finder finder = {f,
                            arena,
                            arena_raw(arena, block_id, count),
                            arena_ids(arena, count),
                            arena_new(arena, id_array, count),
                            arena_new(arena, bool, count),
                            arena_new(arena, bool, count),
                            {}};
    for_each_block (block, f)
        finder.outermost[block] = block;
    for (uint32_t at = count; at-- > 0;)
        find_loop(&finder, f->order[at]);

    struct loops *loops = arena_new(arena, struct loops, 1);
    loops->innermost = arena_raw(arena, loop_id, count);
    number_loops(&finder, loops);
    loop_id *keys = finder.outermost;
    for (uint32_t at = 0; at < count; at++)
        keys[at] = loops->innermost[f->order[at]];
    loops->own_blocks = id_lists_group(arena, loops->count, keys, f->order, count);
    return loops;
}
