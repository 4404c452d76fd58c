/* What a report cannot count: cells that are not ok, failed imports and duplicates. */
#include "results/tables/tables.h"
#include "util/interner.h"

#include <string.h>

constexpr int MOST_LISTED = 10;

static void add_cells_not_ok(struct document *document, const struct selection *selection)
{
    struct table *table = nullptr;
    for (uint32_t i = 0; i < selection->columns.count; i++) {
        const struct column *column = &selection->columns.items[i];
        uint32_t counts[CELL_MISSING + 1] = {}, example = NONE;
        for (uint32_t shader = selection->shaders.count; shader-- > 0;) {
            counts[column->status[shader]]++;
            example = column->status[shader] > CELL_INFEASIBLE ? shader : example;
        }
        /* Across runs, a cell that is not there may never have been asked for. */
        if (!(counts[CELL_INVALID] + counts[CELL_TIMEOUT] + counts[CELL_CRASH]) &&
            !(counts[CELL_MISSING] && selection->sweep))
            continue;
        if (!table) {
            document_heading(document, "Cells that failed or are missing");
            table = document_table(document,
                                   "configuration|>invalid|>timeout|>crash|>missing|first shader");
        }
        table_text(table, describe_axes(document->arena, column,
                                        selection->varying | BIT(AXIS_STRATEGY) | BIT(AXIS_REGS)));
        for (uint32_t status = CELL_INVALID; status <= CELL_MISSING; status++)
            table_number(table, counts[status]);
        table_text(table, selection->shaders.items[example].stored.name);
    }
}

void add_time_limits(struct document *document, const struct selection *selection)
{
    uint32_t count = 0;
    for (uint32_t i = 0; i < selection->columns.count; i++) {
        const double *limited = selection->columns.items[i].figures[FIGURE_TIME_LIMITED];
        for (uint32_t shader = 0; limited && shader < selection->shaders.count; shader++)
            count += limited[shader] > 0;
    }
    if (count)
        document_note(document, "%s stopped at a time limit, and may differ on another machine.",
                      counted(document->arena, count, "cell"));
}

static void add_failed_imports(struct document *document, const struct selection *selection)
{
    struct arena *arena = document->arena;
    struct interner causes = {.arena = arena};
    uint32_t count = selection->failures.count, *keys = arena_raw(arena, uint32_t, count);
    for (uint32_t i = 0; i < count; i++) {
        const char *cause = selection->failures.items[i].cause;
        keys[i] = intern(&causes, cause ? cause : "other", strlen(cause ? cause : "other"));
    }
    struct id_lists by_cause = id_lists_group(arena, causes.keys.count, keys, nullptr, count);
    uint64_t *order = arena_raw(arena, uint64_t, causes.keys.count);
    for (uint32_t cause = 0; cause < causes.keys.count; cause++)
        order[cause] = sort_key(count - id_lists_at(&by_cause, cause).count, cause);
    sort_keys(order, causes.keys.count);

    document_heading(document, "%s failed to import", counted(arena, count, "input"));
    struct table *table = document_table(document, ">inputs|cause|first input");
    for (uint32_t i = 0; i < causes.keys.count; i++) {
        struct ids inputs = id_lists_at(&by_cause, (uint32_t)order[i]);
        table_number(table, inputs.count);
        table_text(table, causes.keys.items[(uint32_t)order[i]].bytes);
        table_text(table, selection->failures.items[inputs.items[0]].name);
    }
    document_note(document, "The `shaders` view has each one's message.");
}

void add_duplicates(struct document *document, const struct selection *selection)
{
    uint32_t count = selection->duplicates.count;
    if (!count)
        return;
    document_heading(document, "%s, counted once", counted(document->arena, count, "duplicate"));
    struct table *table = document_table(document, "shader|identical to");
    for (uint32_t i = 0; i < MIN(count, MOST_LISTED); i++) {
        table_text(table, selection->duplicates.items[i].name);
        table_text(table, selection->duplicates.items[i].duplicate_of);
    }
    if (count > MOST_LISTED)
        document_note(document, "The `shaders` view lists the other %u.", count - MOST_LISTED);
}

void add_failures(struct document *document, const struct selection *selection)
{
    add_time_limits(document, selection);
    add_cells_not_ok(document, selection);
    if (selection->failures.count)
        add_failed_imports(document, selection);
}
