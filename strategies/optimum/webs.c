#include "strategies/optimum/webs.h"

#include "strategies/optimum/folding.h"
#include "util/sparse_set.h"

#include <math.h>
#include <string.h>

struct grouping {
    struct arena scratch;
    struct folding folding;
    uint32_t *root, *member_of; /* of each node */
    bool *is_folded;
};

/* The root of a web is the lowest node of its core. */
static void connect(struct grouping *g, const struct model *m)
{
    for (node_id node = 0; node < m->nodes.count; node++)
        g->root[node] = node;
    for (uint32_t i = 0; i < g->folding.core.count; i++) {
        uint32_t from = union_find_root(g->root, g->folding.core.items[i].from);
        uint32_t to = union_find_root(g->root, g->folding.core.items[i].to);
        g->root[MAX(from, to)] = MIN(from, to);
    }
    for (node_id node = 0; node < m->nodes.count; node++)
        g->root[node] = g->root[g->root[node]];
    for (uint32_t i = g->folding.folded.count; i-- > 0;) {
        struct folded folded = g->folding.folded.items[i];
        g->root[folded.node] = g->root[MIN(folded.below, folded.above)];
        g->is_folded[folded.node] = true;
    }
}

/* Counts each web's core and folded members, then deals out the numbers. */
static void number_members(struct arena *arena, struct grouping *g, struct webs *w)
{
    const struct model *m = w->model;
    struct web *next = arena_new(&g->scratch, struct web, m->nodes.count);
    bool *meets_row = arena_new(&g->scratch, bool, m->nodes.count);
    for (node_id node = 0; node < m->nodes.count; node++) {
        uint32_t root = g->root[node];
        bool has_rows = m->nodes.items[node].first_row < m->nodes.items[node].end_row;
        w->count += has_rows && !meets_row[root];
        meets_row[root] |= has_rows;
        next[root].first_folded += !g->is_folded[node];
        next[root].end++;
    }
    w->items = arena_raw(arena, struct web, w->count);
    for (uint32_t node = 0, web = 0; node < m->nodes.count; node++) {
        struct web *at = &next[g->root[node]];
        if (meets_row[node]) {
            uint32_t first = w->member_count;
            w->largest = MAX(w->largest, at->end);
            w->items[web++] = *at =
                (struct web){first, first + at->first_folded, first + at->end, 0};
            w->member_count = at->end;
        }
        g->member_of[node] = meets_row[g->root[node]] && !g->is_folded[node] ? at->first++ : NONE;
    }
    for (uint32_t i = g->folding.folded.count; i-- > 0;) {
        node_id node = g->folding.folded.items[i].node;
        if (meets_row[g->root[node]])
            g->member_of[node] = next[g->root[node]].first_folded++;
    }
}

static void link_cores(struct arena *arena, const struct grouping *g, struct webs *w)
{
    const struct implication *arcs = g->folding.core.items;
    for (uint32_t i = 0; i < g->folding.core.count; i++)
        if (g->member_of[arcs[i].from] != NONE) {
            w->neighbours[g->member_of[arcs[i].from]].end_link++;
            w->neighbours[g->member_of[arcs[i].to]].end_link++;
        }
    uint32_t link_count = 0;
    for (union neighbours *n = w->neighbours; n < w->neighbours + w->member_count; n++) {
        n->first_link = link_count;
        link_count += n->end_link;
        n->end_link = n->first_link;
    }
    w->links = arena_raw(arena, struct link, link_count);
    w->arc_cost = arena_raw(arena, int64_t, link_count / 2);
    for (uint32_t i = 0; i < g->folding.core.count; i++) {
        uint32_t from = g->member_of[arcs[i].from], to = g->member_of[arcs[i].to];
        if (from == NONE)
            continue;
        w->arc_cost[w->arc_count] = (int64_t)(arcs[i].cost / w->unit);
        w->links[w->neighbours[from].end_link++] = (struct link){to, 2 * w->arc_count};
        w->links[w->neighbours[to].end_link++] = (struct link){from, 2 * w->arc_count++ + 1};
    }
}

static void link_folded(const struct grouping *g, struct webs *w)
{
    for (uint32_t i = 0; i < g->folding.folded.count; i++) {
        struct folded folded = g->folding.folded.items[i];
        if (g->member_of[folded.node] != NONE)
            w->neighbours[g->member_of[folded.node]] = (union neighbours){
                .below = folded.below == NONE ? webs_never(w) : g->member_of[folded.below],
                .above = folded.above == NONE ? webs_always(w) : g->member_of[folded.above],
            };
    }
}

