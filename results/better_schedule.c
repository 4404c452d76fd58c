#include "results/better_schedule.h"

#include "results/ratios.h"

#include <string.h>

string_array single_schedules(struct arena *arena, string_array schedules)
{
    string_array singles = {};
    for (uint32_t i = 0; i < schedules.count; i++) {
        string_array parts = text_split(arena, schedules.items[i], "+");
        for (uint32_t j = 0; j < parts.count; j++)
            array_push(arena, &singles, parts.items[j]);
    }
    return singles;
}

uint64_t better_schedule_figures(const struct filter *filter)
{
    for (uint32_t i = 0; i < filter->axes[AXIS_SCHEDULE].count; i++)
        if (strchr(filter->axes[AXIS_SCHEDULE].items[i], '+'))
            return BIT(FIGURE_TOTAL_COST);
    return 0;
}

/* A cell that failed might have been the better one, so the failure stands. Ties go to `first`. */
static bool second_is_taken(const struct column *first, const struct column *second,
                            uint32_t shader)
{
    uint8_t a = first->status[shader], b = second->status[shader];
    if (a > CELL_INFEASIBLE || b > CELL_INFEASIBLE)
        return a <= CELL_INFEASIBLE;
    if (a != b)
        return b == CELL_OK;
    return second->figures[FIGURE_TOTAL_COST][shader] < first->figures[FIGURE_TOTAL_COST][shader];
}

static struct column better_of(const struct selection *selection, const struct column *first,
                               const struct column *second)
{
    struct arena *arena = selection->arena;
    uint32_t count = selection->shaders.count;
    struct column better = {first->configuration,
                            arena_raw(arena, uint8_t, count),
                            arena_raw(arena, uint32_t, count),
                            {}};
    for (uint32_t figure = 0; figure < FIGURE_COUNT; figure++)
        better.figures[figure] = first->figures[figure] ? arena_raw(arena, double, count) : nullptr;
    for (uint32_t shader = 0; shader < count; shader++) {
        const struct column *taken = second_is_taken(first, second, shader) ? second : first;
        better.status[shader] = taken->status[shader];
        better.cell[shader] = taken->cell[shader];
        for (uint32_t figure = 0; figure < FIGURE_COUNT; figure++)
            if (better.figures[figure])
                better.figures[figure][shader] = taken->figures[figure][shader];
    }
    return better;
}

static const struct column *under_schedule(const struct group *siblings, const char *schedule)
{
    for (uint32_t i = 0; i < siblings->columns.count; i++)
        if (strcmp(siblings->columns.items[i]->configuration.axes[AXIS_SCHEDULE], schedule) == 0)
            return siblings->columns.items[i];
    return nullptr;
}

/* Of columns that differ only in the schedule. Says whether they have all of its parts. */
static bool combine(struct selection *selection, const struct group *siblings, const char *schedule,
                    struct column *combined)
{
    struct arena *arena = selection->arena;
    string_array parts = text_split(arena, schedule, "+");
    const char *lacking = nullptr;
    uint32_t found = 0;
    for (uint32_t i = 0; i < parts.count; i++) {
        const struct column *part = under_schedule(siblings, parts.items[i]);
        if (!part)
            lacking = parts.items[i];
        else
            *combined = found++ ? better_of(selection, combined, part) : *part;
    }
    if (found && lacking)
        array_push(arena, &selection->warnings,
                   arena_printf(arena, "%s has no cells under %s, and is left out of %s.",
                                siblings->label, lacking, schedule));
    combined->configuration.axes[AXIS_SCHEDULE] = schedule;
    return found && !lacking;
}

bool take_better_schedules(struct selection *selection, struct error *error)
{
    if (!better_schedule_figures(selection->filter))
        return true;
    string_array schedules = selection->filter->axes[AXIS_SCHEDULE];
    group_array groups = group_columns(selection, BIT(AXIS_SCHEDULE));
    struct selection result = {};
    for (uint32_t i = 0; i < schedules.count; i++) {
        uint32_t earlier = result.columns.count;
        struct column combined;
        for (uint32_t j = 0; j < groups.count; j++)
            if (combine(selection, &groups.items[j], schedules.items[i], &combined))
                array_push(selection->arena, &result.columns, combined);
        if (result.columns.count == earlier)
            return fail(error, "no selected configuration has cells under all of %s",
                        schedules.items[i]);
    }
    selection->columns = result.columns;
    selection->varying = varying_axes(selection);
    return true;
}
