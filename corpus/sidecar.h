/* The importer's part of a sidecar, the INI file NAME.EXT.ini beside a shader. Its other sections
 * say how to run the shader; the interpreter reads those, and refuses the unknown ones. */
#ifndef CORPUS_SIDECAR_H
#define CORPUS_SIDECAR_H

#include "corpus/spirv/import.h"

/* A define, or a specialization constant by its id or name. */
struct setting {
    const char *key, *value;
    const char *file; /* nullptr for the command line */
    unsigned line;
};

typedef ARRAY(struct setting) settings;

/* Of two settings with one key, the later counts. */
struct sidecar {
    settings constants, defines;
};

/* Each adds to `sidecar`, and refuses a malformed constant or define. */
bool sidecar_read(struct arena *arena, const char *path, struct bytes text, struct sidecar *sidecar,
                  struct error *error);
bool sidecar_override(struct arena *arena, string_array constants, string_array defines,
                      struct sidecar *sidecar, struct error *error);

struct specialization {
    const char *values;    /* for module_optimise */
    const char *defaulted; /* the ids that nobody set, between commas */
};

/* Refuses an unknown name and a value that does not fit its constant's type. `name` is the
 * shader's, for messages. */
bool specialize(struct arena *arena, const char *name, const struct spirv_outline *outline,
                settings constants, struct specialization *result, struct error *error);

#endif
