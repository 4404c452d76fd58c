#include "strategies/linear_split/split.h"

struct builder {
    struct arena *arena;
    const struct function *f;
    const struct liveness *liveness;
    const struct loops *loops;
    struct intervals *intervals;
    id_array bound_values, bounds, use_values, uses;
    uint32_t *open_end; /* where in `bounds` each value's last range ends, or NONE */
    uint32_t *last_use; /* the position of each value's last use so far */
};

/* A loop stands whole where its header comes in reverse post-order, so a block still follows its
 * dominators. */
static void lay_out(struct builder *b)
{
    const struct loops *loops = b->loops;
    uint32_t next_at_top = 0, *next_in_loop = arena_raw(b->arena, uint32_t, loops->count);
    for (uint32_t at = 0; at < b->f->block_count; at++) {
        block_id block = b->f->order[at];
        loop_id loop = loops->innermost[block];
        if (loop_headed_by(loops, block) != NONE) {
            loop_id parent = loops->items[loop].parent;
            uint32_t *outer = parent == NONE ? &next_at_top : &next_in_loop[parent];
            next_in_loop[loop] = *outer;
            *outer += loop_blocks(loops, loop).count;
        }
        uint32_t place = loop == NONE ? next_at_top++ : next_in_loop[loop]++;
        b->intervals->layout[place] = block;
        b->intervals->place[block] = place;
    }
}

static void number_positions(struct builder *b)
{
    struct intervals *intervals = b->intervals;
    uint32_t count = 0;
    for (uint32_t place = 0; place < b->f->block_count; place++) {
        const struct block *block = &b->f->blocks[intervals->layout[place]];
        intervals->entry[place] = 2 * count;
        for (uint32_t at = block->first_non_phi; at <= block->terminator + 1; at++)
            intervals->place_at[count++] = place;

        uint32_t depth = loop_depth(b->loops, intervals->layout[place]), earlier = place - 1;
        while (earlier != NONE && loop_depth(b->loops, intervals->layout[earlier]) >= depth)
            earlier = intervals->shallower[earlier];
        intervals->shallower[place] = earlier;
    }
    intervals->entry[b->f->block_count] = intervals->position_count = 2 * count;
}

static void begin_range(struct builder *b, value_id value, uint32_t position)
{
    for (uint32_t bound = 0; bound < 2; bound++) {
        array_push(b->arena, &b->bound_values, value);
        array_push(b->arena, &b->bounds, position + bound);
    }
    b->open_end[value] = b->bounds.count - 1;
}

static void add_use(struct builder *b, value_id value, uint32_t position, uint32_t kind)
{
    array_push(b->arena, &b->use_values, value);
    array_push(b->arena, &b->uses, 2 * position + kind);
    b->bounds.items[b->open_end[value]] = position + 1;
    b->last_use[value] = position;
}

static void add_edge_uses(struct builder *b, block_id from, block_id join, uint32_t position)
{
    for_each_phi (phi, b->f, join)
        add_use(b, phi_operand(b->f, phi, from), position, USE_OPTIONAL);
    uint32_t join_entry = b->intervals->entry[b->intervals->place[join]];
    if (join_entry > position || loop_headed_by(b->loops, join) == NONE)
        return;
    for_each_id (value, live_out(b->liveness, from))
        if (b->last_use[value] > join_entry && b->last_use[value] < position)
            add_use(b, value, position, USE_OPTIONAL);
}

static void add_block(struct builder *b, uint32_t place)
{
    const struct function *f = b->f;
    block_id block = b->intervals->layout[place];
    uint32_t position = b->intervals->entry[place], end = b->intervals->entry[place + 1];
    for_each_phi (phi, f, block)
        begin_range(b, phi_result(f, phi), position);
    for_each_id (value, live_in(b->liveness, block))
        if (b->bounds.items[b->open_end[value]] < position)
            begin_range(b, value, position);
    for_each_non_phi (i, f, block) {
        position += 2;
        for_each_id (value, uses_of(f, i)) {
            add_use(b, value, position, 0);
            if (f->instructions[i].early_clobber)
                add_use(b, value, position + 1, 0);
        }
        for_each_result (value, f, i) {
            begin_range(b, value, position + 1);
            add_use(b, value, position + 1, 0);
        }
    }
    block_id join = join_after(f, block);
    if (join != NONE)
        add_edge_uses(b, block, join, end - 1);
    for_each_id (value, live_out(b->liveness, block))
        b->bounds.items[b->open_end[value]] = end;
}

struct intervals build_intervals(const struct request *request)
{
    struct arena *arena = request->arena;
    const struct function *f = request->function;
    struct intervals intervals = {
        .layout = arena_new(arena, block_id, f->block_count),
        .entry = arena_raw(arena, uint32_t, f->block_count + 1),
        .place = arena_raw(arena, uint32_t, f->block_count),
        .place_at = arena_raw(arena, uint32_t, f->instruction_count + f->block_count),
        .shallower = arena_raw(arena, uint32_t, f->block_count),
    };
    struct builder b = {
        .arena = arena,
        .f = f,
        .liveness = get_liveness(request->analyses),
        .loops = get_loops(request->analyses),
        .intervals = &intervals,
        .open_end = arena_ids(arena, f->value_count),
        .last_use = arena_new(arena, uint32_t, f->value_count),
    };
    uint32_t references = f->value_count + f->instructions[f->instruction_count].first_use;
    array_reserve(arena, &b.uses, references + references / 4);
    array_reserve(arena, &b.use_values, references + references / 4);
    array_reserve(arena, &b.bounds, 3 * f->value_count);
    array_reserve(arena, &b.bound_values, 3 * f->value_count);
    lay_out(&b);
    number_positions(&b);
    for (uint32_t place = 0; place < f->block_count; place++)
        add_block(&b, place);
    intervals.bounds =
        id_lists_group(arena, f->value_count, b.bound_values.items, b.bounds.items, b.bounds.count);
    intervals.uses =
        id_lists_group(arena, f->value_count, b.use_values.items, b.uses.items, b.uses.count);
    return intervals;
}
