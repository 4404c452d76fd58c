#include "harness/explain/explain.h"

#include "harness/cli/subject.h"

static const struct flag explain_flags[] = {
    {"summary", 0, nullptr, "leave out the listing"},
    {"output", 'o', "FILE", "write to a file"},
    {},
};

static void explain_file(const struct explanation *explanation, const struct cell *cell,
                         bool summary)
{
    if (!summary) {
        explain_listing(explanation, cell);
        buffer_puts(explanation->out, "\n");
    }
    explain_costs(explanation, cell);
}

static enum exit_status explain_subject(const struct arguments *arguments,
                                        const struct subject *subject, struct error *error)
{
    const struct configuration *configuration = &subject->configuration;
    struct buffer out = {.arena = arguments->arena};
    struct explanation explanation =
        explanation_new(&out, subject->pipeline, configuration, subject->prepared,
                        arguments->operands.count ? arguments->operands.items[0] : nullptr);
    buffer_printf(&out, "%s: %s on %s", subject->name, configuration->spiller->choice.name,
                  configuration->target->name);
    if (configuration->regs)
        buffer_printf(&out, ", k = %u", configuration->regs);
    buffer_printf(&out, ", schedule %s, remat %s\n", schedule_names[configuration->schedule],
                  remat_level_names[configuration->remat]);
    explain_assumptions(&explanation);
    buffer_puts(&out, "\n");

    enum exit_status status = EXIT_OK;
    if (configuration->regs) {
        struct cell cell;
        if ((status = subject_measure(arguments, subject, &cell, error)) != EXIT_OK)
            return status;
        bool summary = flag_value(arguments, "summary");
        if (cell.prepared->wave) {
            struct explanation scalars = explanation_of_scalars(&explanation);
            buffer_printf(&out, "== Scalar registers, on the linear graph: k = %u ==\n\n",
                          cell.scalar.allocation.regs);
            explain_file(&scalars, &cell, summary);
            buffer_printf(&out, "\n== Vector registers: k = %u, as spilled scalars take %u ==\n\n",
                          cell.vector.allocation.regs, cell.code.lane_regs);
        }
        explain_file(&explanation, &cell, summary);
    } else if (!explain_budgets(&explanation, &subject->measures, error)) {
        status = EXIT_FAILED;
    }
    enum exit_status written = write_output(arguments, buffer_bytes(&out), error);
    return MAX(status, written);
}

static enum exit_status explain(const struct arguments *arguments, struct error *error)
{
    struct subject subject;
    enum exit_status status = subject_load(arguments, &subject, error);
    if (status == EXIT_OK)
        status = explain_subject(arguments, &subject, error);
    subject_free(&subject);
    return status;
}

const struct command explain_command = {
    .name = "explain",
    .operands = "FILE",
    .most_operands = 1,
    .summary = "Show why a shader spills, and what each register budget costs it",
    .details =
        "With --regs: the code with its pressure, live ranges, edits and source lines, then\n"
        "the values and lines that cost most. Without: traffic, waves and cycles by budget.",
    .example = "explain blur.frag --strategy braun-hack --regs 24",
    .flags = {configuration_flags, subject_flags, explain_flags},
    .run = explain,
};
