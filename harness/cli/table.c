#include "harness/cli/reporting.h"

static const struct table_kind *find_table(const char *name, struct error *error)
{
    static const struct table_kind *const kinds[] = {
        &headline_table,   &ranking_table,     &gap_table,    &strategies_table,  &cycles_table,
        &braun_hack_table, &loop_header_table, &corpus_table, &calibration_table,
    };
    const char *names[COUNT_OF(kinds)];
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        names[i] = kinds[i]->name;
    uint32_t found = names_find(NAMES_OF(names), "table", name, error);
    return found == NONE ? nullptr : kinds[found];
}

static enum exit_status answer(const struct arguments *arguments, const struct question *question,
                               struct error *error)
{
    struct document document = {.arena = arguments->arena};
    add_origin(&document, question->selection);
    if (!find_table(arguments->operands.items[0], error)->add(&document, question, error))
        return EXIT_FAILED;
    add_time_limits(&document, question->selection);
    return write_document(arguments, &document, error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    const struct table_kind *kind = find_table(arguments->operands.items[0], error);
    bool ratios = kind == &headline_table || kind == &ranking_table;
    return kind && check_question_flags(arguments, ratios || kind == &loop_header_table, ratios,
                                        error)
               ? answer_question(arguments, kind->figures, answer, error)
               : EXIT_USAGE;
}

const struct command table_command = {
    .name = "table",
    .operands = "NAME",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Write one table as text, Markdown, CSV or LaTeX",
    .details = "Tables:\n"
               "  headline     a row for each strategy and a column for each k\n"
               "  ranking      the strategies at each k, with their totals\n"
               "  gap          each strategy's distance to the optimum\n"
               "  strategies   the same with time per instruction\n"
               "  cycles       the k with the fewest cycles for each strategy\n"
               "  braun-hack   Braun and Hack's comparison, beside their figures\n"
               "  loop-header  from braun-hack to hack-thesis, one option at a time\n"
               "  calibration  our registers and cycles against RADV's, after `calibrate`\n"
               "  corpus       the shaders by application",
    .example = "table gap --regs 24 -o gap.tex",
    .flags = {document_flags, question_flags, selection_flags},
    .run = run,
};
