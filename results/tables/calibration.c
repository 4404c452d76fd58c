/* How well our registers and cycles agree with RADV's, and where they agree least. */
#include "results/calibration.h"
#include "results/tables/tables.h"

#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

constexpr int MOST_DISAGREEMENTS = 5;
constexpr int MOST_REASONS = 10;

static const struct quantity {
    enum driver_figure figure;
    const char *name;
} quantities[] = {
    {DRIVER_VECTOR_DEMAND, "vector registers"},
    {DRIVER_CYCLES, "cycles"},
    {DRIVER_SCALAR_DEMAND, "scalar registers"},
    {DRIVER_WAVES, "waves"},
};

/* A shader that does nothing has zeros, which count as one. */
static double ratio_at(const struct calibration *c, enum driver_figure figure, uint32_t shader)
{
    return fmax(c->ours[figure][shader], 1) / fmax(c->theirs[figure][shader], 1);
}

static void add_correlation(struct table *table, double correlation)
{
    if (isnan(correlation))
        table_number(table, NAN);
    else
        table_text(table, arena_printf(table->arena, "%.3f", correlation));
}

static void add_row(struct table *table, const struct calibration *c,
                    const struct quantity *quantity, const char *name, id_array shaders)
{
    struct arena *arena = table->arena;
    enum driver_figure figure = quantity->figure;
    uint32_t count = shaders.count;
    if (!count || isnan(c->ours[figure][shaders.items[0]]))
        return;
    double *ratios = arena_raw(arena, double, count), *errors = arena_raw(arena, double, count);
    for (uint32_t i = 0; i < count; i++) {
        ratios[i] = ratio_at(c, figure, shaders.items[i]);
        errors[i] = 100 * fabs(ratios[i] - 1);
    }
    table_text(table, quantity->name);
    table_text(table, name);
    table_number(table, count);
    add_correlation(table, rank_correlation(arena, shaders, c->ours[figure], c->theirs[figure]));
    add_correlation(table, rank_correlation(arena, shaders, c->instructions, c->theirs[figure]));
    table_ratio(table, gsl_stats_median(ratios, 1, count));
    table_text(table, arena_printf(arena, "%.1f", gsl_stats_median(errors, 1, count)));
}

#define AGREEMENT_HEADERS \
    "figure|shaders|>count|>Spearman|>of instructions|>median ratio|>median error %"

static void add_agreement(struct document *document, const struct calibration *c)
{
    struct table *table = document_table(document, AGREEMENT_HEADERS);
    const struct quantity *end = quantities + COUNT_OF(quantities);
    for (const struct quantity *quantity = quantities; quantity < end; quantity++) {
        add_row(table, c, quantity, "held out", c->held_out);
        add_row(table, c, quantity, "tuning", c->tuning);
    }
    const struct selection *selection = c->selection;
    id_array *applications = split_by_application(selection, c->shaders);
    for (const struct quantity *quantity = quantities;
         selection->applications.count > 1 && quantity < quantities + 2; quantity++) {
        table_rule(table);
        for (uint32_t i = 0; i < selection->applications.count; i++)
            add_row(table, c, quantity, selection->applications.items[i], applications[i]);
    }
    document_note(document,
                  "Spearman is the rank correlation of our figure with RADV's, and the next column "
                  "that of the imported instruction count with RADV's. A ratio is ours to RADV's, "
                  "and its error its distance from 1. The model was fitted to the tuning shaders. "
                  "This is agreement with a compiler's estimates, not with hardware.");
}

static void add_spilling(struct document *document, const struct calibration *c,
                         enum driver_figure figure, const char *name)
{
    uint32_t ours = 0, theirs = 0, both = 0;
    for_each_id (shader, c->shaders) {
        ours += c->ours[figure][shader] > 0;
        theirs += c->theirs[figure][shader] > 0;
        both += c->ours[figure][shader] > 0 && c->theirs[figure][shader] > 0;
    }
    document_note(document, "Shaders that spill %s: %u here, %u in RADV, %u in both.", name, ours,
                  theirs, both);
}

static void add_disagreements(struct table *table, const struct calibration *c,
                              const struct quantity *quantity)
{
    uint32_t count = c->shaders.count;
    double *distances = arena_raw(table->arena, double, count);
    for (uint32_t i = 0; i < count; i++)
        distances[i] = fabs(log(ratio_at(c, quantity->figure, c->shaders.items[i])));
    size_t worst[MOST_DISAGREEMENTS], shown = MIN(count, COUNT_OF(worst));
    gsl_sort_largest_index(worst, shown, distances, 1, count);
    for (size_t i = 0; i < shown; i++) {
        uint32_t shader = c->shaders.items[worst[i]];
        table_text(table, quantity->name);
        table_text(table, c->selection->shaders.items[shader].stored.name);
        table_number(table, c->ours[quantity->figure][shader]);
        table_number(table, c->theirs[quantity->figure][shader]);
        table_ratio(table, ratio_at(c, quantity->figure, shader));
    }
}

static void add_left_out(struct document *document, string_array reasons)
{
    if (!reasons.count)
        return;
    struct buffer lines = {.arena = document->arena};
    buffer_printf(&lines, "%s left out:", counted(document->arena, reasons.count, "shader"));
    for (uint32_t i = 0; i < MIN(reasons.count, MOST_REASONS); i++)
        buffer_printf(&lines, "\n%s", reasons.items[i]);
    if (reasons.count > MOST_REASONS)
        buffer_puts(&lines, "\nThe views `radv` and `results` have every message.");
    document_add(document, PASSAGE_LINES, "%s", lines.data);
}

static bool add_calibration(struct document *document, const struct question *question,
                            struct error *error)
{
    struct calibration c;
    if (!calibration_of(question->selection, &c, error))
        return false;
    document_heading(document, "Agreement with %s", c.driver);
    add_agreement(document, &c);
    add_spilling(document, &c, DRIVER_VECTOR_SPILLS, "vectors");
    add_spilling(document, &c, DRIVER_SCALAR_SPILLS, "scalars");
    document_heading(document, "The greatest disagreements");
    struct table *table = document_table(document, "figure|shader|>ours|>RADV|>ratio");
    add_disagreements(table, &c, &quantities[0]);
    table_rule(table);
    add_disagreements(table, &c, &quantities[1]);
    add_left_out(document, c.left_out);
    return true;
}

const struct table_kind calibration_table = {"calibration", CALIBRATION_FIGURES, add_calibration};
