#include "results/store/sql.h"

#include "util/digest.h"

#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

void sql_refuse(struct store *store, const char *format, ...)
{
    if (store->failed)
        return;
    char cause[sizeof store->failure.message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    store->failed = true;
    error_set(&store->failure, store->path, 0, "%s", cause);
}

void sql_fail(struct store *store)
{
    static const char *const causes[] = {
        [SQLITE_BUSY] = "another program keeps the database locked",
        [SQLITE_READONLY] = "the database or its folder is read-only",
        [SQLITE_CORRUPT] = "the database is damaged",
        [SQLITE_FULL] = "the disk is full; what was stored before is kept",
        [SQLITE_NOTADB] = "not a spillbench database",
    };
    size_t code = (size_t)sqlite3_errcode(store->db) & 0xff;
    int system_error = sqlite3_system_errno(store->db);
    if (code < COUNT_OF(causes) && causes[code])
        sql_refuse(store, "%s", causes[code]);
    else if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && system_error)
        sql_refuse(store, "%s: %s", sqlite3_errmsg(store->db), strerror(system_error));
    else
        sql_refuse(store, "%s", sqlite3_errmsg(store->db));
}

/* Appends the list between `open` and `close`, which are its braces. */
static void expand_list(struct buffer *out, const char *open, const char *close)
{
    struct names names = open[1] == 'm'   ? NAMES_IN(metric_columns, METRIC_COUNT, name)
                         : open[1] == 'a' ? NAMES_IN(axis_columns, AXIS_COUNT, name)
                                          : NAMES_OF(fact_names);
    for (size_t i = 0; i < names.count; i++) {
        buffer_puts(out, i ? "," : "");
        for (const char *at = strchr(open, ' '); at < close; at++)
            if (*at == '@')
                buffer_puts(out, name_at(names, i));
            else if (*at == '#')
                buffer_puts(out, metric_columns[i].type);
            else
                buffer_append(out, at, 1);
    }
}

static const char *expand(struct arena *arena, const char *text)
{
    struct buffer out = {.arena = arena};
    for (const char *open; (open = strchr(text, '{')); text = strchr(open, '}') + 1) {
        buffer_append(&out, text, (size_t)(open - text));
        expand_list(&out, open, strchr(open, '}'));
    }
    buffer_puts(&out, text);
    return buffer_bytes(&out).data;
}

static sqlite3_stmt *prepare(struct store *store, const char *text)
{
    uint32_t id = intern(&store->texts, text, strlen(text));
    if (id == store->statements.count)
        array_push(&store->arena, &store->statements, nullptr);
    sqlite3_stmt **statement = &store->statements.items[id];
    if (!*statement && sqlite3_prepare_v2(store->db, expand(&store->arena, text), -1, statement,
                                          nullptr) != SQLITE_OK)
        sql_fail(store);
    sqlite3_reset(*statement);
    return *statement;
}

/* Binds the next argument from parameter `at` on, and gives the next free parameter. */
static int bind(sqlite3_stmt *statement, int at, char type, va_list *arguments)
{
    if (type == 'i') {
        row_id id = va_arg(*arguments, row_id);
        id ? sqlite3_bind_int64(statement, at++, id) : sqlite3_bind_null(statement, at++);
    } else if (type == 'u') {
        sqlite3_bind_int64(statement, at++, va_arg(*arguments, uint32_t));
    } else if (type == 't') {
        sqlite3_bind_text(statement, at++, va_arg(*arguments, const char *), -1, SQLITE_STATIC);
    } else if (type == 'b') {
        struct bytes blob = va_arg(*arguments, struct bytes);
        sqlite3_bind_blob64(statement, at++, blob.data, blob.size, SQLITE_STATIC);
    } else if (type == 'A') {
        const char *const *axes = va_arg(*arguments, const char *const *);
        for (int i = 0; i < AXIS_COUNT; i++)
            sqlite3_bind_text(statement, at++, axes[i], -1, SQLITE_STATIC);
    } else if (type == 'F') {
        const uint32_t *facts = va_arg(*arguments, const uint32_t *);
        for (int i = 0; i < FACT_COUNT; i++)
            sqlite3_bind_int64(statement, at++, facts[i]);
    } else {
        assert(type == 'M');
        const double *metrics = va_arg(*arguments, const double *);
        for (int i = 0; i < METRIC_COUNT; i++) /* SQLite binds NaN as NULL. */
            sqlite3_bind_double(statement, at++, metrics[i]);
    }
    return at;
}

