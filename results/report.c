#include "results/report.h"

uint64_t report_figures(void)
{
    return ranking_table.figures | gap_table.figures | cycles_table.figures | BIT(FIGURE_EXECUTED);
}

bool add_report(struct document *document, const struct question *question, struct error *error)
{
    const struct selection *selection = question->selection;
    struct question executed = *question;
    executed.figure = FIGURE_EXECUTED;
    struct error no_baseline; /* A peer has no executed figures. */
    const struct {
        bool wanted;
        const struct table_kind *kind;
        const struct question *question;
    } parts[] = {
        {selection->shaders.count, &headline_table, question},
        {selection->shaders.count, &ranking_table, question},
        {selection_has(selection, METRIC_LOWER_BOUND), &gap_table, question},
        {selection_has(selection, FIGURE_EXECUTED) && question->figure == METRIC_TRAFFIC &&
             check_baseline(&executed, &no_baseline),
         &headline_table, &executed},
        {selection_has(selection, METRIC_CYCLES) && selection->varying & BIT(AXIS_REGS),
         &cycles_table, question},
    };
    add_origin(document, selection);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].wanted && !parts[i].kind->add(document, parts[i].question, error))
            return false;
    add_failures(document, selection);
    add_duplicates(document, selection);
    return true;
}

bool report_run(struct store *store, row_id run, struct buffer *out, struct error *error)
{
    struct filter filter = {.run = run, .figures = headline_table.figures | BIT(METRIC_TRAFFIC)};
    struct selection selection;
    struct question question = {
        .selection = &selection, .figure = METRIC_TRAFFIC, .across = BIT(AXIS_STRATEGY)};
    struct document document = {.arena = out->arena};
    if (!select_cells(out->arena, store, &filter, &selection, error))
        return false;
    add_origin(&document, &selection);
    if (!headline_table.add(&document, &question, error))
        return false;
    add_failures(&document, &selection);
    document_note(&document,
                  "`spillbench report` has the full tables, and `spillbench plot` draws.");
    document_write(&document, FORMAT_TEXT, out, NULL);
    return true;
}
