/* One shader on its way to the strategies: lower, frequencies, schedule, analyses. Each stage is
 * made when first asked for, and shared by the configurations that agree on it. */
#ifndef HARNESS_CELL_PIPELINE_H
#define HARNESS_CELL_PIPELINE_H

#include "harness/cell/configuration.h"
#include "util/text.h"

struct pipeline;

/* What a strategy is given. It lives until pipeline_free. */
struct prepared {
    const struct function *unscheduled; /* lowered, with frequencies; it has the same blocks */
    const struct function *function;
    struct analyses *analyses;
    double schedule_cost;
};

/* `sir` is the imported function's text, and `inputs` the text that supplies its uniforms, buffers
 * and trip counts, or empty. All three must outlive the pipeline. `name` is for messages. */
struct pipeline *pipeline_new(const char *name, struct bytes sir, struct bytes inputs,
                              struct error *error);
void pipeline_free(struct pipeline *pipeline); /* NULL is fine */

const struct function *pipeline_imported(const struct pipeline *pipeline);

const struct prepared *pipeline_prepare(struct pipeline *pipeline,
                                        const struct configuration *configuration,
                                        struct error *error);

#endif
