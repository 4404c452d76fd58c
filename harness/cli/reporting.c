#include "harness/cli/reporting.h"

#include "harness/sweep/settings.h"
#include "results/driver.h"
#include "strategies/table.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define AXIS_LETTER(axis) \
    ((axis) == AXIS_STRATEGY ? 's' : (axis) == AXIS_REGS ? 'k' : (axis) == AXIS_TARGET ? 't' : 0)
#define AXIS_FLAG(constant, column, option, meaning) \
    {option, AXIS_LETTER(AXIS_##constant), "VALUE,...", "only this " meaning},

const struct flag selection_flags[] = {
    {"db", 0, "FILE", "the database (" DEFAULT_DATABASE ")"},
    RUN_AND_SHADER_FLAGS,
    AXES(AXIS_FLAG){},
};

const struct flag question_flags[] = {
    {"metric", 'm', "NAME", "the figure to compare by (traffic; across schedules, total_cost)"},
    {"across", 0, "AXIS", "compare along this axis too, such as schedule or remat"},
    {"baseline", 0, "S[@AXIS=V]", "give ratios to this strategy, in place of the best"},
    {},
};

const struct flag document_flags[] = {
    {"format", 'f', "FORMAT", "text, markdown, csv, latex or html (by the output's ending)"},
    {"output", 'o', "FILE", "write to this file"},
    {"bare", 0, nullptr, "write the tables alone, and the notes to standard error"},
    {},
};

bool same_file(const char *a, const char *b)
{
    struct stat first, second;
    return stat(a, &first) == 0 && stat(b, &second) == 0 && first.st_dev == second.st_dev &&
           first.st_ino == second.st_ino;
}

bool output_spares(const struct arguments *arguments, const char *database, struct error *error)
{
    const char *output = flag_value(arguments, "output");
    return !output || !same_file(output, database) ||
           fail_at(error, output, 0, "the output would overwrite the database");
}

void print_warnings(const struct selection *selection)
{
    for (uint32_t i = 0; i < selection->warnings.count; i++)
        fprintf(stderr, "Warning: %s\n", selection->warnings.items[i]);
}

const char *canonical_strategy(struct arena *arena, const char *text)
{
    strategy_table table = builtin_strategies(arena);
    struct strategy_choice choice;
    struct error not_built_in;
    return strategy_parse(arena, &table, text, &choice, &not_built_in) ? choice.name : text;
}

string_array listed_values(const struct arguments *arguments, const char *flag)
{
    string_array given = flag_values(arguments, flag), values = {};
    for (uint32_t i = 0; i < given.count; i++) {
        string_array parts = text_split(arguments->arena, given.items[i], ",");
        for (uint32_t j = 0; j < parts.count; j++)
            array_push(arguments->arena, &values, parts.items[j]);
    }
    return values;
}

bool read_filter(const struct arguments *arguments, struct filter *filter, struct error *error)
{
    struct arena *arena = arguments->arena;
    uint32_t run = 0;
    if (!flag_unsigned(arguments, "run", 1, UINT32_MAX, &run, error))
        return false;
    *filter = (struct filter){
        .run = run,
        .all = flag_value(arguments, "all"),
        .mix_versions = flag_value(arguments, "mix-versions"),
        .shaders = flag_values(arguments, "shader"),
        .excluded_shaders = flag_values(arguments, "exclude-shader"),
        .applications = flag_values(arguments, "application"),
        .excluded_applications = flag_values(arguments, "exclude-application"),
    };
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) {
        string_array given = flag_values(arguments, axis_columns[axis].option);
        for (uint32_t i = 0; i < given.count; i++)
            if (!(axis == AXIS_STRATEGY ? expand_strategies : expand_values)(
                    arena, given.items[i], &filter->axes[axis], error))
                return false;
    }
    string_array strategies = filter->axes[AXIS_STRATEGY];
    for (uint32_t i = 0; i < strategies.count; i++)
        strategies.items[i] = canonical_strategy(arena, strategies.items[i]);
    return !(run && filter->all) || fail(error, "give either --run or --all");
}

static bool read_setting(struct arena *arena, const char *setting, struct designation *designation,
                         struct error *error)
{
    const char *equals = strchr(setting, '=');
    if (!equals)
        return fail(error, "after '@' come settings such as regs=24, not '%s'", setting);
    const char *name = arena_substring(arena, setting, (size_t)(equals - setting));
    if (strcmp(name, "run") == 0) {
        uint64_t run = 0;
        if (!parse_unsigned(equals + 1, 1, UINT32_MAX, &run))
            return fail(error, "run= takes a run's number, not '%s'", equals + 1);
        designation->run = (row_id)run;
        return true;
    }
    uint32_t axis = names_find(NAMES_IN(axis_columns, AXIS_COUNT, option), "axis", name, error);
    if (axis == NONE)
        return false;
    designation->axes[axis] =
        axis == AXIS_STRATEGY ? canonical_strategy(arena, equals + 1) : equals + 1;
    return true;
}

bool read_designation(struct arena *arena, const char *text, struct designation *designation,
                      struct error *error)
{
    *designation = (struct designation){.name = text};
    const char *at = strrchr(text, '@');
    if (!at || !strchr(at, '='))
        return true;
    designation->name = arena_substring(arena, text, (size_t)(at - text));
    string_array settings = text_split(arena, at + 1, ",");
    for (uint32_t i = 0; i < settings.count; i++)
        if (!read_setting(arena, settings.items[i], designation, error))
            return false;
    return true;
}

static bool read_baseline(const struct arguments *arguments, struct question *question,
                          struct error *error)
{
    const char *text = flag_value(arguments, "baseline");
    struct designation baseline;
    if (!read_designation(arguments->arena, text ? text : "", &baseline, error))
        return false;
    if (*baseline.name)
        baseline.axes[AXIS_STRATEGY] = canonical_strategy(arguments->arena, baseline.name);
    memcpy(question->baseline, baseline.axes, sizeof baseline.axes);
    return !baseline.run || fail(error, "--baseline takes no run=; `compare` compares runs");
}

/* Traffic, unless --metric says otherwise or schedules are compared. */
static bool read_figure(const struct arguments *arguments, uint64_t across, uint32_t *figure,
                        struct error *error)
{
    const char *name = flag_value(arguments, "metric");
    *figure = name                          ? figure_find(name, error)
              : across & BIT(AXIS_SCHEDULE) ? FIGURE_TOTAL_COST
                                            : METRIC_TRAFFIC;
    return *figure != NONE;
}

static bool read_across(const struct arguments *arguments, uint64_t *across, struct error *error)
{
    string_array names = listed_values(arguments, "across");
    *across = BIT(AXIS_STRATEGY);
    for (uint32_t i = 0; i < names.count; i++) {
        uint32_t axis =
            names_find(NAMES_IN(axis_columns, AXIS_COUNT, option), "axis", names.items[i], error);
        if (axis == NONE)
            return false;
        if (axis == AXIS_REGS)
            return fail(error, "to compare budgets, use `plot sweep` or `compare @regs=A @regs=B`");
        *across |= BIT(axis);
    }
    return true;
}

bool check_question_flags(const struct arguments *arguments, bool takes_metric, bool takes_baseline,
                          struct error *error)
{
    const char *useless = !takes_metric && flag_value(arguments, "metric")       ? "metric"
                          : !takes_baseline && flag_value(arguments, "baseline") ? "baseline"
                                                                                 : nullptr;
    return !useless || fail(error, "`%s %s` takes no --%s", arguments->command->name,
                            arguments->operands.items[0], useless);
}

enum exit_status answer_question(const struct arguments *arguments, uint64_t figures,
                                 enum exit_status (*answer)(const struct arguments *,
                                                            const struct question *,
                                                            struct error *),
                                 struct error *error)
{
    struct filter filter;
    struct selection selection;
    struct question question = {.selection = &selection, .database = database_path(arguments)};
    enum format format;
    if (!read_filter(arguments, &filter, error) ||
        !read_across(arguments, &question.across, error) ||
        !read_figure(arguments, question.across, &question.figure, error) ||
        !read_baseline(arguments, &question, error) || !read_format(arguments, &format, error) ||
        !output_spares(arguments, question.database, error))
        return EXIT_USAGE;
    filter.figures = figures | BIT(question.figure);
    struct store *store = store_open(question.database, STORE_READ, error);
    bool seeks_run = figures & BIT(FIGURE_OF_DRIVER) && !filter.run && !filter.all;
    enum exit_status status =
        store &&
                (!seeks_run ||
                 store_find_calibration(store, filter.axes[AXIS_TARGET], &filter.run, error)) &&
                select_cells(arguments->arena, store, &filter, &selection, error) &&
                check_baseline(&question, error)
            ? answer(arguments, &question, error)
            : EXIT_FAILED;
    store_close(store);
    return status;
}

bool read_format(const struct arguments *arguments, enum format *format, struct error *error)
{
    const char *name = flag_value(arguments, "format"), *output = flag_value(arguments, "output");
    uint32_t found = FORMAT_TEXT;
    for (uint32_t i = 0; i < FORMAT_COUNT; i++)
        found = output && text_ends_with(output, format_endings[i]) ? i : found;
    if (name && (found = names_find(NAMES_OF(format_names), "format", name, error)) == NONE)
        return false;
    *format = flag_value(arguments, "html") ? FORMAT_HTML : found;
    return true;
}

enum exit_status write_document(const struct arguments *arguments, const struct document *document,
                                struct error *error)
{
    enum format format;
    if (!read_format(arguments, &format, error))
        return EXIT_USAGE;
    struct buffer out = {.arena = arguments->arena}, remarks = out;
    struct document written = *document;
    written.bare = flag_value(arguments, "bare");
    document_write(&written, format, &out, &remarks);
    fputs(buffer_bytes(&remarks).data, stderr);
    return write_output(arguments, buffer_bytes(&out), error);
}
