/* A choice that may overfill rows, and the prices that push it towards one that fits: an augmented
 * Lagrangian, minimised one web at a time. */
#ifndef STRATEGIES_OPTIMUM_MARKET_H
#define STRATEGIES_OPTIMUM_MARKET_H

#include "strategies/optimum/cut.h"

struct market {
    const struct webs *webs;
    struct cutter cutter;
    struct flow soft_flow, hard_flow;
    bool *chosen;

    /* Of each row. One more register there costs max(0, price + stiffness * over) units. */
    float *price, *stiffness, *over;
    float *scale; /* a first guess at the size of its price */
    double *mean_price;
    uint32_t *overfull_before;

    /* For the web being cut. */
    int64_t *asked;                       /* each member's cost */
    uint32_t *first_change, *next_change; /* lists of members, one for each strand */
};

/* Starts with every member at 0 and no prices. `mean_edit` is what an edit costs in some plan. */
struct market market_new(struct arena *arena, const struct webs *webs, double load_price,
                         double mean_edit);

/* Cuts every web in turn. The lower the `step`, the softer the rows. */
void market_sweep(struct market *market, float step);

/* Moves each price by its row's overload. */
void market_move_prices(struct market *market);

/* Moves each price half way to one that was found by other means. */
void market_meet_prices(struct market *market, const double *prices);

/* Stiffens the rows that are overfull and cuts their webs again. False if there was none. */
bool market_repair(struct market *market);

/* Cuts each web at its true costs in the room that the others leave. The choice then fits. */
void market_settle(struct market *market);

void market_adopt(struct market *market, const bool *chosen);

#endif
