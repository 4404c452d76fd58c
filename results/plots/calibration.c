/* Each shader's registers and cycles, ours against RADV's. */
#include "results/calibration.h"
#include "results/plots/plots.h"

#include <math.h>

static void add_panel(struct chart *chart, const struct calibration *c, enum driver_figure figure,
                      const char *name, unsigned base)
{
    const double *ours = c->ours[figure], *theirs = c->theirs[figure];
    double correlation = rank_correlation(chart->arena, c->held_out, ours, theirs);
    const char *title = isnan(correlation)
                            ? name
                            : arena_printf(chart->arena, "%s (held out: %.2f)", name, correlation);
    struct panel *panel = chart_panel(chart, title, "RADV", "spillbench");
    const struct {
        const char *label;
        id_array shaders;
    } splits[] = {{"tuning", c->tuning}, {"held out", c->held_out}};
    double least = INFINITY, greatest = 1;
    for (size_t i = 0; i < COUNT_OF(splits); i++) {
        const char *label = arena_printf(chart->arena, "%s, %s", splits[i].label,
                                         counted(chart->arena, splits[i].shaders.count, "shader"));
        for_each_id (shader, splits[i].shaders) {
            double x = fmax(theirs[shader], 1), y = fmax(ours[shader], 1);
            panel_point(panel, chart_series(chart, label), x, y);
            least = fmin(least, fmin(x, y) / 1.5);
            greatest = fmax(greatest, fmax(x, y) * 1.5);
        }
    }
    panel_guide(panel, least, least);
    panel_guide(panel, greatest, greatest);
    buffer_printf(&panel->settings, "least = %.10g\ngreatest = %.10g\nbase = %u\n", least, greatest,
                  base);
}

static bool draw_calibration(struct chart *chart, const struct question *question,
                             struct error *error)
{
    struct calibration c;
    if (!calibration_of(question->selection, &c, error))
        return false;
    chart->title = "Our estimates against RADV's, with Spearman's correlation";
    chart->subtitle = c.driver;
    chart->legend_style = "points";
    chart->panel_height = 240;
    add_panel(chart, &c, DRIVER_VECTOR_DEMAND, "vector registers", 2);
    add_panel(chart, &c, DRIVER_CYCLES, "cycles", 10);
    return true;
}

const struct plot_kind calibration_plot = {"calibration", CALIBRATION_FIGURES, draw_calibration};
