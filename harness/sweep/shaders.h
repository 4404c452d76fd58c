/* From a study's paths to the shaders that it runs. */
#ifndef HARNESS_SWEEP_SHADERS_H
#define HARNESS_SWEEP_SHADERS_H

#include "harness/sweep/progress.h"
#include "harness/sweep/study.h"

struct shader {
    struct stored_shader row;
    const char *identity; /* equal for identical shaders; nullptr for a failure */
    uint32_t facts[FACT_COUNT];
};

typedef ARRAY(struct shader) shader_array;

struct importing {
    struct store *store; /* the cache; may be nullptr if `read_only` */
    bool read_only, force;
    uint32_t jobs;
    const char *tool_versions;
    struct progress *progress;
};

/* Every shader of the study's inputs, failures included. Workers import what the store lacks. */
bool shaders_import(struct arena *arena, const struct study *study, const struct importing *how,
                    shader_array *shaders, struct error *error);

/* Keeps the failures and what passes the filters, sorted by name. Each shader that is identical to
 * an earlier one is marked as its duplicate. */
void shaders_select(struct arena *arena, const struct filters *filters, shader_array *shaders);

/* Whether the name passes the patterns. For a file's name, whether one of its shaders might. */
bool name_passes(const struct filters *filters, const char *name, bool is_file);

static inline bool shader_runs(const struct shader *shader)
{
    return shader->identity && !shader->row.duplicate_of;
}

#endif
