#include "results/compare/statistics.h"

#include "util/random.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

constexpr int LEAST_FOR_INTERVAL = 4;
constexpr int RESAMPLES = 4000;

typedef ARRAY(double) number_array;

bool figures_differ(double a, double b)
{
    return fabs(a - b) > 1e-12 * fmax(a, b);
}

static struct interval student_interval(number_array changes)
{
    if (changes.count < LEAST_FOR_INTERVAL)
        return (struct interval){NAN, NAN};
    double mean = gsl_stats_mean(changes.items, 1, changes.count);
    double reach = gsl_cdf_tdist_Pinv(0.975, changes.count - 1) *
                   gsl_stats_sd_m(changes.items, 1, changes.count, mean) / sqrt(changes.count);
    return (struct interval){mean - reach, mean + reach};
}

/* Of the sizes of the changes that have this sign. */
static struct spread spread_of(struct arena *arena, number_array changes, double sign)
{
    number_array sizes = {};
    for (uint32_t i = 0; i < changes.count; i++)
        if (sign * changes.items[i] > 0)
            array_push(arena, &sizes, fabs(changes.items[i]));
    if (!sizes.count)
        return (struct spread){NAN, NAN, NAN, NAN};
    struct spread spread = {.mean = gsl_stats_mean(sizes.items, 1, sizes.count)};
    gsl_stats_minmax(&spread.least, &spread.most, sizes.items, 1, sizes.count);
    spread.median = gsl_stats_median(sizes.items, 1, sizes.count);
    return spread;
}

static enum verdict verdict_of(const struct change *change)
{
    if (!change->helped.count && !change->hurt.count)
        return VERDICT_UNCHANGED;
    if (isnan(change->absolute.low))
        return VERDICT_TOO_FEW;
    /* Without a relative interval, the absolute one decides. */
    if (change->absolute.high < 0 && !(change->relative.high >= 0))
        return VERDICT_HELPED;
    if (change->absolute.low > 0 && !(change->relative.low <= 0))
        return VERDICT_HURT;
    return VERDICT_INCONCLUSIVE;
}

struct change change_of(struct arena *arena, id_array shaders, const double *before,
                        const double *after)
{
    struct change change = {};
    number_array absolute = {}, relative = {};
    for_each_id (shader, shaders) {
        change.before += before[shader];
        change.after += after[shader];
        if (!figures_differ(before[shader], after[shader]))
            continue;
        change.affected_before += before[shader];
        change.affected_after += after[shader];
        (after[shader] < before[shader] ? &change.helped : &change.hurt)->count++;
        array_push(arena, &absolute, after[shader] - before[shader]);
        if (before[shader] > 0)
            array_push(arena, &relative, after[shader] / before[shader] - 1);
    }
    change.from_zero = absolute.count - relative.count;
    change.helped.absolute = spread_of(arena, absolute, -1);
    change.helped.relative = spread_of(arena, relative, -1);
    change.hurt.absolute = spread_of(arena, absolute, 1);
    change.hurt.relative = spread_of(arena, relative, 1);
    change.absolute = student_interval(absolute);
    change.relative = student_interval(relative);
    change.verdict = verdict_of(&change);
    return change;
}

struct interval bootstrap_ratio(struct arena *arena, const double *logs, uint32_t count)
{
    if (count < 2)
        return (struct interval){NAN, NAN};
    struct random random = {1};
    double *means = arena_new(arena, double, RESAMPLES);
    for (uint32_t resample = 0; resample < RESAMPLES; resample++)
        for (uint32_t i = 0; i < count; i++)
            means[resample] += logs[random_below(&random, count)] / count;
    gsl_sort(means, 1, RESAMPLES);
    return (struct interval){exp(gsl_stats_quantile_from_sorted_data(means, 1, RESAMPLES, 0.025)),
                             exp(gsl_stats_quantile_from_sorted_data(means, 1, RESAMPLES, 0.975))};
}
