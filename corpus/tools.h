/* SPIRV-Tools as child processes, which also contains their crashes. `name` is for messages. */
#ifndef CORPUS_TOOLS_H
#define CORPUS_TOOLS_H

#include "util/process.h"

/* An error with what a report needs to group it. A `cause` outlives the arena of the call. */
struct failure {
    struct error error;
    char cause[96];
    bool transient;
};

/* Sets the cause to `kind`, then any `detail` without its numbers and quoted names. Is false. */
bool failure_because(struct failure *failure, const char *kind, const char *detail);

/* Runs a tool under the limits. Fails unless it exits by itself, with whatever status. */
bool tool_run(struct arena *arena, const char *name, struct process *process,
              struct failure *failure);

bool module_assemble(struct arena *arena, const char *name, struct bytes text, struct bytes *module,
                     struct failure *failure);
bool module_validate(struct arena *arena, const char *name, struct bytes module,
                     struct failure *failure);

/* Sets the specialization constants ("ID:VALUE ID:VALUE") and, unless `constants_only`, inlines and
 * builds SSA. */
bool module_optimise(struct arena *arena, const char *name, struct bytes module, bool validate,
                     const char *constants, bool constants_only, struct bytes *optimised,
                     struct failure *failure);

/* Whether the bytes start with SPIR-V's magic number, in either byte order. */
bool is_module(struct bytes bytes);
/* The module in this machine's byte order, aligned. */
struct bytes module_in_host_order(struct arena *arena, struct bytes module);

#endif
