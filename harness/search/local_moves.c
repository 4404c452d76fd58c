/* Threshold accepting (Dueck and Scheuer): move one instruction next to a neighbour in the graph,
 * with all that must or should go along, and keep the order unless it is worse by more than a
 * threshold that falls to nothing. */
#include "harness/search/block_graph.h"
#include "util/random.h"

#include <stdlib.h>
#include <string.h>

/* Most moves leave the cost as it is, so shorter live ranges count a little too. */
constexpr double PRICE_OF_LENGTH = 0.003;
constexpr double FIRST_THRESHOLD = 0.1;

constexpr int DRAG_REACH = 30;

struct walk {
    const struct block_graph *g;
    struct random random;
    uint32_t *order, *place, *trial, *trial_place;
    uint32_t *moved_in, move; /* of each node: the latest move that took it along */
};

static double live_length(const struct block_graph *g, const uint32_t *place)
{
    uint64_t length = 0;
    for (uint32_t number = 0; number < g->value_count; number++) {
        const struct local_value *value = &g->values[number];
        uint32_t from = value->node == NONE ? 0 : place[value->node],
                 to = value->after == NOT_AFTER ? from : g->node_count;
        for_each_id (user, id_lists_at(&g->users, number))
            to = MAX(to, place[user]);
        length += (uint64_t)value->width * (to - from);
    }
    return (double)length;
}

static uint32_t any_of(struct walk *w, struct ids ids, uint32_t otherwise)
{
    return ids.count ? ids.items[random_below(&w->random, ids.count)] : otherwise;
}

/* A node that shares an operand or a dependence with this one. */
static uint32_t any_neighbour(struct walk *w, uint32_t node)
{
    const struct block_graph *g = w->g;
    uint32_t kind = random_below(&w->random, 4),
             value = any_of(w, id_lists_at(&g->uses, node), NONE);
    if (kind < 2 && value != NONE)
        return any_of(w, id_lists_at(&g->users, value), node);
    return any_of(w, id_lists_at(kind % 2 ? &g->later : &g->earlier, node), node);
}

static bool is_moving(const struct walk *w, uint32_t node)
{
    return w->moved_in[node] == w->move;
}

/* Marks what the node at `from` pushes ahead of itself on its way to `to`, and with `drag` also
 * what is there only for the marked. Returns the place furthest from `to` that may be marked. */
static int32_t mark_company(struct walk *w, int32_t from, int32_t to, bool drag)
{
    const struct block_graph *g = w->g;
    int32_t way = to > from ? 1 : -1;
    const struct id_lists *behind = way > 0 ? &g->earlier : &g->later,
                          *ahead = way > 0 ? &g->later : &g->earlier;
    w->moved_in[w->order[from]] = ++w->move;
    for (int32_t at = from + way; at != to; at += way)
        for_each_id (other, id_lists_at(behind, w->order[at]))
            if (is_moving(w, other))
                w->moved_in[w->order[at]] = w->move;
    if (!drag)
        return from;
    int32_t last = MAX(0, MIN(from - way * DRAG_REACH, (int32_t)g->node_count - 1));
    for (int32_t at = to - way; at != last - way; at -= way) {
        bool follows = false, free = true;
        for_each_id (other, id_lists_at(ahead, w->order[at])) {
            follows |= is_moving(w, other);
            free &= is_moving(w, other) || ((int32_t)w->place[other] - to) * way >= 0;
        }
        if (follows && free)
            w->moved_in[w->order[at]] = w->move;
    }
    return last;
}

/* Makes `trial` a neighbouring order, or returns false. */
static bool propose(struct walk *w)
{
    uint32_t count = w->g->node_count, node = random_below(&w->random, count);
    int32_t from = (int32_t)w->place[node], to = (int32_t)w->place[any_neighbour(w, node)];
    if (abs(to - from) < 2)
        return false;
    int32_t last = mark_company(w, from, to, random_percent(&w->random, 75)),
            way = to > from ? 1 : -1, next = last;
    memcpy(w->trial, w->order, count * sizeof *w->order);
    memcpy(w->trial_place, w->place, count * sizeof *w->place);
    for (int moving = 0; moving < 2; moving++) {
        /* The movers end up nearest to `to`; both groups keep their order. */
        for (int32_t at = last; at != to; at += way)
            if (is_moving(w, w->order[at]) == moving) {
                w->trial_place[w->trial[next] = w->order[at]] = (uint32_t)next;
                next += way;
            }
    }
    return true;
}

void order_by_local_moves(const struct block_graph *g, uint32_t *order, uint32_t moves)
{
    struct arena arena = {};
    uint32_t count = g->node_count;
    struct walk w = {.g = g,
                     .order = order,
                     .place = arena_raw(&arena, uint32_t, count),
                     .trial = arena_raw(&arena, uint32_t, count),
                     .trial_place = arena_raw(&arena, uint32_t, count),
                     .moved_in = arena_new(&arena, uint32_t, count)};
    for (uint32_t at = 0; at < count; at++)
        w.place[order[at]] = at;
    double cost = order_cost(g, order), length = live_length(g, w.place);
    for (uint32_t left = moves; left > 0 && cost > 0; left--) {
        if (!propose(&w))
            continue;
        double new_cost = order_cost(g, w.trial), new_length = live_length(g, w.trial_place);
        if (new_cost - cost + PRICE_OF_LENGTH * (new_length - length) >
            FIRST_THRESHOLD * left / moves)
            continue;
        cost = new_cost;
        length = new_length;
        memcpy(order, w.trial, count * sizeof *order);
        memcpy(w.place, w.trial_place, count * sizeof *order);
    }
    arena_free(&arena);
}
