#include "results/page/page.h"

#include "results/escape.h"
#include "results/plots/palette.h"
#include "results/plots/plots.h"
#include "util/embedded.h"

#include <math.h>
#include <string.h>

/* These keep the page of a large study quick to make and to open. */
constexpr int MOST_CURVE_BYTES = 8 << 20;
constexpr int MOST_CURVES = 20000;

static const struct plot_kind *const plots[] = {&sweep_plot, &occupancy_plot, &profile_plot,
                                                &bars_plot, &pareto_plot};

uint64_t page_figures(void)
{
    uint64_t figures = BIT(FIGURE_REGS) | BIT(FIGURE_VECTOR_K) | BIT(METRIC_SCALAR_REGS);
    for (size_t i = 0; i < COUNT_OF(plots); i++)
        figures |= plots[i]->figures;
    return figures;
}

static bool write_plots(struct buffer *out, const struct question *question, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(plots); i++) {
        struct chart chart;
        struct bytes script, image;
        struct error reason;
        struct question asked = *question;
        if (plots[i] == &occupancy_plot)
            memset(asked.baseline, 0, sizeof asked.baseline);
        if (!draw_plot(plots[i], &asked, &chart, &reason) ||
            !chart_script(&chart, IMAGE_SVG, &script, &reason)) {
            buffer_printf(out, "<p>No %s plot: ", plots[i]->name);
            escape_html(out, reason.message);
            buffer_puts(out, "</p>\n");
            continue;
        }
        if (!run_gnuplot(out->arena, script, &image, error))
            return false;
        buffer_puts(out, "<img alt=\"");
        escape_html(out, chart.title);
        buffer_puts(out, "\" src=\"data:image/svg+xml;charset=utf-8,");
        escape_url(out, image.data);
        buffer_puts(out, "\">\n");
    }
    return true;
}

/* The page's data. Curves and lists of loops are JSON arrays, each kept once. */
struct page_data {
    const struct selection *selection;
    struct interner arrays;
    size_t array_bytes;
    uint32_t curves;
};

static uint32_t share_array(struct page_data *data, const uint32_t *numbers, uint32_t count)
{
    uint32_t known = data->arrays.keys.count;
    size_t size = count * sizeof *numbers;
    uint32_t id = intern(&data->arrays, count ? numbers : &known, size);
    data->array_bytes += id == known ? size : 0;
    return id;
}

static bool write_curve(struct buffer *out, struct page_data *data, const struct column *column,
                        uint32_t shader, bool scalar, struct error *error)
{
    struct arena scratch = {};
    struct stored_curve curve;
    bool read = selection_curve(data->selection, &scratch, column, shader, scalar, &curve, error);
    if (read && curve.count) {
        curve_shorten(&scratch, &curve);
        id_array loops = {};
        for (uint32_t i = 0; i < curve.loop_count; i++) {
            array_push(&scratch, &loops, curve.loops[i].first);
            array_push(&scratch, &loops, curve.loops[i].last);
        }
        uint32_t before = share_array(data, curve.before, curve.count);
        uint32_t after = share_array(data, curve.after, curve.count);
        buffer_printf(out, "[%g,%u,%u,%u,%u",
                      column->figures[scalar ? METRIC_SCALAR_REGS : FIGURE_VECTOR_K][shader],
                      curve.length, before, after, share_array(data, loops.items, loops.count));
        data->curves++;
        /* The scalar curve follows within the vector one. */
        if (!scalar && !isnan(column->figures[METRIC_SCALAR_REGS][shader])) {
            buffer_puts(out, ",");
            read = write_curve(out, data, column, shader, true, error);
        }
        buffer_puts(out, "]");
    } else {
        buffer_puts(out, "null");
    }
    arena_free(&scratch);
    return read;
}

