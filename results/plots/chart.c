#include "results/plots/chart.h"

#include "results/escape.h"
#include "results/plots/palette.h"
#include "util/embedded.h"
#include "util/process.h"

#include <string.h>

/* Lengths are in points. */
constexpr int WIDTH = 640;
constexpr int HEAD = 66;
constexpr int BARE_HEAD = 26;
constexpr int LEFT = 72;
constexpr int RIGHT = 20;
constexpr int COLUMN_GAP = 66;
constexpr int AXIS_ROOM = 44;
constexpr int TITLE_ROOM = 32;
constexpr int LINE = 17;
constexpr int LEGEND_SAMPLE = 56;
constexpr int LETTER = 7;
constexpr int MOST_PANELS = 24;
constexpr int MOST_SERIES = 48;
constexpr int MOST_LETTERS = 76;

const char *const image_endings[IMAGE_FORMAT_COUNT] = {".svg", ".png", ".pdf"};

struct panel *chart_panel(struct chart *chart, const char *title, const char *x_label,
                          const char *y_label)
{
    struct panel *panel = arena_new(chart->arena, struct panel, 1);
    *panel = (struct panel){title, x_label, y_label, .settings = {.arena = chart->arena}};
    array_push(chart->arena, &chart->panels, panel);
    return panel;
}

uint32_t chart_series(struct chart *chart, const char *label)
{
    return intern(&chart->series, label, strlen(label));
}

void panel_point(struct panel *panel, uint32_t series, double x, double y)
{
    array_push(panel->settings.arena, &panel->points, (struct chart_point){series, x, y});
}

void panel_guide(struct panel *panel, double x, double y)
{
    array_push(panel->settings.arena, &panel->guide, (struct chart_point){0, x, y});
}

static const char *quoted(struct arena *arena, const char *text)
{
    struct buffer out = {.arena = arena};
    escape_gnuplot(&out, text);
    return out.data;
}

void panel_tic(struct panel *panel, double x, const char *label)
{
    struct buffer format = {.arena = panel->settings.arena}; /* A tic's label is a format. */
    for (; *label; label++)
        buffer_append(&format, *label == '%' ? "%%" : label, *label == '%' ? 2 : 1);
    bool first = !strstr(buffer_bytes(&panel->settings).data, "set xtics (");
    buffer_printf(&panel->settings, "set xtics %s(%s %.10g)\n", first ? "" : "add ",
                  quoted(format.arena, buffer_bytes(&format).data), x);
}

struct layout {
    uint32_t columns, rows, legend_columns, legend_height, row_height, head, height;
    double step; /* from one column to the next */
};

/* The panel's title as gnuplot strings, one for each line. */
static string_array title_lines(struct arena *arena, const struct panel *panel, double step)
{
    struct buffer text = {.arena = arena};
    write_wrapped(&text, panel->title, (size_t)(step - COLUMN_GAP / 2.0) / LETTER + 3);
    string_array lines = text_split(arena, text.data, "\n");
    for (uint32_t i = 0; i < lines.count; i++)
        lines.items[i] = quoted(arena, lines.items[i]);
    return lines;
}

static struct layout lay_out(const struct chart *chart)
{
    uint32_t count = chart->panels.count, series = chart->series.keys.count, lines = 1;
    struct layout layout = {.rows = (count + chart->across - 1) / chart->across};
    layout.columns = (count + layout.rows - 1) / layout.rows;
    layout.step = (double)(WIDTH - LEFT - RIGHT + COLUMN_GAP) / layout.columns;
    for (uint32_t i = 0; i < count; i++)
        lines = MAX(lines, title_lines(chart->arena, chart->panels.items[i], layout.step).count);
    uint32_t further_lines = (lines - 1) * LINE, title_room = TITLE_ROOM + further_lines;
    size_t longest = 0;
    for (uint32_t i = 0; i < series; i++)
        longest = MAX(longest, text_width(chart->series.keys.items[i].bytes));
    size_t fitting = WIDTH / (LEGEND_SAMPLE + LETTER * MIN(longest, MOST_LETTERS));
    uint32_t legend_rows = (uint32_t)((series + fitting - 1) / fitting);
    layout.legend_columns = legend_rows ? (series + legend_rows - 1) / legend_rows : 1;
    layout.legend_height = chart->legend_style ? legend_rows * LINE + LINE / 2 : 0;
    layout.row_height = chart->panel_height + chart->label_height + AXIS_ROOM + title_room;
    layout.head = (chart->bare ? BARE_HEAD : HEAD) + further_lines;
    layout.height =
        layout.head + layout.rows * layout.row_height - title_room + layout.legend_height;
    return layout;
}