static void number_strands(struct arena *arena, struct grouping *g, struct webs *w)
{
    const struct node *nodes = w->model->nodes.items;
    struct sparse_set slots = sparse_set_new(&g->scratch, w->model->function->value_count);
    w->strand = arena_raw(arena, uint32_t, w->member_count);
    for (struct web *web = w->items; web < w->items + w->count; web++) {
        for (uint32_t i = web->first; i < web->end; i++) {
            sparse_set_add(&slots, nodes[w->node[i]].slot);
            w->strand[i] = slots.position[nodes[w->node[i]].slot];
        }
        web->strands = slots.count;
        sparse_set_clear(&slots);
    }
}

/* A power of two, so that costs that are binary fractions stay exact. */
static double choose_unit(const struct model *m)
{
    double total = 0x1p-900;
    for (node_id node = 0; node < m->nodes.count; node++)
        total += fabs(m->nodes.items[node].cost);
    for (uint32_t i = 0; i < m->implications.count; i++)
        total += m->implications.items[i].cost;
    for (uint32_t i = 0; i < m->late_stores.count; i++)
        total += 2 * m->late_stores.items[i].extra_cost;
    int exponent;
    frexp(total, &exponent);
    return ldexp(1, exponent - 56);
}

static int64_t round_down(double units)
{
    int64_t whole = (int64_t)units;
    return whole - ((double)whole > units);
}

static void price_members(struct arena *arena, const struct grouping *g, struct webs *w)
{
    const struct model *m = w->model;
    w->cost = arena_raw(arena, int64_t, w->member_count);
    double per_cost = 1 / w->unit;
    for (node_id node = 0; node < m->nodes.count; node++) {
        int64_t cost = round_down(m->nodes.items[node].cost * per_cost);
        if (g->member_of[node] == NONE)
            w->constant += cost;
        else
            w->cost[g->member_of[node]] = cost;
    }
    w->dearest = arena_copy(arena, w->cost, sizeof(int64_t) * w->member_count);
    for (uint32_t i = 0; i < m->late_stores.count; i++) {
        const struct late_store *late = &m->late_stores.items[i];
        if (g->member_of[late->store.when] == NONE || late->in_register == ALWAYS)
            continue;
        w->dearest[g->member_of[late->store.when]] += round_down(late->extra_cost * per_cost);
        w->dearest[g->member_of[late->store.unless]] -= round_down(late->extra_cost * per_cost);
    }
}

struct webs *webs_build(struct arena *arena, const struct model *m)
{
    struct webs *w = arena_new(arena, struct webs, 1);
    w->model = m;
    w->unit = choose_unit(m);
    struct grouping g = {};
    g.folding = fold_model(&g.scratch, m);
    g.root = arena_raw(&g.scratch, uint32_t, m->nodes.count);
    g.member_of = arena_raw(&g.scratch, uint32_t, m->nodes.count);
    g.is_folded = arena_new(&g.scratch, bool, m->nodes.count);
    connect(&g, m);
    number_members(arena, &g, w);
    w->node = arena_raw(arena, node_id, w->member_count);
    w->members = arena_raw(arena, struct member, w->member_count);
    w->neighbours = arena_new(arena, union neighbours, w->member_count);
    for (node_id id = 0; id < m->nodes.count; id++) {
        const struct node *node = &m->nodes.items[id];
        if (g.member_of[id] == NONE)
            continue;
        w->node[g.member_of[id]] = id;
        w->members[g.member_of[id]] = (struct member){node->first_row, node->end_row, node->width};
    }
    link_cores(arena, &g, w);
    link_folded(&g, w);
    number_strands(arena, &g, w);
    price_members(arena, &g, w);
    arena_free(&g.scratch);
    return w;
}

bool *webs_to_nodes(struct arena *arena, const struct webs *w, const bool *chosen)
{
    bool *nodes = arena_raw(arena, bool, w->model->nodes.count);
    memset(nodes, true, w->model->nodes.count);
    for (uint32_t i = 0; i < w->member_count; i++)
        nodes[w->node[i]] = chosen[i];
    return nodes;
}

void webs_overload(const struct webs *w, const bool *chosen, int32_t *over)
{
    uint32_t row_count = w->model->rows.count;
    memset(over, 0, sizeof *over * (row_count + 1));
    for (uint32_t i = 0; i < w->member_count; i++) {
        int32_t width = (int32_t)(w->members[i].width * chosen[i]);
        over[w->members[i].first_row] += width;
        over[w->members[i].end_row] -= width;
    }
    int32_t load = 0;
    for (uint32_t row = 0; row < row_count; row++) {
        load += over[row];
        over[row] = load - w->model->rows.items[row].capacity;
    }
}
