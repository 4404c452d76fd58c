#include "strategies/optimum/granule.h"

#include <math.h>

/* Finer steps than this share of a price are of no use to a bound. */
constexpr double FINEST = 1e-8;

static bool is_multiple(double number, double granule)
{
    return fabs(number - rint(number / granule) * granule) <= number * 1e-12;
}

/* Euclid's algorithm, as the continued fraction of the ratio: that keeps errors from growing. */
double common_granule(double granule, double price)
{
    if (price == 0 || granule == 0)
        return granule;
    if (isinf(granule))
        return price;
    double rest = price / granule, parts = 1, parts_before = 0;
    while (granule / parts >= FINEST * fmax(price, granule)) {
        if (is_multiple(price, granule / parts))
            return granule / parts;
        rest = 1 / (rest - floor(rest));
        double next = floor(rest) * parts + parts_before;
        parts_before = parts;
        parts = next;
    }
    return 0;
}

double round_bound_up(double bound, double granule)
{
    if (!(bound > 0))
        return 0;
    if (granule == 0 || isinf(granule))
        return bound;
    return fmax(bound, ceil(bound * (1 - 1e-10) / granule) * granule * (1 - 1e-11));
}