/* By shader and then by column. The shaders of the greatest pressure come first. */
static bool write_curves(struct buffer *out, struct page_data *data, struct error *error)
{
    const struct selection *selection = data->selection;
    uint32_t count = selection->shaders.count;
    uint64_t *order = arena_raw(out->arena, uint64_t, count);
    for (uint32_t shader = 0; shader < count; shader++)
        order[shader] = sort_key(~selection->shaders.items[shader].facts[FACT_PRESSURE], shader);
    sort_keys(order, count);
    buffer_puts(out, "\"curves\":{");
    for (uint32_t i = 0;
         i < count && data->array_bytes < MOST_CURVE_BYTES && data->curves < MOST_CURVES; i++) {
        buffer_printf(out, "%s\n\"%u\":[", i ? "," : "", (uint32_t)order[i]);
        for (uint32_t j = 0; j < selection->columns.count; j++) {
            buffer_puts(out, j ? "," : "");
            if (!write_curve(out, data, &selection->columns.items[j], (uint32_t)order[i], false,
                             error))
                return false;
        }
        buffer_puts(out, "]");
    }
    buffer_puts(out, "},\"arrays\":[");
    for (uint32_t i = 0; i < data->arrays.keys.count; i++) {
        struct interned array = data->arrays.keys.items[i];
        buffer_puts(out, i ? ",\n[" : "[");
        for (uint32_t at = 0, number; at < array.size; at += sizeof number) {
            memcpy(&number, array.bytes + at, sizeof number);
            buffer_puts(out, at ? "," : "");
            write_number(out, number);
        }
        buffer_puts(out, "]");
    }
    buffer_puts(out, "]");
    return true;
}

static void write_shaders(struct buffer *out, const struct selection *selection)
{
    buffer_puts(out, "\"shaders\":[");
    for (uint32_t i = 0; i < selection->shaders.count; i++) {
        const struct selected_shader *shader = &selection->shaders.items[i];
        buffer_puts(out, i ? ",\n[" : "[");
        escape_json(out, shader->stored.name);
        buffer_puts(out, ",");
        escape_json(out, shader->stored.application);
        buffer_printf(out, ",%u]", shader->facts[FACT_INSTRUCTIONS]);
    }
    buffer_puts(out, "],");
}

/* A figure for each shader, or the word that stands for it. */
static void write_figures(struct buffer *out, const struct selection *selection,
                          const struct column *column, uint32_t figure)
{
    for (uint32_t shader = 0; shader < selection->shaders.count; shader++) {
        uint8_t status = column->status[shader];
        buffer_puts(out, shader ? "," : "");
        if (!isnan(column->figures[figure][shader]))
            write_number(out, rint(100 * column->figures[figure][shader]) / 100);
        else
            escape_json(
                out, status == CELL_OK || status == CELL_MISSING ? "-" : cell_status_names[status]);
    }
}

static void write_group(struct buffer *out, const struct question *question,
                        const struct group *group)
{
    const struct selection *selection = question->selection;
    struct interner labels = {.arena = out->arena};
    uint32_t *ids = arena_raw(out->arena, uint32_t, group->columns.count);
    for (uint32_t i = 0; i < group->columns.count; i++) {
        const char *label = column_label(selection, group, group->columns.items[i]);
        ids[i] = intern(&labels, label, strlen(label));
    }
    const struct look *looks = looks_of(out->arena, &labels);
    buffer_puts(out, "{\"label\":");
    escape_json(out, group->label);
    buffer_puts(out, ",\"pressure\":[");
    write_figures(out, selection, group->columns.items[0], METRIC_PRESSURE_BEFORE);
    buffer_puts(out, "],\"columns\":[");
    for (uint32_t i = 0; i < group->columns.count; i++) {
        buffer_printf(out, "%s\n{\"index\":%td,\"colour\":\"%s\",\"label\":", i ? "," : "",
                      group->columns.items[i] - selection->columns.items, looks[ids[i]].colour);
        escape_json(out, labels.keys.items[ids[i]].bytes);
        buffer_puts(out, ",\"figures\":[");
        write_figures(out, selection, group->columns.items[i], question->figure);
        buffer_puts(out, "]}");
    }
    buffer_puts(out, "]}");
}

bool write_page(struct buffer *out, const struct document *report, const struct question *question,
                struct error *error)
{
    const struct selection *selection = question->selection;
    struct buffer tables = {.arena = out->arena}, images = tables, json = tables;
    document_write(report, FORMAT_HTML, &tables, nullptr);
    struct page_data data = {selection, .arrays = {.arena = out->arena}};
    group_array groups = group_columns(selection, question->across);
    buffer_puts(&json, "{\"groups\":[");
    for (uint32_t i = 0; i < groups.count; i++) {
        buffer_puts(&json, i ? "," : "");
        write_group(&json, question, &groups.items[i]);
    }
    buffer_puts(&json, "],");
    write_shaders(&json, selection);
    if (!write_curves(&json, &data, error) || !write_plots(&images, question, error))
        return false;
    buffer_puts(&json, "}");
    fill_template(out, "results/page/page.html",
                  (const char *[]){"style", embedded("results/page/page.css").data, "script",
                                   embedded("results/page/page.js").data, "tables", tables.data,
                                   "plots", images.data, "data", json.data, "metric",
                                   figure_column(question->figure)->name, nullptr});
    return true;
}
