/* The texts of one GLSL stage, with every file that they may include. */
#ifndef CORPUS_GLSL_SOURCES_H
#define CORPUS_GLSL_SOURCES_H

#include "util/error.h"
#include "util/interner.h"
#include "util/text.h"

struct glsl_source {
    const char *path;
    unsigned first_line;
    const char *text;  /* with comments blanked out */
    id_array includes; /* for each #include in turn, its source; NONE where there is no such file */
};

/* Set the first three and zero the rest. */
struct glsl_sources {
    struct arena *arena;
    bool built_in;
    string_array include_folders;

    ARRAY(struct glsl_source) list;
    uint32_t part_count; /* the first of `list` are the parts, which link into the stage */
};

/* `text` has been through text_clean. */
void glsl_add_part(struct glsl_sources *sources, const char *path, unsigned first_line,
                   struct bytes text);

/* Reads what the parts include, whether or not a condition leaves it out; each file once. */
bool glsl_add_includes(struct glsl_sources *sources, struct error *error);

/* The name between the quotes or brackets of an #include line; `data` is nullptr on any other. */
struct bytes glsl_included_on(const char *line);

#endif
