#include "ir/analysis/next_use.h"

#include "util/heap.h"

constexpr uint32_t FARTHEST = NO_USE - 1;

struct solver {
    const struct function *f;
    const struct liveness *liveness;
    const struct loops *loops;
    uint32_t exit_weight;
    struct next_use *result;
    uint32_t *distance; /* of each value, from the start of the block at hand */
    bool *used_here;    /* beside live_in: the block itself reads it, so its distance is final */
    bool *stale; /* of each block: a successor's distances have fallen since it was updated */
    struct arena *scratch;
    key_heap work; /* stale blocks, the last in reverse post-order first */
};

static uint32_t saturated(uint64_t distance)
{
    return (uint32_t)MIN(distance, FARTHEST);
}

/* Sets the distance of each value that leaves the block, to its next use beyond the block. */
static void look_past_end(struct solver *s, block_id block)
{
    const struct function *f = s->f;
    const struct id_lists *in = &s->liveness->live_in;
    uint32_t length = f->blocks[block].terminator + 1 - f->blocks[block].first_non_phi;
    struct ids successors = successors_of(f, block);
    if (successors.count > 1)
        for_each_id (value, live_out(s->liveness, block))
            s->distance[value] = FARTHEST;
    for_each_id (next, successors) {
        uint64_t edge = length + (uint64_t)s->exit_weight * loops_left(s->loops, block, next);
        for (uint32_t at = in->start[next]; at < in->start[next + 1]; at++) {
            uint32_t *distance = &s->distance[in->items[at]];
            uint32_t through = saturated(edge + s->result->at_entry[at]);
            *distance = successors.count > 1 ? MIN(*distance, through) : through;
        }
        for_each_phi (phi, f, next)
            s->distance[phi_operand(f, phi, block)] = length;
    }
}

static void walk_back(struct solver *s, block_id block)
{
    const struct function *f = s->f;
    instruction_id first = f->blocks[block].first_non_phi;
    for (instruction_id i = f->blocks[block].terminator + 1; i-- > first;) {
        for_each_result (value, f, i)
            s->result->after_definition[value] =
                s->liveness->read[value] ? s->distance[value] : NO_USE;
        for (uint32_t use = f->instructions[i].first_use; use < f->instructions[i + 1].first_use;
             use++) {
            s->result->after_use[use] = s->liveness->dies[use] ? NO_USE : s->distance[f->uses[use]];
            s->distance[f->uses[use]] = i - first;
        }
    }
}

static void find_first_uses(struct solver *s, block_id block)
{
    const struct function *f = s->f;
    const struct id_lists *in = &s->liveness->live_in;
    for_each_id (value, live_in(s->liveness, block))
        s->distance[value] = FARTHEST;
    instruction_id first = f->blocks[block].first_non_phi;
    for (instruction_id i = f->blocks[block].terminator + 1; i-- > first;)
        for (uint32_t use = f->instructions[i].first_use; use < f->instructions[i + 1].first_use;
             use++)
            s->distance[f->uses[use]] = i - first;
    for (uint32_t at = in->start[block]; at < in->start[block + 1]; at++) {
        s->result->at_entry[at] = s->distance[in->items[at]];
        s->used_here[at] = s->result->at_entry[at] != FARTHEST;
    }
}

static bool update_entry(struct solver *s, block_id block)
{
    const struct id_lists *in = &s->liveness->live_in;
    bool changed = false;
    look_past_end(s, block);
    for (uint32_t at = in->start[block]; at < in->start[block + 1]; at++) {
        uint32_t distance = s->used_here[at] ? s->result->at_entry[at] : s->distance[in->items[at]];
        changed |= distance != s->result->at_entry[at];
        s->result->at_entry[at] = distance;
    }
    return changed;
}

static void schedule(struct solver *s, block_id block)
{
    heap_push(s->scratch, &s->work, sort_key(NONE - s->f->order_index[block], block));
}

/* Updates the scheduled blocks and all that lead to them, but not across back edges. */
static void spread_backwards(struct solver *s)
{
    const struct function *f = s->f;
    while (s->work.count) {
        block_id block = (block_id)heap_pop(&s->work);
        bool changed = s->stale[block] && update_entry(s, block);
        s->stale[block] = false;
        if (!changed)
            continue;
        for_each_id (from, predecessors_of(f, block)) {
            s->stale[from] = true;
            if (f->order_index[from] < f->order_index[block])
                schedule(s, from);
        }
    }
}

/* Outer loops go first, so that an inner loop takes their distances round together with its own.
 * Returns whether any back edge had something to carry. */
static bool cross_back_edges(struct solver *s)
{
    bool crossed = false;
    for (uint32_t at = 0; at < s->f->block_count; at++) {
        for_each_id (from, predecessors_of(s->f, s->f->order[at]))
            if (s->stale[from] && s->f->order_index[from] >= at)
                schedule(s, from);
        crossed |= s->work.count > 0;
        spread_backwards(s);
    }
    return crossed;
}

struct next_use next_use_new(struct arena *arena, const struct function *f,
                             const struct liveness *liveness)
{
    return (struct next_use){
        arena_raw(arena, uint32_t, liveness->live_in.start[f->block_count]),
        arena_raw(arena, uint32_t, f->instructions[f->instruction_count].first_use),
        arena_raw(arena, uint32_t, f->value_count)};
}

const struct next_use *find_next_use(struct arena *arena, const struct function *f,
                                     const struct liveness *liveness, const struct loops *loops,
                                     uint32_t exit_weight)
{
    struct arena scratch = {};
    uint32_t entries = liveness->live_in.start[f->block_count];
    struct next_use *result = arena_new(arena, struct next_use, 1);
    *result = next_use_new(arena, f, liveness);
    struct solver s = {f,
                       liveness,
                       loops,
                       exit_weight,
                       result,
                       arena_raw(&scratch, uint32_t, f->value_count),
                       arena_raw(&scratch, bool, entries),
                       arena_new(&scratch, bool, f->block_count),
                       &scratch,
                       {}};
    for_each_block (block, f)
        if (live_in(liveness, block).count > 0)
            find_first_uses(&s, block);
    for (uint32_t at = f->block_count; at-- > 0;) {
        block_id block = f->order[at];
        if (live_in(liveness, block).count > 0 && update_entry(&s, block))
            for_each_id (from, predecessors_of(f, block))
                s.stale[from] |= f->order_index[from] >= at;
    }
    while (loops->count && cross_back_edges(&s))
        continue;
    for_each_block (block, f) {
        look_past_end(&s, block);
        walk_back(&s, block);
    }
    arena_free(&scratch);
    return result;
}
