/* The `.shader_test` files of piglit and shader-db: OpenGL GLSL, in sections by stage. */
#ifndef CORPUS_SHADER_TEST_H
#define CORPUS_SHADER_TEST_H

#include "corpus/glsl/opengl.h"

struct test_section {
    const char *stage;
    unsigned first_line;
    struct bytes text;
};

struct shader_test {
    struct glsl_version version;         /* from [require] */
    ARRAY(struct test_section) sections; /* those that hold GLSL */
    string_array stages;                 /* each once, in the order of their first sections */
};

/* `text` has been through text_clean; the sections point into it. */
struct shader_test shader_test_read(struct arena *arena, struct bytes text);

#endif
