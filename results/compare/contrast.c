#include "results/compare/contrast.h"

#include "results/tables/tables.h"

#include <math.h>

constexpr int WORST_LISTED = 5;

static void write_total(struct buffer *out, const char *what, double before, double after)
{
    buffer_printf(out, "%s: %s -> %s", what, number_text(out->arena, before),
                  number_text(out->arena, after));
    if (before > 0)
        buffer_printf(out, " (%.2f%%)", 100 * (after / before - 1));
    buffer_puts(out, "\n");
}

static void write_direction(struct buffer *out, const char *name, const struct direction *direction)
{
    struct spread absolute = direction->absolute, relative = direction->relative;
    if (direction->count)
        buffer_printf(
            out, "%s stats (abs) min: %s max: %s mean: %s median: %s\n", name,
            number_text(out->arena, absolute.least), number_text(out->arena, absolute.most),
            number_text(out->arena, absolute.mean), number_text(out->arena, absolute.median));
    if (!isnan(relative.mean))
        buffer_printf(out, "%s stats (rel) min: %.2f%% max: %.2f%% mean: %.2f%% median: %.2f%%\n",
                      name, 100 * relative.least, 100 * relative.most, 100 * relative.mean,
                      100 * relative.median);
}

static const char *verdict_text(struct arena *arena, const struct change *change, const char *name,
                                bool more_is_better)
{
    if (change->verdict == VERDICT_UNCHANGED)
        return "No change.";
    if (change->verdict == VERDICT_TOO_FEW)
        return "Too few shaders changed for a verdict.";
    if (change->verdict != VERDICT_INCONCLUSIVE)
        return arena_printf(arena, "Verdict on %s: %s.", name,
                            (change->verdict == VERDICT_HELPED) != more_is_better ? "helped"
                                                                                  : "HURT");
    return change->absolute.low * change->absolute.high <= 0
               ? "Inconclusive result (the interval of the value holds 0)."
           : change->relative.low * change->relative.high <= 0
               ? "Inconclusive result (the interval of the %-change holds 0)."
               : "Inconclusive result (the two intervals disagree).";
}

void add_change(const struct contrast *c)
{
    struct arena *arena = c->selection->arena;
    const char *name = figure_column(c->figure)->name;
    id_array shaders = sample_of(c->selection, c->group, c->figure, KEEP_ZEROS).shaders;
    if (!shaders.count)
        return;
    struct change change = change_of(arena, shaders, c->before, c->after);
    bool more = figure_more_is_better(c->figure);
    const struct direction *helped = more ? &change.hurt : &change.helped;
    const struct direction *hurt = more ? &change.helped : &change.hurt;
    struct buffer out = {.arena = arena};
    write_total(&out, arena_printf(arena, "total %s in shared programs", name), change.before,
                change.after);
    write_total(&out, arena_printf(arena, "%s in affected programs", name), change.affected_before,
                change.affected_after);
    buffer_printf(&out, "helped: %u\nHURT: %u\n", helped->count, hurt->count);
    write_direction(&out, "helped", helped);
    write_direction(&out, "HURT", hurt);
    if (change.from_zero)
        buffer_printf(&out, "rose from 0, and so have no %%-change: %u\n", change.from_zero);
    if (!isnan(change.absolute.low))
        buffer_printf(&out, "95%% mean confidence interval for %s value: %.2f %.2f\n", name,
                      change.absolute.low, change.absolute.high);
    if (!isnan(change.relative.low))
        buffer_printf(&out, "95%% mean confidence interval for %s %%-change: %.2f%% %.2f%%\n", name,
                      100 * change.relative.low, 100 * change.relative.high);
    document_add(c->document, PASSAGE_LINES, "%s%s", out.data,
                 verdict_text(arena, &change, name, more));
}

/* Positive where the shader got worse. */
static double worsening(const struct contrast *c, uint32_t shader)
{
    if (!figures_differ(c->before[shader], c->after[shader]))
        return 0;
    double growth = log((1 + c->after[shader]) / (1 + c->before[shader]));
    return figure_more_is_better(c->figure) ? -growth : growth;
}

void add_outcome(struct table *table, const struct contrast *c, id_array shaders)
{
    uint32_t helped = 0, hurt = 0;
    for_each_id (shader, shaders) {
        helped += worsening(c, shader) < 0;
        hurt += worsening(c, shader) > 0;
    }
    struct ratio ratio = ratio_of(c->selection, shaders, c->after, c->before);
    table_number(table, shaders.count);
    table_number(table, helped);
    table_number(table, hurt);
    table_number(table, total_of(c->before, shaders));
    table_number(table, total_of(c->after, shaders));
    table_ratio(table, ratio.totals);
    table_ratio(table, ratio.mean);
}

static void add_applications(const struct contrast *c, id_array shaders)
{
    struct table *table = document_table(c->document, "application|" OUTCOME_HEADERS);
    id_array *parts = split_by_application(c->selection, shaders);
    for (uint32_t i = 0; i < c->selection->applications.count; i++)
        if (parts[i].count) {
            table_text(table, c->selection->applications.items[i]);
            add_outcome(table, c, parts[i]);
        }
}

static void add_worst(const struct contrast *c, id_array shaders)
{
    uint32_t worst[WORST_LISTED + 1], count = 0;
    for_each_id (shader, shaders) {
        double growth = worsening(c, shader);
        if (growth <= 0)
            continue;
        uint32_t at = count;
        for (; at > 0 && worsening(c, worst[at - 1]) < growth; at--)
            worst[at] = worst[at - 1];
        worst[at] = shader;
        count = MIN(count + 1, WORST_LISTED);
    }
    struct table *table = document_table(c->document, "worst regressions|>before|>after|>change");
    for (uint32_t i = 0; i < count; i++) {
        table_text(table, c->selection->shaders.items[worst[i]].stored.name);
        table_number(table, c->before[worst[i]]);
        table_number(table, c->after[worst[i]]);
        table_percent(table, c->after[worst[i]] / c->before[worst[i]] - 1);
    }
}

struct interval interval_of(const struct contrast *c, id_array shaders, uint32_t *count)
{
    struct arena *arena = c->selection->arena;
    double *logs = arena_raw(arena, double, c->selection->applications.count);
    *count = application_logs(c->selection, shaders, c->after, c->before, logs);
    return bootstrap_ratio(arena, logs, *count);
}

void add_ratio(const struct contrast *c)
{
    struct sample sample = sample_of(c->selection, c->group, c->figure, DROP_ZEROS);
    struct ratio ratio = ratio_of(c->selection, sample.shaders, c->after, c->before);
    struct notes notes = notes_new(c->selection);
    uint32_t count;
    struct interval interval = interval_of(c, sample.shaders, &count);
    if (count)
        buffer_printf(&notes.lines, "ratio of %s, after to before: %.3f; of the totals: %.3f\n",
                      figure_column(c->figure)->name, ratio.mean, ratio.totals);
    if (count > 1)
        buffer_printf(&notes.lines, "95%% bootstrap interval over %u applications: %.3f %.3f\n",
                      count, interval.low, interval.high);
    note_sample(&notes, c->group, &sample, c->figure);
    add_notes(c->document, &notes);
    add_applications(c, sample.shaders);
    add_worst(c, sample.shaders);
}
