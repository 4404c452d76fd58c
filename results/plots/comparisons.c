/* The plots that set strategies against each other at one k, on the shaders of the ratio rules. */
#include "results/escape.h"
#include "results/plots/plots.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <string.h>

/* The cells of one panel. */
struct contest {
    struct chart *chart;
    const struct selection *selection;
    struct group group; /* best first */
    const struct column *baseline;
    id_array shaders;
    uint32_t figure;
    const char *title;
};

static const double *values_of(const struct contest *contest, uint32_t column)
{
    return contest->group.columns.items[column]->figures[contest->figure];
}

static const char *label_of(const struct contest *contest, uint32_t column)
{
    return column_label(contest->selection, &contest->group, contest->group.columns.items[column]);
}

static const char *baseline_label(const struct contest *contest)
{
    return column_label(contest->selection, &contest->group, contest->baseline);
}

static double ratio_on(const struct contest *contest, id_array shaders, uint32_t column)
{
    return ratio_of(contest->selection, shaders, values_of(contest, column),
                    contest->baseline->figures[contest->figure])
        .mean;
}

static bool open_contest(struct contest *contest, struct chart *chart,
                         const struct question *question, const struct group *group)
{
    const struct selection *selection = question->selection;
    *contest = (struct contest){chart, selection, columns_with(selection, group, question->figure),
                                .figure = question->figure};
    contest->shaders = sample_of(selection, &contest->group, contest->figure, DROP_ZEROS).shaders;
    contest->title = arena_printf(chart->arena, "%s (%s)", group->label,
                                  counted(chart->arena, contest->shaders.count, "shader"));
    return contest->shaders.count;
}

static void each_contest(struct chart *chart, const struct question *question,
                         void (*add_panel)(const struct contest *))
{
    group_array groups = group_columns(question->selection, question->across);
    for (uint32_t i = 0; i < groups.count; i++) {
        struct contest contest;
        if (!open_contest(&contest, chart, question, &groups.items[i]))
            continue;
        rank_columns(contest.selection, &contest.group, contest.shaders, contest.figure);
        contest.baseline = baseline_or_first(question, &contest.group);
        add_panel(&contest);
    }
}

static void add_profile(const struct contest *contest)
{
    constexpr int MOST_STEPS = 1000;
    struct arena *arena = contest->chart->arena;
    struct panel *panel =
        chart_panel(contest->chart, contest->title, "factor from the best", "shaders (%)");
    uint32_t count = contest->shaders.count, columns = contest->group.columns.count;
    double *best = arena_raw(arena, double, count), *factors = arena_raw(arena, double, count);
    double widest = 2;
    for (uint32_t i = 0; i < count; i++) {
        double most = 0;
        best[i] = INFINITY;
        for (uint32_t column = 0; column < columns; column++) {
            best[i] = fmin(best[i], values_of(contest, column)[contest->shaders.items[i]]);
            most = fmax(most, values_of(contest, column)[contest->shaders.items[i]]);
        }
        widest = fmax(widest, (1 + most) / (1 + best[i]));
    }
    for (uint32_t column = 0; column < columns; column++) {
        uint32_t series = chart_series(contest->chart, label_of(contest, column));
        for (uint32_t i = 0; i < count; i++)
            factors[i] =
                (1 + values_of(contest, column)[contest->shaders.items[i]]) / (1 + best[i]);
        gsl_sort(factors, 1, count);
        panel_point(panel, series, 1, 0);
        for (uint32_t within = 1, drawn = 0; within <= count; within++)
            if (within == count ||
                (factors[within] > factors[within - 1] && within - drawn > count / MOST_STEPS)) {
                panel_point(panel, series, factors[within - 1], 100.0 * drawn / count);
                panel_point(panel, series, factors[within - 1], 100.0 * within / count);
                drawn = within;
            }
        panel_point(panel, series, widest, 100);
    }
    buffer_printf(&panel->settings, "widest = %.10g\n", widest);
}

static bool draw_profile(struct chart *chart, const struct question *question, struct error *error)
{
    const char *name = figure_column(question->figure)->name;
    if (figure_more_is_better(question->figure))
        return fail(error, "a profile takes a metric of which less is better, and %s is none",
                    name);
    chart->title = arena_printf(chart->arena, "Performance profile of %s", name);
    chart->subtitle = arena_printf(
        chart->arena, "the share of shaders on which 1 + %s is within a factor of the least", name);
    chart->legend_style = "lines";
    each_contest(chart, question, add_profile);
    return true;
}

const struct plot_kind profile_plot = {"profile", NOTE_FIGURES, draw_profile};

static void add_bars(const struct contest *contest)
{
    constexpr int MOST_LETTERS = 22;
    const struct selection *selection = contest->selection;
    struct chart *chart = contest->chart;
    struct panel *panel = chart_panel(
        chart,
        arena_printf(chart->arena, "%s, against %s", contest->title, baseline_label(contest)), "",
        "ratio (log scale)");
    id_array *parts = split_by_application(selection, contest->shaders);
    uint32_t x = 0;
    for (uint32_t application = 0; application < selection->applications.count; application++) {
        if (!parts[application].count)
            continue;
        const char *name = selection->applications.items[application];
        panel_tic(panel, x, name);
        chart->label_height =
            MAX(chart->label_height, 3 * (uint32_t)MIN(MAX(text_width(name), 6) - 6, MOST_LETTERS));
        for (uint32_t column = 0; column < contest->group.columns.count; column++)
            if (contest->group.columns.items[column] != contest->baseline ||
                contest->group.columns.count == 1)
                panel_point(panel, chart_series(chart, label_of(contest, column)), x,
                            ratio_on(contest, parts[application], column));
        x++;
    }
    buffer_printf(&panel->settings, "applications = %u\n", x);
}

