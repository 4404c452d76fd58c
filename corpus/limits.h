/* The largest inputs that are read. docs/inputs.md states them. */
#ifndef CORPUS_LIMITS_H
#define CORPUS_LIMITS_H

enum {
    MAX_MODULE_BYTES = 64 << 20, /* also of a `.foz` record or a gzip stream, when inflated */
    MAX_SOURCE_BYTES = 16 << 20, /* of GLSL, a `.shader_test` or a sidecar */
    MAX_SIR_BYTES = 512 << 20,   /* also of SPIR-V assembly */
    MAX_SOURCE_FILES = 500,      /* of one stage: its sections and all that they include */
    MAX_ENTRY_POINTS = 1000,
    MAX_INLINED_INSTRUCTIONS = 2000000, /* of SPIR-V, in one function */
    MAX_TOOL_SECONDS = 300,
    MAX_TOOL_MEGABYTES = 2048,
};

#endif
