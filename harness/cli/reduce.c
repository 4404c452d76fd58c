#include "harness/reduce/reduce.h"

#include "harness/cli/subject.h"
#include "harness/sweep/study.h"

#include <string.h>

static const struct flag reduce_flags[] = {
    {"against", 0, "S", "keep it costing more than this strategy, in place of failing"},
    {"lower-regs", 0, nullptr, "let k fall too, which leaves a smaller function"},
    {"output", 'o', "FILE", "write to a file"},
    {},
};

static enum exit_status reduce_subject(const struct arguments *arguments, struct subject *subject,
                                       struct error *error)
{
    struct reduction reduction = {{subject->configuration, subject->measures},
                                  .lower_regs = flag_value(arguments, "lower-regs") != nullptr};
    const char *against = flag_value(arguments, "against");
    if (against)
        reduction.rival = catalogue_spiller(&subject->catalogue, against, error);
    if ((against && !reduction.rival) || !subject_has_regs(subject, error))
        return EXIT_USAGE;
    struct buffer out = {.arena = arguments->arena}, flags = {.arena = arguments->arena};
    if (!reduce_function(&reduction, subject->prepared->scheduled, &out, error))
        return EXIT_FAILED;
    trial_print_flags(&flags, &reduction.trial);
    buffer_printf(&out, "# to repeat: spillbench spill FILE%.*s\n", (int)strcspn(flags.data, "\n"),
                  flags.data);
    return write_output(arguments, buffer_bytes(&out), error);
}

static enum exit_status reduce(const struct arguments *arguments, struct error *error)
{
    struct subject subject;
    enum exit_status status = subject_load(arguments, &subject, error);
    if (status == EXIT_OK)
        status = reduce_subject(arguments, &subject, error);
    subject_free(&subject);
    return status;
}

const struct command reduce_command = {
    .name = "reduce",
    .operands = "FILE",
    .most_operands = 1,
    .summary = "Shrink a shader to a few lines on which a strategy still fails, or still loses",
    .details = "It prints a .sir function, with a comment that gives the flags to run it with.",
    .example = "reduce blur.frag --plugin mine.so --strategy mine --against braun-hack --regs 24 "
               "--lower-regs",
    .flags = {configuration_flags, subject_flags, reduce_flags},
    .run = reduce,
};
