#include "harness/cli/subject.h"
#include "harness/cli/sweeping.h"
#include "harness/sweep/sweep.h"
#include "results/report.h"
#include "util/file.h"

#include <inttypes.h>
#include <stdio.h>
#include <unistd.h>

constexpr int MAX_EXPERIMENT_BYTES = 16 << 20;
constexpr int MAX_SHARDS = 100000;

static const struct flag run_flags[] = {
    {"db", 0, "FILE", "the database (default: " DEFAULT_DATABASE ")"},
    {"experiment", 'e', "FILE.ini", "take settings from a file; flags and paths replace its own"},
    {"dry-run", 0, nullptr, "import, count the cells and store nothing"},
    {"check-settings", 0, nullptr, "only check the flags and the experiment file"},
    {"force", 0, nullptr, "import and measure again what the database has"},
    {"shard", 0, "I/N", "run the I-th of N parts, from 1, for `merge`"},
    {"no-execute", 0, nullptr, "do not run the shaders: no executed_spills and executed_fills"},
    {"curves", 0, "peaks|full", "keep the peaks of 256 stretches (default), or every point"},
    {"repeat", 0, "N", "store the least CPU time of N runs"},
    {},
};

static const struct flag filter_flags[] = {
    {"match", 0, "PATTERN", "only shaders whose name, or a part of it, matches"},
    {"exclude", 0, "PATTERN", "leave out those that match"},
    {"stage", 0, "STAGE,...", "only these stages"},
    {"min-instructions", 0, "N", "only shaders of at least this size"},
    {"max-instructions", 0, "N", "only shaders of at most this size"},
    {"min-pressure", 0, "N", "only shaders with at least this pressure, as imported"},
    {"max-pressure", 0, "N", "only shaders with at most this pressure, as imported"},
    {"sample", 0, "N", "only a random N of the rest"},
    {"seed", 0, "N", "the sample's seed (default: 1)"},
    {},
};

static bool flag_shard(const struct arguments *arguments, struct sweep *sweep, struct error *error)
{
    const char *text = flag_value(arguments, "shard");
    if (!text)
        return true;
    string_array parts = text_split(arguments->arena, text, "/");
    uint64_t shard = 0, count = 0;
    if (parts.count != 2 || !parse_unsigned(parts.items[1], 1, MAX_SHARDS, &count) ||
        !parse_unsigned(parts.items[0], 1, count, &shard))
        return fail(error, "--shard takes I/N with I from 1 to N, such as 2/8, not '%s'", text);
    sweep->shard = (uint32_t)shard;
    sweep->shard_count = (uint32_t)count;
    return true;
}

static enum exit_status read_study(const struct arguments *arguments, struct study *study,
                                   trial_array *trials, struct error *error)
{
    struct arena *arena = arguments->arena;
    setting_array settings = settings_with_paths(arguments);
    const char *path = flag_value(arguments, "experiment");
    struct bytes text;
    if (flag_values(arguments, "experiment").count > 1) {
        error_set(error, nullptr, 0, "a run takes one --experiment");
        return EXIT_USAGE;
    }
    if (path && !(file_read(arena, path, MAX_EXPERIMENT_BYTES, &text, error) &&
                  experiment_read(arena, path, text, &settings, error)))
        return EXIT_FAILED;
    return study_read(arena, &settings, study, error) && study_trials(study, trials, error)
               ? EXIT_OK
               : status_of_refusal(study);
}

static bool print_outcome(const struct sweep *sweep, const struct sweep_outcome *outcome,
                          struct error *error)
{
    printf("%u shader%s under %u configuration%s: %" PRIu64 " cell%s", outcome->shaders,
           plural(outcome->shaders), sweep->trials.count, plural(sweep->trials.count),
           outcome->cells, plural(outcome->cells));
    if (sweep->shard)
        printf(" in shard %u/%u", sweep->shard, sweep->shard_count);
    if (!sweep->dry_run)
        printf(", %" PRIu64 " measured now and %" PRIu64 " found in the database",
               outcome->measured, outcome->cells - outcome->measured);
    if (outcome->duplicates)
        printf("; %u identical shader%s left out", outcome->duplicates,
               plural(outcome->duplicates));
    puts(".");
    if (sweep->dry_run || sweep->shard || !outcome->shaders)
        return true;
    struct buffer report = {.arena = sweep->arena};
    if (!report_run(sweep->store, outcome->run, &report, error))
        return false;
    printf("\n%s", buffer_bytes(&report).data);
    return true;
}

static bool check_outcome(const struct sweep_outcome *outcome, struct error *error)
{
    struct arena scratch = {};
    struct buffer text = {.arena = &scratch};
    if (outcome->failed_imports)
        buffer_printf(&text, "; %u input%s failed to import", outcome->failed_imports,
                      plural(outcome->failed_imports));
    if (outcome->failed_cells)
        buffer_printf(&text, "; %" PRIu64 " cell%s failed", outcome->failed_cells,
                      plural(outcome->failed_cells));
    if (outcome->faults.count)
        buffer_printf(&text, "; fault: %u cell%s cost less than a proven lower bound",
                      outcome->faults.count, plural(outcome->faults.count));
    if (outcome->run && outcome->failures.count < outcome->failed_imports + outcome->failed_cells)
        buffer_puts(&text, "; the views `shaders` and `results` have every message");
    bool clean = !text.size || fail(error, "%s", text.data + 2);
    arena_free(&scratch);
    return clean;
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    struct study study;
    struct sweep sweep = {.arena = arguments->arena,
                          .study = &study,
                          .command = arguments->command_line,
                          .force = flag_value(arguments, "force") != nullptr,
                          .dry_run = flag_value(arguments, "dry-run") != nullptr,
                          .progress = terminal_progress()};
    if (!flag_jobs(arguments, &sweep.jobs, error) || !flag_shard(arguments, &sweep, error))
        return EXIT_USAGE;
    enum exit_status status = read_study(arguments, &study, &sweep.trials, error);
    if (status != EXIT_OK || flag_value(arguments, "check-settings"))
        return status;
    const char *database = database_path(arguments);
    if (!sweep.dry_run || access(database, F_OK) == 0) {
        sweep.store = store_open(database, sweep.dry_run ? STORE_READ : STORE_WRITE, error);
        if (!sweep.store)
            return EXIT_FAILED;
    }
    struct sweep_outcome outcome;
    bool ok = sweep_run(&sweep, &outcome, error) && print_outcome(&sweep, &outcome, error);
    store_close(sweep.store);
    print_errors(outcome.failures);
    print_errors((string_array){outcome.faults.items,
                                MIN(outcome.faults.count, (uint32_t)MAX_LISTED_FAILURES), 0});
    return ok && check_outcome(&outcome, error) ? EXIT_OK : EXIT_FAILED;
}

const struct command run_command = {
    .name = "run",
    .operands = "[PATH...]",
    .most_operands = UINT32_MAX,
    .summary = "Measure strategies on shaders, store every cell and print the report",
    .details =
        "A path is a shader or a folder; with none, the built-in shaders run. Each option of a\n"
        "configuration takes a list and may be repeated, and every combination is measured.\n"
        "With no --strategy the defaults of `list strategies` run. With no --regs, k is each\n"
        "occupancy step of the target, or 16,24,32,48,64 on generic. Run again, it measures\n"
        "only what is missing.",
    .example = "run shaders/ --strategy 'braun-hack:store=late|cheaper' --strategy linear-scan "
               "--regs 16..64:16",
    .flags = {configuration_flags, run_flags, worker_flags, filter_flags},
    .run = run,
};
