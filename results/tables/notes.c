/* What is said around tables. */
#include "results/better_schedule.h"
#include "results/tables/tables.h"

#include <string.h>

static void write_filter(struct buffer *out, const char *word, string_array values)
{
    for (uint32_t i = 0; i < values.count; i++)
        buffer_printf(out, "%s%s %s%s", i ? "," : " (", i ? "" : word, values.items[i],
                      i + 1 == values.count ? ")" : "");
}

void add_origin(struct document *document, const struct selection *selection)
{
    struct arena *arena = document->arena;
    uint64_t shared = ~(selection->varying | BIT(AXIS_STRATEGY) | BIT(AXIS_REGS));
    const char *axes =
        selection->columns.count ? describe_axes(arena, selection->columns.items, shared) : "";
    struct buffer filters = {.arena = arena};
    write_filter(&filters, "only", selection->filter->applications);
    write_filter(&filters, "without", selection->filter->excluded_applications);
    write_filter(&filters, "matching", selection->filter->shaders);
    write_filter(&filters, "not matching", selection->filter->excluded_shaders);
    document_note(document, "%s %s of %s%s%s%s.", selection->origin,
                  counted(arena, selection->shaders.count, "shader"),
                  counted(arena, selection->applications.count, "application"),
                  buffer_bytes(&filters).data, *axes ? "; " : "", axes);
    if (better_schedule_figures(selection->filter))
        document_note(document, "A schedule A+B is whichever has the lower cost + schedule_cost, "
                                "for each shader.");
    for (uint32_t i = 0; i < selection->warnings.count; i++)
        document_warning(document, "%s", selection->warnings.items[i]);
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

bool require_figure(const struct question *question, struct error *error)
{
    return !selection_lacks(question->selection, question->figure) ||
           fail(error, "no selected cell has a figure for %s%s",
                figure_column(question->figure)->name,
                figure_is_executed(question->figure)
                    ? ": they were run with --no-execute, or no shader ended and was half reached"
                    : "");
}

struct notes notes_new(const struct selection *selection)
{
    return (struct notes){.selection = selection, .lines = {.arena = selection->arena}};
}

static uint32_t count_supplied(const struct group *group, id_array shaders)
{
    uint32_t count = 0;
    for_each_id (shader, shaders)
        count += group->columns.items[0]->figures[METRIC_INPUTS_SUPPLIED][shader] > 0;
    return count;
}

/* Such as "with no traffic", to follow a count of shaders. */
static const char *reason_text(struct arena *arena, enum reason reason, uint32_t figure)
{
    if (reason == REASON_ZERO)
        return arena_printf(arena, "with no %s", figure_column(figure)->name);
    if (reason == REASON_UNMEASURED)
        return figure_is_executed(figure) ? "unfinished or under half reached" : "not measured";
    return reason == REASON_INFEASIBLE ? "infeasible" : "failed or missing";
}

static void note_left_out(struct buffer *out, const struct sample *sample, uint32_t figure)
{
    const char *separator = "; left out: ";
    for (uint32_t reason = 0; reason < REASON_COUNT; reason++)
        if (sample->left_out[reason]) {
            buffer_printf(out, "%s%u %s", separator, sample->left_out[reason],
                          reason_text(out->arena, reason, figure));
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
    uint32_t zeros = sample->left_out[REASON_ZERO];
    if (!sample->shaders.count && zeros && spill_figure)
        buffer_printf(out, "%s%s (the peak pressure is %g)",
                      greatest_of(selection, group, METRIC_SCALAR_TRAFFIC) > 0
                          ? "only scalars spill"
                          : "nothing spills",
                      zeros < selection->shaders.count ? " where all are ok" : "",
                      greatest_of(selection, group, METRIC_PRESSURE_BEFORE));
    else
        buffer_printf(out, "%s used", counted(out->arena, sample->shaders.count, "shader"));
    if (figure_is_executed(figure) && sample->shaders.count) {
        uint32_t supplied = count_supplied(group, sample->shaders);
        const double *reached = group->columns.items[0]->figures[METRIC_REACHED];
        buffer_printf(out, " (inputs supplied for %u and seeded for %u; %.0f%% reached on average)",
                      supplied, sample->shaders.count - supplied,
                      100 * total_of(reached, sample->shaders) / sample->shaders.count);
    }
    note_left_out(out, sample, figure);
    buffer_puts(out, ".\n");
    for (uint32_t i = 0; i < group->columns.count; i++)
        notes->peers |= group->columns.items[i]->configuration.outside;
}

void note_disagreement(struct notes *notes, const struct group *group, const char *a, const char *b,
                       struct ratio ratio, uint32_t figure)
{
    bool a_by_mean = (ratio.mean < 1) != figure_more_is_better(figure);
    if (ratio_disagrees(ratio))
        buffer_printf(
            &notes->lines,
            "%s%sthe ratios of %s disagree: %s is better by the mean, %s by the totals.\n",
            group->label, *group->label ? ": " : "", figure_column(figure)->name, a_by_mean ? a : b,
            a_by_mean ? b : a);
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
