/* Runs, and the shaders and configurations that they ask for. */
#include "results/store/sql.h"
#include "util/embedded.h"

#include <string.h>

#define NOW "strftime('%Y-%m-%d %H:%M:%S', 'now')"

static const char *or_empty(const char *text)
{
    return text ? text : "";
}

static row_id put_configuration(struct store *store, const struct stored_configuration *given)
{
    row_id setting = sql_run(store,
                             "INSERT INTO settings({axes @}) VALUES({axes ?}) "
                             "ON CONFLICT DO UPDATE SET id = id RETURNING id",
                             "A", given->axes);
    const char *text = or_empty(given->target_text);
    row_id target = sql_shared_text(store, (struct bytes){text, strlen(text)});
    return sql_run(store,
                   "INSERT INTO configurations VALUES(NULL, ?, ?, ?, ?, ?, ?) "
                   "ON CONFLICT DO UPDATE SET id = id RETURNING id",
                   "iitttu", setting, target, or_empty(given->measurement), or_empty(given->code),
                   or_empty(given->strategy_code), (uint32_t)given->outside);
}

bool store_put_configurations(struct store *store, struct stored_configuration *configurations,
                              uint32_t count, struct error *error)
{
    sql_begin(store, STORE_WRITE);
    for (uint32_t i = 0; i < count; i++)
        configurations[i].id = put_configuration(store, &configurations[i]);
    return sql_end(store, error);
}

bool store_begin_run(struct store *store, struct stored_run *run, struct error *error)
{
    const char *shared_key =
        run->shard_count && run->study
            ? arena_printf(&store->arena, "%s/%u/%s", run->study, run->shard_count, cell_code_hash)
            : nullptr;
    sql_begin(store, STORE_WRITE);
    row_id sweep = sql_run(store,
                           "INSERT INTO sweeps(key) VALUES(coalesce(?, hex(randomblob(16)))) "
                           "ON CONFLICT DO UPDATE SET id = id RETURNING id",
                           "t", shared_key);
    run->id = sql_run(store,
                      "INSERT INTO runs VALUES(NULL, hex(randomblob(16)), ?, ?, ?, " NOW
                      ", NULL, ?, ?, ?, ?, ?) RETURNING id",
                      "iiittttt", sweep, (row_id)run->shard, (row_id)run->shard_count,
                      spillbench_version, cell_code_hash, run->command, run->machine, run->tools);
    return sql_end(store, error);
}

bool store_end_run(struct store *store, row_id run, struct error *error)
{
    if (!store_flush(store, error))
        return false;
    sql_begin(store, STORE_WRITE);
    sql_run(store, "UPDATE runs SET finished = " NOW " WHERE id = ?", "i", run);
    return sql_end(store, error);
}

row_id sql_sweep_of(struct store *store, row_id *run)
{
    if (!*run && !(*run = sql_run(store, "SELECT max(id) FROM runs", "")))
        sql_refuse(store, "the database holds no run yet; `spillbench run` adds one");
    row_id sweep = sql_run(store, "SELECT sweep_id FROM runs WHERE id = ?", "i", *run);
    if (!sweep)
        sql_refuse(store, "there is no run %lld; the latest is %lld", (long long)*run,
                   (long long)sql_run(store, "SELECT max(id) FROM runs", ""));
    return sweep;
}

static void ask_for_shader(struct store *store, row_id sweep, const struct stored_shader *shader)
{
    sql_run(store, "INSERT OR IGNORE INTO paths(name) VALUES(?)", "t", shader->name);
    row_id path = sql_run(store, "SELECT id FROM paths WHERE name = ?", "t", shader->name);
    row_id input = sql_run(store,
                           "SELECT id FROM inputs WHERE (path_id, application, stage, cause, "
                           "message, duplicate_of, function_id) IS (?, ?, ?, ?, ?, ?, ?)",
                           "ittttti", path, shader->application, shader->stage, shader->cause,
                           shader->message, shader->duplicate_of, shader->function_id);
    if (!input)
        input = sql_run(store, "INSERT INTO inputs VALUES(NULL, ?, ?, ?, ?, ?, ?, ?) RETURNING id",
                        "ittttti", path, shader->application, shader->stage, shader->cause,
                        shader->message, shader->duplicate_of, shader->function_id);
    sql_run(store, "INSERT OR REPLACE INTO sweep_inputs VALUES(?, ?, ?)", "iii", sweep, path,
            input);
}

