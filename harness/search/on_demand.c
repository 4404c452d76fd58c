#include "harness/search/block_graph.h"

struct lister {
    const struct block_graph *g;
    struct arena *arena;
    uint32_t *order, count;
    bool eager;
    bool *listed;
    uint32_t *waiting_for; /* of each node: its dependences that are not listed */
    uint32_t *uses_left;   /* of each value */
    id_array offered;
};

/* The words that listing the node now would free, less those that it would take. */
static int32_t relief(const struct lister *l, uint32_t node)
{
    const struct block_graph *g = l->g;
    int32_t words = 0;
    for_each_id (value, id_lists_at(&g->uses, node))
        words += l->uses_left[value] == 1 ? (int32_t)g->values[value].width : 0;
    for_each_local_result (value, g, node)
        words -= l->uses_left[value] ? (int32_t)g->values[value].width : 0;
    return words;
}

static void list_one(struct lister *l, uint32_t node)
{
    const struct block_graph *g = l->g;
    l->listed[l->order[l->count++] = node] = true;
    for_each_id (value, id_lists_at(&g->uses, node))
        if (--l->uses_left[value] == 1 && l->eager)
            for_each_id (user, id_lists_at(&g->users, value))
                if (!l->listed[user])
                    array_push(l->arena, &l->offered, user);
    for_each_id (next, id_lists_at(&g->later, node))
        if (--l->waiting_for[next] == 0 && l->eager)
            array_push(l->arena, &l->offered, next);
}

static void list(struct lister *l, uint32_t node)
{
    list_one(l, node);
    while (l->offered.count) {
        uint32_t next = array_pop(&l->offered);
        if (!l->listed[next] && !l->waiting_for[next] && relief(l, next) >= 0)
            list_one(l, next);
    }
}

/* Each node's dependences, the one whose tree needs most registers first (Sethi and Ullman). */
static struct id_lists neediest_first(struct arena *arena, const struct block_graph *g,
                                      const uint32_t *order)
{
    uint32_t edges = g->earlier.start[g->node_count];
    struct id_lists sorted = {g->earlier.start, arena_raw(arena, uint32_t, edges)};
    uint32_t *need = arena_new(arena, uint32_t, g->node_count),
             *place = arena_raw(arena, uint32_t, g->node_count);
    uint64_t *keys = arena_raw(arena, uint64_t, edges);
    for (uint32_t at = 0; at < g->node_count; at++) {
        uint32_t node = order[at];
        struct ids earlier = id_lists_at(&g->earlier, node);
        place[node] = at;
        for (uint32_t edge = 0; edge < earlier.count; edge++)
            keys[edge] = sort_key(~need[earlier.items[edge]], place[earlier.items[edge]]);
        sort_keys(keys, earlier.count);
        for (uint32_t edge = 0; edge < earlier.count; edge++) {
            uint32_t first = sorted.items[sorted.start[node] + edge] = order[(uint32_t)keys[edge]];
            need[node] = MAX(need[node], need[first] + edge);
        }
    }
    return sorted;
}

/* Whether listing the node can only add to the pressure, so that it should wait to be needed. */
static bool can_wait(const struct lister *l, uint32_t node, bool from_roots)
{
    return id_lists_at(&l->g->later, node).count &&
           (from_roots || (!l->waiting_for[node] && relief(l, node) < 0));
}

void order_on_demand(const struct block_graph *g, uint32_t *order, bool from_roots, bool eager)
{
    struct arena arena = {};
    uint32_t count = g->node_count;
    const uint32_t *asking = arena_copy(&arena, order, count * sizeof *order);
    struct id_lists needs = neediest_first(&arena, g, asking);
    struct lister l = {g,
                       &arena,
                       order,
                       0,
                       eager,
                       arena_new(&arena, bool, count),
                       arena_raw(&arena, uint32_t, count),
                       arena_raw(&arena, uint32_t, g->value_count),
                       {}};
    for (uint32_t node = 0; node < count; node++)
        l.waiting_for[node] = id_lists_at(&g->earlier, node).count;
    for (uint32_t value = 0; value < g->value_count; value++)
        l.uses_left[value] =
            id_lists_at(&g->users, value).count + (g->values[value].after != NOT_AFTER);

    uint32_t *stack = arena_raw(&arena, uint32_t, count),
             *searched = arena_new(&arena, uint32_t, count);
    /* In the second round, what only later blocks need. */
    for (uint32_t at = 0; at < 2 * count; at++) {
        uint32_t root = asking[at % count];
        bool last =
            !id_lists_at(&g->later, root).count && !l.waiting_for[root] && relief(&l, root) < 0;
        if (l.listed[root] || (at < count && (last || can_wait(&l, root, from_roots))))
            continue;
        stack[0] = root;
        for (uint32_t depth = 1; depth;) {
            uint32_t node = stack[depth - 1];
            if (l.listed[node])
                depth--;
            else if (!l.waiting_for[node])
                list(&l, node);
            else
                stack[depth++] = id_lists_at(&needs, node).items[searched[node]++];
        }
    }
    arena_free(&arena);
}
