/* Allocated code for tests: lowered, planned, checked and assigned. */
#ifndef TESTS_SUPPORT_ALLOCATED_H
#define TESTS_SUPPORT_ALLOCATED_H

#include "tests/support/plans.h"

#include "harness/measure/assign.h"

struct allocated {
    struct arena arena;
    struct target target;
    struct function *function;
    struct analyses *analyses;
    struct plan plan;
    struct residency residency;
    struct allocation allocation;
    struct machine machine;
};

/* `name` is a built-in target's or, if it starts with '[', a file's text. */
struct target target_from(struct arena *arena, const char *name);

/* Lowers a copy of `f`. Follow it with allocate_by. */
NEVER_NULL struct allocated *allocated_new(const struct function *f, const char *target);

/* These fail the test unless both checkers accept. */
void allocate_by(struct allocated *code, const char *strategy, uint32_t regs,
                 enum remat_level remat, enum affinities affinities);
/* From `.sir` with edits, for a target whose lowering adds no instruction. */
NEVER_NULL struct allocated *allocate_as(const char *text, const char *target, uint32_t regs);

void allocated_free(struct allocated *code);

#endif
