#include "harness/cli/subject.h"
#include "util/file.h"

#include <stdio.h>
#include <string.h>

/* The plan may be for the original's own order, or for the one that `spill` would give it. */
static const struct prepared *read_plan(const struct arguments *arguments,
                                        const struct subject *subject, const char *path,
                                        struct plan *plan, struct plan_lines *lines,
                                        struct error *error)
{
    struct arena *arena = arguments->arena;
    struct bytes text;
    if (!file_read(arena, path, MAX_FILE_BYTES, &text, error))
        return NULL;
    if (sir_read_plan(arena, subject->prepared->function, path, text, plan, lines, error))
        return subject->prepared;
    if (flag_value(arguments, "schedule") || flag_value(arguments, "cell"))
        return NULL;
    struct configuration unscheduled = subject->configuration;
    unscheduled.schedule = SCHEDULE_SOURCE;
    struct error other;
    const struct prepared *prepared = pipeline_prepare(subject->pipeline, &unscheduled, &other);
    if (prepared && sir_read_plan(arena, prepared->function, path, text, plan, lines, &other))
        return prepared;
    /* The order that matched for longer is the one that was meant. */
    size_t line_at = strlen(path) + 1;
    if (strverscmp(other.message + MIN(line_at, strlen(other.message)),
                   error->message + MIN(line_at, strlen(error->message))) > 0)
        *error = other;
    return NULL;
}

static bool judge(const struct arguments *arguments, const struct subject *subject,
                  const char *path, struct error *error)
{
    const struct configuration *configuration = &subject->configuration;
    struct plan plan;
    struct plan_lines lines;
    const struct prepared *prepared = read_plan(arguments, subject, path, &plan, &lines, error);
    if (!prepared)
        return false;
    struct check check = {.function = prepared->function,
                          .analyses = prepared->analyses,
                          .plan = &plan,
                          .regs = configuration->regs,
                          .remat = configuration->remat,
                          .path = path,
                          .lines = &lines};
    struct residency residency;
    if (!check_plan(arguments->arena, &check, &residency, error) ||
        !check_feasible(prepared, check.regs, error))
        return false;
    struct plan_counts counts = plan_count(check.function, &plan, get_home_slots(check.analyses),
                                           &configuration->target->prices, NULL);
    printf("ok: spills=%u fills=%u remats=%u slot_copies=%u weighted_spills=%.15g "
           "weighted_fills=%.15g traffic=%.15g cost=%.15g pressure_after=%u\n",
           counts.spills, counts.fills, counts.remats, counts.slot_copies, counts.weighted_spills,
           counts.weighted_fills, counts.traffic, counts.cost, residency.peak);
    return true;
}

static enum exit_status check(const struct arguments *arguments, struct error *error)
{
    struct arguments original = *arguments;
    const char *path = array_pop(&original.operands);
    struct subject subject;
    enum exit_status status = subject_load(&original, &subject, error);
    if (status == EXIT_OK && !subject_has_regs(&subject, error))
        status = EXIT_USAGE;
    if (status == EXIT_OK && !judge(arguments, &subject, path, error))
        status = EXIT_FAILED;
    subject_free(&subject);
    return status;
}

const struct command check_command = {
    .name = "check",
    .operands = "ORIGINAL SPILLED.sir",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "Check a plan against its function, and count it",
    .details =
        "SPILLED.sir must be the original with edits and memory phis, and nothing else changed.\n"
        "Without --schedule it may have the original's order or that of the default schedule.",
    .example = "check blur.sir blur-spilled.sir --regs 24",
    .flags = {configuration_flags, subject_flags},
    .run = check,
};
