/* Nodes are numbered as a walk in text order defines them. A node's neighbours are those that are
 * live at its definition, and those defined while it is live, which are runs of numbers. In SSA
 * form that finds each edge once from each end. One walk counts them, and a second writes them. */
#include "strategies/colouring/graph.h"

#include "util/sparse_set.h"

#include <string.h>

constexpr uint64_t MAX_EDGES = 500'000'000;

struct walk {
    const struct function *f;
    const struct liveness *liveness;
    const bool *spilled;
    struct graph *graph;
    bool writing;
    struct sparse_set live;
    uint32_t *live_since; /* of each live node: the first node defined after it became live */
    uint32_t defined, live_words;
    uint32_t *numbers;      /* 0, 1, 2 and so on, to copy runs from */
    uint32_t *words_before; /* of each node: the sum of the widths of lower numbers */
};

/* The first walk may meet a live value before its definition, so nodes are numbered beforehand. */
static void number_nodes(struct arena *arena, const struct function *f, const bool *spilled,
                         struct graph *graph)
{
    uint32_t most = f->value_count + f->instructions[f->instruction_count].first_use, count = 0;
    graph->value = arena_ids(arena, most);
    graph->width = arena_raw(arena, uint16_t, most);
    graph->node_of = arena_raw(arena, uint32_t, f->value_count);
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        if (!is_phi(f, i))
            for_each_id (value, uses_of(f, i))
                if (spilled[value])
                    graph->width[count++] = f->values[value].width;
        for_each_result (value, f, i) {
            if (spilled[value] && is_phi(f, i))
                continue;
            graph->node_of[value] = count;
            graph->value[count] = spilled[value] ? NONE : value;
            graph->width[count++] = f->values[value].width;
        }
    }
    graph->node_count = count;
}

static inline void enter(struct walk *w, uint32_t node)
{
    sparse_set_add(&w->live, node);
    w->live_since[node] = w->defined;
    w->live_words += w->graph->width[node];
}

static inline void define_next(struct walk *w)
{
    uint32_t node = w->defined++;
    id_array *list = &w->graph->neighbours[node];
    if (w->writing)
        memcpy(list->items + list->count, w->live.items, w->live.count * sizeof *list->items);
    else
        w->graph->neighbour_words[node] += w->live_words;
    list->count += w->live.count;
    enter(w, node);
}

static inline void leave(struct walk *w, uint32_t node)
{
    id_array *list = &w->graph->neighbours[node];
    uint32_t first = w->live_since[node], count = w->defined - first;
    if (w->writing)
        memcpy(list->items + list->count, w->numbers + first, count * sizeof *list->items);
    else
        w->graph->neighbour_words[node] += w->words_before[w->defined] - w->words_before[first];
    w->live_words -= w->graph->width[node];
    list->count += count;
    sparse_set_remove(&w->live, node);
}

static void leave_operands(struct walk *w, instruction_id i, uint32_t temporary)
{
    struct ids uses = uses_of(w->f, i);
    const bool *dies = deaths_at(w->f, w->liveness, i);
    for (uint32_t at = 0; at < uses.count; at++)
        if (w->spilled[uses.items[at]])
            leave(w, temporary++);
        else if (dies[at])
            leave(w, w->graph->node_of[uses.items[at]]);
}

static void walk_instruction(struct walk *w, instruction_id i)
{
    const struct function *f = w->f;
    uint32_t first_temporary = w->defined;
    for_each_id (value, uses_of(f, i))
        if (w->spilled[value])
            define_next(w);
    if (!f->instructions[i].early_clobber)
        leave_operands(w, i, first_temporary);
    for_each_result (value, f, i)
        define_next(w);
    if (f->instructions[i].early_clobber)
        leave_operands(w, i, first_temporary);
    for_each_result (value, f, i)
        if (w->spilled[value] || !w->liveness->read[value])
            leave(w, w->graph->node_of[value]);
}

static void walk_block(struct walk *w, block_id block)
{
    const struct function *f = w->f;
    for_each_id (value, live_in(w->liveness, block))
        if (!w->spilled[value] && !is_phi_of(f, value, block))
            enter(w, w->graph->node_of[value]);
    for_each_phi (phi, f, block)
        if (!w->spilled[phi_result(f, phi)])
            define_next(w);
    for_each_phi (phi, f, block)
        if (!w->spilled[phi_result(f, phi)] && !w->liveness->read[phi_result(f, phi)])
            leave(w, w->graph->node_of[phi_result(f, phi)]);
    for_each_non_phi (i, f, block)
        walk_instruction(w, i);
    while (w->live.count > 0)
        leave(w, array_last(&w->live));
}

bool build_graph(struct arena *arena, const struct request *request, const bool *spilled,
                 struct graph *graph, struct error *error)
{
    const struct function *f = request->function;
    *graph = (struct graph){};
    number_nodes(arena, f, spilled, graph);
    graph->neighbours = arena_new(arena, id_array, graph->node_count);
    graph->neighbour_words = arena_new(arena, uint32_t, graph->node_count);
    struct walk w = {
        .f = f,
        .liveness = get_liveness(request->analyses),
        .spilled = spilled,
        .graph = graph,
        .live = sparse_set_new(arena, graph->node_count),
        .live_since = arena_raw(arena, uint32_t, graph->node_count),
        .numbers = arena_raw(arena, uint32_t, graph->node_count),
        .words_before = arena_new(arena, uint32_t, graph->node_count + 1),
    };
    for (uint32_t node = 0; node < graph->node_count; node++) {
        w.numbers[node] = node;
        w.words_before[node + 1] = w.words_before[node] + graph->width[node];
    }
    for_each_block (block, f)
        walk_block(&w, block);

    uint64_t ends = 0;
    for (uint32_t node = 0; node < graph->node_count; node++)
        ends += graph->neighbours[node].count;
    if (ends / 2 > MAX_EDGES)
        return fail(error, "the interference graph has %llu edges; colouring takes at most %llu",
                    (unsigned long long)(ends / 2), (unsigned long long)MAX_EDGES);
    uint32_t *items = arena_raw(arena, uint32_t, ends);
    for (uint32_t node = 0; node < graph->node_count; node++) {
        graph->neighbours[node] = (id_array){items, 0, graph->neighbours[node].count};
        items += graph->neighbours[node].capacity;
    }
    w.writing = true;
    w.defined = 0;
    for_each_block (block, f)
        walk_block(&w, block);
    return true;
}
