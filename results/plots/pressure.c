/* One shader's pressure before and after each strategy, with k and the loops marked. */
#include "results/plots/plots.h"

#include <math.h>

/* How much a plot of this shader would show: pressure well above k, a loop, strategies that
 * differ, and enough instructions. Negative where there is nothing to draw. */
static double interest(const struct selection *selection, const struct group *group,
                       uint32_t shader)
{
    double least = INFINITY, most = 0, crowding = 0;
    uint32_t drawn = 0;
    for (uint32_t i = 0; i < group->columns.count; i++) {
        double *const *figures = group->columns.items[i]->figures;
        if (isnan(figures[METRIC_PRESSURE_AFTER][shader]))
            continue;
        least = fmin(least, figures[METRIC_TRAFFIC][shader]);
        most = fmax(most, figures[METRIC_TRAFFIC][shader]);
        crowding = figures[METRIC_PRESSURE_BEFORE][shader] / figures[FIGURE_REGS][shader];
        drawn++;
    }
    if (!drawn)
        return -1;
    const uint32_t *facts = selection->shaders.items[shader].facts;
    if (most == 0)
        return crowding / 2;
    return 10.0 * drawn + fmin(crowding, 2) - fmin(crowding / 10, 1) + (facts[FACT_LOOPS] > 0) +
           fmin(log((1 + most) / (1 + least)), 1) + fmin(facts[FACT_INSTRUCTIONS] / 300.0, 1);
}

static void mark_loops(struct panel *panel, const struct stored_curve *curve)
{
    static const char *const shades[] = {"#f4f4f4", "#eaeaea", "#dfdfdf"};
    constexpr int MOST_MARKED = 500;
    for (uint32_t depth = 1; depth <= COUNT_OF(shades); depth++)
        for (uint32_t i = 0, marked = 0; i < curve->loop_count && marked < MOST_MARKED; i++)
            if (curve->loops[i].depth == depth) {
                buffer_printf(&panel->settings,
                              "set object rectangle from %u, graph 0 to %u, graph 1 behind "
                              "fillcolor '%s' fillstyle solid noborder\n",
                              curve->loops[i].first, curve->loops[i].last + 1, shades[depth - 1]);
                marked++;
            }
}

static void add_panel(struct chart *chart, const char *label, const struct column *column,
                      uint32_t shader, bool scalar, const struct stored_curve *curve)
{
    const char *title = arena_printf(
        chart->arena, "%s: %straffic %s", label, scalar ? "scalar " : "",
        number_text(chart->arena,
                    column->figures[scalar ? METRIC_SCALAR_TRAFFIC : METRIC_TRAFFIC][shader]));
    struct panel *panel = chart_panel(chart, title, "instruction",
                                      scalar ? "scalar pressure" : "pressure (registers)");
    uint32_t series = chart_series(chart, label);
    double k = column->figures[scalar ? METRIC_SCALAR_REGS : FIGURE_VECTOR_K][shader], peak = k;
    for (uint32_t i = 0; i <= curve->count; i++) {
        uint32_t point = MIN(i, curve->count - 1);
        double x = ceil((double)i * curve->length / curve->count);
        panel_guide(panel, x, curve->before[point]);
        panel_point(panel, series, x, curve->after[point]);
        peak = fmax(peak, curve->before[point]);
    }
    buffer_printf(&panel->settings, "own = %u; k = %g; peak = %g; length = %u\n", series + 1, k,
                  peak, curve->length);
    mark_loops(panel, curve);
}

static bool draw_pressure(struct chart *chart, const struct question *question, struct error *error)
{
    const struct selection *selection = question->selection;
    group_array groups = group_columns(selection, question->across);
    const struct group *group = nullptr;
    uint32_t shader = 0;
    double best = -1;
    for (uint32_t i = 0; i < groups.count; i++)
        for (uint32_t candidate = 0; candidate < selection->shaders.count; candidate++) {
            double score = interest(selection, &groups.items[i], candidate);
            if (score > best) {
                best = score;
                group = &groups.items[i];
                shader = candidate;
            }
        }
    if (!group)
        return true;
    chart->title = arena_printf(chart->arena, "%s, %s",
                                selection->shaders.items[shader].stored.name, group->label);
    chart->subtitle =
        "grey line: before spilling; colour: after; dashed: k; shaded: loops, by depth";
    chart->across = 2;
    chart->panel_height = 130;
    for (uint32_t i = 0; i < group->columns.count; i++) {
        const struct column *column = group->columns.items[i];
        for (int scalar = 0; scalar < 2; scalar++) {
            struct stored_curve curve;
            if (!selection_curve(selection, chart->arena, column, shader, scalar, &curve, error))
                return false;
            if (curve.count)
                add_panel(chart, column_label(selection, group, column), column, shader, scalar,
                          &curve);
        }
    }
    return chart->panels.count || fail(error, "no curve was stored for %s", chart->title);
}

const struct plot_kind pressure_plot = {"pressure",
                                        NOTE_FIGURES | BIT(METRIC_TRAFFIC) |
                                            BIT(METRIC_PRESSURE_AFTER) | BIT(FIGURE_REGS) |
                                            BIT(FIGURE_VECTOR_K) | BIT(METRIC_SCALAR_REGS),
                                        draw_pressure};
