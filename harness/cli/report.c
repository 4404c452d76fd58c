#include "results/report.h"
#include "harness/cli/reporting.h"

static const struct flag flags[] = {
    {"html", 0, NULL, "write one self-contained page with tables, plots and curves"},
    {0},
};

static enum exit_status answer(const struct arguments *arguments, const struct question *question,
                               struct error *error)
{
    struct document document = {.arena = arguments->arena};
    if (!add_report(&document, question, error))
        return EXIT_FAILED;
    return write_document(arguments, &document, error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    return answer_question(arguments, report_figures(), answer, error);
}

const struct command report_command = {
    .name = "report",
    .operands = "",
    .summary = "Rank the strategies at each k",
    .details = METRIC_HELP,
    .example = "report --regs 24,32 --metric cost",
    .flags = {flags, document_flags, question_flags, selection_flags},
    .run = run,
};
