/* The vertices of a chain's network are the boundaries of its rows. Each register is a unit of flow
 * from the first to the last, along members or along a row's arc for free registers. The method is
 * successive shortest paths, each from one surplus to the nearest deficit. */
#include "strategies/optimum/packing.h"

#include "util/heap.h"

#include <math.h>

constexpr int VERTEX_BITS = 24;
constexpr int COST_BITS = 36;

struct arc {
    uint32_t tail, head;
    int32_t flow, capacity;
    int64_t cost;
};

struct vertex {
    int64_t potential, distance;
    int32_t surplus;
    uint32_t search; /* the last that reached it */
    uint32_t via;
};

/* Its arcs are one for each row, then one for each member. */
struct network {
    uint32_t first_row, row_count;
    struct ids members;
    struct arc *arcs;
    struct vertex *vertices;
    struct id_lists ends; /* of each vertex: twice an arc, plus 1 at its head */
};

struct packer {
    struct arena *arena;
    const struct webs *webs;
    ARRAY(struct network) networks;
    key_heap heap;
    uint32_t *settled, search;
    uint64_t work;
};

static void build_network(struct packer *p, struct network *n)
{
    uint32_t count = n->row_count + n->members.count;
    uint32_t *vertices = arena_raw(p->arena, uint32_t, 2 * count);
    n->arcs = arena_raw(p->arena, struct arc, count);
    n->vertices = arena_new(p->arena, struct vertex, n->row_count + 1);
    for (uint32_t a = 0; a < count; a++) {
        n->arcs[a] = (struct arc){.tail = a, .head = a + 1, .capacity = INT32_MAX};
        if (a >= n->row_count) {
            const struct member *member = &p->webs->members[n->members.items[a - n->row_count]];
            n->arcs[a] = (struct arc){.tail = member->first_row - n->first_row,
                                      .head = member->end_row - n->first_row,
                                      .capacity = (int32_t)member->width};
        }
        vertices[2 * a] = n->arcs[a].tail;
        vertices[2 * a + 1] = n->arcs[a].head;
    }
    n->ends = id_lists_group(p->arena, n->row_count + 1, vertices, nullptr, 2 * count);
}

struct packer *packer_new(struct arena *arena, const struct webs *w)
{
    const struct row *rows = w->model->rows.items;
    uint32_t row_count = w->model->rows.count, *network_of = arena_ids(arena, row_count);
    struct packer *p = arena_new(arena, struct packer, 1);
    *p = (struct packer){arena, w, .settled = arena_raw(arena, uint32_t, row_count + 1)};
    for (uint32_t first = 0, end = 0; first < row_count; first = end) {
        while (end < row_count && rows[end].chain == rows[first].chain)
            end++;

        for (uint32_t row = first; row < end; row++)
            network_of[row] = p->networks.count;
        array_push(arena, &p->networks,
                   (struct network){.first_row = first, .row_count = end - first});
    }

    uint32_t *keys = arena_raw(arena, uint32_t, w->member_count);
    for (uint32_t i = 0; i < w->member_count; i++) {
        const struct member *member = &w->members[i];
        keys[i] = member->first_row < member->end_row ? network_of[member->first_row] : NONE;
    }
    struct id_lists members =
        id_lists_group(arena, p->networks.count, keys, nullptr, w->member_count);
    for (uint32_t i = 0; i < p->networks.count; i++) {
        p->networks.items[i].members = id_lists_at(&members, i);
        build_network(p, &p->networks.items[i]);
    }
    return p;
}

static int64_t reduced_cost(const struct network *n, const struct arc *arc)
{
    return arc->cost + n->vertices[arc->head].potential - n->vertices[arc->tail].potential;
}

static void send(struct network *n, struct arc *arc, int32_t amount)
{
    arc->flow += amount;
    n->vertices[arc->tail].surplus -= amount;
    n->vertices[arc->head].surplus += amount;
}

static int32_t residual(const struct arc *arc, bool backwards)
{
    return backwards ? arc->flow : arc->capacity - arc->flow;
}

/* Reaches the vertex's neighbours. Those at no further distance are settled at once. Gives one of
 * these that has a deficit, or NONE. */
static uint32_t relax(struct packer *p, struct network *n, uint32_t from, uint32_t *count)
{
    int64_t here = n->vertices[from].distance;
    struct ids ends = id_lists_at(&n->ends, from);
    p->work += 1 + ends.count / 4;
    for_each_id (end, ends) {
        const struct arc *arc = &n->arcs[end >> 1];
        if (!residual(arc, end & 1))
            continue;
        uint32_t to = end & 1 ? arc->tail : arc->head;
        struct vertex *vertex = &n->vertices[to];
        int64_t distance = here + (end & 1 ? -reduced_cost(n, arc) : reduced_cost(n, arc));
        if (vertex->search == p->search && vertex->distance <= distance)
            continue;
        vertex->search = p->search;
        vertex->distance = distance;
        vertex->via = end;
        if (distance > here) {
            heap_push(p->arena, &p->heap, (uint64_t)distance << VERTEX_BITS | to);
            continue;
        }
        p->settled[(*count)++] = to;
        if (vertex->surplus < 0)
            return to;
    }
    return NONE;
}

