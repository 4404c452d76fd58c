#include "results/report.h"
#include "harness/cli/reporting.h"
#include "results/page/page.h"

static const struct flag flags[] = {
    {"html", 0, nullptr, "write one self-contained page with tables, plots and curves"},
    {},
};

static enum exit_status answer(const struct arguments *arguments, const struct question *question,
                               struct error *error)
{
    struct document document = {.arena = arguments->arena};
    if (!add_report(&document, question, error))
        return EXIT_FAILED;
    enum format format;
    if (!read_format(arguments, &format, error) || format != FORMAT_HTML)
        return write_document(arguments, &document, error);
    struct buffer page = {.arena = arguments->arena};
    return write_page(&page, &document, question, error)
               ? write_output(arguments, buffer_bytes(&page), error)
               : EXIT_FAILED;
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    enum format format;
    if (!read_format(arguments, &format, error))
        return EXIT_USAGE;
    uint64_t figures = report_figures() | (format == FORMAT_HTML ? page_figures() : 0);
    return answer_question(arguments, figures, answer, error);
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
