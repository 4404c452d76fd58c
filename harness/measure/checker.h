/* The checker: the judge of every plan. It shares no decision code with any strategy. */
#ifndef HARNESS_MEASURE_CHECKER_H
#define HARNESS_MEASURE_CHECKER_H

#include "ir/analysis/analyses.h"
#include "ir/sir.h"

/* What a valid plan keeps in registers. */
struct residency {
    /* Of each block, sorted by value: those in registers just after its phis that something goes on
     * to read, and those in registers after its terminator. */
    struct id_lists in, out;
    bool *last_read; /* beside the function's `uses`, for non-phis: the register is free after it */
    bool *edit_frees;    /* of each edit: the value's register is free just after it */
    bool *result_unread; /* of each value: nothing reads the register of its definition */
    /* Of each instruction: the greatest pressure at it and at the edits before it. For a phi, the
     * pressure at its block's entry. */
    uint32_t *pressure;
    uint32_t peak;
};

struct check {
    const struct function *function;
    struct analyses *analyses;
    const struct plan *plan; /* sorted; nothing else about it is taken on trust */
    uint32_t regs;
    enum remat_level remat;
    /* Where the plan was read from. Without these, a message gives the line that sir_print would.
     */
    const char *path;
    const struct plan_lines *lines;
};

/* Accepts the plan and fills `residency` from `arena`, or names block, line, value and rule. */
bool check_plan(struct arena *arena, const struct check *check, struct residency *residency,
                struct error *error);

/* The part of check_plan that follows registers, for a plan that has passed the rest. Assignment
 * builds on it, so it is timed as part of assignment. */
bool find_residency(struct arena *arena, const struct check *check, struct residency *residency,
                    struct error *error);

#endif
