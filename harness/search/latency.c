/* Orders that save registers put each load just before its use. Where registers are left over, this
 * starts the slow instructions early again. */
#include "harness/search/block_graph.h"

constexpr int FURTHEST_HOIST = 96;

static uint32_t words_defined(const struct block_graph *g, uint32_t node)
{
    uint32_t words = 0;
    for_each_local_result (value, g, node)
        words += g->values[value].width;
    return words;
}

/* The words live just after each place, and the most that they may be without a new spill. */
static uint32_t measure_pressure(struct arena *arena, const struct block_graph *g,
                                 const uint32_t *order, uint32_t *pressure)
{
    bool *live = arena_raw(arena, bool, g->value_count);
    uint32_t words = 0, passing = 0, peak = g->regs;
    for (uint32_t value = 0; value < g->value_count; value++) {
        live[value] = g->values[value].after != NOT_AFTER;
        words += live[value] * g->values[value].width;
        if (g->values[value].node == NONE && !id_lists_at(&g->users, value).count)
            passing += g->values[value].width;
    }
    for (uint32_t at = g->node_count; at-- > 0;) {
        pressure[at] = words;
        peak = MAX(peak, words);
        for_each_local_result (value, g, order[at])
            words -= live[value] * g->values[value].width;
        for_each_id (value, id_lists_at(&g->uses, order[at])) {
            words += !live[value] * g->values[value].width;
            live[value] = true;
        }
    }
    /* What only passes through is in memory already, as far as the peak requires. */
    return MIN(peak, g->regs + passing);
}

void start_slow_work_early(const struct block_graph *g, uint32_t *order)
{
    struct arena arena = {};
    uint32_t count = g->node_count, *pressure = arena_raw(&arena, uint32_t, count),
             *waits_for = arena_ids(&arena, count);
    uint32_t limit = measure_pressure(&arena, g, order, pressure);
    /* A slow instruction, or a step on the way to its address. */
    bool *urgent = arena_raw(&arena, bool, count);
    for (uint32_t node = count; node-- > 0;) {
        urgent[node] = g->slow[node];
        for_each_local_result (value, g, node)
            for_each_id (user, id_lists_at(&g->users, value))
                urgent[node] |= urgent[user];
    }
    for (uint32_t from = 1; from < count; from++) {
        uint32_t node = order[from], freed = 0, at = from;
        if (!urgent[node])
            continue;
        for_each_id (earlier, id_lists_at(&g->earlier, node))
            waits_for[earlier] = node;
        for_each_id (value, id_lists_at(&g->uses, node))
            if (id_lists_at(&g->users, value).count == 1 && g->values[value].after == NOT_AFTER)
                freed += g->values[value].width;
        uint32_t added = words_defined(g, node) - MIN(freed, words_defined(g, node));
        for (; at > 1 && from - at < FURTHEST_HOIST && waits_for[order[at - 1]] != node &&
               !g->slow[order[at - 1]] && MAX(pressure[at - 1], pressure[at - 2]) + added <= limit;
             at--) {
            order[at] = order[at - 1];
            pressure[at] = pressure[at - 1] + added;
        }
        order[at] = node;
        pressure[at] = at < from ? pressure[at - 1] + added : pressure[at];
    }
    arena_free(&arena);
}
