/* The ranking at a glance: a row for each strategy, a column for each k, and one baseline. */
#include "results/tables/tables.h"
#include "util/interner.h"

#include <math.h>
#include <string.h>

constexpr int MOST_COLUMNS = 6;

struct budget {
    struct group group;
    struct sample sample;
};

struct row {
    const char *label;
    const struct column **columns; /* for each budget, or nullptr */
    uint32_t budgets;              /* that it has */
    double logs;                   /* of its ratios to each budget's best, or their inverses */
};

/* One table: the columns that differ only in k and in the compared axes. */
struct headline {
    const struct question *question;
    ARRAY(struct budget) budgets; /* those with a shader to compare on */
    ARRAY(struct row) rows;       /* best first */
};

static struct ratio ratio_at(const struct headline *h, uint32_t budget, const struct column *a,
                             const struct column *b)
{
    uint32_t figure = h->question->figure;
    return ratio_of(h->question->selection, h->budgets.items[budget].sample.shaders,
                    a->figures[figure], b->figures[figure]);
}

static void find_budgets(struct headline *h, struct notes *notes, const struct group *family)
{
    const struct selection *selection = h->question->selection;
    uint32_t figure = h->question->figure;
    group_array groups = groups_of_family(selection, family, h->question->across);
    for (const struct group *group = groups.items; group < groups.items + groups.count; group++) {
        struct budget budget = {.group = columns_with(selection, group, figure)};
        budget.sample = sample_of(selection, &budget.group, figure, DROP_ZEROS);
        if (!budget.sample.shaders.count || figure_is_executed(figure))
            note_sample(notes, &budget.group, &budget.sample, figure);
        rank_columns(selection, &budget.group, budget.sample.shaders, figure);
        if (budget.sample.shaders.count)
            array_push(selection->arena, &h->budgets, budget);
    }
}

static void find_rows(struct headline *h)
{
    const struct selection *selection = h->question->selection;
    struct interner labels = {.arena = selection->arena};
    for (uint32_t budget = 0; budget < h->budgets.count; budget++) {
        const struct group *group = &h->budgets.items[budget].group;
        for (uint32_t i = 0; i < group->columns.count; i++) {
            const struct column *column = group->columns.items[i];
            struct row new = {.label = column_label(selection, group, column)};
            uint32_t id = intern(&labels, new.label, strlen(new.label));
            if (id == h->rows.count) {
                new.columns = arena_new(labels.arena, const struct column *, h->budgets.count);
                array_push(labels.arena, &h->rows, new);
            }
            struct row *row = &h->rows.items[id];
            row->columns[budget] = column;
            row->budgets++;
            row->logs += fabs(log(ratio_at(h, budget, column, group->columns.items[0]).mean));
        }
    }
    for (uint32_t i = 1; i < h->rows.count; i++) {
        struct row *at = &h->rows.items[i], row = *at;
        for (; at > h->rows.items && at[-1].logs / at[-1].budgets > row.logs / row.budgets; at--)
            *at = at[-1];
        *at = row;
    }
}

/* The one that was named, or else the best of those that have the most budgets. */
static const struct row *find_baseline(const struct headline *h)
{
    const struct column *named = baseline_or_first(h->question, &h->budgets.items[0].group);
    const struct row *baseline = h->rows.items;
    for (const struct row *row = h->rows.items; row < h->rows.items + h->rows.count; row++)
        if (has_baseline(h->question) ? row->columns[0] == named : row->budgets > baseline->budgets)
            baseline = row;
    return baseline;
}

/* The rows under the ratios, for the budgets from `first` up to `end`. */
static void add_counts(struct table *table, const struct headline *h, const struct row *baseline,
                       uint32_t first, uint32_t end)
{
    static const char *const left_out[REASON_COUNT] = {"left out: all zero", "left out: unmeasured",
                                                       "left out: infeasible", "left out: failed"};
    const struct budget *budgets = h->budgets.items;
    uint32_t figure = h->question->figure;
    table_rule(table);
    table_text(table, "baseline's total");
    for (uint32_t i = first; i < end; i++)
        table_number(table, baseline->columns[i] ? total_of(baseline->columns[i]->figures[figure],
                                                            budgets[i].sample.shaders)
                                                 : NAN);
    table_text(table, "shaders used");
    for (uint32_t i = first; i < end; i++)
        table_number(table, budgets[i].sample.shaders.count);
    for (uint32_t reason = 0; reason < REASON_COUNT; reason++) {
        bool any = false;
        for (uint32_t i = first; i < end; i++)
            any |= budgets[i].sample.left_out[reason] > 0;
        if (!any)
            continue;
        table_text(table, left_out[reason]);
        for (uint32_t i = first; i < end; i++)
            table_number(table, budgets[i].sample.left_out[reason]);
    }
}

static void add_part(struct document *document, struct notes *notes, const struct headline *h,
                     const struct row *baseline, uint32_t first)
{
    struct arena *arena = document->arena;
    uint32_t end = MIN(first + MOST_COLUMNS, h->budgets.count);
    struct buffer headers = {.arena = arena};
    buffer_puts(&headers, "strategy");
    for (uint32_t i = first; i < end; i++)
        buffer_printf(
            &headers, "|>%s",
            describe_axes(arena, h->budgets.items[i].group.columns.items[0], BIT(AXIS_REGS)));
    struct table *table = document_table(document, headers.data);
    for (const struct row *row = h->rows.items; row < h->rows.items + h->rows.count; row++) {
        table_text(table, row->label);
        for (uint32_t i = first; i < end; i++) {
            if (!row->columns[i] || !baseline->columns[i]) {
                table_number(table, NAN);
                continue;
            }
            struct ratio ratio = ratio_at(h, i, row->columns[i], baseline->columns[i]);
            table_text(table, arena_printf(arena, "%.2f (%.2f)", ratio.mean, ratio.totals));
            note_disagreement(notes, &h->budgets.items[i].group, row->label, baseline->label, ratio,
                              h->question->figure);
            notes->peers |= row->columns[i]->configuration.outside;
        }
    }
    add_counts(table, h, baseline, first, end);
}

static bool add_headline(struct document *document, const struct question *question,
                         struct error *error)
{
    const struct selection *selection = question->selection;
    const struct metric_column *metric = figure_column(question->figure);
    if (!require_figure(question, error))
        return false;
    group_array families = group_columns(selection, question->across | BIT(AXIS_REGS));
    struct notes notes = notes_new(selection);
    bool any = false;
    for (const struct group *family = families.items; family < families.items + families.count;
         family++) {
        struct headline h = {.question = question};
        find_budgets(&h, &notes, family);
        if (!h.budgets.count)
            continue;
        find_rows(&h);
        const struct row *baseline = find_baseline(&h);
        document_heading(document, "%s%s%s (%s) as a ratio to %s", family->label,
                         *family->label ? ": " : "", metric->name, metric->unit, baseline->label);
        for (uint32_t first = 0; first < h.budgets.count; first += MOST_COLUMNS)
            add_part(document, &notes, &h, baseline, first);
        any = true;
    }
    add_notes(document, &notes);
    if (any)
        document_note(document,
                      "%s is better. A ratio is " RATIO_MEANING
                      "; the ratio of the totals is in brackets.",
                      figure_more_is_better(question->figure) ? "More" : "Less");
    return true;
}

const struct table_kind headline_table = {"headline", NOTE_FIGURES, add_headline};
