/* Local search in overlapping windows. A move carries one instruction next to another that shares a
 * value with it, together with all that must go along. */
#include "harness/search/order_cost.h"

#include "util/random.h"

#include <string.h>

enum { WINDOW = 64 };

struct mover {
    const struct block_graph *g;
    struct random random;
    uint32_t *order, *place;
    uint32_t start, end;
    uint32_t *carried_in, move; /* of each node: the last move that carried it */
};

static uint32_t pick(struct mover *m, struct ids list)
{
    return list.items[random_below(&m->random, list.count)];
}

static uint32_t pick_destination(struct mover *m, uint32_t node)
{
    const struct block_graph *g = m->g;
    struct ids uses = id_lists_at(&g->uses, node);
    uint32_t results = g->first_result[node + 1] - g->first_result[node];
    uint32_t choice = random_below(&m->random, uses.count + results + 1);
    if (choice < uses.count + results) {
        uint32_t value =
            choice < uses.count ? uses.items[choice] : g->first_result[node] + choice - uses.count;
        struct ids users = id_lists_at(&g->users, value);
        uint32_t other = users.count ? pick(m, users) : node;
        other = other == node ? g->values[value].node : other;
        if (other == NONE || other == node)
            return other == NONE ? m->start : m->end - 1;
        /* Beside the other, on this side of it. */
        uint32_t beside = m->place[other] + (m->place[other] < m->place[node] ? 1 : (uint32_t)-1);
        return MIN(MAX(beside, m->start), m->end - 1);
    }
    return m->start + random_below(&m->random, m->end - m->start);
}

static bool any_carried(const struct mover *m, struct ids nodes)
{
    for_each_id (node, nodes)
        if (m->carried_in[node] == m->move)
            return true;
    return false;
}

/* Whether the node can follow those carried: it touches one, and nothing that stays is in its way.
 */
static bool follows(const struct mover *m, struct ids ahead, uint32_t to, int step)
{
    for_each_id (node, ahead)
        if (m->carried_in[node] != m->move &&
            (step > 0 ? m->place[node] <= to : m->place[node] >= to))
            return false;
    return any_carried(m, ahead);
}

static bool make_move(struct mover *m)
{
    const struct block_graph *g = m->g;
    uint32_t from = m->start + random_below(&m->random, m->end - m->start), node = m->order[from];
    uint32_t to = pick_destination(m, node);
    if (to == from)
        return false;
    int step = to > from ? 1 : -1;
    const struct id_lists *behind = step > 0 ? &g->earlier : &g->later,
                          *ahead = step > 0 ? &g->later : &g->earlier;
    m->carried_in[node] = ++m->move;
    for (uint32_t at = from; at != to;) {
        at += (uint32_t)step;
        if (any_carried(m, id_lists_at(behind, m->order[at])))
            m->carried_in[m->order[at]] = m->move;
    }
    uint32_t first = random_percent(&m->random, 30) ? from : step > 0 ? m->start : m->end - 1;
    for (uint32_t at = first == from ? from : to; at != first;) {
        at -= (uint32_t)step;
        if (m->carried_in[m->order[at]] != m->move &&
            follows(m, id_lists_at(ahead, m->order[at]), to, step))
            m->carried_in[m->order[at]] = m->move;
    }

    uint32_t carried[WINDOW], count = 0, free_place = first;
    bool changed = false;
    for (uint32_t at = first; at != to + (uint32_t)step; at += (uint32_t)step) {
        if (m->carried_in[m->order[at]] == m->move) {
            carried[count++] = m->order[at];
        } else {
            changed |= count > 0;
            m->order[free_place] = m->order[at];
            free_place += (uint32_t)step;
        }
    }
    for (uint32_t at = 0; at < count; at++, free_place += (uint32_t)step)
        m->order[free_place] = carried[at];
    return changed;
}

static void improve_window(struct mover *m, struct window *w, uint32_t moves)
{
    uint32_t kept[WINDOW], *order = m->order + m->start;
    size_t size = (m->end - m->start) * sizeof *order;
    uint64_t least_area, area;
    double least = window_cost(w, &least_area);
    memcpy(kept, order, size);
    for (; moves && least > 0; moves--) {
        if (!make_move(m))
            continue;
        double cost = window_cost(w, &area);
        if (cost > least || (cost == least && area > least_area)) {
            memcpy(order, kept, size);
            continue;
        }
        least = cost;
        least_area = area;
        memcpy(kept, order, size);
        for (uint32_t at = m->start; at < m->end; at++)
            m->place[m->order[at]] = at;
    }
}

void improve_by_moves(const struct block_graph *g, uint32_t *order, double moves)
{
    struct arena arena = {0};
    uint32_t count = g->node_count;
    struct mover m = {.g = g,
                      .random = {count},
                      .order = order,
                      .place = arena_raw(&arena, uint32_t, count),
                      .carried_in = arena_new(&arena, uint32_t, count)};
    for (uint32_t at = 0; at < count; at++)
        m.place[order[at]] = at;
    double moves_per_cost = moves / MAX(2 * order_cost(g, order), 1);
    struct window w = window_new(&arena, g, order);
    for (; m.end < count; m.start += WINDOW / 2) {
        uint64_t area;
        m.end = MIN(m.start + WINDOW, count);
        window_move(&w, m.start, m.end);
        improve_window(
            &m, &w,
            (uint32_t)MIN(moves_per_cost * window_cost(&w, &area), 20.0 * (m.end - m.start)));
    }
    arena_free(&arena);
}
