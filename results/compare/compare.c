#include "results/compare/compare.h"

#include "results/compare/statistics.h"
#include "results/tables/tables.h"
#include "util/interner.h"

#include <math.h>
#include <string.h>

enum { WORST_LISTED = 5 };

/* Of a shader that is not ok on both sides. */
enum fate { FATE_LOST, FATE_GAINED, FATE_NEITHER, FATE_COUNT };

/* One figure of one pair. */
struct contrast {
    struct document *document;
    const struct selection *selection;
    const struct group *group;
    uint32_t figure;
    const double *before, *after;
};

/* What comes after all pairs. */
struct summary {
    struct document document;
    struct table *table, *left_out;
    struct notes notes;
    struct interner warnings;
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

#define OUTCOME_HEADERS ">shaders|>helped|>hurt|>before|>after|>of totals|>ratio"

static void add_outcome(struct table *table, const struct contrast *c, id_array shaders)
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

static struct interval interval_of(const struct contrast *c, id_array shaders, uint32_t *count)
{
    struct arena *arena = c->selection->arena;
    double *logs = arena_raw(arena, double, c->selection->applications.count);
    *count = application_logs(c->selection, shaders, c->after, c->before, logs);
    return bootstrap_ratio(arena, logs, *count);
}

static void add_ratio(const struct contrast *c)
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

/* Adds the figure's row. Says whether either ratio got worse. */
static bool summarise(struct summary *summary, const char *label, const struct contrast *c)
{
    struct table *table = summary->table;
    struct sample sample = sample_of(c->selection, c->group, c->figure, DROP_ZEROS);
    id_array shaders = sample.shaders;
    if (!shaders.count && !sample.left_out[REASON_ZERO])
        return false;
    struct ratio ratio = ratio_of(c->selection, shaders, c->after, c->before);
    uint32_t applications;
    struct interval interval = interval_of(c, shaders, &applications);
    table_text(table, label);
    table_text(table, figure_column(c->figure)->name);
    add_outcome(table, c, shaders);
    table_ratio(table, interval.low);
    table_ratio(table, interval.high);
    table_number(table, c->selection->shaders.count - shaders.count);
    note_disagreement(&summary->notes, &(struct group){.label = label}, "the second", "the first",
                      ratio, c->figure);
    return figure_more_is_better(c->figure) ? fmin(ratio.mean, ratio.totals) < 1 - 1e-9
                                            : fmax(ratio.mean, ratio.totals) > 1 + 1e-9;
}

/* Names the shaders that are not ok on both sides, the lost first, and counts each kind. */
static void name_left_out(struct table *table, const char *label, const struct selection *selection,
                          uint32_t counts[FATE_COUNT])
{
    static const char *const fates[FATE_COUNT] = {"lost", "gained", "neither"};
    const struct column *columns = selection->columns.items;
    for (uint32_t fate = 0; fate < FATE_COUNT; fate++)
        for (uint32_t shader = 0; shader < selection->shaders.count; shader++) {
            uint8_t before = columns[BEFORE].status[shader], after = columns[AFTER].status[shader];
            if ((before == after && before <= CELL_INFEASIBLE) ||
                fate != (before == CELL_OK  ? FATE_LOST
                         : after == CELL_OK ? FATE_GAINED
                                            : FATE_NEITHER))
                continue;
            counts[fate]++;
            table_text(table, label);
            table_text(table, selection->shaders.items[shader].stored.name);
            table_text(table, fates[fate]);
            table_text(table, before == CELL_MISSING ? "missing" : cell_status_names[before]);
            table_text(table, after == CELL_MISSING ? "missing" : cell_status_names[after]);
        }
}

/* Such as "k = 24: braun-hack -> priced". Only `shown` axes are named. */
static const char *pair_label(struct arena *arena, struct column_pair pair, uint64_t shown)
{
    const struct column *before = pair.columns[BEFORE], *after = pair.columns[AFTER];
    uint64_t differing = columns_differ(before, after) & shown, shared = shown & ~differing;
    return arena_printf(arena, "%s%s%s%s%s", describe_axes(arena, before, shared),
                        shared && differing ? ": " : "", describe_axes(arena, before, differing),
                        differing ? " -> " : "", describe_axes(arena, after, differing));
}

/* Each is given once, however many pairs it holds for. */
static void warn(struct summary *summary, const char *text)
{
    intern(&summary->warnings, text, strlen(text));
}

static void warn_of_differences(struct summary *summary, struct column_pair pair,
                                const struct matched *matched)
{
    struct arena *arena = matched->selection.arena;
    struct stored_configuration both[SIDES] = {pair.columns[BEFORE]->configuration,
                                               pair.columns[AFTER]->configuration};
    const char *mixed = mixed_versions(arena, both, SIDES);
    if (mixed)
        warn(summary,
             arena_printf(arena, "The two sides come from different versions of %s.", mixed));
    if (matched->changed)
        warn(summary, arena_printf(arena, "Imported differently on the two sides: %s.",
                                   counted(arena, matched->changed, "shader")));
    summary->notes.peers |= both[BEFORE].outside || both[AFTER].outside;
}

/* Says whether it is a regression. */
static bool add_pair(struct document *document, struct summary *summary,
                     const struct comparison *comparison, struct column_pair pair)
{
    struct arena scratch = {0};
    const struct pairing *pairing = &comparison->pairing;
    struct matched *matched = match_shaders(&scratch, pairing, pair);
    const struct selection *selection = &matched->selection;
    uint64_t varying = pairing->sides[BEFORE].varying | pairing->sides[AFTER].varying;
    uint64_t differing = columns_differ(pair.columns[BEFORE], pair.columns[AFTER]);
    const char *label = pair_label(document->arena, pair, varying | BIT(AXIS_REGS));
    uint32_t fates[FATE_COUNT] = {0};
    name_left_out(summary->left_out, label, selection, fates);
    warn_of_differences(summary, pair, matched);

    bool worse = fates[FATE_LOST], details = !comparison->summary_only;
    if (details)
        document_heading(
            document, "%s",
            pair_label(&scratch, pair, varying | differing | BIT(AXIS_STRATEGY) | BIT(AXIS_REGS)));
    table_rule(summary->table);
    struct contrast first = {0};
    for_each_id (figure, comparison->figures) {
        struct contrast contrast = {document,
                                    selection,
                                    &matched->group,
                                    figure,
                                    selection->columns.items[BEFORE].figures[figure],
                                    selection->columns.items[AFTER].figures[figure]};
        worse |= summarise(summary, label, &contrast) && !first.document;
        if (details)
            add_change(&contrast);
        first = first.document ? first : contrast;
    }
    if (details && first.document) {
        add_ratio(&first);
        document_add(document, PASSAGE_LINES, "LOST: %u\nGAINED: %u", fates[FATE_LOST],
                     fates[FATE_GAINED]);
    }
    arena_free(&scratch);
    return worse;
}

static bool check_sides(const struct comparison *comparison, struct error *error)
{
    const struct pairing *pairing = &comparison->pairing;
    uint32_t first = comparison->figures.items[0];
    if (!pairing->pairs.count)
        return fail(error, "'%s' and '%s' have no configuration in common",
                    comparison->names[BEFORE], comparison->names[AFTER]);
    if (pairing->name_count ==
        pairing->sides[BEFORE].shaders.count + pairing->sides[AFTER].shaders.count)
        return fail(error,
                    "'%s' and '%s' have no shader in common; shaders are matched by the paths "
                    "that `run` was given",
                    comparison->names[BEFORE], comparison->names[AFTER]);
    for (uint32_t side = 0; side < SIDES; side++)
        if (selection_lacks(&pairing->sides[side], first))
            return fail(error, "no selected cell has a figure for %s in '%s'",
                        figure_column(first)->name, comparison->names[side]);
    return true;
}

/* What holds for both sides is said once. */
static void add_sides(struct document *document, const struct comparison *comparison)
{
    struct interner said = {.arena = document->arena};
    for (uint32_t side = 0; side < SIDES; side++) {
        struct document own = {.arena = document->arena};
        document_note(&own, "%s: %s", side == BEFORE ? "Before" : "After", comparison->names[side]);
        add_origin(&own, &comparison->pairing.sides[side]);
        add_time_limits(&own, &comparison->pairing.sides[side]);
        for (uint32_t i = 0; i < own.passages.count; i++) {
            struct passage passage = own.passages.items[i];
            uint32_t known = said.keys.count;
            if (intern(&said, passage.text, strlen(passage.text)) == known)
                array_push(document->arena, &document->passages, passage);
        }
    }
}

static void add_unpaired(struct document *document, const struct pairing *pairing)
{
    uint64_t shown = pairing->sides[BEFORE].varying | pairing->sides[AFTER].varying |
                     BIT(AXIS_STRATEGY) | BIT(AXIS_REGS);
    struct buffer list = {.arena = document->arena};
    for (uint32_t i = 0; i < pairing->unpaired.count; i++)
        buffer_printf(&list, "%s%s", i ? "; " : "",
                      describe_axes(list.arena, pairing->unpaired.items[i], shown));
    if (list.size)
        document_warning(document, "Left out, as the other side has no match: %s.", list.data);
}

bool add_comparison(struct document *document, struct comparison *comparison, struct error *error)
{
    struct arena *arena = document->arena;
    const struct pairing *pairing = &comparison->pairing;
    if (!check_sides(comparison, error))
        return false;
    add_sides(document, comparison);
    struct summary summary = {
        .document = {.arena = arena}, .notes = notes_new(pairing->sides), .warnings = {arena}};
    document_heading(&summary.document, "Summary, from %s to %s", comparison->names[BEFORE],
                     comparison->names[AFTER]);
    summary.table = document_table(&summary.document,
                                   "budget|metric|" OUTCOME_HEADERS "|>95% from|>to|>left out");
    summary.left_out =
        document_table(&summary.document, "budget|left out of both sides|kind|before|after");
    for (uint32_t i = 0; i < pairing->pairs.count; i++)
        comparison->regressions +=
            add_pair(document, &summary, comparison, pairing->pairs.items[i]);
    for (uint32_t i = 0; i < summary.document.passages.count; i++)
        array_push(arena, &document->passages, summary.document.passages.items[i]);
    add_notes(document, &summary.notes);
    add_unpaired(document, pairing);
    for (uint32_t i = 0; i < summary.warnings.keys.count; i++)
        document_warning(document, "%s", summary.warnings.keys.items[i].bytes);
    return true;
}
