/* LLVM's greedy register allocator as a peer: it is given our spilling problem as RISC-V code in
 * which each instruction is empty inline assembly, with all but k registers reserved. */
#ifndef HARNESS_PEERS_LLVM_H
#define HARNESS_PEERS_LLVM_H

#include "ir/function.h"
#include "util/error.h"
#include "util/text.h"

#define LLVM_STRATEGY "llvm-greedy" /* its name in a sweep */

constexpr int LLVM_MAX_REGS = 28;

/* Appends a module that holds `f`, whose values must all be one word wide (see narrow.h). A comment
 * at its top gives the llc command for `regs` registers, from 1 to LLVM_MAX_REGS. */
void llvm_write(struct buffer *out, const struct function *f, uint32_t regs);

/* What LLVM reports of its own work. Our checker has not seen it. */
struct llvm_result {
    uint32_t spills, fills;
    double weighted_spills, weighted_fills; /* on the scale of the function's frequencies */
    uint64_t allocator_ns, liveness_ns;     /* CPU time */
};

/* Runs llc on `f`, which is as for llvm_write, for at most `seconds` (0 for no limit). */
enum llvm_status { LLVM_OK, LLVM_TIMEOUT, LLVM_FAILED };
enum llvm_status llvm_allocate(const struct function *f, uint32_t regs, double seconds,
                               struct llvm_result *result, struct error *error);

/* The line in which llc gives its version, or nullptr where it cannot be run. */
const char *llvm_version(struct arena *arena, struct error *error);

#endif
