#include "results/calibration.h"

#include "util/embedded.h"
#include "util/interner.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

/* The model was fitted to the built-in shaders and to these folders of the real corpus. */
static bool is_for_tuning(struct arena *arena, const char *name)
{
    static const char *const folders[] = {"/ggml-matvec/", "/ggml-other/", "/mame/", "/glmark2/",
                                          "/radv/"};
    const char *folder = arena_printf(arena, "/%s", name);
    for (size_t i = 0; i < COUNT_OF(folders); i++) {
        const char *found = strstr(folder, folders[i]);
        if (found && !strchr(found + strlen(folders[i]), '/'))
            return true;
    }
    return embedded(arena_printf(arena, "corpus/shaders/%s", name)).data != nullptr;
}

/* Each shader's report for the target, or nullptr. */
static const struct driver_report **match_reports(const struct selection *selection,
                                                  driver_reports reports, const char *target)
{
    struct interner functions = {.arena = selection->arena};
    for (uint32_t i = 0; i < selection->shaders.count; i++)
        intern(&functions, &selection->shaders.items[i].stored.function_id, sizeof(row_id));
    const struct driver_report **matches =
        arena_new(selection->arena, const struct driver_report *, selection->shaders.count);
    for (uint32_t i = 0; i < reports.count; i++) {
        uint32_t shader = interner_find(&functions, &reports.items[i].function_id, sizeof(row_id));
        if (shader != NONE && strcmp(reports.items[i].target, target) == 0)
            matches[shader] = &reports.items[i];
    }
    return matches;
}

static const char *obstacle(const struct selection *selection, uint32_t shader,
                            const struct driver_report *report)
{
    const char *name = selection->shaders.items[shader].stored.name;
    uint8_t status = selection->columns.items->status[shader];
    if (!report)
        return arena_printf(selection->arena, "%s: RADV was not asked", name);
    if (!report->statistics)
        return report->message;
    for (int figure = 0; figure < DRIVER_FIGURE_COUNT; figure++)
        if (isnan(report->figures[figure]))
            return arena_printf(selection->arena, "%s: the driver gave none of ACO's statistics",
                                name);
    return status == CELL_OK
               ? nullptr
               : arena_printf(selection->arena, "%s: our cell is %s", name,
                              status == CELL_MISSING ? "missing" : cell_status_names[status]);
}

static void gather_figures(struct calibration *c, const struct driver_report **reports)
{
    static const uint32_t counterparts[DRIVER_FIGURE_COUNT] = {
        [DRIVER_VECTOR_DEMAND] = METRIC_PRESSURE_AFTER,
        [DRIVER_SCALAR_DEMAND] = METRIC_SCALAR_PRESSURE_AFTER,
        [DRIVER_VECTOR_SPILLS] = METRIC_SPILLS,
        [DRIVER_SCALAR_SPILLS] = METRIC_SCALAR_SPILLS,
        [DRIVER_WAVES] = METRIC_WAVES,
        [DRIVER_CYCLES] = METRIC_CYCLES,
    };
    const struct selection *selection = c->selection;
    double *instructions = arena_new(selection->arena, double, selection->shaders.count);
    for_each_id (shader, c->shaders)
        instructions[shader] = selection->shaders.items[shader].facts[FACT_INSTRUCTIONS];
    c->instructions = instructions;
    for (int figure = 0; figure < DRIVER_FIGURE_COUNT; figure++) {
        double *theirs = arena_new(selection->arena, double, selection->shaders.count);
        for_each_id (shader, c->shaders)
            theirs[shader] = reports[shader]->figures[figure];
        c->theirs[figure] = theirs;
        c->ours[figure] = selection->columns.items->figures[counterparts[figure]];
    }
}

bool calibration_of(const struct selection *selection, struct calibration *c, struct error *error)
{
    struct arena *arena = selection->arena;
    *c = (struct calibration){.selection = selection};
    if (selection->columns.count != 1)
        return fail(error,
                    "a calibration takes one configuration, and %u are selected; choose with "
                    "--target, --strategy, --regs or --schedule",
                    selection->columns.count);
    const char *target = selection->columns.items->configuration.axes[AXIS_TARGET];
    driver_reports all = {};
    if (!store_get_reports(selection->store, arena, &all, error))
        return false;
    const struct driver_report **reports = match_reports(selection, all, target);
    for (uint32_t shader = 0; shader < selection->shaders.count; shader++) {
        const char *why = obstacle(selection, shader, reports[shader]);
        if (why) {
            array_push(arena, &c->left_out, why);
            continue;
        }
        const char *driver = reports[shader]->driver;
        if (c->driver && strcmp(c->driver, driver) != 0)
            return fail(error, "these figures come from two drivers (%s; %s); `calibrate` again",
                        c->driver, driver);
        c->driver = driver;
        array_push(arena, &c->shaders, shader);
        id_array *split = is_for_tuning(arena, selection->shaders.items[shader].stored.name)
                              ? &c->tuning
                              : &c->held_out;
        array_push(arena, split, shader);
    }
    gather_figures(c, reports);
    return c->shaders.count ||
           fail(error, "no selected shader has figures from both sides for the target '%s'%s%s",
                target, c->left_out.count ? "; the first is " : "",
                c->left_out.count ? c->left_out.items[0] : "");
}

double rank_correlation(struct arena *arena, id_array shaders, const double *a, const double *b)
{
    uint32_t count = shaders.count;
    double *x = arena_raw(arena, double, 4 * (size_t)count), *y = x + count;
    for (uint32_t i = 0; i < count; i++) {
        x[i] = a[shaders.items[i]];
        y[i] = b[shaders.items[i]];
    }
    return count < 3 ? NAN : gsl_stats_spearman(x, 1, y, 1, count, y + count);
}
