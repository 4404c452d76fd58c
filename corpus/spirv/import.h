/* From SPIR-V to a function; docs/import.md says what the lowering does. A module may have either
 * byte order and any alignment. No module, however malformed, causes more than an error. Messages
 * do not name the file. */
#ifndef CORPUS_SPIRV_IMPORT_H
#define CORPUS_SPIRV_IMPORT_H

#include "ir/function.h"
#include "util/error.h"
#include "util/text.h"

struct spirv_entry_point {
    const char *name;
    /* As glslang names it: vert, tesc, tese, geom, frag, comp, mesh, rgen, .... */
    const char *stage;
};

enum spirv_number { SPIRV_BOOLEAN, SPIRV_SIGNED, SPIRV_UNSIGNED, SPIRV_FLOAT };

struct spirv_constant {
    uint32_t id;      /* its SpecId */
    const char *name; /* or nullptr */
    enum spirv_number kind;
    uint32_t bits;
};

struct spirv_outline {
    ARRAY(struct spirv_entry_point) entry_points; /* in the module's order */
    ARRAY(struct spirv_constant) constants;       /* the specialization constants */
};

/* Lists what a module offers. It need not have been validated or optimised. */
bool spirv_outline(struct arena *arena, struct bytes module, struct spirv_outline *outline,
                   struct error *error);

struct spirv_options {
    const char *entry, *stage; /* the first entry point that matches both; nullptr matches any */
    const char *name;          /* of the function; the entry point's if nullptr */
    const char *defaulted;     /* for the function's attribute of that name, or nullptr */
    bool no_value_numbering;
};

/* Lowers and cleans up an entry point of a valid module whose calls have been inlined. Returns a
 * function for function_free, whose frequencies are still to be estimated, or nullptr. */
struct function *spirv_import(struct bytes module, const struct spirv_options *options,
                              struct error *error);

/* How many instructions stand for SPIR-V that has no lowering. */
static inline uint32_t opaque_count(const struct function *f)
{
    uint32_t count = 0;
    for (instruction_id i = 0; i < f->instruction_count; i++)
        count += f->instructions[i].opcode == OP_FOREIGN;
    return count;
}

#endif
