#include "harness/search/order_cost.h"

#define KEPT UINT32_MAX

static uint32_t place_after_block(const struct block_graph *g, uint32_t value)
{
    return g->values[value].after == NOT_AFTER ? NONE : g->node_count + g->values[value].after;
}

/* Sets `next` for the values held and touched, as seen from the window's start. */
static void look_ahead(struct window *w)
{
    const struct block_graph *g = w->g;
    for_each_id (value, w->held)
        w->next[value] = w->beyond[value];
    for (uint32_t at = w->start; at < w->end; at++) {
        for_each_id (value, id_lists_at(&g->uses, w->order[at]))
            w->next[value] = w->beyond[value];
        for_each_local_result(value, g, w->order[at]) w->next[value] = w->beyond[value];
    }
    for (uint32_t at = w->end; at-- > w->start;) {
        uint32_t node = w->order[at];
        for_each_local_result(value, g, node) w->after_definition[value] = w->next[value];
        for (uint32_t use = g->uses.start[node]; use < g->uses.start[node + 1]; use++) {
            w->after_use[use] = w->next[g->uses.items[use]];
            w->next[g->uses.items[use]] = at;
        }
    }
}

static double evict_down_to(struct window *w, uint32_t room, uint32_t mark)
{
    double cost = 0;
    while (w->registers.words > room) {
        uint64_t rank = register_set_highest(&w->registers);
        uint32_t number = ranked_value(rank);
        const struct local_value *value = &w->g->values[number];
        register_set_remove(&w->registers, number, value->width);
        cost += rank >= rank_of(w->g->node_count, 0) ? value->reload_elsewhere : value->reload;
        if (w->stored_in[number] < w->trial)
            cost += value->store;
        w->stored_in[number] = MAX(w->stored_in[number], mark);
    }
    return cost;
}

static double run(struct window *w, uint32_t end, uint32_t mark, uint64_t *area)
{
    const struct block_graph *g = w->g;
    struct register_set *set = &w->registers;
    look_ahead(w);
    register_set_clear(set);
    for_each_id (value, w->held)
        register_set_add(set, rank_of(w->next[value], value), g->values[value].width);
    double cost = 0;
    *area = 0;
    for (uint32_t at = w->start; at < end; at++) {
        uint32_t node = w->order[at], room = g->regs;
        for_each_local_result(value, g, node) room -= g->values[value].width;
        for_each_id (value, id_lists_at(&g->uses, node))
            if (!register_set_has(set, value))
                register_set_add(set, rank_of(at, value), g->values[value].width);
        cost += evict_down_to(w, g->early_clobber[node] ? room : g->regs, mark);
        for (uint32_t use = g->uses.start[node]; use < g->uses.start[node + 1]; use++) {
            uint32_t value = g->uses.items[use];
            if (w->after_use[use] == NONE)
                register_set_remove(set, value, g->values[value].width);
            else
                register_set_rank(set, set->place[value], rank_of(w->after_use[use], value));
        }
        cost += evict_down_to(w, room, mark);
        for_each_local_result(value, g, node) if (w->after_definition[value] != NONE)
            register_set_add(set, rank_of(w->after_definition[value], value),
                             g->values[value].width);
        *area += set->words;
    }
    return cost;
}

double window_cost(struct window *w, uint64_t *area)
{
    w->trial++;
    return run(w, w->end, w->trial, area);
}

static void hold_registers(struct window *w)
{
    w->held.count = w->registers.count;
    for (uint32_t at = 0; at < w->held.count; at++)
        w->held.items[at] = ranked_value(w->registers.ranks[at]);
}

void window_move(struct window *w, uint32_t start, uint32_t end)
{
    const struct block_graph *g = w->g;
    if (start > w->start) {
        uint64_t area;
        w->trial++;
        run(w, start, KEPT, &area);
        hold_registers(w);
    }
    /* What lies past the old window is still in its first order. */
    for (uint32_t at = w->end; at < end; at++)
        for (uint32_t use = g->uses.start[w->order[at]]; use < g->uses.start[w->order[at] + 1];
             use++)
            w->beyond[g->uses.items[use]] = w->after_use[use];
    w->start = start;
    w->end = end;
}

struct window window_new(struct arena *arena, const struct block_graph *g, const uint32_t *order)
{
    uint32_t values = g->value_count;
    struct window w = {
        .g = g,
        .order = order,
        .end = g->node_count,
        .held.items = arena_raw(arena, uint32_t, values),
        .stored_in = arena_new(arena, uint32_t, values),
        .beyond = arena_raw(arena, uint32_t, values),
        .registers = register_set_new(arena, values),
        .next = arena_raw(arena, uint32_t, values),
        .after_use = arena_raw(arena, uint32_t, g->uses.start[g->node_count]),
        .after_definition = arena_raw(arena, uint32_t, values),
    };
    for (uint32_t value = 0; value < values; value++)
        w.next[value] = w.beyond[value] = place_after_block(g, value);
    look_ahead(&w);
    for (uint32_t value = 0; value < values; value++) {
        w.beyond[value] = w.next[value];
        if (g->values[value].node == NONE)
            register_set_add(&w.registers, rank_of(w.next[value], value), g->values[value].width);
    }
    /* What cannot enter the block in registers is spilled whatever the order. */
    evict_down_to(&w, g->regs, KEPT);
    hold_registers(&w);
    w.end = 0;
    return w;
}

double order_cost(const struct block_graph *g, const uint32_t *order)
{
    struct arena arena = {0};
    struct window w = window_new(&arena, g, order);
    uint64_t area;
    window_move(&w, 0, g->node_count);
    double cost = window_cost(&w, &area);
    arena_free(&arena);
    return cost;
}
