#include "harness/cli/reporting.h"
#include "harness/cli/sweeping.h"
#include "harness/peers/radv.h"
#include "harness/sweep/sweep.h"
#include "results/calibration.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define DEFAULT_TARGET "amd-rdna2-wave64"

constexpr int DRIVER_SECONDS = 300;

static const struct flag flags[] = {
    {"target", 't', "T", "an amd-* target, or FILE.ini with --family (" DEFAULT_TARGET ")"},
    {"family", 0, "CHIP", "the chip, as RADV_FORCE_FAMILY names it (by the target)"},
    {"schedule", 0, "S", "the order of our instructions (source)"},
    {"define", 'D', "NAME[=VALUE]", "define a macro for GLSL"},
    {"include", 'I', "FOLDER", "search a folder for #include"},
    {"constant", 0, "ID=VALUE", "set a specialization constant"},
    {"match", 0, "PATTERN", "only shaders whose name, or a part of it, matches"},
    {"exclude", 0, "PATTERN", "leave out those that match"},
    {"db", 0, "FILE", "the database (default: " DEFAULT_DATABASE ")"},
    {"force", 0, nullptr, "measure and compile again what the database has"},
    {"jobs", 'j', "N", "worker processes (default: one for each core)"},
    {"timeout", 0, "SECONDS", "the most CPU time for a shader in the driver (default: 300)"},
    {},
};

static const struct study_setting defaults[] = {
    {"target", .value = DEFAULT_TARGET},
    {"strategy", .value = "braun-hack"},
    {"regs", .value = "256"},
    {"stage", .value = "comp"},
    {"schedule", .value = "source"},
    {"execute", .value = "off"},
};

static const char *family_of(const char *target)
{
    static const char *const families[][2] = {{"amd-gcn", "vega10"}, {"amd-rdna2", "navi21"}};
    for (size_t i = 0; i < COUNT_OF(families); i++)
        if (strncmp(target, families[i][0], strlen(families[i][0])) == 0 && !strpbrk(target, "./"))
            return families[i][1];
    return nullptr;
}

static enum exit_status read_study(const struct arguments *arguments, struct study *study,
                                   trial_array *trials, struct error *error)
{
    struct arena *arena = arguments->arena;
    setting_array settings = settings_with_paths(arguments);
    for (size_t i = 0; i < COUNT_OF(defaults); i++)
        if (!settings_have(&settings, defaults[i].name))
            array_push(arena, &settings, defaults[i]);
    if (!study_read(arena, &settings, study, error) || !study_trials(study, trials, error))
        return status_of_refusal(study);
    return trials->count == 1 || fail(error, "calibrate takes one target and one schedule")
               ? EXIT_OK
               : EXIT_USAGE;
}

static bool plan_survey(const struct arguments *arguments, const struct sweep *sweep,
                        struct radv_survey *survey, struct error *error)
{
    const struct configuration *configuration = &sweep->trials.items->configuration;
    const char *target = configuration_get(sweep->arena, configuration, AXIS_TARGET);
    const char *family = flag_value(arguments, "family");
    double seconds = sweep->study->measures.seconds;
    *survey =
        (struct radv_survey){.arena = sweep->arena,
                             .family = family ? family : family_of(target),
                             .lanes = configuration->target->lanes,
                             .target = target,
                             .import = sweep->study->import,
                             .jobs = sweep->jobs,
                             .seconds = seconds > 0 ? (uint32_t)ceil(seconds) : DRIVER_SECONDS,
                             .force = sweep->force,
                             .progress = sweep->progress};
    if (!survey->family)
        return fail(error, "which chip is the target '%s'? Give --family, such as navi21 or vega10",
                    target);
    return true;
}

static bool print_table(const struct sweep *sweep, const char *database, row_id run,
                        struct error *error)
{
    struct filter filter = {.run = run, .figures = calibration_table.figures};
    struct selection selection;
    struct question question = {.selection = &selection, .database = database};
    struct document document = {.arena = sweep->arena};
    if (!select_cells(sweep->arena, sweep->store, &filter, &selection, error) ||
        !calibration_table.add(&document, &question, error))
        return false;
    struct buffer out = {.arena = sweep->arena};
    document_write(&document, FORMAT_TEXT, &out, &out);
    printf("\n%s", out.data);
    return true;
}

static bool calibrate(struct sweep *sweep, struct radv_survey *survey, const char *database,
                      struct error *error)
{
    struct sweep_outcome outcome;
    bool stored =
        sweep_run(sweep, &outcome, error) && radv_survey(survey, sweep->store, outcome.run, error);
    print_errors(outcome.failures);
    if (!stored)
        return false;
    printf("%u compute shader%s: RADV compiled %u now, %u were in the database, and %u failed.\n",
           outcome.shaders, plural(outcome.shaders), survey->compiled, survey->found,
           survey->failed);
    uint64_t failed = outcome.failed_imports + outcome.failed_cells + survey->failed;
    return print_table(sweep, database, outcome.run, error) &&
           (!failed || fail(error, "%s failed; the views `shaders`, `results` and `radv` say why",
                            counted(sweep->arena, failed, "shader")));
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    struct study study;
    struct sweep sweep = {.arena = arguments->arena,
                          .study = &study,
                          .command = arguments->command_line,
                          .force = flag_value(arguments, "force") != nullptr,
                          .progress = terminal_progress()};
    struct radv_survey survey;
    if (!flag_jobs(arguments, &sweep.jobs, error))
        return EXIT_USAGE;
    enum exit_status status = read_study(arguments, &study, &sweep.trials, error);
    if (status != EXIT_OK)
        return status;
    if (!plan_survey(arguments, &sweep, &survey, error))
        return EXIT_USAGE;
    if (!radv_identify(&survey, error))
        return EXIT_FAILED;
    sweep.store = store_open(database_path(arguments), STORE_WRITE, error);
    bool done = sweep.store && calibrate(&sweep, &survey, database_path(arguments), error);
    store_close(sweep.store);
    return done ? EXIT_OK : EXIT_FAILED;
}

const struct command calibrate_command = {
    .name = "calibrate",
    .operands = "[PATH...]",
    .most_operands = UINT32_MAX,
    .summary = "Hold our registers and cycles against those of RADV, Mesa's driver for AMD GPUs",
    .details =
        "Each compute shader is measured at 256 registers and compiled by the driver, which\n"
        "needs no GPU (Debian's mesa-vulkan-drivers). `table calibration` and `plot "
        "calibration`\nshow the latest such run.",
    .example = "calibrate shaders/ --target amd-gcn",
    .flags = {flags},
    .run = run,
};
