/* The largest inputs that are read. docs/inputs.md states them. */
#ifndef CORPUS_LIMITS_H
#define CORPUS_LIMITS_H

/* Also of a `.foz` record or a gzip stream, when inflated. */
constexpr int MAX_MODULE_BYTES = 64 << 20;
constexpr int MAX_SOURCE_BYTES = 16 << 20; /* of GLSL, a `.shader_test` or a sidecar */
constexpr int MAX_SIR_BYTES = 512 << 20;   /* also of SPIR-V assembly */
constexpr int MAX_SOURCE_FILES = 500; /* of one stage: its sections and all that they include */
constexpr int MAX_ENTRY_POINTS = 1000;
constexpr int MAX_INLINED_INSTRUCTIONS = 2000000; /* of SPIR-V, in one function */
constexpr int MAX_TOOL_SECONDS = 300;
constexpr int MAX_TOOL_MEGABYTES = 2048;

#endif
