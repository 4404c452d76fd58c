#include "harness/cli/subject.h"

#include "harness/cli/sweeping.h"

const struct flag configuration_flags[] = {
    {"strategy", 's', "S", "NAME, NAME:OPTION=VALUE,... or exec:COMMAND; see `list strategies`"},
    {"regs", 'k', "K", "registers: a number, or a share of the pressure such as 50%"},
    {"scalar-regs", 0, "K", "scalar registers, on a target that has them (default: all)"},
    {"target", 't', "T", "a name from `list targets`, or FILE.ini (default: generic)"},
    {"schedule", 0, "S", "source, pressure (default), search or search-no-STEP"},
    {"remat", 0, "L", "none, const (default) or cheap"},
    {"freq", 0, "F", "what strategies see: estimate (default) or profile"},
    {"wide", 0, "W", "wide values: whole (default), or split into words"},
    {"value-numbering", 0, "on|off", "merge equal computations on import (default: on)"},
    {"define", 'D', "NAME[=VALUE]", "define a macro for GLSL"},
    {"include", 'I', "FOLDER", "search a folder for #include"},
    {"constant", 0, "ID=VALUE", "set a specialization constant"},
    {"plugin", 0, "FILE.so", "load a strategy from a shared object"},
    {"no-assign", 0, nullptr, "do not assign registers: no moves, regs_used and stack_bytes"},
    {"verify", 0, "exec", "run the allocated code, and compare what it writes with its input"},
    {},
};

const struct flag subject_flags[] = {
    {"stage", 0, "STAGE", "the shader of this stage, where the file has several"},
    {"entry", 0, "NAME", "the entry point of this name"},
    {"cell", 0, "ID", "in place of a file: the shader and configuration of this row of `results`"},
    {"db", 0, "FILE", "the database of --cell (default: " DEFAULT_DATABASE ")"},
    {TIMEOUT_FLAG},
    {MEMORY_FLAG},
    {},
};

static bool load_file(const struct arguments *arguments, struct study *study,
                      struct subject *subject, struct error *error)
{
    struct arena *arena = arguments->arena;
    struct imported_shader shader;
    study->import.entry = flag_value(arguments, "entry");
    if (!import_one(arena, arguments->operands.items[0], &study->import, &shader, error))
        return false;
    /* Through its text, as in a sweep. */
    struct buffer text = {.arena = arena};
    sir_print(&text, shader.function, nullptr, SIR_GIVEN_FREQUENCIES);
    function_free(shader.function);
    subject->name = shader.name;
    subject->pipeline = pipeline_new(shader.name, buffer_bytes(&text), shader.sidecar, error);
    subject->configuration = configuration_default(&study->catalogue);
    return subject->pipeline != nullptr;
}

static bool load_cell(const struct arguments *arguments, row_id id, struct study *study,
                      struct subject *subject, struct error *error)
{
    struct store *store = store_open(database_path(arguments), STORE_READ, error);
    struct stored_result result;
    struct stored_function function;
    bool ok =
        store && store_get_result(store, arguments->arena, id, &result, error) &&
        store_get_function(store, arguments->arena, result.cell.function_id, &function, error);
    store_close(store);
    if (!ok)
        return false;
    if (subject->strategy_given) {
        result.configuration.axes[AXIS_STRATEGY] = study->axes[AXIS_STRATEGY].items[0].value;
        result.configuration.outside = false;
    }
    struct trial trial = {};
    if (!trial_from_stored(&study->catalogue, &result.configuration, &trial, error))
        return false;
    subject->name = result.shader.name;
    subject->strategy_given = true;
    subject->configuration = trial.configuration;
    subject->measures.assign =
        subject->measures.verify || (subject->measures.assign && trial.measures.assign);
    subject->measures.verify =
        subject->measures.assign && (subject->measures.verify || trial.measures.verify);
    subject->pipeline = pipeline_from_stored(subject->name, &function, error);
    return subject->pipeline != nullptr;
}

static bool check_usage(const struct arguments *arguments, const struct study *study, bool has_cell,
                        struct error *error)
{
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        if (study->axes[axis].count > 1)
            return fail(error, "%s takes one value of --%s; `run` takes several",
                        arguments->command->name, axis_columns[axis].option);
    if (has_cell == (arguments->operands.count > 0))
        return fail(error, "%s needs either a file or --cell ID", arguments->command->name);
    const struct import_options *options = &study->import;
    return !has_cell ||
           !(options->defines.count || options->constants.count ||
             study->axes[AXIS_VALUE_NUMBERING].count) ||
           fail(error,
                "the shader of --cell is imported already, so options of import cannot apply");
}

static bool apply_axes(struct study *study, struct configuration *configuration,
                       struct error *error)
{
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        if (study->axes[axis].count && !configuration_set(&study->catalogue, configuration, axis,
                                                          study->axes[axis].items[0].value, error))
            return false;
    if (study->axes[AXIS_SCALAR_REGS].count && configuration->scalar_regs &&
        !has_two_files(configuration->target))
        return fail(error, NO_SCALAR_FILE);
    return configuration_fits_target(configuration, error);
}

enum exit_status subject_load(const struct arguments *arguments, struct subject *subject,
                              struct error *error)
{
    *subject = (struct subject){};
    struct study study;
    setting_array settings = settings_from_flags(arguments);
    if (!study_read(arguments->arena, &settings, &study, error))
        return status_of_refusal(&study);
    const char *cell = flag_value(arguments, "cell");
    uint64_t id = 0;
    if (cell && !parse_unsigned(cell, 1, INT64_MAX, &id)) {
        error_set(error, nullptr, 0, "--cell takes an id from the view `results`, not '%s'", cell);
        return EXIT_USAGE;
    }
    if (!check_usage(arguments, &study, cell != nullptr, error))
        return EXIT_USAGE;
    subject->measures = study.measures;
    subject->strategy_given = study.axes[AXIS_STRATEGY].count > 0;
    if (!(cell ? load_cell(arguments, (row_id)id, &study, subject, error)
               : load_file(arguments, &study, subject, error)))
        return EXIT_FAILED;
    if (!apply_axes(&study, &subject->configuration, error))
        return EXIT_USAGE;
    subject->catalogue = study.catalogue;
    if (pipeline_resolve_regs(subject->pipeline, &subject->configuration, error))
        subject->prepared = pipeline_prepare(subject->pipeline, &subject->configuration, error);
    if (!subject->prepared)
        error_set(error, subject->name, 0, "%s", error->message);
    return subject->prepared ? EXIT_OK : EXIT_FAILED;
}

void subject_free(struct subject *subject)
{
    pipeline_free(subject->pipeline);
    subject->pipeline = nullptr;
}

bool subject_has_regs(const struct subject *subject, struct error *error)
{
    return subject->configuration.regs || fail(error, "--regs K is needed");
}

enum exit_status subject_measure(const struct arguments *arguments, const struct subject *subject,
                                 struct cell *cell, struct error *error)
{
    *cell = (struct cell){};
    if (!subject_has_regs(subject, error))
        return EXIT_USAGE;
    if (cell_measure(arguments->arena, subject->pipeline, &subject->configuration,
                     &subject->measures, cell))
        return EXIT_OK;
    error_set(error, subject->name, 0, "%s: %s", subject->configuration.spiller->choice.name,
              cell->why.message);
    return EXIT_FAILED;
}