void sql_make_latest(struct store *store, row_id sweep)
{
    sql_run(store,
            "UPDATE paths SET input_id = a.input_id FROM sweep_inputs a "
            "WHERE sweep_id = ? AND path_id = paths.id AND paths.input_id IS NOT a.input_id",
            "i", sweep);
    sql_run(store,
            "DELETE FROM latest WHERE path_id IN (SELECT a.path_id FROM sweep_inputs a "
            "JOIN inputs i ON i.id = input_id "
            "WHERE sweep_id = ?1 AND (function_id IS NULL OR duplicate_of IS NOT NULL)) "
            "AND setting_id IN (SELECT setting_id FROM sweep_configurations WHERE sweep_id = ?1)",
            "i", sweep);
    /* In the order of names, so that a row has the same id however the sweep was sharded. */
    sql_run(store, embedded("results/store/make_latest.sql").data, "i", sweep);
}

bool store_ask(struct store *store, row_id run, const struct request_list *asked,
               struct error *error)
{
    sql_begin(store, STORE_WRITE);
    row_id sweep = sql_sweep_of(store, &run);
    for (uint32_t i = 0; i < asked->shaders.count; i++)
        ask_for_shader(store, sweep, &asked->shaders.items[i]);
    for (uint32_t i = 0; i < asked->configurations.count; i++)
        sql_run(store,
                "INSERT INTO sweep_configurations SELECT NULL, ?, setting_id, id "
                "FROM configurations WHERE id = ? "
                "ON CONFLICT DO UPDATE SET configuration_id = excluded.configuration_id",
                "ii", sweep, asked->configurations.items[i].id);
    sql_make_latest(store, sweep);
    return sql_end(store, error);
}

struct stored_shader row_shader(struct row *row)
{
    struct stored_shader shader = {.name = row_text(row)};
    shader.application = or_empty(row_text(row));
    shader.stage = row_text(row);
    shader.cause = row_text(row);
    shader.message = row_text(row);
    shader.duplicate_of = row_text(row);
    shader.function_id = row_integer(row);
    return shader;
}

struct stored_configuration row_configuration(struct row *row)
{
    struct stored_configuration configuration;
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        configuration.axes[axis] = row_text(row);
    configuration.target_text = row_text(row);
    configuration.measurement = row_text(row);
    configuration.code = row_text(row);
    configuration.strategy_code = row_text(row);
    configuration.outside = row_integer(row);
    configuration.id = row_integer(row);
    return configuration;
}

bool store_get_asked(struct store *store, struct arena *arena, row_id *run,
                     struct request_list *asked, struct error *error)
{
    *asked = (struct request_list){};
    sql_begin(store, STORE_READ);
    row_id sweep = sql_sweep_of(store, run);
    sqlite3_stmt *rows = sql_query(store,
                                   "SELECT" SHADER_COLUMNS "FROM sweep_inputs a "
                                   "JOIN inputs i ON i.id = a.input_id "
                                   "JOIN paths p ON p.id = a.path_id "
                                   "WHERE sweep_id = ? ORDER BY p.name",
                                   "i", sweep);
    while (sql_row(store, rows))
        array_push(arena, &asked->shaders, row_shader(&(struct row){rows, arena, 0}));
    rows = sql_query(store,
                     "SELECT" CONFIGURATION_COLUMNS "FROM sweep_configurations "
                     "JOIN configurations g ON g.id = configuration_id" CONFIGURATION_JOINS
                     "WHERE sweep_id = ? ORDER BY position",
                     "i", sweep);
    while (sql_row(store, rows))
        array_push(arena, &asked->configurations, row_configuration(&(struct row){rows, arena, 0}));
    return sql_end(store, error);
}
