/* A figure against k, with a line for each strategy: its mean, or its ratio to a baseline. */
#include "results/plots/plots.h"

#include <stdlib.h>
#include <string.h>

static bool is_share(const struct column *column)
{
    return strchr(column->configuration.axes[AXIS_REGS], '%');
}

/* The family's columns whose budgets are of one kind: counts, or shares of the pressure. */
static struct group budgets_of_kind(const struct selection *selection, const struct group *family,
                                    bool shares)
{
    struct group kept = {.label = family->label, .across = family->across};
    for (uint32_t i = 0; i < family->columns.count; i++)
        if (is_share(family->columns.items[i]) == shares)
            array_push(selection->arena, &kept.columns, family->columns.items[i]);
    return kept;
}

/* A panel with a tic for each of the group's budgets. */
static struct panel *open_panel(struct chart *chart, const struct group *group, const char *title,
                                const char *y_label, bool ratios)
{
    constexpr int MOST_TICS = 12;
    struct panel *panel = chart_panel(
        chart, title,
        is_share(group->columns.items[0]) ? "k (% of the shader's pressure)" : "k (registers)",
        y_label);
    struct interner budgets = {.arena = chart->arena};
    for (uint32_t i = 0; i < group->columns.count; i++) {
        const char *budget = group->columns.items[i]->configuration.axes[AXIS_REGS];
        intern(&budgets, budget, strlen(budget));
    }
    for (uint32_t i = 0; budgets.keys.count <= MOST_TICS && i < budgets.keys.count; i++)
        panel_tic(panel, strtod(budgets.keys.items[i].bytes, nullptr), budgets.keys.items[i].bytes);
    buffer_printf(&panel->settings, "ratios = %d\n", ratios);
    return panel;
}

static void add_point(struct chart *chart, const struct selection *selection,
                      const struct group *group, const struct column *column, double y)
{
    panel_point(array_last(&chart->panels),
                chart_series(chart, column_label(selection, group, column)),
                strtod(column->configuration.axes[AXIS_REGS], nullptr), y);
}

/* All points are over the same shaders, so that a line does not bend where one becomes feasible. */
static void add_means(struct chart *chart, const struct selection *selection,
                      const struct group *family, uint32_t figure)
{
    struct arena *arena = chart->arena;
    struct group group = measured_columns(selection, family, figure);
    id_array shaders = sample_of(selection, &group, figure, KEEP_ZEROS).shaders;
    if (!group.columns.count || !shaders.count)
        return;
    const struct metric_column *metric = figure_column(figure);
    const char *title =
        arena_printf(arena, "%s%s%u of %s", group.label, *group.label ? ": " : "", shaders.count,
                     counted(arena, selection->shaders.count, "shader"));
    open_panel(chart, &group, title,
               strstr(metric->unit, metric->name)
                   ? metric->unit
                   : arena_printf(arena, "%s (%s)", metric->name, metric->unit),
               false);
    for (uint32_t i = 0; i < group.columns.count; i++)
        add_point(chart, selection, &group, group.columns.items[i],
                  total_of(group.columns.items[i]->figures[figure], shaders) / shaders.count);
}

/* The ratios of the headline table, each k on its own shaders. */
static void add_ratios(struct chart *chart, const struct question *question,
                       const struct group *family)
{
    const struct selection *selection = question->selection;
    uint32_t figure = question->figure, earlier = chart->panels.count;
    group_array groups = groups_of_family(selection, family, question->across);
    for (uint32_t i = 0; i < groups.count; i++) {
        struct group group = columns_with(selection, &groups.items[i], figure);
        id_array shaders = sample_of(selection, &group, figure, DROP_ZEROS).shaders;
        const struct column *baseline = baseline_or_first(question, &group);
        if (shaders.count && chart->panels.count == earlier)
            open_panel(chart, family, family->label,
                       arena_printf(chart->arena, "ratio of %s", figure_column(figure)->name),
                       true);
        for (uint32_t j = 0; shaders.count && j < group.columns.count; j++)
            add_point(chart, selection, &group, group.columns.items[j],
                      ratio_of(selection, shaders, group.columns.items[j]->figures[figure],
                               baseline->figures[figure])
                          .mean);
    }
}

static void draw_lines(struct chart *chart, const struct question *question, struct ids figures)
{
    const struct selection *selection = question->selection;
    chart->template = "results/plots/lines.gp";
    chart->subtitle =
        has_baseline(question) ? RATIO_MEANING : "the mean over the shaders that are ok at every k";
    chart->legend_style = "linespoints";
    chart->across = 2;
    chart->panel_height = 220;
    group_array families = group_columns(selection, question->across | BIT(AXIS_REGS));
    for (uint32_t i = 0; i < 2 * families.count; i++) {
        struct group family = budgets_of_kind(selection, &families.items[i / 2], i % 2);
        if (!family.columns.count)
            continue;
        if (has_baseline(question))
            add_ratios(chart, question, &family);
        else
            for_each_id (figure, figures)
                add_means(chart, selection, &family, figure);
    }
}

static bool draw_sweep(struct chart *chart, const struct question *question, struct error *)
{
    chart->title = arena_printf(chart->arena, "%s against the register budget",
                                figure_column(question->figure)->name);
    draw_lines(chart, question, (struct ids){&question->figure, 1});
    return true;
}

const struct plot_kind sweep_plot = {"sweep", NOTE_FIGURES, draw_sweep};

static bool draw_occupancy(struct chart *chart, const struct question *question, struct error *)
{
    static const uint32_t figures[] = {METRIC_WAVES, METRIC_CYCLES};
    chart->title = "waves and cycles against the register budget";
    draw_lines(chart, question, (struct ids){figures, COUNT_OF(figures)});
    return true;
}

const struct plot_kind occupancy_plot = {
    "occupancy", NOTE_FIGURES | BIT(METRIC_WAVES) | BIT(METRIC_CYCLES), draw_occupancy};
