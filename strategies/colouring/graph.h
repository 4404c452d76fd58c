/* One round of `colouring`: the interference graph, and its colouring. */
#ifndef STRATEGIES_COLOURING_GRAPH_H
#define STRATEGIES_COLOURING_GRAPH_H

#include "strategies/strategy.h"

/* What it costs to spill a node that no spill can shorten. Of these, a value is tried before the
 * temporary of a reload or store. */
constexpr double FUTILE_COST = 1e280;
constexpr double TEMPORARY_COST = 1e300;

struct move {
    uint32_t to, from; /* nodes */
};

/* A node is a value that is not spilled, or the temporary of a spilled one at one instruction. */
struct graph {
    uint32_t node_count;
    value_id *value; /* of each node; NONE for a temporary */
    uint16_t *width;
    uint32_t *neighbour_words; /* of each node: the sum of their widths */
    uint32_t *node_of;         /* of each value that is not spilled */
    id_array *neighbours;      /* of each node */
    double *cost;              /* of spilling each node */
    ARRAY(struct move) moves;  /* one for each phi operand, the most frequent first */
    double *move_cost;         /* the part of its two nodes' costs that coalescing the move saves */
};

/* Fills all but the costs and moves. Fails where the graph would be too large. */
bool build_graph(struct arena *arena, const struct request *request, const bool *spilled,
                 struct graph *graph, struct error *error);

/* Whether each node found no colour. Uses up the graph's neighbours and costs. */
const bool *colour_graph(struct arena *arena, const struct request *request, struct graph *graph);

#endif
