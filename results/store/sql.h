/* The store's access to SQLite, for results/ alone.
 *
 * Statements go between sql_begin and sql_end. After the first failure the rest do nothing and
 * give no rows, and sql_end rolls back and reports it.
 *
 * In SQL text, "{metrics c.@}" stands for "c.spills, c.fills, ...", and likewise for `axes` and
 * `facts`. A "#" in the pattern is the metric's type. Users' text is only ever bound. */
#ifndef RESULTS_STORE_SQL_H
#define RESULTS_STORE_SQL_H

#include "results/store.h"
#include "util/interner.h"

#include <sqlite3.h>

struct store {
    struct arena arena;
    const char *path;
    sqlite3 *db;
    bool writing;

    struct interner texts; /* of the prepared statements */
    ARRAY(sqlite3_stmt *) statements;
    uint32_t depth; /* of sql_begin */
    bool failed;
    struct error failure;

    struct arena batch_arena;
    ARRAY(struct batched_cell) batch;
    uint64_t flushed_ns;
};

/* These nest. All that is read between them comes from one state of the file. */
void sql_begin(struct store *store, enum store_mode mode);
bool sql_end(struct store *store, struct error *error);

/* Records SQLite's error, or one of our own, as the failure. */
void sql_fail(struct store *store);
PRINTF_LIKE(2) void sql_refuse(struct store *store, const char *format, ...);

/* Prepares `text` once, and binds an argument for each letter of `types`: i for a row_id, with 0
 * as NULL; u for a uint32_t; t for text or nullptr; b for a `struct bytes` blob; A for AXIS_COUNT
 * texts; F for FACT_COUNT facts; M for METRIC_COUNT metrics. The arguments are not copied. */
sqlite3_stmt *sql_query(struct store *store, const char *text, const char *types, ...);
bool sql_row(struct store *store, sqlite3_stmt *statement);
/* Runs a statement to its end. Gives the first column of its last row, or 0. */
int64_t sql_run(struct store *store, const char *text, const char *types, ...);
void sql_script(struct store *store, const char *text);

/* Reads a row's columns from left to right. */
struct row {
    sqlite3_stmt *statement;
    struct arena *arena;
    int column;
};

int64_t row_integer(struct row *row);
uint32_t row_unsigned(struct row *row);
double row_real(struct row *row);      /* NAN for NULL */
const char *row_text(struct row *row); /* a copy, or nullptr */
enum cell_status row_status(struct row *row);

/* The columns that row_shader and row_configuration read, and the joins that they need. */
#define SHADER_COLUMNS \
    " p.name, i.application, i.stage, i.cause, i.message, i.duplicate_of, i.function_id "
#define CONFIGURATION_COLUMNS \
    " {axes s.@}, t.text, g.measurement, g.code, g.strategy_code, g.outside, g.id "
#define CONFIGURATION_JOINS \
    " JOIN settings s ON s.id = g.setting_id JOIN texts t ON t.id = g.target_id "

struct stored_shader row_shader(struct row *row);
struct stored_configuration row_configuration(struct row *row);

/* A path that SQLite cannot take for a URI or for ":memory:". */
const char *file_name_for_sqlite(struct arena *arena, const char *path);

/* The id of the row in `texts`, which is added if it is new. */
row_id sql_shared_text(struct store *store, struct bytes text);

/* The sweep of `*run`. Run 0 is the latest, whose id is put there. Fails where there is none. */
row_id sql_sweep_of(struct store *store, row_id *run);

/* Makes the views show the sweep's shaders and cells. */
void sql_make_latest(struct store *store, row_id sweep);

#endif
