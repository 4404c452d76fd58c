#include "results/plots/plots.h"

bool draw_plot(const struct plot_kind *kind, const struct question *question, struct chart *chart,
               struct error *error)
{
    const struct selection *selection = question->selection;
    struct arena *arena = selection->arena;
    *chart = (struct chart){
        .arena = arena,
        .template = arena_printf(arena, "results/plots/%s.gp", kind->name),
        .subtitle = "",
        .across = 3,
        .panel_height = 150,
        .series = {.arena = arena},
    };
    if (!kind->draw(chart, question, error))
        return false;
    if (chart->panels.count == 1)
        chart->panel_height = 280;
    if (chart->panels.count)
        return true;
    struct notes notes = notes_new(selection);
    group_array groups = group_columns(selection, question->across);
    if (groups.count) {
        struct sample sample = sample_of(selection, groups.items, question->figure, DROP_ZEROS);
        note_sample(&notes, groups.items, &sample, question->figure);
    }
    struct bytes reason = buffer_bytes(&notes.lines);
    return fail(error, "there is nothing to plot. %.*s", (int)reason.size - !!reason.size,
                reason.data);
}
