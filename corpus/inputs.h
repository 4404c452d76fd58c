/* Finds the inputs under a user's paths. docs/inputs.md lists the formats. */
#ifndef CORPUS_INPUTS_H
#define CORPUS_INPUTS_H

#include "util/error.h"
#include "util/text.h"

enum input_format {
    INPUT_UNKNOWN,
    INPUT_SIR,
    INPUT_SPIRV,
    INPUT_SPIRV_ASSEMBLY,
    INPUT_GLSL,
    INPUT_SHADER_TEST,
    INPUT_FOSSILIZE,
};

/* The unit of importing and of caching: a file, or a piece of a `.foz` archive. The pieces of one
 * archive have the same `name`; their shaders' names differ. */
struct input {
    const char *name;        /* its path; for a built-in shader APPLICATION/FILE */
    const char *application; /* its first folder below those that all inputs share */
    bool built_in;
    enum input_format format;
    uint64_t offset, size; /* of a piece's records */
    struct bytes piped;    /* what a pipe held, as it can be read only once; or nullptr `data` */
    /* Why it cannot be read, or nullptr; importing it then gives this failure. */
    const char *problem;
};

typedef ARRAY(struct input) input_array;

/* The inputs in files and folders, sorted by name, each once; with no path, the built-in corpus.
 * A path that does not exist may name a built-in shader or application. Otherwise it becomes an
 * input with a `problem`, as does a folder without shaders, so that the other inputs go on. */
input_array inputs_find(struct arena *arena, string_array paths);

/* Whether the path names a built-in shader or application. */
bool is_built_in(struct arena *arena, const char *path);

/* The whole file at `path`, or the built-in shader of that name, as one input. "-" is `.sir` on
 * standard input. */
struct input input_at(struct arena *arena, const char *path);

#endif
