#include "results/ratios.h"

#include "util/interner.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *describe_axes(struct arena *arena, const struct column *column, uint64_t axes)
{
    struct buffer text = {.arena = arena};
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) {
        /* The whole scalar file is the default, and all that a target without one can have. */
        if (!(axes & BIT(axis)) ||
            (axis == AXIS_SCALAR_REGS && !strcmp(column->configuration.axes[axis], ALL_REGS)))
            continue;
        buffer_puts(&text, text.size ? ", " : "");
        if (axis != AXIS_STRATEGY)
            buffer_printf(&text, "%s ", axis == AXIS_REGS ? "k =" : axis_columns[axis].option);
        buffer_puts(&text, column->configuration.axes[axis]);
    }
    return text.size ? text.data : "";
}

uint64_t columns_differ(const struct column *a, const struct column *b)
{
    uint64_t axes = 0;
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        if (strcmp(a->configuration.axes[axis], b->configuration.axes[axis]) != 0)
            axes |= BIT(axis);
    return axes;
}

uint64_t varying_axes(const struct selection *selection)
{
    uint64_t axes = 0;
    for (uint32_t i = 1; i < selection->columns.count; i++)
        axes |= columns_differ(&selection->columns.items[0], &selection->columns.items[i]);
    return axes;
}

bool columns_agree(const struct column *a, const struct column *b, uint64_t axes)
{
    return !(columns_differ(a, b) & axes);
}

const char *column_label(const struct selection *selection, const struct group *group,
                         const struct column *column)
{
    uint64_t axes = BIT(AXIS_STRATEGY) | (group->across & selection->varying & ~BIT(AXIS_REGS));
    return arena_printf(selection->arena, "%s%s", describe_axes(selection->arena, column, axes),
                        column->configuration.outside ? "*" : "");
}

/* Numbers first, then shares of the pressure. */
static uint32_t budget_order(const struct column *column)
{
    char *rest;
    double budget = strtod(column->configuration.axes[AXIS_REGS], &rest);
    return (uint32_t)fmin(fmax(budget, 0) * 1000, INT32_MAX) + (*rest ? (uint32_t)INT32_MAX : 0);
}

group_array groups_of_family(const struct selection *selection, const struct group *family,
                             uint64_t across)
{
    group_array groups = {};
    array_reserve(selection->arena, &groups, 1); /* So that callers may point at its end. */
    struct interner labels = {.arena = selection->arena};
    for (uint32_t i = 0; i < family->columns.count; i++) {
        const struct column *column = family->columns.items[i];
        const char *label =
            describe_axes(labels.arena, column, (selection->varying | BIT(AXIS_REGS)) & ~across);
        uint32_t id = intern(&labels, label, strlen(label));
        if (id >= groups.count)
            array_push(labels.arena, &groups, (struct group){.label = label, .across = across});
        array_push(labels.arena, &groups.items[id].columns, column);
    }
    return groups;
}

group_array group_columns(const struct selection *selection, uint64_t across)
{
    uint32_t count = selection->columns.count;
    uint64_t *order = arena_raw(selection->arena, uint64_t, count);
    for (uint32_t i = 0; i < count; i++)
        order[i] = sort_key(budget_order(&selection->columns.items[i]), i);
    sort_keys(order, count);
    struct group all = {};
    for (uint32_t i = 0; i < count; i++)
        array_push(selection->arena, &all.columns, &selection->columns.items[(uint32_t)order[i]]);
    return groups_of_family(selection, &all, across);
}

const struct column *group_find(const struct group *group, const char *strategy)
{
    for (uint32_t i = 0; i < group->columns.count; i++)
        if (strcmp(group->columns.items[i]->configuration.axes[AXIS_STRATEGY], strategy) == 0)
            return group->columns.items[i];
    return nullptr;
}

static bool column_has(const struct selection *selection, const struct column *column,
                       uint32_t figure)
{
    for (uint32_t shader = 0; shader < selection->shaders.count; shader++)
        if (!isnan(column->figures[figure][shader]))
            return true;
    return false;
}

bool selection_has(const struct selection *selection, uint32_t figure)
{
    for (uint32_t i = 0; i < selection->columns.count; i++)
        if (column_has(selection, &selection->columns.items[i], figure))
            return true;
    return false;
}

bool selection_lacks(const struct selection *selection, uint32_t figure)
{
    bool ok = false;
    for (uint32_t i = 0; i < selection->columns.count; i++)
        ok |= memchr(selection->columns.items[i].status, CELL_OK, selection->shaders.count) !=
              nullptr;
    return ok && !selection_has(selection, figure);
}

struct group columns_with(const struct selection *selection, const struct group *group,
                          uint32_t figure)
{
    struct group kept = {.label = group->label, .across = group->across};
    for (uint32_t i = 0; i < group->columns.count; i++) {
        const struct column *column = group->columns.items[i];
        if (column_has(selection, column, figure) ||
            !memchr(column->status, CELL_OK, selection->shaders.count))
            array_push(selection->arena, &kept.columns, column);
    }
    return kept.columns.count ? kept : *group;
}

