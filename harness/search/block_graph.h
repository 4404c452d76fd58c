/* One block as a scheduling problem. Its nodes are the instructions between the phis and the
 * terminator, numbered from 0; an order is an array of all nodes. Values have local numbers. */
#ifndef HARNESS_SEARCH_BLOCK_GRAPH_H
#define HARNESS_SEARCH_BLOCK_GRAPH_H

#include "harness/search/search.h"
#include "ir/analysis/analyses.h"

constexpr uint32_t NOT_AFTER = NONE;

struct local_value {
    uint32_t width;
    uint32_t node;          /* that defines it, or NONE where it enters the block */
    uint32_t after;         /* the distance from the block's end to its next use, or NOT_AFTER */
    float store, reload;    /* the prices of evicting it */
    float reload_elsewhere; /* in place of `reload` where the block has no further use */
};

struct block_graph {
    uint32_t node_count, value_count, regs;
    struct local_value *values;
    uint32_t *first_result; /* of each node and one more; the entering values follow the results */
    bool *early_clobber;
    bool *slow; /* its result comes from memory or a texture */
    struct id_lists uses, users;
    struct id_lists earlier, later; /* dependences */
};

/* What the graphs of one function's blocks are built from. */
struct graph_source {
    const struct function *f;
    struct analyses *analyses;
    const struct search_problem *problem;
    struct id_lists dependences;
    uint32_t *local; /* NONE for each value */
};

struct block_graph block_graph_new(struct arena *arena, const struct graph_source *source,
                                   block_id block);

#define for_each_local_result(v, g, node) \
    for (uint32_t v = (g)->first_result[node]; (v) < (g)->first_result[(node) + 1]; (v)++)

/* What spilling would cost in this order, per run of the block. */
double order_cost(const struct block_graph *g, const uint32_t *order);

/* Each of these rewrites `order` as another valid one. */

/* Depth first: an instruction waits until one that frees a register or has an effect needs it, and
 * runs at once when it frees as many as it takes. With `from_roots`, only the instructions that
 * nothing needs ask, so one expression tree is finished before the next is begun. */
void order_on_demand(const struct block_graph *g, uint32_t *order, bool from_roots, bool eager);

enum bisection {
    BISECT_ALONG,   /* cuts only between whole results, and prices every cut value in full */
    BISECT_LOOSE,   /* also between results, and leaves parts that are a little too large */
    BISECT_TOUCHED, /* a cut counts the values that both of its sides touch */
    BISECT_LIVE,    /* a cut counts all that is live across it */
    BISECTION_COUNT
};

/* Halves the block again and again, so that few values cross each cut. */
void order_by_bisection(const struct block_graph *g, uint32_t *order, enum bisection style);

/* Tries so many seeded moves of an instruction to one that it shares a value with. */
void order_by_local_moves(const struct block_graph *g, uint32_t *order, uint32_t moves);

/* Moves slow instructions up, as far as there are free registers for their results. */
void start_slow_work_early(const struct block_graph *g, uint32_t *order);

#endif
