#include "results/merge.h"

#include "results/store/sql.h"
#include "util/embedded.h"

static bool copy_source(struct store *store, const char *path, struct error *error)
{
    sql_run(store, "ATTACH ? AS source", "t", file_name_for_sqlite(&store->arena, path));
    /* Locking for writing at once would lock the source too, which may be read-only. */
    sql_begin(store, STORE_READ);
    sql_script(store, embedded("results/store/merge.sql").data);
    bool copied = sql_end(store, error);
    sqlite3_exec(store->db, "DETACH source", nullptr, nullptr, nullptr);
    return copied || fail(error, "%s (while merging %s)", error->message, path);
}

/* Brings the views up to date, from the oldest changed sweep on. */
static bool replay_sweeps(struct store *store, struct error *error)
{
    id_array sweeps = {};
    sql_begin(store, STORE_WRITE);
    sqlite3_stmt *rows = sql_query(store,
                                   "SELECT s.id, merging FROM sweeps s JOIN runs r "
                                   "ON r.sweep_id = s.id GROUP BY s.id ORDER BY max(r.id)",
                                   "");
    while (sql_row(store, rows))
        if (sweeps.count || sqlite3_column_int(rows, 1))
            array_push(&store->arena, &sweeps, (uint32_t)sqlite3_column_int64(rows, 0));
    for_each_id (sweep, sweeps)
        sql_make_latest(store, sweep);
    sql_run(store, "UPDATE sweeps SET merging = 0 WHERE merging", "");
    return sql_end(store, error);
}

bool store_merge(struct store *store, string_array sources, struct error *error)
{
    bool copied = true;
    for (uint32_t i = 0; copied && i < sources.count; i++)
        copied = copy_source(store, sources.items[i], error);
    return replay_sweeps(store, error) && copied;
}
