/* What an order of a block costs under Belady's rule, whole or a window at a time. An eviction is
 * charged at once for its store and its reload, so a window needs no look at what follows it. */
#ifndef HARNESS_SEARCH_ORDER_COST_H
#define HARNESS_SEARCH_ORDER_COST_H

#include "harness/search/block_graph.h"
#include "strategies/braun_hack/register_set.h"

/* The state at a place in the order, and the window that starts there. */
struct window {
    const struct block_graph *g;
    const uint32_t *order;
    uint32_t start, end;
    id_array held;       /* in registers at the start */
    uint32_t *stored_in; /* of each value: KEPT, or the trial that stored it */
    uint32_t *beyond;    /* of each value: the place of its next use from the end on, or NONE */
    uint32_t trial;

    struct register_set registers;
    uint32_t *next, *after_use, *after_definition;
};

/* At the block's start. Only the window's part of `order` may change between calls. */
struct window window_new(struct arena *arena, const struct block_graph *g, const uint32_t *order);

/* Accepts the order up to `start`, which is within the present window, and opens the next. */
void window_move(struct window *w, uint32_t start, uint32_t end);

/* `area` gets the words in registers, summed over the window: less leaves more room. */
double window_cost(struct window *w, uint64_t *area);

double order_cost(const struct block_graph *g, const uint32_t *order);

#endif
