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
};

/* Starts with every member at 0 and no prices. */
struct market market_new(struct arena *arena, const struct webs *webs);

/* Cuts every web, then moves each price by its row's overload. The lower the `step`, the more
 * gently. */
void market_sweep(struct market *market, float step);

/* Stiffens the rows that are overfull and cuts their webs again. False if there was none. */
bool market_repair(struct market *market);

/* Cuts each web at its true costs in the room that the others leave. The choice then fits. */
void market_settle(struct market *market);

void market_adopt(struct market *market, const bool *chosen);

#endif
