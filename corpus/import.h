/* Imports an input: compiles, validates, optimises and lowers each shader in it. */
#ifndef CORPUS_IMPORT_H
#define CORPUS_IMPORT_H

#include "corpus/inputs.h"
#include "ir/function.h"
#include "util/digest.h"

/* Zeroed options are the defaults. Defines and constants override those of a sidecar. */
struct import_options {
    string_array defines;         /* NAME or NAME=VALUE */
    string_array include_folders; /* searched after the including file's own */
    string_array constants;       /* ID=VALUE or NAME=VALUE, of specialization constants */
    /* Only shaders of this stage, or nullptr; also that of GLSL which names none. */
    const char *stage;
    const char *entry; /* only this entry point, or nullptr */
    bool no_value_numbering;
    bool module_only; /* stop at the SPIR-V module with its constants set, as a driver takes it */
};

/* Refuses a malformed define or constant and an unknown stage. Call it once, before the rest. */
bool import_options_check(const struct import_options *options, struct error *error);

struct imported_shader {
    const char *name;  /* the input's, then ":HASH", ":STAGE" or ":STAGE:ENTRY" as far as needed */
    const char *stage; /* "" where unknown, as is `entry` */
    const char *entry;
    struct function *function; /* for function_free; nullptr where the import failed */
    struct bytes module;       /* with `module_only`, in place of the function */
    struct bytes sidecar;      /* the sidecar's text, or empty */

    /* Of a failure. */
    const char *message; /* "file:line: cause" */
    const char *cause;   /* a few words that equal failures share */
    bool transient;      /* a tool was missing, was killed or ran out of time: do not cache it */
};

typedef ARRAY(struct imported_shader) imported_shaders;

/* Every shader of the input that the options select. An input that cannot be read gives one
 * failed shader. Frequencies that the input leaves out are still to be estimated. */
imported_shaders import_input(struct arena *arena, const struct input *input,
                              const struct import_options *options);

/* For commands on one shader. `path` is a file or a shader's name. Fails, listing them, where the
 * options leave several shaders. */
bool import_one(struct arena *arena, const char *path, const struct import_options *options,
                struct imported_shader *shader, struct error *error);

/* The versions of glslang and SPIRV-Tools, on one line. It runs them, so call it once. */
const char *import_tool_versions(struct arena *arena);

/* A hash of all that decides import_input's result: the input's name and content, its includes and
 * sidecar, the options, the tools' versions and our own code. Starts no process. */
struct digest import_key(const struct input *input, const struct import_options *options,
                         const char *tool_versions);

#endif
