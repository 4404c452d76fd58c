#include "results/compare/compare.h"

#include "results/compare/contrast.h"
#include "results/tables/tables.h"
#include "util/interner.h"

#include <math.h>
#include <string.h>

/* Of a shader that is not ok on both sides. */
enum fate { FATE_LOST, FATE_GAINED, FATE_NEITHER, FATE_COUNT };

/* What comes after all pairs. */
struct summary {
    struct document document;
    struct table *table, *left_out;
    struct notes notes;
    struct interner warnings;
};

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
    struct arena scratch = {};
    const struct pairing *pairing = &comparison->pairing;
    struct matched *matched = match_shaders(&scratch, pairing, pair);
    const struct selection *selection = &matched->selection;
    uint64_t varying = pairing->sides[BEFORE].varying | pairing->sides[AFTER].varying;
    uint64_t differing = columns_differ(pair.columns[BEFORE], pair.columns[AFTER]);
    const char *label = pair_label(document->arena, pair, varying | BIT(AXIS_REGS));
    uint32_t fates[FATE_COUNT] = {};
    name_left_out(summary->left_out, label, selection, fates);
    warn_of_differences(summary, pair, matched);

    bool worse = fates[FATE_LOST], details = !comparison->summary_only;
    if (details)
        document_heading(
            document, "%s",
            pair_label(&scratch, pair, varying | differing | BIT(AXIS_STRATEGY) | BIT(AXIS_REGS)));
    table_rule(summary->table);
    struct contrast first = {};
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
    struct summary summary = {.document = {.arena = arena},
                              .notes = notes_new(pairing->sides),
                              .warnings = {.arena = arena}};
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
