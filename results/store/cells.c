/* Writing cells in batches, and reading them back. */
#include "results/store/curves.h"
#include "results/store/sql.h"
#include "util/clock.h"
#include "util/embedded.h"

constexpr int BATCH_BYTES = 16 << 20;
constexpr int BATCH_NS = 500000000;

struct batched_cell {
    row_id run;
    struct stored_cell cell;
};

bool store_find_statuses(struct store *store, row_id function,
                         const struct stored_configuration *configurations, uint32_t count,
                         uint32_t *statuses, struct error *error)
{
    sql_begin(store, STORE_READ);
    for (uint32_t i = 0; i < count; i++) {
        sqlite3_stmt *rows = sql_query(
            store, "SELECT status FROM cells WHERE function_id = ? AND configuration_id = ?", "ii",
            function, configurations[i].id);
        statuses[i] = sql_row(store, rows) ? row_status(&(struct row){.statement = rows}) : NONE;
    }
    return sql_end(store, error);
}

bool store_put_cell(struct store *store, row_id run, const struct stored_cell *cell,
                    struct error *error)
{
    struct arena *arena = &store->batch_arena;
    struct stored_cell copy = *cell;
    copy.message = cell->message ? arena_string(arena, cell->message) : nullptr;
    if (cell->status == CELL_OK) {
        copy.curve = curve_copy(arena, &cell->curve);
        copy.scalar_curve = curve_copy(arena, &cell->scalar_curve);
    } else {
        copy.curve = copy.scalar_curve = (struct stored_curve){};
        metrics_clear(copy.metrics);
    }
    array_push(arena, &store->batch, (struct batched_cell){run, copy});
    bool due = arena->reserved > BATCH_BYTES || wall_ns() - store->flushed_ns > BATCH_NS;
    return !due || store_flush(store, error);
}

static void write_cell(struct store *store, row_id run, const struct stored_cell *cell)
{
    struct arena *arena = &store->batch_arena;
    /* A cell that is run again keeps its id, so that its curve is replaced with it. */
    sql_run(store,
            "INSERT OR REPLACE INTO cells VALUES("
            "(SELECT id FROM cells WHERE function_id = ?1 AND configuration_id = ?2), "
            "?1, ?2, ?, ?, ?, ?, ?, {metrics ?}, ?, ?, nullif(?, 0), ?)",
            "iiiuttuMiiii", cell->function_id, cell->configuration_id, run, cell->regs,
            cell_status_names[cell->status], cell->message, (uint32_t)cell->time_limited,
            cell->metrics, (row_id)cell->curve.length, sql_put_loops(store, arena, &cell->curve),
            (row_id)cell->scalar_curve.length, sql_put_loops(store, arena, &cell->scalar_curve));
    sql_put_curves(store, arena, sqlite3_last_insert_rowid(store->db), cell);
}

bool store_flush(struct store *store, struct error *error)
{
    if (!store->batch.count)
        return true;
    sql_begin(store, STORE_WRITE);
    for (uint32_t i = 0; i < store->batch.count; i++)
        write_cell(store, store->batch.items[i].run, &store->batch.items[i].cell);
    arena_free(&store->batch_arena);
    store->batch = (typeof(store->batch)){};
    bool written = sql_end(store, error);
    store->flushed_ns = wall_ns();
    return written;
}

#define SELECT_RESULTS                                                       \
    "SELECT l.id," SHADER_COLUMNS "," CONFIGURATION_COLUMNS                  \
    ", c.regs, c.status, c.message, c.time_limited, {metrics c.@} "          \
    "FROM inputs i JOIN paths p ON p.id = i.path_id "                        \
    "JOIN latest l ON l.path_id = i.path_id AND l.input_id = i.id "          \
    "JOIN configurations g ON g.id = l.configuration_id" CONFIGURATION_JOINS \
    "JOIN cells c ON c.function_id = i.function_id AND c.configuration_id = g.id "

static struct stored_result row_result(struct row *row)
{
    struct stored_result result = {.id = row_integer(row)};
    result.shader = row_shader(row);
    result.configuration = row_configuration(row);
    struct stored_cell *cell = &result.cell;
    cell->function_id = result.shader.function_id;
    cell->configuration_id = result.configuration.id;
    cell->regs = row_unsigned(row);
    cell->status = row_status(row);
    cell->message = row_text(row);
    cell->time_limited = row_integer(row);
    for (uint32_t metric = 0; metric < METRIC_COUNT; metric++)
        cell->metrics[metric] = row_real(row);
    return result;
}

bool store_get_result(struct store *store, struct arena *arena, row_id id,
                      struct stored_result *result, struct error *error)
{
    sql_begin(store, STORE_READ);
    sqlite3_stmt *rows = sql_query(store, SELECT_RESULTS "WHERE l.id = ?", "i", id);
    if (sql_row(store, rows))
        *result = row_result(&(struct row){rows, arena, 0});
    else
        sql_refuse(store, "there is no cell %lld; the ids are in the `results` view",
                   (long long)id);
    return sql_end(store, error);
}

bool store_each_result(struct store *store,
                       bool (*visit)(void *context, const struct stored_result *, struct error *),
                       void *context, struct error *error)
{
    bool going = true;
    sql_begin(store, STORE_READ);
    sqlite3_stmt *inputs = sql_query(store, "SELECT id FROM inputs ORDER BY function_id, id", "");
    while (going && sql_row(store, inputs)) {
        struct arena arena = {};
        sqlite3_stmt *rows = sql_query(store, SELECT_RESULTS "WHERE i.id = ? ORDER BY l.id", "i",
                                       (row_id)sqlite3_column_int64(inputs, 0));
        while (going && sql_row(store, rows)) {
            struct stored_result result = row_result(&(struct row){rows, &arena, 0});
            going = visit(context, &result, error);
        }
        arena_free(&arena);
    }
    return sql_end(store, error) && going;
}

bool store_check_bounds(struct store *store, struct arena *arena, row_id run, string_array *faults,
                        struct error *error)
{
    sql_begin(store, STORE_READ);
    sqlite3_stmt *rows = sql_query(store, embedded("results/store/below_bound.sql").data, "i",
                                   sql_sweep_of(store, &run));
    while (sql_row(store, rows))
        array_push(arena, faults, row_text(&(struct row){rows, arena, 0}));
    return sql_end(store, error);
}
