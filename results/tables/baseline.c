/* The column that the user names for ratios to refer to. */
#include "results/tables/tables.h"

#include <string.h>

bool has_baseline(const struct question *question)
{
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        if (question->baseline[axis])
            return true;
    return false;
}

static bool is_baseline(const struct question *question, const struct column *column)
{
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        if (question->baseline[axis] &&
            strcmp(question->baseline[axis], column->configuration.axes[axis]) != 0)
            return false;
    return true;
}

const struct column *baseline_or_first(const struct question *question, const struct group *group)
{
    for (uint32_t i = 0; i < group->columns.count; i++)
        if (is_baseline(question, group->columns.items[i]))
            return group->columns.items[i];
    return group->columns.items[0];
}

bool check_baseline(const struct question *question, struct error *error)
{
    const struct selection *selection = question->selection;
    group_array groups = group_columns(selection, question->across);
    for (uint32_t i = 0; has_baseline(question) && i < groups.count; i++) {
        struct group group = columns_with(selection, &groups.items[i], question->figure);
        struct buffer labels = {.arena = selection->arena};
        uint32_t matches = 0;
        for (uint32_t j = 0; j < group.columns.count; j++) {
            matches += is_baseline(question, group.columns.items[j]);
            buffer_printf(&labels, "\n  %s",
                          column_label(selection, &group, group.columns.items[j]));
        }
        if (matches != 1)
            return fail(error, "--baseline names %s of those that have %s at %s:%s",
                        matches ? "several" : "none", figure_column(question->figure)->name,
                        group.label, labels.data);
    }
    return true;
}
