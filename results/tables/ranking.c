/* The ranking at each k, and the k with the fewest cycles. */
#include "results/tables/tables.h"

#include <math.h>

/* Totals that stand beside the ranked figure, over the same shaders. */
static const uint32_t beside[] = {METRIC_SPILLS, METRIC_FILLS, METRIC_REMATS, METRIC_CYCLES};
#define BESIDE (BIT(METRIC_SPILLS) | BIT(METRIC_FILLS) | BIT(METRIC_REMATS) | BIT(METRIC_CYCLES))

static void rank_group(struct table *table, struct notes *notes, struct group group,
                       const struct question *question)
{
    const struct selection *selection = notes->selection;
    uint32_t figure = question->figure;
    struct sample sample = sample_of(selection, &group, figure, DROP_ZEROS);
    note_sample(notes, &group, &sample, figure);
    if (!sample.shaders.count)
        return;
    rank_columns(selection, &group, sample.shaders, figure);
    const struct column *base = baseline_or_first(question, &group);
    table_rule(table);
    for (uint32_t i = 0; i < group.columns.count; i++) {
        const struct column *column = group.columns.items[i];
        const char *label = column_label(selection, &group, column);
        struct ratio ratio =
            ratio_of(selection, sample.shaders, column->figures[figure], base->figures[figure]);
        note_disagreement(notes, &group, label, column_label(selection, &group, base), ratio,
                          figure);
        table_text(table, group.label);
        table_text(table, label);
        table_ratio(table, ratio.mean);
        table_ratio(table, ratio.totals);
        table_number(table, total_of(column->figures[figure], sample.shaders));
        for (size_t j = 0; j < COUNT_OF(beside); j++)
            if (beside[j] != figure)
                table_number(table, total_of(column->figures[beside[j]], sample.shaders));
        table_number(table, sample.shaders.count);
    }
}

static bool add_ranking(struct document *document, const struct question *question,
                        struct error *error)
{
    const struct selection *selection = question->selection;
    const struct metric_column *ranked = figure_column(question->figure);
    if (!require_figure(question, error))
        return false;
    document_heading(document, "Strategies by %s (%s), best first", ranked->name, ranked->unit);
    struct buffer headers = {.arena = document->arena};
    buffer_printf(&headers, "budget|strategy|>ratio|>of totals|>%s", ranked->name);
    for (size_t i = 0; i < COUNT_OF(beside); i++)
        if (beside[i] != question->figure)
            buffer_printf(&headers, "|>%s", figure_column(beside[i])->name);
    buffer_puts(&headers, "|>shaders");
    struct table *table = document_table(document, headers.data);
    struct notes notes = notes_new(selection);
    group_array groups = group_columns(selection, question->across);
    for (uint32_t i = 0; i < groups.count; i++)
        rank_group(table, &notes, columns_with(selection, &groups.items[i], question->figure),
                   question);
    add_notes(document, &notes);
    if (table->cells.count)
        document_note(document,
                      "The ratio is to the %s of its group: " RATIO_MEANING
                      ". The other figures are totals over the shaders used.",
                      has_baseline(question) ? "baseline" : "first");
    return true;
}

const struct table_kind ranking_table = {"ranking", NOTE_FIGURES | BESIDE, add_ranking};

/* Adds the row of the strategy whose first column is at `first`. Ties go to the smaller k. */
static void add_fewest_cycles(struct table *table, const struct selection *selection,
                              const struct group *family, uint32_t first, id_array shaders)
{
    const struct column *base = family->columns.items[first], *by_mean = base, *by_total = base;
    const struct column *largest = base;
    struct ratio least = {1, 1};
    for (uint32_t i = first + 1; i < family->columns.count; i++) {
        const struct column *column = family->columns.items[i];
        if (!columns_agree(column, base, ~BIT(AXIS_REGS)))
            continue;
        struct ratio ratio = ratio_of(selection, shaders, column->figures[METRIC_CYCLES],
                                      base->figures[METRIC_CYCLES]);
        by_mean = ratio.mean < least.mean ? column : by_mean;
        by_total = ratio.totals < least.totals ? column : by_total;
        least = (struct ratio){fmin(least.mean, ratio.mean), fmin(least.totals, ratio.totals)};
        largest = column;
    }
    if (largest == base)
        return;
    struct ratio gain = ratio_of(selection, shaders, by_mean->figures[METRIC_CYCLES],
                                 largest->figures[METRIC_CYCLES]);
    table_text(table, describe_axes(table->arena, base,
                                    (selection->varying | BIT(AXIS_STRATEGY)) & ~BIT(AXIS_REGS)));
    table_text(table, by_mean->configuration.axes[AXIS_REGS]);
    table_ratio(table, gain.mean);
    table_text(table, by_total->configuration.axes[AXIS_REGS]);
    table_number(table, total_of(by_total->figures[METRIC_CYCLES], shaders));
    table_number(table, shaders.count);
    table_number(table, selection->shaders.count - shaders.count);
}

static bool add_cycles(struct document *document, const struct question *question,
                       struct error *error)
{
    const struct selection *selection = question->selection;
    if (!(selection->varying & BIT(AXIS_REGS)) || !selection_has(selection, METRIC_CYCLES))
        return fail_for_cells(question, "cycles at several k", "--regs 16,24,32,48,64", error);
    document_heading(document, "The k with the fewest cycles");
    struct table *table = document_table(
        document,
        "strategy|>best k|>ratio to largest k|>best k by total|>cycles|>shaders|>left out");
    group_array families = group_columns(selection, question->across | BIT(AXIS_REGS));
    for (uint32_t i = 0; i < families.count; i++) {
        struct group family = measured_columns(selection, &families.items[i], METRIC_CYCLES);
        id_array shaders = sample_of(selection, &family, METRIC_CYCLES, DROP_ZEROS).shaders;
        for (uint32_t first = 0; shaders.count && first < family.columns.count; first++) {
            uint32_t earlier = 0;
            while (!columns_agree(family.columns.items[earlier], family.columns.items[first],
                                  ~BIT(AXIS_REGS)))
                earlier++;
            if (earlier == first)
                add_fewest_cycles(table, selection, &family, first, shaders);
        }
    }
    document_note(document, table->cells.count
                                ? "Over the shaders that are ok at every k. Cycles are a model's."
                                : "No shader is ok at every k.");
    return true;
}

const struct table_kind cycles_table = {"cycles", BIT(METRIC_CYCLES), add_cycles};
