/* Two tables about Braun and Hack's algorithm: their paper's comparison, and what its options do.
 */
#include "results/tables/tables.h"

#include <math.h>

constexpr int RIVALS = 2;
constexpr int KINDS = 2;

static const char *const compared[1 + RIVALS] = {"braun-hack", "linear-split", "colouring"};
static const uint32_t executed[KINDS] = {METRIC_EXECUTED_FILLS, METRIC_EXECUTED_SPILLS};
/* From the abstract of "Register Spilling and Live-Range Splitting for SSA-Form Programs". */
static const double published[RIVALS][KINDS] = {{-0.545, -0.615}, {-0.582, -0.419}};

/* The named columns in that order, or none where one is not in the group. Row i may have either
 * of names[i] and, if given, other_names[i]. */
static struct group pick_columns(const struct selection *selection, const struct group *group,
                                 const char *const *names, const char *const *other_names,
                                 size_t count)
{
    struct group picked = {.label = group->label, .across = group->across};
    for (size_t i = 0; i < count; i++) {
        const struct column *column = group_find(group, names[i]);
        if (!column && other_names && other_names[i])
            column = group_find(group, other_names[i]);
        if (!column)
            return (struct group){};
        array_push(selection->arena, &picked.columns, column);
    }
    return picked;
}

static void add_changes(struct table *table, const struct selection *selection,
                        const struct group *group, const char *name, id_array shaders, bool mean)
{
    table_text(table, group->label);
    table_text(table, name);
    table_number(table, shaders.count);
    for (uint32_t rival = 1; rival <= RIVALS; rival++)
        for (uint32_t kind = 0; kind < KINDS; kind++) {
            struct ratio ratio =
                ratio_of(selection, shaders, group->columns.items[0]->figures[executed[kind]],
                         group->columns.items[rival]->figures[executed[kind]]);
            table_percent(table, (mean ? ratio.mean : ratio.totals) - 1);
        }
}

static void add_paper_rows(struct table *table, struct notes *notes, const struct group *group)
{
    const struct selection *selection = notes->selection;
    struct sample sample = sample_of(selection, group, FIGURE_EXECUTED, DROP_ZEROS);
    note_sample(notes, group, &sample, FIGURE_EXECUTED);
    if (!sample.shaders.count)
        return;
    table_rule(table);
    id_array *parts = split_by_application(selection, sample.shaders);
    for (uint32_t i = 0; i < selection->applications.count; i++)
        if (parts[i].count)
            add_changes(table, selection, group, selection->applications.items[i], parts[i], false);
    add_changes(table, selection, group, "all, by totals", sample.shaders, false);
    add_changes(table, selection, group, "all, by geometric mean", sample.shaders, true);
    for (uint32_t rival = 1; rival <= RIVALS; rival++)
        for (uint32_t kind = 0; kind < KINDS; kind++)
            note_disagreement(notes, group, compared[0], compared[rival],
                              ratio_of(selection, sample.shaders,
                                       group->columns.items[0]->figures[executed[kind]],
                                       group->columns.items[rival]->figures[executed[kind]]),
                              executed[kind]);
}

static bool add_braun_hack(struct document *document, const struct question *question,
                           struct error *error)
{
    const struct selection *selection = question->selection;
    document_heading(document, "Executed loads and stores of braun-hack, as a change from others");
    struct table *table =
        document_table(document, "budget|application|>shaders|>loads, linear-split|"
                                 ">stores, linear-split|>loads, colouring|>stores, colouring");
    struct notes notes = notes_new(selection);
    group_array groups = group_columns(selection, BIT(AXIS_STRATEGY));
    for (uint32_t i = 0; selection_has(selection, FIGURE_EXECUTED) && i < groups.count; i++) {
        struct group group =
            pick_columns(selection, &groups.items[i], compared, nullptr, COUNT_OF(compared));
        if (group.columns.count)
            add_paper_rows(table, &notes, &group);
    }
    if (!notes.lines.size)
        return fail_for_cells(
            question, "executed figures of braun-hack, linear-split and colouring",
            "--strategy braun-hack --strategy linear-split --strategy colouring", error);
    table_rule(table);
    table_text(table, "the paper");
    table_text(table, "SPEC CINT2000 on x86");
    table_number(table, NAN);
    for (uint32_t rival = 0; rival < RIVALS; rival++)
        for (uint32_t kind = 0; kind < KINDS; kind++)
            table_text(table, arena_printf(table->arena, "%.1f%%", 100 * published[rival][kind]));
    add_notes(document, &notes);
    document_note(document, "The paper is Braun and Hack, CC 2009. Our corpus and machine differ "
                            "from theirs. An application's figures are changes of its totals.");
    return true;
}

const struct table_kind braun_hack_table = {
    "braun-hack",
    NOTE_FIGURES | BIT(FIGURE_EXECUTED) | BIT(METRIC_EXECUTED_FILLS) | BIT(METRIC_EXECUTED_SPILLS),
    add_braun_hack};

/* The presets differ in two options. Each mixed pair of values has two names. */
static const char *const variants[] = {"braun-hack", "braun-hack:exit-weight=0",
                                       "braun-hack:header=nearest", "hack-thesis"};
static const char *const from_thesis[] = {nullptr, "hack-thesis:header=loop",
                                          "hack-thesis:exit-weight=100000", nullptr};

static void add_variants(struct table *table, struct notes *notes, const struct group *group,
                         uint32_t figure)
{
    const struct selection *selection = notes->selection;
    struct sample sample = sample_of(selection, group, figure, DROP_ZEROS);
    note_sample(notes, group, &sample, figure);
    table_rule(table);
    for (uint32_t i = 0; sample.shaders.count && i < group->columns.count; i++) {
        const struct column *column = group->columns.items[i];
        const char *label = column_label(selection, group, column);
        struct ratio ratio = ratio_of(selection, sample.shaders, column->figures[figure],
                                      group->columns.items[0]->figures[figure]);
        note_disagreement(notes, group, label, variants[0], ratio, figure);
        table_text(table, group->label);
        table_text(table, label);
        table_text(table, i < 2 ? "loop" : "nearest");
        table_text(table, i % 2 ? "0" : "100000");
        table_ratio(table, ratio.mean);
        table_ratio(table, ratio.totals);
        table_number(table, total_of(column->figures[figure], sample.shaders));
        table_number(table, sample.shaders.count);
    }
}

static bool add_loop_header(struct document *document, const struct question *question,
                            struct error *error)
{
    const struct selection *selection = question->selection;
    const char *name = figure_column(question->figure)->name;
    document_heading(document, "From braun-hack to hack-thesis, one option at a time, by %s", name);
    struct table *table = document_table(
        document,
        arena_printf(document->arena,
                     "budget|strategy|header|>exit-weight|>ratio|>of totals|>%s|>shaders", name));
    struct notes notes = notes_new(selection);
    group_array groups = group_columns(selection, BIT(AXIS_STRATEGY));
    for (uint32_t i = 0; i < groups.count; i++) {
        struct group group =
            pick_columns(selection, &groups.items[i], variants, from_thesis, COUNT_OF(variants));
        if (group.columns.count)
            add_variants(table, &notes, &group, question->figure);
    }
    if (!notes.lines.size)
        return fail_for_cells(question, "the four variants of braun-hack",
                              "--strategy braun-hack --strategy braun-hack:exit-weight=0 "
                              "--strategy braun-hack:header=nearest --strategy hack-thesis",
                              error);
    add_notes(document, &notes);
    return true;
}

const struct table_kind loop_header_table = {"loop-header", NOTE_FIGURES, add_loop_header};
