/* glslang makes SPIR-V only from core GLSL 3.30 or ES 3.10 and later. This raises all other OpenGL
 * GLSL to a core version, keeping every line in its place. */
#ifndef CORPUS_GLSL_OPENGL_H
#define CORPUS_GLSL_OPENGL_H

#include "util/interner.h"
#include "util/text.h"

struct glsl_version {
    unsigned number; /* such as 120; 0 where none is given */
    bool es, compatibility;
};

/* Of one part and its includes. */
struct opengl_dialect {
    struct arena *arena;
    struct glsl_version version;
    struct interner words; /* that the texts use */
    id_array declared;     /* for each word, whether a text declares it */
};

struct opengl_dialect opengl_dialect(struct arena *arena, struct glsl_version version);

/* Every text is surveyed before anything is written. */
void opengl_survey(struct opengl_dialect *dialect, const char *text);

/* The #version line, and the declarations of the old built-ins that the texts use. */
void opengl_write_start(struct buffer *out, const struct opengl_dialect *dialect,
                        const char *stage);
void opengl_write_line(struct buffer *out, const struct opengl_dialect *dialect, const char *line);

#endif
