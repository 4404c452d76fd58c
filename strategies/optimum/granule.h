/* Costs come in steps, so a lower bound can be rounded up to the next one. */
#ifndef STRATEGIES_OPTIMUM_GRANULE_H
#define STRATEGIES_OPTIMUM_GRANULE_H

/* The greatest number of which `granule` and `price` are both multiples, to twelve digits. Start
 * from INFINITY. It is 0 from the moment that there is none. */
double common_granule(double granule, double price);

/* The least multiple of the granule that is not below `bound`, and not below 0. */
double round_bound_up(double bound, double granule);

/* Whether the bound leaves no room for a cheaper plan, to nine digits. */
static inline bool bound_reaches(double bound, double cost)
{
    return bound >= cost * (1 - 1e-9);
}

#endif
