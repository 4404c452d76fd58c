/* What is said around tables. */
#include "results/tables/tables.h"

#include <math.h>
#include <string.h>

bool selection_has(const struct selection *selection, uint32_t figure)
{
    for (uint32_t i = 0; i < selection->columns.count; i++)
        if (column_has(selection, &selection->columns.items[i], figure))
            return true;
    return false;
}

struct group columns_with(const struct selection *selection, const struct group *group,
                          uint32_t figure)
{
    struct group kept = {.label = group->label, .across = group->across};
    for (uint32_t i = 0; i < group->columns.count; i++) {
        const struct column *column = group->columns.items[i];
        if (column_has(selection, column, figure) ||
            !memchr(column->status, CELL_OK, selection->shaders.count))
            array_push(selection->arena, &kept.columns, column);
    }
    return kept.columns.count ? kept : *group;
}

void add_origin(struct document *document, const struct selection *selection)
{
    struct arena *arena = document->arena;
    uint64_t shared = ~(selection->varying | BIT(AXIS_STRATEGY) | BIT(AXIS_REGS));
    const char *axes =
        selection->columns.count ? describe_axes(arena, selection->columns.items, shared) : "";
    document_note(document, "%s %s of %s%s%s.", selection->origin,
                  counted(arena, selection->shaders.count, "shader"),
                  counted(arena, selection->applications.count, "application"), *axes ? "; " : "",
                  axes);
    for (uint32_t i = 0; i < selection->warnings.count; i++)
        document_note(document, "Warning: %s", selection->warnings.items[i]);
}

bool fail_for_cells(const struct question *question, const char *what, const char *options,
                    struct error *error)
{
    const struct selection *selection = question->selection;
    struct buffer database = {.arena = selection->arena};
    buffer_puts(&database, "");
    if (strcmp(question->database, DEFAULT_DATABASE) != 0) {
        buffer_puts(&database, " --db ");
        buffer_shell_word(&database, question->database);
    }
    return fail(error,
                "the selected cells lack %s%s; make them with\n  spillbench run [PATH...] %s%s",
                what, selection->sweep ? " (--all looks at every run)" : "", options,
                buffer_bytes(&database).data);
}

struct notes notes_new(const struct selection *selection)
{
    return (struct notes){.selection = selection, .lines = {.arena = selection->arena}};
}

static double peak_pressure(const struct selection *selection, const struct group *group)
{
    double peak = 0;
    for (uint32_t i = 0; i < group->columns.count; i++)
        for (uint32_t shader = 0; shader < selection->shaders.count; shader++)
            peak = fmax(peak, group->columns.items[i]->figures[METRIC_PRESSURE_BEFORE][shader]);
    return peak;
}

static uint32_t count_supplied(const struct group *group, id_array shaders)
{
    uint32_t count = 0;
    for_each_id (shader, shaders)
        count += group->columns.items[0]->figures[METRIC_INPUTS_SUPPLIED][shader] > 0;
    return count;
}

static void note_left_out(struct notes *notes, const struct sample *sample, uint32_t figure)
{
    const char *name = figure_column(figure)->name, *separator = "; left out: ";
    const struct {
        uint32_t count;
        const char *reason;
    } reasons[] = {
        {sample->zero, arena_printf(notes->lines.arena, "with no %s", name)},
        {sample->not_ok, "not ok in all"},
        {sample->unmeasured,
         figure_is_executed(figure) ? "unfinished or under half reached" : "not measured in all"},
    };
    for (size_t i = 0; i < COUNT_OF(reasons); i++)
        if (reasons[i].count) {
            buffer_printf(&notes->lines, "%s%u %s", separator, reasons[i].count, reasons[i].reason);
            separator = ", ";
        }
}

void note_sample(struct notes *notes, const struct group *group, const struct sample *sample,
                 uint32_t figure)
{
    const struct selection *selection = notes->selection;
    struct buffer *out = &notes->lines;
    bool spill_figure =
        figure == METRIC_TRAFFIC || figure == METRIC_COST || figure == FIGURE_TOTAL_COST;
    buffer_printf(out, "%s%s", group->label, *group->label ? ": " : "");
    if (!sample->shaders.count && sample->zero && spill_figure)
        buffer_printf(out, "nothing spills%s (the peak pressure is %g)",
                      sample->not_ok ? " where all are ok" : "", peak_pressure(selection, group));
    else
        buffer_printf(out, "%s used", counted(out->arena, sample->shaders.count, "shader"));
    if (figure_is_executed(figure) && sample->shaders.count) {
        uint32_t supplied = count_supplied(group, sample->shaders);
        const double *reached = group->columns.items[0]->figures[METRIC_REACHED];
        buffer_printf(out, " (inputs supplied for %u and seeded for %u; %.0f%% reached on average)",
                      supplied, sample->shaders.count - supplied,
                      100 * total_of(reached, sample->shaders) / sample->shaders.count);
    }
    note_left_out(notes, sample, figure);
    buffer_puts(out, ".\n");
    for (uint32_t i = 0; i < group->columns.count; i++)
        notes->peers |= group->columns.items[i]->configuration.outside;
}

void note_disagreement(struct notes *notes, const struct group *group, const char *a, const char *b,
                       struct ratio ratio)
{
    if (ratio_disagrees(ratio))
        buffer_printf(&notes->lines, "%s%sthe ratios disagree: %s by the mean, %s by the totals.\n",
                      group->label, *group->label ? ": " : "",
                      arena_printf(notes->lines.arena, "%s is better", ratio.mean < 1 ? a : b),
                      ratio.mean < 1 ? b : a);
}

void add_notes(struct document *document, const struct notes *notes)
{
    if (notes->lines.size)
        document_add(document, PASSAGE_LINES, "%s", notes->lines.data);
    if (notes->peers)
        document_note(document,
                      "* Measured outside our checker. LLVM worked on inline assembly with its "
                      "scheduler out of play, and has to find registers for its slot copies.");
}
