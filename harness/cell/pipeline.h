/* One shader on its way to the strategies: lower, frequencies, schedule, analyses. Each stage is
 * made when first asked for, and shared by the configurations that agree on it. */
#ifndef HARNESS_CELL_PIPELINE_H
#define HARNESS_CELL_PIPELINE_H

#include "harness/cell/configuration.h"
#include "harness/measure/interpreter/profile.h"
#include "ir/wave/wave.h"

struct pipeline;

/* What a strategy is given. It lives until pipeline_free. */
struct prepared {
    const struct function *unscheduled; /* lowered, with frequencies; it has the same blocks */
    const struct function *scheduled;
    const struct function *function; /* on a target with two files, the vector function */
    struct analyses *analyses;
    double schedule_cost;
    uint64_t schedule_ns;
    uint32_t least_regs;  /* below it a cell is infeasible */
    bool profile_missing; /* a profile was asked for, but no run ended, so the estimate stands */
    /* Only on a target with two files. */
    const struct wave *wave;
    struct analyses *scalar_analyses;
};

/* All of the shader: with two files, the function that holds both. */
static inline const struct function *whole_function(const struct prepared *prepared)
{
    return prepared->wave ? prepared->wave->whole : prepared->function;
}

/* `sir` is the imported function's text, and `sidecar` the text that supplies its uniforms, buffers
 * and trip counts, or empty. `name` is for messages. */
struct pipeline *pipeline_new(const char *name, struct bytes sir, struct bytes sidecar,
                              struct error *error);
struct pipeline *pipeline_from_stored(const char *name, const struct stored_function *function,
                                      struct error *error);
void pipeline_free(struct pipeline *pipeline); /* nullptr is fine */

const struct function *pipeline_imported(const struct pipeline *pipeline);
const struct inputs *pipeline_inputs(const struct pipeline *pipeline);
const struct profile *pipeline_profile(struct pipeline *pipeline, enum seed_set seeds);

/* Fails where the target cannot run the function with any k. */
const struct prepared *pipeline_prepare(struct pipeline *pipeline,
                                        const struct configuration *configuration,
                                        struct error *error);

/* Turns a k that is a share of the pressure into a number: rounded down, but feasible and within
 * the target's budget. The pressure is that under the default schedule, so that all schedules are
 * compared at the same k. */
bool pipeline_resolve_regs(struct pipeline *pipeline, struct configuration *configuration,
                           struct error *error);

#endif
