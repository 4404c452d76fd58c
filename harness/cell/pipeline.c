#include "harness/cell/pipeline.h"

#include "harness/cell/two_file_schedules.h"
#include "harness/peers/narrow.h"
#include "ir/passes/lower.h"
#include "ir/passes/merge_accesses.h"
#include "ir/passes/schedule.h"
#include "ir/sir.h"
#include "util/clock.h"

#include <string.h>

struct stage {
    struct configuration key;
    struct function *owned; /* before it is split by register file */
    struct wave *wave;
    struct prepared prepared;
};

struct pipeline {
    struct arena arena;
    struct function *imported;
    struct inputs inputs;
    const struct profile *measuring, *training;
    ARRAY(struct stage *) stages;
};

struct pipeline *pipeline_new(const char *name, struct bytes sir, struct bytes sidecar,
                              struct error *error)
{
    struct arena first = {};
    struct pipeline *pipeline = arena_new(&first, struct pipeline, 1);
    pipeline->arena = first;
    struct arena *arena = &pipeline->arena;
    pipeline->imported = sir_read(name, sir, error);
    if (pipeline->imported &&
        (!sidecar.size || inputs_read(arena, arena_printf(arena, "%s.ini", name), sidecar,
                                      &pipeline->inputs, error)))
        return pipeline;
    pipeline_free(pipeline);
    return nullptr;
}

struct pipeline *pipeline_from_stored(const char *name, const struct stored_function *function,
                                      struct error *error)
{
    struct arena scratch = {};
    struct bytes sir,
        sidecar = {function->sidecar, function->sidecar ? strlen(function->sidecar) : 0};
    struct pipeline *pipeline = text_unpack(&scratch, function->sir, &sir, error)
                                    ? pipeline_new(name, sir, sidecar, error)
                                    : nullptr;
    arena_free(&scratch);
    return pipeline;
}

void pipeline_free(struct pipeline *pipeline)
{
    if (!pipeline)
        return;
    for (uint32_t i = 0; i < pipeline->stages.count; i++) {
        analyses_free(pipeline->stages.items[i]->prepared.analyses);
        analyses_free(pipeline->stages.items[i]->prepared.scalar_analyses);
        wave_free(pipeline->stages.items[i]->wave);
        function_free(pipeline->stages.items[i]->owned);
    }
    function_free(pipeline->imported);
    struct arena arena = pipeline->arena;
    arena_free(&arena);
}

const struct function *pipeline_imported(const struct pipeline *pipeline)
{
    return pipeline->imported;
}

const struct inputs *pipeline_inputs(const struct pipeline *pipeline)
{
    return &pipeline->inputs;
}

const struct profile *pipeline_profile(struct pipeline *pipeline, enum seed_set seeds)
{
    const struct profile **cached =
        seeds == SEEDS_MEASURING ? &pipeline->measuring : &pipeline->training;
    if (!*cached) {
        struct profile profile = profile_function(&pipeline->arena, pipeline->imported,
                                                  &pipeline->inputs, seeds, DEFAULT_STEP_LIMIT);
        *cached = arena_copy(&pipeline->arena, &profile, sizeof profile);
    }
    return *cached;
}

static void set_frequencies(struct pipeline *pipeline, struct stage *stage)
{
    struct function *f = stage->owned;
    if (stage->key.frequency == FREQUENCY_PROFILE) {
        const double *counts = pipeline_profile(pipeline, SEEDS_TRAINING)->block_counts;
        stage->prepared.profile_missing = !counts;
        for (block_id block = 0; counts && block < f->block_count; block++) {
            f->blocks[block].frequency = counts[block];
            f->blocks[block].frequency_given = true;
        }
    }
    struct frequency_model model = stage->key.target->frequency_model;
    model.hints = pipeline->inputs.hints.items;
    model.hint_count = pipeline->inputs.hints.count;
    estimate_frequencies(f, &model);
}

static bool lower(struct pipeline *pipeline, struct stage *stage, struct error *error)
{
    uint32_t bytes = stage->key.target->merged_bytes;
    struct function *merged = bytes ? merge_accesses(pipeline->imported, bytes) : nullptr;
    stage->owned = lower_for_target(merged ? merged : pipeline->imported, stage->key.target, error);
    function_free(merged);
    if (!stage->owned)
        return false;
    set_frequencies(pipeline, stage);
    stage->prepared.unscheduled = stage->owned;
    bool profiled = stage->key.frequency == FREQUENCY_PROFILE && !stage->prepared.profile_missing;
    return !has_two_files(stage->key.target) ||
           follow_wave(stage->owned, profiled, stage->key.target->side_share, error);
}