static sqlite3_stmt *query(struct store *store, const char *text, const char *types,
                           va_list *arguments)
{
    sqlite3_stmt *statement = store->failed ? nullptr : prepare(store, text);
    for (int at = 1; statement && *types; types++)
        at = bind(statement, at, *types, arguments);
    return statement;
}

sqlite3_stmt *sql_query(struct store *store, const char *text, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    sqlite3_stmt *statement = query(store, text, types, &arguments);
    va_end(arguments);
    return statement;
}

bool sql_row(struct store *store, sqlite3_stmt *statement)
{
    int status = store->failed ? SQLITE_DONE : sqlite3_step(statement);
    if (status != SQLITE_ROW && status != SQLITE_DONE)
        sql_fail(store);
    return status == SQLITE_ROW;
}

int64_t sql_run(struct store *store, const char *text, const char *types, ...)
{
    va_list arguments;
    va_start(arguments, types);
    sqlite3_stmt *statement = query(store, text, types, &arguments);
    va_end(arguments);
    int64_t value = 0;
    while (sql_row(store, statement))
        value = sqlite3_column_int64(statement, 0);
    return value;
}

void sql_script(struct store *store, const char *text)
{
    if (!store->failed &&
        sqlite3_exec(store->db, expand(&store->arena, text), nullptr, nullptr, nullptr))
        sql_fail(store);
}

void sql_begin(struct store *store, enum store_mode mode)
{
    if (store->depth++ == 0)
        sql_run(store, mode == STORE_WRITE ? "BEGIN IMMEDIATE" : "BEGIN", "");
}

bool sql_end(struct store *store, struct error *error)
{
    if (--store->depth == 0) {
        for (uint32_t i = 0; i < store->statements.count; i++)
            sqlite3_reset(store->statements.items[i]);
        sql_run(store, "COMMIT", "");
    }
    if (!store->failed)
        return true;
    *error = store->failure;
    if (store->depth == 0) {
        sqlite3_exec(store->db, "ROLLBACK", nullptr, nullptr, nullptr);
        store->failed = false;
    }
    return false;
}

int64_t row_integer(struct row *row)
{
    return sqlite3_column_int64(row->statement, row->column++);
}

uint32_t row_unsigned(struct row *row)
{
    return (uint32_t)row_integer(row);
}

double row_real(struct row *row)
{
    sqlite3_value *value = sqlite3_column_value(row->statement, row->column++);
    return sqlite3_value_type(value) == SQLITE_NULL ? NAN : sqlite3_value_double(value);
}

const char *row_text(struct row *row)
{
    const char *text = (const char *)sqlite3_column_text(row->statement, row->column++);
    return text ? arena_string(row->arena, text) : nullptr;
}

enum cell_status row_status(struct row *row)
{
    const char *text = (const char *)sqlite3_column_text(row->statement, row->column++);
    uint32_t status = CELL_OK;
    while (status < CELL_CRASH && strcmp(text ? text : "", cell_status_names[status]) != 0)
        status++;
    return status;
}

row_id sql_shared_text(struct store *store, struct bytes text)
{
    struct digest hash = digest_of(text);
    row_id id = sql_run(store, "SELECT id FROM texts WHERE hash = ?", "t", hash.text);
    return id ? id
              : sql_run(store, "INSERT INTO texts(hash, text) VALUES(?, ?) RETURNING id", "tt",
                        hash.text, text.data);
}
