/* Opening and closing. While a sweep writes, the file is in write-ahead mode, so that reports can
 * read beside it. The last writer takes it out of that mode, which leaves one file that can be
 * copied, or read from a read-only folder. */
#include "results/store/sql.h"
#include "util/embedded.h"

#include <errno.h>
#include <libgen.h>
#include <string.h>
#include <unistd.h>

constexpr int APPLICATION_ID = 0x53504c42; /* "SPLB" */
constexpr int FORMAT_VERSION = 1;
constexpr int LOCK_WAIT_MS = 120000;
constexpr int RETRY_MS = 10;

/* Says whether the file has no tables yet, and refuses it if it has others than ours. */
static bool check_format(struct store *store)
{
    int64_t application = sql_run(store, "PRAGMA application_id", "");
    int64_t version = sql_run(store, "PRAGMA user_version", "");
    bool empty = !sql_run(store, "SELECT count(*) FROM sqlite_schema", "");
    if (empty && !application && !version)
        return true;
    if (application != APPLICATION_ID || version < 1)
        sql_refuse(store, "not a spillbench database");
    else if (version > FORMAT_VERSION)
        sql_refuse(store, "made by a newer spillbench: it has format %lld, and this one reads %d",
                   (long long)version, FORMAT_VERSION);
    return false;
}

static bool prepare_for_writing(struct store *store, struct error *error)
{
    /* A change of mode does not wait for other connections by itself. */
    for (int waited = 0; waited < LOCK_WAIT_MS; waited += RETRY_MS) {
        if (sqlite3_exec(store->db, "PRAGMA journal_mode = WAL", nullptr, nullptr, nullptr) !=
            SQLITE_BUSY)
            break;
        sqlite3_busy_timeout(store->db, RETRY_MS);
        sqlite3_sleep(RETRY_MS);
    }
    if (sqlite3_errcode(store->db) != SQLITE_OK)
        sql_fail(store);
    sqlite3_busy_timeout(store->db, LOCK_WAIT_MS);
    store->writing = true;
    sql_script(store, "PRAGMA synchronous = NORMAL");
    sql_begin(store, STORE_WRITE);
    if (check_format(store)) {
        sql_script(store, embedded("results/store/schema.sql").data);
        sql_script(store, arena_printf(&store->arena,
                                       "PRAGMA application_id = %d; PRAGMA user_version = %d",
                                       APPLICATION_ID, FORMAT_VERSION));
    }
    return sql_end(store, error);
}

static bool connect(struct store *store, enum store_mode mode, struct error *error)
{
    if (mode == STORE_READ && access(store->path, F_OK) != 0)
        return fail_at(error, store->path, 0, "no such database; `spillbench run` makes one");
    /* SQLite would give the error of its second try, which is to read the file. */
    if (access(store->path, F_OK) != 0 &&
        access(dirname(arena_string(&store->arena, store->path)), W_OK) != 0)
        return fail_at(error, store->path, 0, "cannot create the database: %s", strerror(errno));
    /* A reader too may have to recover from a killed sweep. */
    int flags = SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX;
    if (sqlite3_open_v2(file_name_for_sqlite(&store->arena, store->path), &store->db,
                        flags | (mode == STORE_WRITE ? SQLITE_OPEN_CREATE : 0), nullptr))
        sql_fail(store);
    else if (mode == STORE_WRITE && sqlite3_db_readonly(store->db, "main"))
        sql_refuse(store, "the database is read-only");
    sqlite3_busy_timeout(store->db, LOCK_WAIT_MS);
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, nullptr);
    sql_script(store, "PRAGMA page_size = 8192; PRAGMA cache_size = -32768; "
                      "PRAGMA temp_store = MEMORY; PRAGMA trusted_schema = OFF");
    sql_begin(store, STORE_READ);
    if (check_format(store) && mode == STORE_READ)
        sql_refuse(store, "the database is empty; `spillbench run` fills it");
    if (!sql_end(store, error))
        return false;
    sqlite3_db_config(store->db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, nullptr);
    return mode == STORE_READ || prepare_for_writing(store, error);
}

const char *file_name_for_sqlite(struct arena *arena, const char *path)
{
    return path[0] == '/' ? path : arena_printf(arena, "./%s", path);
}

struct store *store_open(const char *path, enum store_mode mode, struct error *error)
{
    struct arena arena = {};
    struct store *store = arena_new(&arena, struct store, 1);
    store->arena = arena;
    store->path = arena_string(&store->arena, path);
    store->texts.arena = &store->arena;
    if (connect(store, mode, error))
        return store;
    store_close(store);
    return nullptr;
}

void store_close(struct store *store)
{
    if (!store)
        return;
    for (uint32_t i = 0; i < store->statements.count; i++)
        sqlite3_finalize(store->statements.items[i]);
    if (store->writing) { /* This fails, and does no harm, where others have the file open. */
        sqlite3_busy_timeout(store->db, 0);
        sqlite3_exec(store->db, "PRAGMA journal_mode = DELETE", nullptr, nullptr, nullptr);
    }
    sqlite3_close(store->db);
    arena_free(&store->batch_arena);
    struct arena arena = store->arena;
    arena_free(&arena);
}