/* Wide values are split last, because no schedule moves what that leaves. */
static bool derive(struct pipeline *pipeline, struct stage *stage, struct error *error)
{
    struct configuration earlier = stage->key;
    earlier.split_wide = false;
    if (!stage->key.split_wide)
        earlier.schedule = SCHEDULE_SOURCE;
    const struct prepared *from = pipeline_prepare(pipeline, &earlier, error);
    if (!from)
        return false;
    stage->prepared = *from;
    const struct configuration *key = &stage->key;
    if (key->split_wide) {
        stage->owned = narrow_values(from->function);
        return true;
    }
    uint64_t start = cpu_ns();
    if (from->wave && key->schedule == SCHEDULE_PRESSURE) {
        stage->owned = schedule_for_vectors(from->unscheduled, key->target);
    } else if (key->schedule == SCHEDULE_PRESSURE) {
        stage->owned = schedule_for_pressure(from->function);
    } else if (key->regs) {
        unsigned left_out = 1U << (key->schedule - SCHEDULE_SEARCH) >> 1;
        struct search_problem problem = {key->regs, key->target->prices, key->remat,
                                         SEARCH_ALL & ~left_out};
        double *cost = &stage->prepared.schedule_cost;
        stage->owned = from->wave
                           ? search_for_vectors(from->unscheduled, key->target, &problem, cost)
                           : search_schedule(from->function, &problem, cost);
    } else {
        return fail(error, "the search schedule depends on k: give --regs");
    }
    stage->prepared.schedule_ns = cpu_ns() - start;
    return true;
}

static bool split_by_file(struct pipeline *pipeline, struct stage *stage, struct error *error)
{
    stage->prepared.function = stage->prepared.scheduled = stage->owned;
    if (!has_two_files(stage->key.target))
        return true;
    stage->wave = wave_new(&pipeline->arena, stage->owned, stage->key.target, error);
    if (!stage->wave)
        return false;
    stage->prepared.wave = stage->wave;
    stage->prepared.function = stage->wave->files[REGISTER_VECTOR];
    stage->prepared.scalar_analyses = analyses_new(stage->wave->files[REGISTER_SCALAR]);
    return true;
}

/* Whether the two configurations give strategies the same function. */
static bool share_function(const struct configuration *a, const struct configuration *b)
{
    return a->target == b->target && a->split_wide == b->split_wide &&
           a->frequency == b->frequency && a->schedule == b->schedule &&
           (a->schedule < SCHEDULE_SEARCH || (a->regs == b->regs && a->remat == b->remat));
}

const struct prepared *pipeline_prepare(struct pipeline *pipeline,
                                        const struct configuration *configuration,
                                        struct error *error)
{
    for (uint32_t i = pipeline->stages.count; i-- > 0;)
        if (share_function(&pipeline->stages.items[i]->key, configuration))
            return &pipeline->stages.items[i]->prepared;
    struct stage *stage = arena_new(&pipeline->arena, struct stage, 1);
    stage->key = *configuration;
    bool first = configuration->schedule == SCHEDULE_SOURCE && !configuration->split_wide;
    if (!(first ? lower(pipeline, stage, error) : derive(pipeline, stage, error)) ||
        !split_by_file(pipeline, stage, error)) {
        function_free(stage->owned);
        return nullptr;
    }
    stage->prepared.analyses = analyses_new(stage->prepared.function);
    stage->prepared.least_regs = least_assignable_regs(stage->prepared.function, nullptr);
    array_push(&pipeline->arena, &pipeline->stages, stage);
    return &stage->prepared;
}

bool pipeline_resolve_regs(struct pipeline *pipeline, struct configuration *configuration,
                           struct error *error)
{
    if (configuration->percent == 0)
        return true;
    struct configuration usual = *configuration;
    usual.schedule = SCHEDULE_PRESSURE;
    const struct prepared *prepared = pipeline_prepare(pipeline, &usual, error);
    if (!prepared)
        return false;
    uint32_t share = (uint32_t)(get_pressure(prepared->analyses)->peak * usual.percent / 100);
    uint32_t feasible = MAX(share, MAX(prepared->least_regs, 1));
    configuration->regs = MIN(feasible, usual.target->registers.budget);
    configuration->percent = 0;
    return true;
}
