#include "harness/cli/subject.h"
#include "util/file.h"

#include <stdio.h>
#include <string.h>

struct plans {
    const char *path;
    struct bytes text;
    struct cell cell; /* takes the plans */
    struct plan_lines lines[REGISTER_CLASS_COUNT];
};

static bool read_for(struct arena *arena, const struct prepared *prepared, struct plans *plans,
                     struct error *error)
{
    struct bytes vector = plans->text, scalar;
    return (!prepared->wave ||
            (sir_split_pair(arena, plans->path, plans->text, &vector, &scalar, error))) &&
           sir_read_plan(arena, prepared->function, plans->path, vector,
                         &plans->cell.vector.answer.plan, &plans->lines[REGISTER_VECTOR], error) &&
           (!prepared->wave ||
            sir_read_plan(arena, prepared->wave->files[REGISTER_SCALAR], plans->path, scalar,
                          &plans->cell.scalar.answer.plan, &plans->lines[REGISTER_SCALAR], error));
}

/* The plan may be for the original's own order, or for the one that `spill` would give it. */
static const struct prepared *read_plans(const struct arguments *arguments,
                                         const struct subject *subject, struct plans *plans,
                                         struct error *error)
{
    struct arena *arena = arguments->arena;
    if (!file_read(arena, plans->path, MAX_FILE_BYTES, &plans->text, error))
        return nullptr;
    if (read_for(arena, subject->prepared, plans, error))
        return subject->prepared;
    if (flag_value(arguments, "schedule") || flag_value(arguments, "cell"))
        return nullptr;
    struct configuration unscheduled = subject->configuration;
    unscheduled.schedule = SCHEDULE_SOURCE;
    struct error other;
    const struct prepared *prepared = pipeline_prepare(subject->pipeline, &unscheduled, &other);
    if (prepared && read_for(arena, prepared, plans, &other))
        return prepared;
    /* The order that matched for longer is the one that was meant. */
    size_t line_at = strlen(plans->path) + 1;
    if (strverscmp(other.message + MIN(line_at, strlen(other.message)),
                   error->message + MIN(line_at, strlen(error->message))) > 0)
        *error = other;
    return nullptr;
}

static void print_counts(const char *label, const struct spilling *spilling)
{
    const struct plan_counts *counts = &spilling->counts;
    printf("%s: spills=%u fills=%u remats=%u slot_copies=%u weighted_spills=%.15g "
           "weighted_fills=%.15g traffic=%.15g cost=%.15g pressure_after=%u\n",
           label, counts->spills, counts->fills, counts->remats, counts->slot_copies,
           counts->weighted_spills, counts->weighted_fills, counts->traffic, counts->cost,
           spilling->residency.peak);
}

static bool judge(const struct arguments *arguments, const struct subject *subject,
                  const char *path, struct error *error)
{
    struct plans plans = {.path = path};
    struct cell *cell = &plans.cell;
    const struct prepared *prepared = read_plans(arguments, subject, &plans, error);
    if (!prepared)
        return false;
    if (!cell_check(arguments->arena, prepared, &subject->configuration, path, plans.lines, cell)) {
        *error = cell->why;
        return false;
    }
    print_counts("ok", &cell->vector);
    if (prepared->wave) {
        print_counts("scalars", &cell->scalar);
        printf("vector_regs=%u scalar_regs=%u\n", cell->vector.allocation.regs,
               cell->scalar.allocation.regs);
    }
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
