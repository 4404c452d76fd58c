#include "results/report.h"

uint64_t report_figures(void)
{
    return ranking_table.figures | gap_table.figures | cycles_table.figures | BIT(FIGURE_EXECUTED);
}

static bool scalars_spill(const struct selection *selection)
{
    group_array all = group_columns(selection, ~UINT64_C(0));
    return all.count && greatest_of(selection, all.items, METRIC_SCALAR_TRAFFIC) > 0;
}

/* Beside traffic, the headline of another figure, unless the baseline is a peer that lacks it. */
static bool add_other_headline(struct document *document, const struct question *question,
                               uint32_t figure, struct error *error)
{
    struct question other = *question;
    struct error no_baseline;
    other.figure = figure;
    return question->figure != METRIC_TRAFFIC || !selection_has(question->selection, figure) ||
           !check_baseline(&other, &no_baseline) || headline_table.add(document, &other, error);
}

static bool add_headlines(struct document *document, const struct question *question,
                          struct error *error)
{
    add_origin(document, question->selection);
    return !question->selection->shaders.count ||
           (headline_table.add(document, question, error) &&
            (!scalars_spill(question->selection) ||
             add_other_headline(document, question, METRIC_SCALAR_TRAFFIC, error)));
}

bool add_report(struct document *document, const struct question *question, struct error *error)
{
    const struct selection *selection = question->selection;
    const struct {
        bool wanted;
        const struct table_kind *kind;
    } parts[] = {
        {selection->shaders.count, &ranking_table},
        {selection_has(selection, METRIC_LOWER_BOUND), &gap_table},
        {selection_has(selection, METRIC_CYCLES) && selection->varying & BIT(AXIS_REGS),
         &cycles_table},
    };
    if (!add_headlines(document, question, error) ||
        !add_other_headline(document, question, FIGURE_EXECUTED, error))
        return false;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (parts[i].wanted && !parts[i].kind->add(document, question, error))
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
    if (!select_cells(out->arena, store, &filter, &selection, error) ||
        !add_headlines(&document, &question, error))
        return false;
    add_failures(&document, &selection);
    document_note(&document,
                  "`spillbench report` has the full tables, and `spillbench plot` draws.");
    document_write(&document, FORMAT_TEXT, out, nullptr);
    return true;
}
