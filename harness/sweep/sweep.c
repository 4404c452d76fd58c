#include "harness/sweep/sweep.h"

#include "harness/sweep/batches.h"
#include "harness/workers/pool.h"
#include "results/escape.h"
#include "util/digest.h"

#include <string.h>
#include <sys/utsname.h>

struct sweeping {
    struct sweep *sweep;
    struct sweep_outcome *outcome;
    const char *tool_versions;
    shader_array shaders;
    struct request_list asked;
    batch_array batches;
    uint32_t listed_cells;
};

static bool find_shaders(struct sweeping *s, struct error *error)
{
    struct sweep *sweep = s->sweep;
    struct sweep_outcome *outcome = s->outcome;
    struct importing how = {sweep->store, sweep->dry_run,   sweep->force,
                            sweep->jobs,  s->tool_versions, &sweep->progress};
    if (!shaders_import(sweep->arena, sweep->study, &how, &s->shaders, error))
        return false;
    shaders_select(sweep->arena, &sweep->study->filters, &s->shaders);
    for (uint32_t i = 0; i < s->shaders.count; i++) {
        const struct shader *shader = &s->shaders.items[i];
        array_push(sweep->arena, &s->asked.shaders, shader->row);
        outcome->shaders += shader_runs(shader);
        outcome->duplicates += shader->row.duplicate_of != nullptr;
        if (!shader->identity && outcome->failed_imports++ < MAX_LISTED_FAILURES)
            array_push(sweep->arena, &outcome->failures, shader->row.message);
    }
    if (!s->shaders.count)
        return fail(error, "no shader passes the filters");
    return (uint64_t)outcome->shaders * sweep->trials.count <= MAX_CELLS ||
           fail(error, "%u shaders under %u configurations make over %d cells", outcome->shaders,
                sweep->trials.count, MAX_CELLS);
}

/* Equal for the shards of one sweep. */
static const char *study_digest(const struct sweeping *s)
{
    struct arena scratch = {};
    struct buffer text = {.arena = &scratch};
    for (uint32_t i = 0; i < s->shaders.count; i++)
        if (shader_runs(&s->shaders.items[i]))
            buffer_printf(&text, "%s\n%s\n", s->shaders.items[i].row.name,
                          s->shaders.items[i].identity);
    for (uint32_t i = 0; i < s->asked.configurations.count; i++) {
        const struct stored_configuration *stored = &s->asked.configurations.items[i];
        for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
            buffer_printf(&text, "%s\n", stored->axes[axis]);
        buffer_printf(&text, "%s\n%s\n%s\n", stored->measurement, stored->code,
                      stored->strategy_code);
    }
    const char *hash = digest(s->sweep->arena, buffer_bytes(&text));
    arena_free(&scratch);
    return hash;
}

static bool begin_run(struct sweeping *s, struct error *error)
{
    const struct sweep *sweep = s->sweep;
    for (uint32_t i = 0; i < sweep->trials.count; i++)
        array_push(sweep->arena, &s->asked.configurations,
                   trial_to_stored(sweep->arena, &sweep->trials.items[i]));
    struct utsname system;
    uname(&system);
    struct stored_run run = {
        .command = sweep->command,
        .machine = arena_printf(sweep->arena, "%s, %s %s %s, %u cores", system.nodename,
                                system.sysname, system.release, system.machine, available_cores()),
        .tools = s->tool_versions,
        .shard = sweep->shard,
        .shard_count = sweep->shard_count,
        .study = sweep->shard ? study_digest(s) : nullptr};
    bool ok = store_put_configurations(sweep->store, s->asked.configurations.items,
                                       sweep->trials.count, error) &&
              store_begin_run(sweep->store, &run, error) &&
              store_ask(sweep->store, run.id, &s->asked, error);
    s->outcome->run = run.id;
    return ok;
}

/* Whole shaders are dealt out where there are enough, so that each is prepared on one machine. */
static bool in_shard(const struct sweeping *s, uint32_t rank, uint32_t trial)
{
    uint32_t count = s->sweep->shard_count;
    bool whole = s->outcome->shaders / 8 >= count;
    return !count || (rank + (whole ? 0 : trial)) % count == s->sweep->shard - 1;
}

