/* A figure against k, with a line for each strategy. All the points of a panel are means over the
 * same shaders, so that a line does not bend where a shader becomes feasible. */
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

static void add_panel(struct chart *chart, const struct selection *selection,
                      const struct group *family, uint32_t figure)
{
    enum { MOST_TICS = 12 };
    struct arena *arena = chart->arena;
    struct group group = measured_columns(selection, family, figure);
    id_array shaders = sample_of(selection, &group, figure, KEEP_ZEROS).shaders;
    if (!group.columns.count || !shaders.count)
        return;
    const struct metric_column *metric = figure_column(figure);
    const char *title =
        arena_printf(arena, "%s%s%u of %s", group.label, *group.label ? ": " : "", shaders.count,
                     counted(arena, selection->shaders.count, "shader"));
    struct panel *panel = chart_panel(
        chart, title,
        is_share(group.columns.items[0]) ? "k (% of the shader's pressure)" : "k (registers)",
        strcmp(metric->name, metric->unit)
            ? arena_printf(arena, "%s (%s)", metric->name, metric->unit)
            : metric->name);
    struct interner budgets = {.arena = arena};
    for (uint32_t i = 0; i < group.columns.count; i++) {
        const struct column *column = group.columns.items[i];
        const char *budget = column->configuration.axes[AXIS_REGS];
        intern(&budgets, budget, strlen(budget));
        panel_point(panel, chart_series(chart, column_label(selection, &group, column)),
                    strtod(budget, NULL),
                    total_of(column->figures[figure], shaders) / shaders.count);
    }
    for (uint32_t i = 0; budgets.keys.count <= MOST_TICS && i < budgets.keys.count; i++)
        panel_tic(panel, strtod(budgets.keys.items[i].bytes, NULL), budgets.keys.items[i].bytes);
}

static void draw_lines(struct chart *chart, const struct question *question, struct ids figures)
{
    const struct selection *selection = question->selection;
    chart->template = "results/plots/lines.gp";
    chart->subtitle = "mean over the shaders that are ok at every k";
    chart->legend_style = "linespoints";
    chart->across = 2;
    chart->panel_height = 220;
    group_array families = group_columns(selection, question->across | BIT(AXIS_REGS));
    for (uint32_t i = 0; i < 2 * families.count; i++) {
        struct group family = budgets_of_kind(selection, &families.items[i / 2], i % 2);
        for_each_id (figure, figures)
            add_panel(chart, selection, &family, figure);
    }
}

static bool draw_sweep(struct chart *chart, const struct question *question, struct error *error)
{
    (void)error;
    chart->title = arena_printf(chart->arena, "%s against the register budget",
                                figure_column(question->figure)->name);
    draw_lines(chart, question, (struct ids){&question->figure, 1});
    return true;
}

const struct plot_kind sweep_plot = {"sweep", NOTE_FIGURES, draw_sweep};

static bool draw_occupancy(struct chart *chart, const struct question *question,
                           struct error *error)
{
    (void)error;
    static const uint32_t figures[] = {METRIC_WAVES, METRIC_CYCLES};
    chart->title = "waves and cycles against the register budget";
    draw_lines(chart, question, (struct ids){figures, COUNT_OF(figures)});
    return true;
}

const struct plot_kind occupancy_plot = {
    "occupancy", NOTE_FIGURES | BIT(METRIC_WAVES) | BIT(METRIC_CYCLES), draw_occupancy};
