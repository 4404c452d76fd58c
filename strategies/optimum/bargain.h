/* Cuts keep to the implications and packing keeps to the rows. A bargain brings the two to one
 * choice, by the alternating direction method of multipliers: each side pays a growing penalty for
 * differing from the other, and a member's worth moves towards the side that does not want it. */
#ifndef STRATEGIES_OPTIMUM_BARGAIN_H
#define STRATEGIES_OPTIMUM_BARGAIN_H

#include "strategies/optimum/market.h"
#include "strategies/optimum/packing.h"

struct bargain {
    struct market *market; /* whose cutter it uses */
    struct flow *flow;
    struct packer *packer;
    bool *packed;   /* of each member: packing's choice, which fits but may break implications */
    double *prices; /* of each row: packing's proof of it, in units */

    /* Of each member. */
    int64_t *offer; /* its cost to packing */
    double *worth;  /* what the cuts pay for it and packing gains by it */
    double *stake;  /* the size of its penalty */
    double urgency; /* the share of the stakes that a difference costs */
};

struct bargain bargain_new(struct arena *arena, struct market *market, struct flow *flow);

/* Follows a cut_bound at the market's mean prices, and packs at the shares of that cut, starting
 * from `chosen`. The new `prices` prove a bound at least as good. */
void bargain_pack(struct bargain *bargain, const bool *chosen);

/* Follows a cut_bound at the bargain's `prices`. */
void bargain_open(struct bargain *bargain);

/* One cut of every web and one packing. False if the cuts agreed with the last packing. */
bool bargain_step(struct bargain *bargain);

#endif
