#include "harness/cli/reporting.h"
#include "results/plots/plots.h"
#include "util/file.h"

#include <stdio.h>
#include <string.h>

static const struct flag flags[] = {
    {"output", 'o', "FILE", "the image: .svg, .png or .pdf (KIND.svg)"},
    {"keep", 0, nullptr, "also write the gnuplot script, with its data, beside it as .gp"},
    {"bare", 0, nullptr, "leave out the title, for a figure with a caption"},
    {},
};

static const struct plot_kind *find_plot(const struct arguments *arguments, struct error *error)
{
    static const struct plot_kind *const kinds[] = {
        &sweep_plot,   &pressure_plot, &occupancy_plot, &profile_plot,
        &scatter_plot, &bars_plot,     &pareto_plot,    &calibration_plot,
    };
    const char *names[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        names[i] = kinds[i]->name;
    uint32_t found = names_find(NAMES_OF(names), "plot", arguments->operands.items[0], error);
    return found == NONE ? nullptr : kinds[found];
}

static enum image_format image_format_of(const char *path)
{
    for (enum image_format format = 0; format < IMAGE_FORMAT_COUNT; format++)
        if (text_ends_with(path, image_endings[format]))
            return format;
    return IMAGE_FORMAT_COUNT;
}

static enum exit_status answer(const struct arguments *arguments, const struct question *question,
                               struct error *error)
{
    struct arena *arena = arguments->arena;
    const char *path = flag_value(arguments, "output");
    const char *script_path =
        arena_printf(arena, "%.*s.gp", (int)(strrchr(path, '.') - path), path);
    struct chart chart;
    struct bytes script, image;
    if (!draw_plot(find_plot(arguments, error), question, &chart, error))
        return EXIT_FAILED;
    chart.bare = flag_value(arguments, "bare");
    if (!chart_script(&chart, image_format_of(path), &script, error) ||
        (flag_value(arguments, "keep") && !file_write(script_path, script, error)) ||
        !run_gnuplot(arena, script, &image, error) || !file_write(path, image, error))
        return EXIT_FAILED;
    struct document caption = {.arena = arena};
    struct buffer out = {.arena = arena};
    document_note(&caption, "%s: %s (%s).", path, chart.title, chart.subtitle);
    add_origin(&caption, question->selection);
    add_time_limits(&caption, question->selection);
    document_write(&caption, FORMAT_TEXT, &out, nullptr);
    fputs(out.data, stdout);
    return EXIT_OK;
}

static enum exit_status run(const struct arguments *given, struct error *error)
{
    const struct plot_kind *kind = find_plot(given, error);
    bool ratios = kind == &sweep_plot || kind == &bars_plot || kind == &pareto_plot;
    bool metric = ratios || kind == &profile_plot || kind == &scatter_plot;
    if (!kind || !check_question_flags(given, metric, ratios, error))
        return EXIT_USAGE;
    struct arguments arguments = *given;
    if (!flag_value(given, "output"))
        array_push(given->arena, &arguments.flags,
                   (struct given_flag){"output", arena_printf(given->arena, "%s.svg", kind->name)});
    const char *path = flag_value(&arguments, "output");
    if (image_format_of(path) == IMAGE_FORMAT_COUNT) {
        error_set(error, path, 0, "a plot's file must end in .svg, .png or .pdf");
        return EXIT_USAGE;
    }
    /* The further operands are short for filters. */
    for (uint32_t i = 1; i < given->operands.count; i++)
        array_push(given->arena, &arguments.flags,
                   (struct given_flag){kind == &pressure_plot ? "shader" : "strategy",
                                       given->operands.items[i]});
    return answer_question(&arguments, kind->figures, answer, error);
}

const struct command plot_command = {
    .name = "plot",
    .operands = "KIND [SHADER | STRATEGY...]",
    .least_operands = 1,
    .most_operands = NONE,
    .summary = "Draw a plot as SVG, PNG or PDF",
    .details = "Kinds:\n"
               "  sweep              a metric against k; with --baseline, its ratio\n"
               "  pressure [SHADER]  one shader before and after; by default a telling one\n"
               "  occupancy          waves and cycles against k\n"
               "  profile            the share of shaders within a factor of the best\n"
               "  scatter [A B]      each shader under two strategies; by default the first two\n"
               "  bars               ratios by application\n"
               "  calibration        our registers and cycles against RADV's, after `calibrate`\n"
               "  pareto             a metric against compile time",
    .example = "plot sweep --metric cycles -o cycles.pdf",
    .flags = {flags, question_flags, selection_flags},
    .run = run,
};