/* Dijkstra's algorithm. There is always a deficit in reach, as holding nothing fits. */
static uint32_t nearest_deficit(struct packer *p, struct network *n, uint32_t source)
{
    uint32_t count = 0, found = NONE;
    p->heap.count = 0;
    p->settled[count++] = source;
    n->vertices[source].search = ++p->search;
    n->vertices[source].distance = 0;
    for (uint32_t at = 0; found == NONE;) {
        if (at < count) {
            found = relax(p, n, p->settled[at++], &count);
            continue;
        }
        uint64_t key = heap_pop(&p->heap);
        uint32_t vertex = key & ((1U << VERTEX_BITS) - 1);
        if ((uint64_t)n->vertices[vertex].distance != key >> VERTEX_BITS)
            continue;
        p->settled[count++] = vertex;
        found = n->vertices[vertex].surplus < 0 ? vertex : NONE;
    }
    for (uint32_t at = 0; at < count; at++) {
        struct vertex *vertex = &n->vertices[p->settled[at]];
        vertex->potential += n->vertices[found].distance - vertex->distance;
    }
    return found;
}

static uint32_t previous(const struct network *n, uint32_t vertex)
{
    uint32_t via = n->vertices[vertex].via;
    return via & 1 ? n->arcs[via >> 1].head : n->arcs[via >> 1].tail;
}

static void augment(struct network *n, uint32_t source, uint32_t sink)
{
    int32_t amount = MIN(n->vertices[source].surplus, -n->vertices[sink].surplus);
    for (uint32_t v = sink; v != source; v = previous(n, v))
        amount = MIN(amount, residual(&n->arcs[n->vertices[v].via >> 1], n->vertices[v].via & 1));
    for (uint32_t v = sink; v != source; v = previous(n, v))
        send(n, &n->arcs[n->vertices[v].via >> 1], n->vertices[v].via & 1 ? -amount : amount);
}

/* A power of two that brings every distance within the bits of a heap's key. */
static double choose_scale(const struct network *n, const int64_t *cost, const double *prices)
{
    double total = 1;
    for_each_id (i, n->members)
        total += (double)MAX(-cost[i], 0);
    for (uint32_t row = 0; row < n->row_count; row++)
        total += prices[row];
    int exponent;
    frexp(total, &exponent);
    return ldexp(1, COST_BITS - exponent);
}

/* Gives every arc a flow that suits its reduced cost. */
static void load(const struct packer *p, struct network *n, const int64_t *cost, const bool *chosen,
                 const double *prices, double scale)
{
    const struct row *rows = p->webs->model->rows.items + n->first_row;
    n->vertices[0].potential = n->vertices[0].surplus = 0;
    for (uint32_t row = 0; row < n->row_count; row++) {
        n->vertices[row + 1].potential =
            n->vertices[row].potential + (int64_t)(prices[row] * scale);
        n->vertices[row].surplus += rows[row].capacity;
        n->vertices[row + 1].surplus = -rows[row].capacity;
    }
    struct arc *arc = n->arcs + n->row_count;
    for_each_id (i, n->members) {
        arc->cost = cost[i] >= 0 ? 1 : (int64_t)((double)cost[i] * scale / arc->capacity);
        arc->flow = 0;
        int64_t reduced = reduced_cost(n, arc);
        if (reduced < 0 || (reduced == 0 && chosen[i]))
            send(n, arc, arc->capacity);
        arc++;
    }
    for (int32_t row = 0, unplaced = 0; row < (int32_t)n->row_count; row++) {
        arc = &n->arcs[row];
        arc->flow = 0;
        unplaced += n->vertices[row].surplus;
        int32_t amount = reduced_cost(n, arc) == 0 ? MAX(unplaced, 0) : 0;
        send(n, arc, amount);
        unplaced -= amount;
    }
}

static void pack_network(struct packer *p, struct network *n, const int64_t *cost, bool *chosen,
                         double *prices, uint64_t most_work)
{
    double scale = choose_scale(n, cost, prices);
    load(p, n, cost, chosen, prices, scale);
    for (uint32_t source = 0; source <= n->row_count; source++)
        while (n->vertices[source].surplus > 0) {
            if (p->work > most_work)
                return;
            augment(n, source, nearest_deficit(p, n, source));
        }
    for (uint32_t row = 0; row < n->row_count; row++)
        prices[row] = (double)reduced_cost(n, &n->arcs[row]) / scale;
    const struct arc *arc = n->arcs + n->row_count;
    for_each_id (i, n->members) {
        chosen[i] = arc->flow == arc->capacity;
        arc++;
    }
}

uint64_t pack(struct packer *p, const int64_t *cost, bool *chosen, double *prices,
              uint64_t most_work)
{
    p->work = 0;
    for (struct network *n = p->networks.items; n < p->networks.items + p->networks.count; n++)
        pack_network(p, n, cost, chosen, prices + n->first_row, most_work);
    return p->work;
}