static void list_failure(struct sweeping *s, const char *shader, uint32_t trial,
                         enum cell_status status, const char *message)
{
    const struct configuration *configuration = &s->sweep->trials.items[trial].configuration;
    struct arena *arena = s->sweep->arena;
    s->outcome->failed_cells++;
    if (s->listed_cells++ < MAX_LISTED_FAILURES)
        array_push(arena, &s->outcome->failures,
                   arena_printf(arena, "%s, %s, k = %s: %s: %s", shader,
                                configuration->spiller->choice.name,
                                configuration_get(arena, configuration, AXIS_REGS),
                                cell_status_names[status], message));
}

static const char *with_repeating_command(struct arena *arena, const struct sweeping *s,
                                          const char *shader, uint32_t trial, const char *message)
{
    struct buffer text = {.arena = arena};
    escape_plain(&text, message);
    buffer_puts(&text, "; to repeat: spillbench spill ");
    buffer_shell_word(&text, *shader == '-' ? arena_printf(arena, "./%s", shader) : shader);
    buffer_puts(&text, import_flags(arena, &s->sweep->study->import));
    trial_print_flags(&text, &s->sweep->trials.items[trial]);
    return text.data;
}

static bool add_batch(struct sweeping *s, const struct shader *shader, uint32_t rank,
                      uint32_t *statuses, struct error *error)
{
    const struct sweep *sweep = s->sweep;
    bool ask = !sweep->dry_run && !sweep->force;
    if (ask &&
        !store_find_statuses(sweep->store, shader->row.function_id, s->asked.configurations.items,
                             sweep->trials.count, statuses, error))
        return false;
    struct batch batch = {shader->row.name, shader->row.function_id, {}};
    for (uint32_t trial = 0; trial < sweep->trials.count; trial++) {
        if (!in_shard(s, rank, trial))
            continue;
        s->outcome->cells++;
        if (!ask || statuses[trial] == NONE || statuses[trial] == CELL_TIMEOUT ||
            statuses[trial] == CELL_CRASH)
            array_push(sweep->arena, &batch.trials, trial);
        else if (statuses[trial] == CELL_INVALID)
            list_failure(s, batch.shader, trial, CELL_INVALID,
                         with_repeating_command(sweep->arena, s, batch.shader, trial,
                                                "refused in an earlier run"));
    }
    array_push(sweep->arena, &s->batches, batch);
    return true;
}

/* The longest shaders go first, so that none is left to run alone at the end. */
static bool find_missing_cells(struct sweeping *s, struct error *error)
{
    struct arena *arena = s->sweep->arena;
    uint64_t *order = arena_raw(arena, uint64_t, s->shaders.count);
    uint32_t count = 0, *statuses = arena_ids(arena, s->sweep->trials.count);
    for (uint32_t i = 0; i < s->shaders.count; i++)
        if (shader_runs(&s->shaders.items[i]))
            order[count++] = sort_key(UINT32_MAX - s->shaders.items[i].facts[FACT_INSTRUCTIONS], i);
    sort_keys(order, count);
    for (uint32_t rank = 0; rank < count; rank++)
        if (!add_batch(s, &s->shaders.items[(uint32_t)order[rank]], rank, statuses, error))
            return false;
    return true;
}

static bool store_cell(void *context, const struct batch *batch, uint32_t at,
                       struct stored_cell *cell, struct error *error)
{
    struct sweeping *s = context;
    struct arena scratch = {};
    uint32_t trial = batch->trials.items[at];
    cell->function_id = batch->function;
    cell->configuration_id = s->asked.configurations.items[trial].id;
    if (cell->status != CELL_OK && cell->status != CELL_INFEASIBLE) {
        cell->message = with_repeating_command(&scratch, s, batch->shader, trial, cell->message);
        list_failure(s, batch->shader, trial, cell->status, cell->message);
    }
    s->outcome->measured++;
    bool ok = store_put_cell(s->sweep->store, s->outcome->run, cell, error);
    arena_free(&scratch);
    return ok;
}

bool sweep_run(struct sweep *sweep, struct sweep_outcome *outcome, struct error *error)
{
    *outcome = (struct sweep_outcome){};
    struct sweeping s = {sweep, outcome, import_tool_versions(sweep->arena), .listed_cells = 0};
    if (!find_shaders(&s, error))
        return false;
    if (sweep->dry_run)
        return find_missing_cells(&s, error);
    if (!begin_run(&s, error) || !find_missing_cells(&s, error))
        return false;
    struct measuring measuring = {
        sweep->store, s.batches, sweep->trials, sweep->jobs, &sweep->progress, store_cell, &s};
    return measure_batches(&measuring, error) && store_end_run(sweep->store, outcome->run, error) &&
           store_check_bounds(sweep->store, sweep->arena, outcome->run, &outcome->faults, error);
}
