#include "results/store/provenance.h"

#include "results/store/sql.h"
#include "util/embedded.h"

#include <string.h>

/* The first version that was seen of each thing. */
struct versions {
    struct interner things;
    string_array first;
    const char *mixed; /* a thing that has two */
};

static void see_version(struct versions *versions, const char *thing, const char *version)
{
    uint32_t id = intern(&versions->things, thing, strlen(thing));
    if (id == versions->first.count)
        array_push(versions->things.arena, &versions->first, version);
    if (strcmp(versions->first.items[id], version) != 0)
        versions->mixed = thing;
}

/* A plugin is one thing whatever its options are. A command is all of its text. */
static const char *strategy_name(struct arena *arena, const char *strategy)
{
    bool command = strncmp(strategy, "exec:", strlen("exec:")) == 0;
    return command ? strategy : arena_substring(arena, strategy, strcspn(strategy, ":"));
}

const char *mixed_versions(struct arena *arena, const struct stored_configuration *configurations,
                           uint32_t count)
{
    struct versions versions = {.things = {.arena = arena}};
    for (uint32_t i = 0; i < count; i++) {
        const struct stored_configuration *c = &configurations[i];
        const char *strategy = strategy_name(arena, c->axes[AXIS_STRATEGY]);
        see_version(&versions, "spillbench", c->code);
        see_version(&versions, arena_printf(arena, "the strategy '%s'", strategy),
                    c->strategy_code);
        if (c->outside)
            continue;
        see_version(&versions, arena_printf(arena, "the target '%s'", c->axes[AXIS_TARGET]),
                    c->target_text);
        /* Waves and cycles follow from the assignment where there is one. */
        see_version(&versions, "the measurement (with and without --no-assign)",
                    strstr(c->measurement, "assign=0") ? "without" : "with");
    }
    return versions.mixed;
}

void sql_check_versions(struct selection *selection,
                        const struct stored_configuration *configurations, uint32_t count)
{
    struct arena *arena = selection->arena;
    const char *mixed = mixed_versions(arena, configurations, count);
    if (mixed && selection->filter->mix_versions)
        array_push(arena, &selection->warnings,
                   arena_printf(arena, "These cells come from different versions of %s.", mixed));
    else if (mixed)
        sql_refuse(selection->store,
                   "these cells come from different versions of %s; run the older ones again, "
                   "choose one run with --run, or allow it with --mix-versions",
                   mixed);
}

bool store_missing_shards(struct store *store, struct arena *arena, row_id sweep,
                          string_array *sentences, struct error *error)
{
    sql_begin(store, STORE_READ);
    sqlite3_stmt *rows =
        sql_query(store, embedded("results/store/missing_shards.sql").data, "i", sweep);
    while (sql_row(store, rows))
        array_push(arena, sentences, row_text(&(struct row){rows, arena, 0}));
    return sql_end(store, error);
}

void sql_describe_origin(struct selection *selection, row_id run)
{
    struct store *store = selection->store;
    struct arena *arena = selection->arena;
    struct error reported_by_caller;
    store_missing_shards(store, arena, selection->sweep, &selection->warnings, &reported_by_caller);
    selection->origin = "All runs: the latest cell of each shader and configuration.";
    if (!selection->sweep)
        return;
    sqlite3_stmt *rows = sql_query(
        store,
        "SELECT printf('%s %d%s, started %s UTC with spillbench %s (code %s).', "
        "iif(id = (SELECT max(id) FROM runs), 'The latest run, number', 'Run'), id, "
        "iif(shard, ', with the other shards of its sweep', ''), started, version, code), "
        "finished IS NULL AND shard IS NULL FROM runs WHERE id = ?",
        "i", run);
    while (sql_row(store, rows)) {
        struct row row = {rows, arena, 0};
        selection->origin = row_text(&row);
        if (row_integer(&row))
            array_push(arena, &selection->warnings,
                       "This run has not finished: it is still going, or it was stopped.");
    }
}
