/* Belady's rule on one block. An eviction is charged at once for its store and its reload. */
#include "harness/search/block_graph.h"
#include "strategies/braun_hack/register_set.h"

struct simulation {
    const struct block_graph *g;
    struct register_set registers;
    bool *stored;
    /* The place of the next use, or NONE: from the start, after each use and after each definition.
     */
    uint32_t *next, *after_use, *after_definition;
};

static void look_ahead(struct simulation *s, const uint32_t *order)
{
    const struct block_graph *g = s->g;
    for (uint32_t value = 0; value < g->value_count; value++)
        s->next[value] =
            g->values[value].after == NOT_AFTER ? NONE : g->node_count + g->values[value].after;
    for (uint32_t at = g->node_count; at-- > 0;) {
        uint32_t node = order[at];
        for_each_local_result (value, g, node)
            s->after_definition[value] = s->next[value];
        for (uint32_t use = g->uses.start[node]; use < g->uses.start[node + 1]; use++) {
            s->after_use[use] = s->next[g->uses.items[use]];
            s->next[g->uses.items[use]] = at;
        }
    }
}

static double evict_down_to(struct simulation *s, uint32_t room)
{
    double cost = 0;
    while (s->registers.words > room) {
        uint64_t rank = register_set_highest(&s->registers);
        uint32_t number = ranked_value(rank);
        const struct local_value *value = &s->g->values[number];
        register_set_remove(&s->registers, number, value->width);
        cost += rank >= rank_of(s->g->node_count, 0) ? value->reload_elsewhere : value->reload;
        cost += s->stored[number] ? 0 : value->store;
        s->stored[number] = true;
    }
    return cost;
}

static double run_node(struct simulation *s, uint32_t node, uint32_t at)
{
    const struct block_graph *g = s->g;
    struct register_set *set = &s->registers;
    uint32_t room = g->regs;
    for_each_local_result (value, g, node)
        room -= g->values[value].width;
    for_each_id (value, id_lists_at(&g->uses, node))
        if (!register_set_has(set, value))
            register_set_add(set, rank_of(at, value), g->values[value].width);
    double cost = evict_down_to(s, g->early_clobber[node] ? room : g->regs);
    for (uint32_t use = g->uses.start[node]; use < g->uses.start[node + 1]; use++) {
        uint32_t value = g->uses.items[use];
        if (s->after_use[use] == NONE)
            register_set_remove(set, value, g->values[value].width);
        else
            register_set_rank(set, set->place[value], rank_of(s->after_use[use], value));
    }
    cost += evict_down_to(s, room);
    for_each_local_result (value, g, node)
        if (s->after_definition[value] != NONE)
            register_set_add(set, rank_of(s->after_definition[value], value),
                             g->values[value].width);
    return cost;
}

double order_cost(const struct block_graph *g, const uint32_t *order)
{
    struct arena arena = {};
    uint32_t values = g->value_count;
    struct simulation s = {g,
                           register_set_new(&arena, values),
                           arena_new(&arena, bool, values),
                           arena_raw(&arena, uint32_t, values),
                           arena_raw(&arena, uint32_t, g->uses.start[g->node_count]),
                           arena_raw(&arena, uint32_t, values)};
    look_ahead(&s, order);
    for (uint32_t value = g->first_result[g->node_count]; value < values; value++)
        register_set_add(&s.registers, rank_of(s.next[value], value), g->values[value].width);
    double cost = evict_down_to(&s, g->regs);
    for (uint32_t at = 0; at < g->node_count; at++)
        cost += run_node(&s, order[at], at);
    arena_free(&arena);
    return cost;
}
