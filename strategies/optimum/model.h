/* The spilling problem as a choice of 0 or 1 for each of a set of nodes. docs/strategies/optimal.md
 * says why it is exact.
 *
 * A node that is 1 means "in a register" or "not stored". The choice must respect the implications
 * and the capacity of each pressure row, and the nodes that are 1 add their costs. That much is a
 * relaxation, exact unless a rematerialisable value is stored; the surcharges and rooms close the
 * difference. All nodes at 1 is the plan without edits; all but ALWAYS at 0 fits any feasible k. */
#ifndef STRATEGIES_OPTIMUM_MODEL_H
#define STRATEGIES_OPTIMUM_MODEL_H

#include "strategies/strategy.h"

typedef uint32_t node_id;

constexpr int ALWAYS = 0; /* the node that is 1 in every choice; its cost is the constant term */

struct node {
    double cost;
    uint32_t first_row, end_row; /* where it takes `width` registers */
    uint32_t width;
    uint32_t slot; /* its value's home slot; nodes with the same one never share a row */
};

struct implication {
    node_id from, to; /* neither is ALWAYS */
    double cost;      /* of the edit that is made where they differ; part of the nodes' costs */
};

struct row {
    int32_t capacity;
    block_id block;
    block_id chain; /* the first block of its chain, whose rows are a run; see bridges.h */
};

/* An edit that is made if `when` is 1 and `unless` is 0. */
struct site {
    instruction_id before;
    value_id value;
    node_id when, unless;
    node_id unstored; /* for a reload, 1 where it has to be a remat; NONE if it is never one */
};

/* The store of a rematerialisable value in a block that it may enter in neither place. It then
 * follows the block's first reload or, without one, a remat into a register that is free. */
struct late_store {
    struct site store;
    node_id in_register;
    uint32_t first_reload, end_reload; /* the sites that can be the block's first reload */
    instruction_id roomy_gap;          /* where a register is always free, or NONE */
    uint32_t room;                     /* if there is no such gap and it may need one, or NONE */
    double extra_cost;                 /* the most that it costs beyond the store */
};

/* A block where it depends on the choice whether some gap between instructions has room. */
struct room {
    block_id block;
    uint32_t first_span, end_span;
};

struct span {
    node_id node;
    uint32_t width;
    instruction_id first_gap, last_gap;
};

/* Costs `price` if the two `plus` nodes add up to more than the `minus` nodes. */
struct surcharge {
    double price;
    node_id plus[2];                 /* the second may be NONE */
    uint32_t first_minus, end_minus; /* in `subtrahends` */
    uint32_t room, width;            /* it then needs that many free words there, unless NONE */
};

struct model {
    const struct function *function;
    uint32_t regs;
    double granule; /* every plan costs a multiple of it; 0 where none was found */

    ARRAY(struct node) nodes;
    ARRAY(struct implication) implications;
    ARRAY(struct row) rows;

    ARRAY(struct surcharge) surcharges;
    id_array subtrahends;
    ARRAY(struct room) rooms;
    ARRAY(struct span) spans;

    ARRAY(struct site) stores, reloads;
    ARRAY(struct late_store) late_stores;
    node_id *register_phi; /* of each phi's result */
};

/* From the request's arena. No edit is priced above `ceiling`, which keeps hot blocks from drowning
 * the rest in rounding. Any ceiling above the cost of some plan leaves the optimum as it is. */
struct model *model_build(const struct request *request, double ceiling);

/* The sorted plan for a choice that respects the implications and rows. A late store that finds no
 * room is made after the value's definition. */
struct plan model_plan(struct arena *arena, const struct model *model, const bool *chosen);

#endif
