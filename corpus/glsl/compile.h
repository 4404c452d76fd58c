/* GLSL to SPIR-V with glslangValidator, keeping source lines. Nothing is written to disk. */
#ifndef CORPUS_GLSL_COMPILE_H
#define CORPUS_GLSL_COMPILE_H

#include "corpus/glsl/opengl.h"
#include "corpus/glsl/sources.h"
#include "corpus/sidecar.h"
#include "corpus/tools.h"

struct glsl_request {
    const char *stage;
    settings defines;
    bool opengl_only;            /* otherwise the text may be for Vulkan or for OpenGL */
    struct glsl_version version; /* of a part that has no #version */
};

/* The sources' includes have been added. A message has the file and line of the user's text. */
bool glsl_compile(const struct glsl_sources *sources, const struct glsl_request *request,
                  struct bytes *module, struct failure *failure);

/* The path that a file's name in the module stands for. Any other text is returned as it is. */
const char *glsl_path_of(const struct glsl_sources *sources, const char *name);

/* The stage that `#pragma shader_stage(NAME)` gives, or nullptr. */
const char *glsl_declared_stage(const struct glsl_sources *sources);

#endif
