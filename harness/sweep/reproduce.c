#include "harness/sweep/reproduce.h"

#include "harness/sweep/batches.h"
#include "util/embedded.h"

#include <math.h>
#include <string.h>

struct reproducer {
    struct reproduction *reproduction;
    struct arena *arena;
    struct interner configurations; /* by id */
    id_array trial_of;              /* of each of those, or NONE where it cannot be run */
    struct interner obstacles;
    trial_array trials;
    batch_array batches;
    ARRAY(row_id) results;  /* of all cells, in the order of the batches */
    id_array first_results; /* of each batch */
};

static uint32_t add_trial(struct reproducer *r, const struct stored_configuration *stored)
{
    struct reproduction *reproduction = r->reproduction;
    struct trial trial = {.measures = reproduction->study->measures};
    struct error why;
    if (!trial_from_stored(&reproduction->study->catalogue, stored, &trial, &why)) {
        if (intern(&r->obstacles, why.message, strlen(why.message)) ==
            reproduction->obstacles.count)
            array_push(r->arena, &reproduction->obstacles, arena_string(r->arena, why.message));
        return NONE;
    }
    reproduction->other_code |=
        strcmp(stored->code, cell_code_hash) != 0 ||
        strcmp(stored->strategy_code, trial.configuration.spiller->code) != 0;
    array_push(r->arena, &r->trials, trial);
    return r->trials.count - 1;
}

static bool add_cell(void *context, const struct stored_result *result, struct error *)
{
    struct reproducer *r = context;
    if (result->configuration.outside) {
        r->reproduction->peers++;
        return true;
    }
    uint32_t number = intern(&r->configurations, &result->configuration.id, sizeof(row_id));
    if (number == r->trial_of.count)
        array_push(r->arena, &r->trial_of, add_trial(r, &result->configuration));
    if (r->trial_of.items[number] == NONE) {
        r->reproduction->skipped++;
        return true;
    }
    if (!r->batches.count || array_last(&r->batches).function != result->cell.function_id) {
        array_push(r->arena, &r->batches,
                   (struct batch){
                       arena_string(r->arena, result->shader.name), result->cell.function_id, {}});
        array_push(r->arena, &r->first_results, r->results.count);
    }
    array_push(r->arena, &array_last(&r->batches).trials, r->trial_of.items[number]);
    array_push(r->arena, &r->results, result->id);
    return true;
}

static void print_figure(struct buffer *out, double figure)
{
    if (isnan(figure))
        buffer_puts(out, "empty");
    else
        buffer_real(out, figure);
}

/* Each difference, after a comma. */
static void print_differences(struct buffer *out, const struct stored_cell *was,
                              const struct stored_cell *now)
{
    if (was->status != now->status) {
        buffer_printf(out, ", status was %s and is %s", cell_status_names[was->status],
                      cell_status_names[now->status]);
        return;
    }
    for (enum metric metric = 0; metric < METRIC_COUNT; metric++) {
        double before = was->metrics[metric], after = now->metrics[metric];
        if (metric_is_time(metric) || before == after || (isnan(before) && isnan(after)))
            continue;
        buffer_printf(out, ", %s was ", metric_columns[metric].name);
        print_figure(out, before);
        buffer_puts(out, " and is ");
        print_figure(out, after);
    }
}

static void add_difference(struct reproducer *r, const struct stored_result *was,
                           const struct trial *trial, bool time_limited, const char *differences)
{
    struct arena scratch = {};
    struct buffer flags = {.arena = &scratch};
    configuration_print_flags(&flags, &trial->configuration);
    array_push(r->arena, &r->reproduction->differences,
               arena_printf(r->arena, "%s%s (cell %lld): %s%s", was->shader.name, flags.data,
                            (long long)was->id, differences,
                            time_limited ? " (depends on a time limit)" : ""));
    r->reproduction->differing++;
    r->reproduction->time_limited += time_limited;
    arena_free(&scratch);
}

static bool compare_cell(void *context, const struct batch *batch, uint32_t at,
                         struct stored_cell *now, struct error *error)
{
    struct reproducer *r = context;
    struct arena scratch = {};
    struct buffer differences = {.arena = &scratch};
    struct stored_result was;
    row_id id = r->results.items[r->first_results.items[batch - r->batches.items] + at];
    bool found = store_get_result(r->reproduction->store, &scratch, id, &was, error);
    if (found)
        print_differences(&differences, &was.cell, now);
    if (found && differences.size) {
        bool time_limited = was.cell.time_limited || now->time_limited ||
                            was.cell.status == CELL_TIMEOUT || now->status == CELL_TIMEOUT;
        add_difference(r, &was, &r->trials.items[batch->trials.items[at]], time_limited,
                       differences.data + 2);
    }
    r->reproduction->compared++;
    arena_free(&scratch);
    return found;
}

bool reproduce_study(struct reproduction *reproduction, struct error *error)
{
    struct arena *arena = reproduction->study->catalogue.arena;
    struct reproducer r = {reproduction, arena, .configurations = {.arena = arena},
                           .obstacles = {.arena = arena}};
    if (!store_each_result(reproduction->store, add_cell, &r, error))
        return false;
    struct measuring measuring = {
        reproduction->store,     r.batches,    r.trials, reproduction->jobs,
        &reproduction->progress, compare_cell, &r};
    if (!measure_batches(&measuring, error))
        return false;
    sort_strings(reproduction->differences);
    return true;
}
