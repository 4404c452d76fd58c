#include "bench/bench.h"

#include "bench/stages.h"
#include "corpus/generator.h"
#include "strategies/colouring/graph.h"

constexpr int PATIENCE_NS = 2000000000;
constexpr int SMALL_PROGRAMS = 3;

struct size {
    struct shape shape;
    uint32_t regs;
};

/* Each level of a nest keeps values of its own live. The shallow case starts with more, so that
 * both have about 210 live into a block. */
/* clang-format off */
static const struct growth {
    const char *name;
    struct size small, large;
} growths[] = {
    {"a million",          {{5000, 100000, 40, 6, 2, 3, 5, false}, 24},  {{50000, 1000000, 40, 6, 2, 3, 5, false}, 24}},
    {"one block",          {{1, 20000, 60, 0, 2, 0, 0, false}, 24},      {{1, 200000, 60, 0, 2, 0, 0, false}, 24}},
    {"blocks and phis",    {{500, 2000, 40, 30, 1, 3, 5, false}, 24},    {{5000, 20000, 40, 30, 1, 3, 5, false}, 24}},
    {"5,000 predecessors", {{510, 4000, 40, 4, 1, 0, 500, false}, 24},   {{5010, 40000, 40, 4, 1, 0, 5000, false}, 24}},
    {"loops 50 deep",      {{500, 5000, 225, 4, 1, 5, 2, false}, 24},    {{5000, 50000, 40, 4, 1, 50, 2, false}, 24}},
    {"k",                  {{40, 20000, 400, 8, 1, 2, 4, false}, 16},    {{40, 20000, 400, 8, 1, 2, 4, false}, 256}},
};
/* clang-format on */

/* The nodes and edges of colouring's first graph. */
static double graph_size(const struct function *f)
{
    struct arena arena = {};
    struct request request = {.function = f, .analyses = analyses_new(f)};
    struct graph graph;
    struct error error;
    require(build_graph(&arena, &request, arena_new(&arena, bool, f->value_count), &graph, &error),
            &error);
    double size = graph.node_count;
    for (uint32_t node = 0; node < graph.node_count; node++)
        size += graph.neighbours[node].count / 2.0;
    analyses_free(request.analyses);
    arena_free(&arena);
    return size;
}

static void measure_size(const char *name, uint64_t seed, const struct size *size,
                         uint32_t programs)
{
    struct stage_settings settings = {size->regs, REMAT_CONST, PATIENCE_NS, true,
                                      1 << STAGE_ASSIGN_PRICED};
    struct stage_costs costs = {};
    double graph = 0;
    for (uint32_t at = 0; at < programs; at++) {
        struct function *f = generate_function(seed + at, &size->shape);
        measure_stages(f, &settings, &costs);
        graph += graph_size(f);
        function_free(f);
    }
    put_stage_costs(name, &costs);
    put_figure(graph, "%s\tgraph", name);
}

void bench_growth(uint64_t seed)
{
    struct arena arena = {};
    for (const struct growth *growth = growths; growth < growths + COUNT_OF(growths); growth++) {
        bool same_program = growth->small.regs != growth->large.regs;
        measure_size(arena_printf(&arena, "%s\tsmall", growth->name), seed, &growth->small,
                     same_program ? 1 : SMALL_PROGRAMS);
        measure_size(arena_printf(&arena, "%s\tlarge", growth->name), seed, &growth->large, 1);
    }
    arena_free(&arena);
}
