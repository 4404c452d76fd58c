#include "results/compare/compare.h"

#include "results/compare/statistics.h"
#include "results/tables/tables.h"

#include <math.h>
#include <string.h>

enum { WORST_LISTED = 5 };

/* One figure of one pair. */
struct contrast {
    struct document *document;
    const struct selection *selection;
    const struct group *group;
    uint32_t figure;
    const double *before, *after;
};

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

static void add_change(const struct contrast *c)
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

static void add_applications(const struct contrast *c, id_array shaders)
{
    struct table *table = document_table(
        c->document, "application|>shaders|>helped|>hurt|>before|>after|>ratio|>of totals");
    id_array *parts = split_by_application(c->selection, shaders);
    for (uint32_t i = 0; i < c->selection->applications.count; i++) {
        if (!parts[i].count)
            continue;
        uint32_t helped = 0, hurt = 0;
        for_each_id (shader, parts[i]) {
            helped += worsening(c, shader) < 0;
            hurt += worsening(c, shader) > 0;
        }
        struct ratio ratio = ratio_of(c->selection, parts[i], c->after, c->before);
        table_text(table, c->selection->applications.items[i]);
        table_number(table, parts[i].count);
        table_number(table, helped);
        table_number(table, hurt);
        table_number(table, total_of(c->before, parts[i]));
        table_number(table, total_of(c->after, parts[i]));
        table_ratio(table, ratio.mean);
        table_ratio(table, ratio.totals);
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

/* Says whether either ratio got worse. */
static bool add_ratio(const struct contrast *c)
{
    struct arena *arena = c->selection->arena;
    struct sample sample = sample_of(c->selection, c->group, c->figure, DROP_ZEROS);
    struct ratio ratio = ratio_of(c->selection, sample.shaders, c->after, c->before);
    struct notes notes = notes_new(c->selection);
    if (sample.shaders.count) {
        double *logs = arena_raw(arena, double, c->selection->applications.count);
        uint32_t count = application_logs(c->selection, sample.shaders, c->after, c->before, logs);
        struct interval interval = bootstrap_ratio(arena, logs, count);
        buffer_printf(&notes.lines, "ratio of %s, after to before: %.3f; of the totals: %.3f\n",
                      figure_column(c->figure)->name, ratio.mean, ratio.totals);
        if (count > 1)
            buffer_printf(&notes.lines, "95%% bootstrap interval over %u applications: %.3f %.3f\n",
                          count, interval.low, interval.high);
    }
    note_disagreement(&notes, c->group, "the second", "the first", ratio);
    note_sample(&notes, c->group, &sample, c->figure);
    add_notes(c->document, &notes);
    add_applications(c, sample.shaders);
    add_worst(c, sample.shaders);
    return figure_more_is_better(c->figure) ? fmin(ratio.mean, ratio.totals) < 1 - 1e-9
                                            : fmax(ratio.mean, ratio.totals) > 1 + 1e-9;
}

/* Names the shaders that are not ok on both sides, the lost first. Gives the number lost. */
static uint32_t add_left_out(struct document *document, const struct selection *selection)
{
    enum { LOST, GAINED, NEITHER, KINDS };
    static const char *const kinds[KINDS] = {"lost", "gained", "neither"};
    const struct column *columns = selection->columns.items;
    id_array shaders[KINDS] = {0};
    for (uint32_t shader = 0; shader < selection->shaders.count; shader++) {
        uint8_t before = columns[BEFORE].status[shader], after = columns[AFTER].status[shader];
        if (before != after || before > CELL_INFEASIBLE)
            array_push(selection->arena,
                       &shaders[before == CELL_OK  ? LOST
                                : after == CELL_OK ? GAINED
                                                   : NEITHER],
                       shader);
    }
    document_add(document, PASSAGE_LINES, "LOST: %u\nGAINED: %u", shaders[LOST].count,
                 shaders[GAINED].count);
    struct table *table = document_table(document, "left out of both sides|kind|before|after");
    for (uint32_t kind = 0; kind < KINDS; kind++)
        for_each_id (shader, shaders[kind]) {
            table_text(table, selection->shaders.items[shader].stored.name);
            table_text(table, kinds[kind]);
            for (uint32_t side = 0; side < SIDES; side++) {
                uint8_t status = columns[side].status[shader];
                table_text(table, status == CELL_MISSING ? "missing" : cell_status_names[status]);
            }
        }
    return shaders[LOST].count;
}

static void add_heading(struct document *document, const struct pairing *pairing,
                        struct column_pair pair)
{
    const struct column *before = pair.columns[BEFORE], *after = pair.columns[AFTER];
    uint64_t differing = 0;
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        differing |= columns_agree(before, after, BIT(axis)) ? 0 : BIT(axis);
    uint64_t shared = (pairing->sides[BEFORE].varying | pairing->sides[AFTER].varying |
                       BIT(AXIS_STRATEGY) | BIT(AXIS_REGS)) &
                      ~differing;
    struct arena *arena = document->arena;
    document_heading(document, "%s%s%s%s%s", describe_axes(arena, before, shared),
                     shared && differing ? ": " : "", describe_axes(arena, before, differing),
                     differing ? " -> " : "", describe_axes(arena, after, differing));
    const struct stored_configuration *a = &before->configuration, *b = &after->configuration;
    const char *other =
        strcmp(a->code, b->code) != 0 ? "spillbench"
        : !(differing & BIT(AXIS_STRATEGY)) && strcmp(a->strategy_code, b->strategy_code) != 0
            ? "the strategy"
        : !(differing & BIT(AXIS_TARGET)) && strcmp(a->target_text, b->target_text) != 0
            ? "the target"
            : NULL;
    if (other)
        document_note(document, "The two sides come from different versions of %s.", other);
}

static bool add_pair(struct document *document, const struct comparison *comparison,
                     struct column_pair pair)
{
    struct arena scratch = {0};
    struct matched *matched = match_shaders(&scratch, &comparison->pairing, pair);
    const struct selection *selection = &matched->selection;
    add_heading(document, &comparison->pairing, pair);
    if (matched->changed)
        document_note(document, "Imported differently on the two sides: %s.",
                      counted(&scratch, matched->changed, "shader"));
    struct contrast first = {0};
    for_each_id (figure, comparison->figures) {
        struct contrast contrast = {document,
                                    selection,
                                    &matched->group,
                                    figure,
                                    selection->columns.items[BEFORE].figures[figure],
                                    selection->columns.items[AFTER].figures[figure]};
        add_change(&contrast);
        first = first.document ? first : contrast;
    }
    bool worse = first.document && add_ratio(&first);
    worse |= add_left_out(document, selection) > 0;
    arena_free(&scratch);
    return worse;
}

bool add_comparison(struct document *document, struct comparison *comparison, struct error *error)
{
    const struct pairing *pairing = &comparison->pairing;
    if (!pairing->pairs.count)
        return fail(error, "'%s' and '%s' have no configuration in common",
                    comparison->names[BEFORE], comparison->names[AFTER]);
    uint32_t first = comparison->figures.items[0];
    if (!selection_has(&pairing->sides[BEFORE], first) &&
        !selection_has(&pairing->sides[AFTER], first))
        return fail(error, "no selected cell has a figure for %s", figure_column(first)->name);
    for (uint32_t side = 0; side < SIDES; side++) {
        document_note(document, "%s: %s", side == BEFORE ? "Before" : "After",
                      comparison->names[side]);
        if (side == AFTER || pairing->sides[BEFORE].store != pairing->sides[AFTER].store ||
            strcmp(pairing->sides[BEFORE].origin, pairing->sides[AFTER].origin) != 0)
            add_origin(document, &pairing->sides[side]);
    }
    if (pairing->unpaired)
        document_note(document, "Left out, as the other side has no match: %s.",
                      counted(document->arena, pairing->unpaired, "configuration"));
    for (uint32_t i = 0; i < pairing->pairs.count; i++)
        comparison->regressions += add_pair(document, comparison, pairing->pairs.items[i]);
    return true;
}
