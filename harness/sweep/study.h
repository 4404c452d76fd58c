/* A sweep as settings describe it: checked whole before any work starts. */
#ifndef HARNESS_SWEEP_STUDY_H
#define HARNESS_SWEEP_STUDY_H

#include "corpus/import.h"
#include "harness/cell/configuration.h"
#include "harness/sweep/settings.h"

/* Of the shaders that were imported. Pressure is that of the imported order. */
struct filters {
    string_array matches, exclusions; /* shell patterns for names */
    string_array stages;
    uint32_t min_instructions, max_instructions, min_pressure, max_pressure;
    uint32_t sample, seed; /* a sample of 0 is all */
};

struct study {
    struct catalogue catalogue;
    string_array paths;
    struct import_options import;
    struct filters filters;
    struct measures measures;
    setting_array axes[AXIS_COUNT]; /* each value apart */
    bool file_at_fault; /* after a refusal: the cause is in an experiment, plugin or target file */
};

/* Settings that are not a study's are passed over. */
bool study_read(struct arena *arena, const setting_array *settings, struct study *study,
                struct error *error);

/* Every combination of the axes, each once. An axis that was not given takes its defaults. */
bool study_trials(struct study *study, trial_array *trials, struct error *error);

/* The import options as flags, each after a space. */
const char *import_flags(struct arena *arena, const struct import_options *options);

/* The same for what decides a trial's status. */
void trial_print_flags(struct buffer *out, const struct trial *trial);

#endif
