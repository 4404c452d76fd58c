/* What a shader is given to run on, as the file beside it states. docs/interpreter.md has the
 * format. Zeroed inputs supply nothing, so that all is seeded. */
#ifndef HARNESS_MEASURE_INTERPRETER_INPUTS_H
#define HARNESS_MEASURE_INTERPRETER_INPUTS_H

#include "ir/analysis/frequency.h"
#include "util/error.h"
#include "util/text.h"

enum element_type {
    ELEMENT_U32,
    ELEMENT_U8,
    ELEMENT_U16,
    ELEMENT_U64,
    ELEMENT_I32,
    ELEMENT_I8,
    ELEMENT_I16,
    ELEMENT_I64,
    ELEMENT_F32,
    ELEMENT_F16,
    ELEMENT_F64,
    ELEMENT_TYPE_COUNT
};

extern const struct element_info {
    const char *name;
    uint32_t bytes;
    bool is_signed, is_float;
} element_table[ELEMENT_TYPE_COUNT];

/* A number, or a range from which each seed draws one. */
struct element {
    enum element_type type;
    uint32_t offset;    /* in bytes, from the supply's start */
    uint64_t low, high; /* bit patterns; a negative integer has all 64 bits */
};

/* A stretch of one memory. Where two overlap, the later holds. */
struct supply {
    uint64_t memory; /* from memory_key */
    uint64_t start, size;
    bool repeats; /* to the memory's end */
    ARRAY(struct element) elements;
    const char *data; /* `size` bytes in place of elements, or nullptr */
};

struct buffer_size {
    uint64_t memory, bytes;
};

struct inputs {
    ARRAY(struct trip_hint) hints; /* for a frequency_model */
    ARRAY(struct supply) supplies;
    ARRAY(struct buffer_size) sizes;
};

/* Names a memory by a hash. Buffers and images are known by set and binding, and built-ins by
 * `name`, which is "" for all else. */
uint64_t memory_key(enum space space, uint32_t set, uint32_t binding, const char *name);

/* Reads "SET.BINDING". */
bool parse_binding(struct arena *arena, const char *text, uint64_t *memory, struct error *error);

/* Gives a buffer its content, which is borrowed, and so its size. */
void inputs_add_buffer(struct arena *arena, struct inputs *inputs, uint64_t memory,
                       struct bytes content);

/* Reads a sidecar's text into `arena`. The sections [constants] and [defines] are the importer's,
 * and are passed over. `path` is for messages. The text is all that is read, so it can serve as a
 * key. */
bool inputs_read(struct arena *arena, const char *path, struct bytes text, struct inputs *inputs,
                 struct error *error);

#endif
