#include "harness/search/block_graph.h"

#include "harness/search/steps.h"

constexpr int EXIT_WEIGHT = 100000;

struct builder {
    struct arena *arena;
    const struct graph_source *source;
    ARRAY(struct local_value) values;
    id_array globals;
};

static uint32_t local_number(struct builder *b, value_id value, uint32_t node)
{
    const struct function *f = b->source->f;
    const struct search_problem *problem = b->source->problem;
    uint32_t *local = &b->source->local[value];
    if (*local != NONE)
        return *local;
    *local = b->values.count;
    bool remat = can_remat(f, value, problem->remat);
    double width = width_of(f, value);
    float reload =
        (float)(width * (remat ? remat_price(f, &problem->prices, value) : problem->prices.load));
    float store = remat ? 0 : (float)(width * problem->prices.store);
    array_push(b->arena, &b->values,
               (struct local_value){width_of(f, value), node, NOT_AFTER, store, reload, reload});
    array_push(b->arena, &b->globals, value);
    return *local;
}

static void note_use_after(struct builder *b, value_id value, uint32_t distance)
{
    uint32_t number = local_number(b, value, NONE);
    struct local_value *local = &b->values.items[number];
    local->after = MIN(local->after, MIN(distance, (uint32_t)INT32_MAX));
}

static void find_uses_after(struct builder *b, block_id block)
{
    const struct function *f = b->source->f;
    const struct id_lists *in = &get_liveness(b->source->analyses)->live_in;
    const struct next_use *next_use = get_next_use(b->source->analyses, EXIT_WEIGHT);
    for_each_id (value, uses_of(f, f->blocks[block].terminator))
        note_use_after(b, value, 0);
    for_each_id (next, successors_of(f, block)) {
        uint32_t edge = EXIT_WEIGHT * loops_left(get_loops(b->source->analyses), block, next);
        for (uint32_t at = in->start[next]; at < in->start[next + 1]; at++)
            note_use_after(b, value_on_edge(f, in->items[at], block, next),
                           edge + MIN(next_use->at_entry[at], (uint32_t)INT32_MAX));
    }
}

/* A store or reload in a colder block costs less, per run of this one. */
static void discount_distant_work(struct builder *b, block_id block)
{
    const struct function *f = b->source->f;
    for (uint32_t number = 0; number < b->values.count; number++) {
        struct local_value *value = &b->values.items[number];
        double defined = f->blocks[defining_block(f, b->globals.items[number])].frequency;
        if (defined < f->blocks[block].frequency)
            value->store *= (float)(defined / f->blocks[block].frequency);
        value->reload_elsewhere *= value->after >= EXIT_WEIGHT ? 0.1F : 0.7F;
    }
}

static void link(struct arena *arena, uint32_t from_count, uint32_t to_count, const id_array *from,
                 const id_array *to, struct id_lists *forward, struct id_lists *backward)
{
    *forward = id_lists_group(arena, from_count, from->items, to->items, from->count);
    *backward = id_lists_group(arena, to_count, to->items, from->items, from->count);
}

struct block_graph block_graph_new(struct arena *arena, const struct graph_source *source,
                                   block_id block)
{
    const struct function *f = source->f;
    instruction_id first = f->blocks[block].first_non_phi;
    uint32_t count = f->blocks[block].terminator - first;
    struct builder b = {
        .arena = arena,
        .source = source,
        .values = {.items = arena_raw(arena, struct local_value, count), .capacity = count}};
    struct block_graph g = {.node_count = count,
                            .regs = source->problem->regs,
                            .first_result = arena_raw(arena, uint32_t, count + 1),
                            .early_clobber = arena_raw(arena, bool, count),
                            .slow = arena_raw(arena, bool, count)};
    for (uint32_t node = 0; node < count; node++) {
        g.first_result[node] = b.values.count;
        g.early_clobber[node] = f->instructions[first + node].early_clobber;
        g.slow[node] = result_count(f, first + node) && goes_to_memory(f, first + node);
        for_each_result (value, f, first + node)
            local_number(&b, value, node);
    }
    g.first_result[count] = b.values.count;

    id_array readers = {}, read = {}, later = {}, earlier = {};
    for (uint32_t node = 0; node < count; node++) {
        for_each_id (value, uses_of(f, first + node)) {
            array_push(arena, &readers, node);
            array_push(arena, &read, local_number(&b, value, NONE));
        }
        for_each_id (i, id_lists_at(&source->dependences, first + node)) {
            array_push(arena, &later, node);
            array_push(arena, &earlier, i - first);
        }
    }
    find_uses_after(&b, block);
    discount_distant_work(&b, block);
    g.values = b.values.items;
    g.value_count = b.values.count;
    link(arena, count, g.value_count, &readers, &read, &g.uses, &g.users);
    link(arena, count, count, &later, &earlier, &g.earlier, &g.later);
    for_each_id (value, b.globals)
        source->local[value] = NONE;
    return g;
}