static const char *terminal(struct arena *arena, enum image_format format, uint32_t height)
{
    if (format == IMAGE_SVG)
        return arena_printf(arena, "svg size %d,%u dynamic font 'DejaVu Sans,11'", WIDTH, height);
    if (format == IMAGE_PNG)
        return arena_printf(arena,
                            "pngcairo size %d,%u font 'DejaVu Sans,11' fontscale 2.25 linewidth 3 "
                            "pointscale 3 dashlength 0.6",
                            3 * WIDTH, 3 * height);
    return arena_printf(arena,
                        "pdfcairo size %.3fin,%.3fin font 'DejaVu Sans,11' fontscale 0.55 "
                        "linewidth 1.2 pointscale 0.8",
                        WIDTH / 96.0, height / 96.0);
}

/* Each series is one data set. gnuplot skips an empty one's number, so that has a NaN. */
static void write_data(struct buffer *out, const char *name, const struct chart_point *points,
                       uint32_t count, const struct interner *labels)
{
    buffer_printf(out, "$%s << END\n", name);
    for (uint32_t series = 0; series < (labels ? labels->keys.count : 1); series++) {
        if (labels)
            buffer_printf(out, "# %s\n", quoted(out->arena, labels->keys.items[series].bytes));
        size_t start = out->size;
        for (uint32_t i = 0; i < count; i++)
            if (points[i].series == series)
                buffer_printf(out, "%.10g %.10g\n", points[i].x, points[i].y);
        buffer_puts(out, out->size == start ? "NaN NaN\n\n\n" : "\n\n");
    }
    buffer_puts(out, "END\n");
}

static void write_panel(struct buffer *out, const struct chart *chart, struct layout layout,
                        uint32_t index)
{
    struct arena *arena = chart->arena;
    const struct panel *panel = chart->panels.items[index];
    uint32_t column = index % layout.columns, row = index / layout.columns;
    double step = layout.step;
    double left = LEFT + step * column, top = layout.height - layout.head - layout.row_height * row;
    write_data(out, "data", panel->points.items, panel->points.count, &chart->series);
    write_data(out, "guide", panel->guide.items, panel->guide.count, nullptr);
    bool repeats = column && strcmp(panel->y_label, chart->panels.items[index - 1]->y_label) == 0;
    const char *margins =
        arena_printf(arena, "at screen %.4f, at screen %.4f, at screen %.4f, at screen %.4f",
                     left / WIDTH, (left + step - COLUMN_GAP) / WIDTH,
                     (top - chart->panel_height) / layout.height, top / layout.height);
    struct buffer title = {.arena = arena};
    string_array lines = title_lines(arena, panel, step);
    buffer_puts(&title, lines.count ? lines.items[0] : "''");
    for (uint32_t i = 1; i < lines.count; i++)
        buffer_printf(&title, " . \"\\n\" . %s", lines.items[i]);
    const char *values[] = {"margins",    margins,
                            "title",      title.data,
                            "x_label",    quoted(arena, panel->x_label),
                            "y_label",    quoted(arena, repeats ? "" : panel->y_label),
                            "ratio_axis", embedded("results/plots/ratio_axis.gp").data,
                            nullptr};
    fill_template(out, "results/plots/panel.gp", values);
    buffer_puts(out, buffer_bytes(&panel->settings).data);
    fill_template(out, chart->template, values);
}

static void write_legend(struct buffer *out, const struct chart *chart, struct layout layout)
{
    struct buffer entries = {.arena = chart->arena};
    for (uint32_t i = 0; i < chart->series.keys.count; i++)
        buffer_printf(&entries, ", \\\n    keyentry with %s linestyle %u title %s",
                      chart->legend_style, i + 1,
                      quoted(chart->arena, chart->series.keys.items[i].bytes));
    fill_template(out, "results/plots/legend.gp",
                  (const char *[]){"columns",
                                   arena_printf(chart->arena, "%u", layout.legend_columns),
                                   "entries", buffer_bytes(&entries).data, nullptr});
}

