/* The cache of imported files, and the functions that came of them. */
#include "results/store/sql.h"
#include "util/file.h"

#include <stdlib.h>
#include <zlib.h>

struct packed_text text_pack(struct arena *arena, struct bytes text)
{
    uLongf size = compressBound(text.size);
    Bytef *data = arena_alloc(arena, size);
    /* With room for the bound, only a lack of memory can make this fail. */
    if (compress2(data, &size, (const Bytef *)text.data, text.size, 3) != Z_OK)
        abort();
    return (struct packed_text){{(const char *)data, size}, text.size};
}

bool text_unpack(struct arena *arena, struct packed_text packed, struct bytes *text,
                 struct error *error)
{
    uLongf size = MIN(packed.size, MAX_FILE_BYTES);
    char *data = arena_alloc(arena, size + 1);
    if (uncompress((Bytef *)data, &size, (const Bytef *)packed.compressed.data,
                   packed.compressed.size) != Z_OK ||
        size != packed.size)
        return fail(error, "a function in the database is damaged");
    data[size] = '\0';
    *text = (struct bytes){data, size};
    return true;
}

static struct stored_function row_function(struct row *row)
{
    struct stored_function function = {.identity = row_text(row)};
    for (uint32_t fact = 0; fact < FACT_COUNT; fact++)
        function.facts[fact] = row_unsigned(row);
    return function;
}

bool store_find_import(struct store *store, struct arena *arena, const char *key,
                       struct stored_file *file, struct error *error)
{
    *file = (struct stored_file){};
    sql_begin(store, STORE_READ);
    sqlite3_stmt *rows =
        sql_query(store,
                  "SELECT suffix, stage, entry, cause, message, function_id, "
                  "identity, {facts @} FROM imports LEFT JOIN functions f ON f.id = function_id "
                  "WHERE key = ? ORDER BY position",
                  "t", key);
    while (sql_row(store, rows)) {
        struct row row = {rows, arena, 0};
        struct stored_import shader = {};
        file->key = key;
        shader.suffix = row_text(&row);
        shader.stage = row_text(&row);
        shader.entry = row_text(&row);
        shader.cause = row_text(&row);
        shader.message = row_text(&row);
        shader.function_id = row_integer(&row);
        shader.function = row_function(&row);
        array_push(arena, &file->shaders, shader);
    }
    return sql_end(store, error);
}

/* A function that is there keeps its cells, and takes the newer text for its source lines. */
static row_id put_function(struct store *store, const struct stored_function *function)
{
    return sql_run(store,
                   "INSERT INTO functions(identity, {facts @}, sidecar, sir_size, sir) "
                   "VALUES(?, {facts ?}, ?, ?, ?) ON CONFLICT(identity) DO UPDATE "
                   "SET ({facts @}, sir_size, sir) = "
                   "({facts excluded.@}, excluded.sir_size, excluded.sir) RETURNING id",
                   "tFtub", function->identity, function->facts, function->sidecar,
                   (uint32_t)function->sir.size, function->sir.compressed);
}

bool store_put_import(struct store *store, struct stored_file *file, struct error *error)
{
    sql_begin(store, STORE_WRITE);
    sql_run(store, "DELETE FROM imports WHERE key = ?", "t", file->key);
    for (uint32_t i = 0; i < file->shaders.count; i++) {
        struct stored_import *shader = &file->shaders.items[i];
        shader->function_id =
            shader->function.identity ? put_function(store, &shader->function) : 0;
        sql_run(store,
                "INSERT INTO imports(key, position, suffix, stage, entry, cause, message, "
                "function_id) VALUES(?, ?, ?, ?, ?, ?, ?, ?)",
                "tuttttti", file->key, i, shader->suffix, shader->stage, shader->entry,
                shader->cause, shader->message, shader->function_id);
    }
    return sql_end(store, error);
}

bool store_get_function(struct store *store, struct arena *arena, row_id id,
                        struct stored_function *function, struct error *error)
{
    sql_begin(store, STORE_READ);
    sqlite3_stmt *rows = sql_query(
        store, "SELECT identity, {facts @}, sidecar, sir_size, sir FROM functions WHERE id = ?",
        "i", id);
    if (sql_row(store, rows)) {
        struct row row = {rows, arena, 0};
        *function = row_function(&row);
        function->sidecar = row_text(&row);
        function->sir.size = row_unsigned(&row);
        const void *blob = sqlite3_column_blob(rows, row.column);
        size_t size = (size_t)sqlite3_column_bytes(rows, row.column);
        function->sir.compressed = (struct bytes){arena_copy(arena, blob ? blob : "", size), size};
    } else {
        sql_refuse(store, "there is no function %lld", (long long)id);
    }
    return sql_end(store, error);
}