struct group measured_columns(const struct selection *selection, const struct group *group,
                              uint32_t figure)
{
    struct group kept = {.label = group->label, .across = group->across};
    for (uint32_t i = 0; i < group->columns.count; i++)
        if (column_has(selection, group->columns.items[i], figure))
            array_push(selection->arena, &kept.columns, group->columns.items[i]);
    return kept;
}

struct sample sample_of(const struct selection *selection, const struct group *group,
                        uint32_t figure, enum zeros zeros)
{
    struct sample sample = {};
    for (uint32_t shader = 0; shader < selection->shaders.count; shader++) {
        bool usable = true, positive = zeros == KEEP_ZEROS;
        enum reason reason = REASON_ZERO;
        for (uint32_t i = 0; i < group->columns.count; i++) {
            const struct column *column = group->columns.items[i];
            uint8_t status = column->status[shader];
            positive |= column->figures[figure][shader] > 0;
            if (!isnan(column->figures[figure][shader]))
                continue;
            usable = false;
            reason = MAX(reason, status == CELL_OK           ? REASON_UNMEASURED
                                 : status == CELL_INFEASIBLE ? REASON_INFEASIBLE
                                                             : REASON_FAILED);
        }
        if (usable && positive)
            array_push(selection->arena, &sample.shaders, shader);
        else
            sample.left_out[reason]++;
    }
    return sample;
}

double greatest_of(const struct selection *selection, const struct group *group, uint32_t figure)
{
    double greatest = 0;
    for (uint32_t i = 0; i < group->columns.count; i++)
        for (uint32_t shader = 0; shader < selection->shaders.count; shader++)
            greatest = fmax(greatest, group->columns.items[i]->figures[figure][shader]);
    return greatest;
}

double total_of(const double *values, id_array shaders)
{
    double total = 0;
    for_each_id (shader, shaders)
        total += values[shader];
    return total;
}

double per_instruction(const struct selection *selection, const double *values, id_array shaders)
{
    double instructions = 0;
    for_each_id (shader, shaders)
        instructions += selection->shaders.items[shader].facts[FACT_INSTRUCTIONS];
    return total_of(values, shaders) / instructions;
}

uint32_t application_logs(const struct selection *selection, id_array shaders, const double *a,
                          const double *b, double *logs)
{
    struct arena scratch = {};
    uint32_t *counts = arena_new(&scratch, uint32_t, selection->applications.count), used = 0;
    memset(logs, 0, selection->applications.count * sizeof *logs);
    for_each_id (shader, shaders) {
        uint32_t application = selection->shaders.items[shader].application;
        logs[application] += log((1 + a[shader]) / (1 + b[shader]));
        counts[application]++;
    }
    for (uint32_t application = 0; application < selection->applications.count; application++)
        if (counts[application])
            logs[used++] = logs[application] / counts[application];
    arena_free(&scratch);
    return used;
}

struct ratio ratio_of(const struct selection *selection, id_array shaders, const double *a,
                      const double *b)
{
    if (!shaders.count)
        return (struct ratio){NAN, NAN};
    struct arena scratch = {};
    double *logs = arena_raw(&scratch, double, selection->applications.count), sum = 0;
    uint32_t count = application_logs(selection, shaders, a, b, logs);
    for (uint32_t i = 0; i < count; i++)
        sum += logs[i];
    arena_free(&scratch);
    double total_a = total_of(a, shaders), total_b = total_of(b, shaders);
    return (struct ratio){exp(sum / count), total_a == total_b ? 1 : total_a / total_b};
}

bool ratio_disagrees(struct ratio ratio)
{
    const double rounding = 1e-9;
    return fmin(ratio.mean, ratio.totals) < 1 - rounding &&
           fmax(ratio.mean, ratio.totals) > 1 + rounding;
}

void rank_columns(const struct selection *selection, struct group *group, id_array shaders,
                  uint32_t figure)
{
    const struct column **columns = group->columns.items;
    double *means = arena_raw(selection->arena, double, group->columns.count);
    const double *base = group->columns.count ? columns[0]->figures[figure] : nullptr;
    for (uint32_t i = 0; i < group->columns.count; i++) {
        const struct column *column = columns[i];
        double mean = ratio_of(selection, shaders, column->figures[figure], base).mean;
        mean = figure_more_is_better(figure) ? 1 / mean : mean;
        uint32_t at = i;
        for (; at > 0 && means[at - 1] > mean; at--) {
            means[at] = means[at - 1];
            columns[at] = columns[at - 1];
        }
        means[at] = mean;
        columns[at] = column;
    }
}

id_array *split_by_application(const struct selection *selection, id_array shaders)
{
    id_array *parts = arena_new(selection->arena, id_array, selection->applications.count);
    for_each_id (shader, shaders)
        array_push(selection->arena, &parts[selection->shaders.items[shader].application], shader);
    return parts;
}
