/* Tries several orders on each block that spills, and keeps the cheapest. */
#include "harness/search/block_graph.h"
#include "harness/search/steps.h"
#include "ir/passes/schedule.h"

#include <string.h>

/* A block is worth bisecting from this share of the function's cost, per share of its size. */
constexpr double WORTH_BISECTING = 0.05;

constexpr int MOVES_PER_NODE = 30;
constexpr int MOVE_WORK_PER_INSTRUCTION = 2000;

struct contest {
    struct block_graph graph;
    uint32_t *source, *best, *trial;
    double cost;
};

static void enter(struct contest *c)
{
    double cost = order_cost(&c->graph, c->trial);
    if (cost < c->cost) {
        c->cost = cost;
        memcpy(c->best, c->trial, c->graph.node_count * sizeof *c->trial);
    }
}

static void start_from(struct contest *c, const uint32_t *order)
{
    memcpy(c->trial, order, c->graph.node_count * sizeof *order);
}

static void try_lists(struct contest *c, const uint32_t *seed)
{
    for (unsigned way = 0; way < 4 && c->cost > 0; way++) {
        start_from(c, seed);
        order_on_demand(&c->graph, c->trial, way & 1, way & 2);
        enter(c);
    }
}

static void try_bisections(struct arena *arena, struct contest *c)
{
    for (enum bisection style = 0; style < BISECTION_COUNT && c->cost > 0; style++) {
        start_from(c, style == BISECT_LIVE ? c->best : c->source);
        order_by_bisection(&c->graph, c->trial, style);
        enter(c);
        try_lists(c, arena_copy(arena, c->trial, c->graph.node_count * sizeof *c->trial));
    }
}

/* A move costs the block's length, so long blocks get too few to be of use. */
static void try_local_moves(struct contest *c, double earned)
{
    double count = c->graph.node_count,
           moves = MIN(MOVES_PER_NODE * count, MOVE_WORK_PER_INSTRUCTION * earned / count);
    if (moves < count)
        return;
    start_from(c, c->best);
    order_by_local_moves(&c->graph, c->trial, (uint32_t)moves);
    enter(c);
}

static void hide_latency(struct contest *c)
{
    size_t size = c->graph.node_count * sizeof *c->best;
    if (memcmp(c->best, c->source, size) == 0)
        return;
    start_from(c, c->best);
    start_slow_work_early(&c->graph, c->trial);
    if (order_cost(&c->graph, c->trial) <= c->cost)
        memcpy(c->best, c->trial, size);
}

static void open_contest(struct arena *arena, struct contest *c, const instruction_id *for_pressure,
                         instruction_id first, unsigned steps)
{
    uint32_t count = c->graph.node_count, *source = arena_raw(arena, uint32_t, count);
    for (uint32_t node = 0; node < count; node++)
        source[node] = node;
    c->best = arena_copy(arena, source, count * sizeof *source);
    c->source = source;
    c->trial = arena_raw(arena, uint32_t, count);
    c->cost = order_cost(&c->graph, source);
    if (steps & SEARCH_LISTS)
        try_lists(c, source);
    for (uint32_t node = 0; node < count; node++)
        c->trial[node] = for_pressure[first + node] - first;
    enter(c);
    if (steps & SEARCH_LISTS)
        try_lists(c, arena_copy(arena, c->trial, count * sizeof *source));
}

struct function *order_blocks(const struct function *f, struct analyses *analyses,
                              const struct search_problem *problem, unsigned steps,
                              uint32_t **sources)
{
    struct arena arena = {};
    steps &= problem->steps;
    struct graph_source source = {f, analyses, problem, find_dependences(&arena, f),
                                  arena_ids(&arena, f->value_count)};
    instruction_id *order = pressure_order(&arena, f);
    struct contest *contests = arena_new(&arena, struct contest, f->block_count);
    double total = 0;
    for_each_block (block, f) {
        const struct block *b = &f->blocks[block];
        if (get_pressure(analyses)->block_peak[block] > problem->regs &&
            b->terminator - b->first_non_phi > 1) {
            contests[block].graph = block_graph_new(&arena, &source, block);
            open_contest(&arena, &contests[block], order, b->first_non_phi, steps);
            total += contests[block].cost * b->frequency;
        }
    }
    bool changed = false;
    for_each_block (block, f) {
        struct contest *c = &contests[block];
        double earned =
            total > 0 ? c->cost * f->blocks[block].frequency / total * f->instruction_count : 0;
        if (steps & SEARCH_BISECT && earned > WORTH_BISECTING * c->graph.node_count)
            try_bisections(&arena, c);
        if (steps & SEARCH_MOVES && c->cost > 0)
            try_local_moves(c, earned);
        if (c->best)
            hide_latency(c);
        instruction_id first = f->blocks[block].first_non_phi;
        for (instruction_id i = first; i < f->blocks[block].terminator; i++) {
            order[i] = c->best ? first + c->best[i - first] : i;
            changed |= order[i] != i;
        }
    }
    struct origins origins = {};
    struct function *ordered = changed ? reorder(f, order, &origins) : nullptr;
    *sources = origins.instructions;
    arena_free(&arena);
    return ordered;
}