/* gnuplot's SVG terminal passes on character references, and "]]>", which XML forbids. These are
 * the two as escape_gnuplot writes them, and references that stand for their text. */
static struct bytes guard_for_svg(struct arena *arena, const char *script)
{
    static const char *const replacements[][2] = {{"&\\0043x", "&\\0043x26\\0073\\0043x"},
                                                  {"]]>", "]]&\\0043x3E\\0073"}};
    for (size_t i = 0; i < COUNT_OF(replacements); i++) {
        struct buffer out = {.arena = arena};
        const char *unsafe = replacements[i][0];
        for (const char *at; (at = strstr(script, unsafe)); script = at + strlen(unsafe))
            buffer_printf(&out, "%.*s%s", (int)(at - script), script, replacements[i][1]);
        buffer_puts(&out, script);
        script = out.data;
    }
    return (struct bytes){script, strlen(script)};
}

/* A shader's long path gets smaller letters. */
static const char *title_size(const struct chart *chart)
{
    size_t fitting = WIDTH * 11 / LETTER / (text_width(chart->title) + 1);
    return arena_printf(chart->arena, "%zu", MAX(MIN(fitting, 13), 6));
}

bool chart_script(const struct chart *chart, enum image_format format, struct bytes *script,
                  struct error *error)
{
    struct arena *arena = chart->arena;
    if (chart->panels.count > MOST_PANELS)
        return fail(error,
                    "this plot would have %u panels, and %d fit; choose fewer with --regs, "
                    "--strategy, --target, --schedule or another filter",
                    chart->panels.count, MOST_PANELS);
    if (chart->series.keys.count > MOST_SERIES)
        return fail(error,
                    "this plot would show %u strategies, and %d fit; choose fewer with --strategy",
                    chart->series.keys.count, MOST_SERIES);
    struct layout layout = lay_out(chart);
    struct buffer out = {.arena = arena}, styles = out;
    const struct look *looks = looks_of(arena, &chart->series);
    for (uint32_t i = 0; i < chart->series.keys.count; i++)
        buffer_printf(&styles,
                      "set style line %u linecolor '%s' pointtype %u dashtype %u linewidth 1.5 "
                      "pointsize 0.8\n",
                      i + 1, looks[i].colour, looks[i].point, looks[i].dash);
    fill_template(&out, "results/plots/chart.gp",
                  (const char *[]){"terminal", terminal(arena, format, layout.height), "height",
                                   arena_printf(arena, "%u", layout.height), "series",
                                   arena_printf(arena, "%u", chart->series.keys.count), "styles",
                                   buffer_bytes(&styles).data, "title",
                                   quoted(arena, chart->bare ? "" : chart->title), "title_size",
                                   title_size(chart), "subtitle",
                                   quoted(arena, chart->bare ? "" : chart->subtitle), nullptr});
    for (uint32_t i = 0; i < chart->panels.count; i++)
        write_panel(&out, chart, layout, i);
    if (chart->legend_style)
        write_legend(&out, chart, layout);
    buffer_puts(&out, "unset multiplot\n");
    *script = format == IMAGE_SVG ? guard_for_svg(arena, out.data) : buffer_bytes(&out);
    return true;
}

bool run_gnuplot(struct arena *arena, struct bytes script, struct bytes *image, struct error *error)
{
    struct process gnuplot = {
        .argv = (const char *[]){"gnuplot", "--default-settings", "/dev/stdin", nullptr},
        .input = script,
    };
    if (!process_run(arena, &gnuplot, error))
        return fail(error, "%s; plots need gnuplot (the Debian package gnuplot-nox)",
                    error->message);
    if (gnuplot.status != 0 || !gnuplot.output.size) {
        string_array lines = text_split(arena, gnuplot.errors.data, "\n");
        return fail(error, "gnuplot failed: %s", lines.count ? array_last(&lines) : "no output");
    }
    *image = gnuplot.output;
    return true;
}
