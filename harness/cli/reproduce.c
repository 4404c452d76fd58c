#include "harness/sweep/reproduce.h"

#include "harness/cli/sweeping.h"

#include <inttypes.h>
#include <stdio.h>

static const struct flag reproduce_flags[] = {
    {"plugin", 0, "FILE.so", "load a plugin that the study used"},
    {"strategy", 's', "exec:COMMAND", "allow a command that the study used to run"},
    {},
};

static bool print_reproduction(const struct reproduction *r, struct error *error)
{
    for (uint32_t i = 0; i < r->differences.count; i++)
        puts(r->differences.items[i]);
    printf("%" PRIu64 " cell%s measured again: %" PRIu64 " equal, %" PRIu64 " different",
           r->compared, plural(r->compared), r->compared - r->differing, r->differing);
    if (r->time_limited)
        printf(" (%" PRIu64 " under a time limit)", r->time_limited);
    puts(".");
    if (r->peers)
        printf("Left out: %" PRIu64 " cell%s of peers, measured outside the checker.\n", r->peers,
               plural(r->peers));
    if (r->other_code)
        puts("Some cells were made by another version of the program or of a strategy.");
    print_errors(r->obstacles);
    if (r->skipped)
        return fail(error, "%" PRIu64 " cell%s could not be measured again", r->skipped,
                    plural(r->skipped));
    return r->compared ? !r->differing : fail(error, "the study has no cells to measure again");
}

static enum exit_status reproduce(const struct arguments *arguments, struct error *error)
{
    struct study study;
    struct reproduction reproduction = {.study = &study, .progress = terminal_progress()};
    setting_array settings = settings_from_flags(arguments);
    if (!flag_jobs(arguments, &reproduction.jobs, error))
        return EXIT_USAGE;
    if (!study_read(arguments->arena, &settings, &study, error))
        return status_of_refusal(&study);
    reproduction.store = store_open(arguments->operands.items[0], STORE_READ, error);
    bool ok = reproduction.store && reproduce_study(&reproduction, error) &&
              print_reproduction(&reproduction, error);
    store_close(reproduction.store);
    return ok ? EXIT_OK : EXIT_FAILED;
}

const struct command reproduce_command = {
    .name = "reproduce",
    .operands = "STUDY.db",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Measure a study's cells again and list every difference, times aside",
    .details =
        "It needs no shader, compiler or target file, as the database holds the functions and "
        "targets,\n"
        "and it leaves the database as it is. The exit status is 1 unless every cell is equal.",
    .example = "reproduce study.db",
    .flags = {reproduce_flags, worker_flags},
    .run = reproduce,
};
