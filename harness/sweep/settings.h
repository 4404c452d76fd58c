/* What a user asks of a sweep, as text. Flags and experiment files both become settings. */
#ifndef HARNESS_SWEEP_SETTINGS_H
#define HARNESS_SWEEP_SETTINGS_H

#include "util/error.h"
#include "util/text.h"

struct study_setting {
    const char *name; /* the flag's, or "path" */
    const char *value;
    const char *file; /* nullptr on the command line */
    unsigned line;
};

typedef ARRAY(struct study_setting) setting_array;

bool settings_have(const setting_array *settings, const char *name);

/* Appends the settings of an experiment file, but for those whose name `settings` has already.
 * Paths in it are taken from the file's folder. */
bool experiment_read(struct arena *arena, const char *path, struct bytes text,
                     setting_array *settings, struct error *error);

/* The values that a setting of an axis lists: between commas, with ranges such as 16..64:8. */
bool expand_values(struct arena *arena, const char *text, string_array *values,
                   struct error *error);

/* The same for strategies. An option's values stand between bars: `name:a=x|y,b=1..3, other`. */
bool expand_strategies(struct arena *arena, const char *text, string_array *strategies,
                       struct error *error);

constexpr int MAX_CONFIGURATIONS = 100000;

#endif