static bool draw_bars(struct chart *chart, const struct question *question, struct error *)
{
    chart->title =
        arena_printf(chart->arena, "%s by application", figure_column(question->figure)->name);
    chart->subtitle = "geometric mean of (1 + a) / (1 + b) over each application's shaders";
    chart->legend_style = "boxes";
    chart->across = 1;
    chart->panel_height = 110;
    each_contest(chart, question, add_bars);
    return true;
}

const struct plot_kind bars_plot = {"bars", NOTE_FIGURES, draw_bars};

static void add_pareto(const struct contest *contest)
{
    struct panel *panel = nullptr;
    const struct selection *selection = contest->selection;
    uint32_t timed =
        contest->group.across & BIT(AXIS_SCHEDULE) ? FIGURE_TOTAL_NS : FIGURE_SPILLING_NS;
    double quickest = INFINITY;
    for (uint32_t column = 0; column < contest->group.columns.count; column++) {
        double *const *figures = contest->group.columns.items[column]->figures;
        double ns = per_instruction(selection, figures[timed], contest->shaders);
        double assigning = per_instruction(selection, figures[METRIC_ASSIGN_NS], contest->shaders);
        double time = (ns + (isnan(assigning) ? 0 : assigning)) / 1000;
        if (!(time > 0))
            continue;
        if (!panel)
            panel = chart_panel(contest->chart, contest->title, "µs per instruction", "ratio");
        double ratio = ratio_on(contest, contest->shaders, column);
        panel_point(panel, chart_series(contest->chart, label_of(contest, column)), time, ratio);
        if (time < quickest) /* No better strategy is as quick. */
            panel_guide(panel, quickest = time, ratio);
    }
}

static bool draw_pareto(struct chart *chart, const struct question *question, struct error *)
{
    chart->title = arena_printf(chart->arena, "%s against compile time",
                                figure_column(question->figure)->name);
    chart->subtitle = arena_printf(
        chart->arena,
        "ratio to the %s; CPU time of %sanalyses, strategy and assignment; dashed: Pareto front",
        has_baseline(question) ? "baseline" : "best",
        question->across & BIT(AXIS_SCHEDULE) ? "schedule, " : "");
    chart->legend_style = "points";
    each_contest(chart, question, add_pareto);
    return true;
}

const struct plot_kind pareto_plot = {
    "pareto", NOTE_FIGURES | BIT(FIGURE_SPILLING_NS) | BIT(FIGURE_TOTAL_NS) | BIT(METRIC_ASSIGN_NS),
    draw_pareto};

static void add_scatter(const struct contest *contest)
{
    constexpr int STEPS_PER_DECADE = 100;
    struct chart *chart = contest->chart;
    struct panel *panel =
        chart_panel(chart, contest->title, label_of(contest, 1), label_of(contest, 0));
    struct interner drawn = {.arena = chart->arena}; /* A point that another hides is left out. */
    double greatest = 10;
    chart_series(chart, label_of(contest, 0));
    for_each_id (shader, contest->shaders) {
        double x = 1 + values_of(contest, 1)[shader], y = 1 + values_of(contest, 0)[shader];
        long place[] = {lrint(STEPS_PER_DECADE * log10(x)), lrint(STEPS_PER_DECADE * log10(y))};
        if (intern(&drawn, place, sizeof place) == panel->points.count)
            panel_point(panel, 0, x, y);
        greatest = fmax(greatest, 1.5 * fmax(x, y));
    }
    panel_guide(panel, 1, 1);
    panel_guide(panel, greatest, greatest);
    buffer_printf(&panel->settings, "greatest = %.10g\n", greatest);
}

static bool draw_scatter(struct chart *chart, const struct question *question, struct error *error)
{
    const struct selection *selection = question->selection;
    const struct metric_column *metric = figure_column(question->figure);
    chart->title =
        arena_printf(chart->arena, "1 + %s (%s) of each shader", metric->name, metric->unit);
    chart->subtitle = "below the diagonal, the strategy on the vertical axis has less";
    string_array named = selection->filter->axes[AXIS_STRATEGY];
    group_array groups = group_columns(selection, question->across);
    for (struct group *group = groups.items; group < groups.items + groups.count; group++) {
        if (group->columns.count < 2)
            continue;
        if (group->columns.count > 2 && named.count)
            return fail(error, "a scatter plot takes two strategies, and %s has %u", group->label,
                        group->columns.count);
        const struct column **pair = group->columns.items;
        group->columns.count = 2;
        if (named.count == 2 && pair[1] == group_find(group, named.items[0])) {
            const struct column *first = pair[1];
            pair[1] = pair[0];
            pair[0] = first;
        }
        struct contest contest;
        if (open_contest(&contest, chart, question, group) && contest.group.columns.count == 2)
            add_scatter(&contest);
    }
    return selection->varying & question->across ||
           fail(error, "a scatter plot takes two strategies, and the selected cells have one");
}

const struct plot_kind scatter_plot = {"scatter", NOTE_FIGURES, draw_scatter};
