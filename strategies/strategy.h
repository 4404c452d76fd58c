/* The interface of a spilling strategy, built in or loaded as a plugin.
 *
 * A strategy only decides. It reads a function that it must not change and adds edits and memory
 * phis to an empty plan; the harness checks, counts and times the plan. A value holds a register
 * from a definition, fill or remat to the last read that this reaches, so eviction needs no edit.
 * The plan must keep these rules on every path:
 *
 *   - the values in registers never take more than k words;
 *   - each read finds its value in a register, and a register phi reads at its predecessor's end;
 *   - each fill, and each operand of a memory phi, finds the value's latest definition stored;
 *   - each edit names a value that is live there, and each remat is allowed by `can_remat`.
 *
 * The harness only asks for a k at which every instruction fits. Break ties by value number, so
 * that a plan is the same on every run and machine. */
#ifndef STRATEGIES_STRATEGY_H
#define STRATEGIES_STRATEGY_H

#include "ir/analysis/analyses.h"
#include "ir/plan.h"
#include "util/bitset.h"
#include "util/error.h"

/* Rises whenever a plugin built against the older header would misread this one's structs. */
#define SPILLBENCH_INTERFACE 1

constexpr int MAX_OPTIONS = 16;

enum option_type { OPTION_CHOICE, OPTION_INTEGER, OPTION_REAL };

struct strategy_option {
    const char *name;
    enum option_type type;
    const char *initial; /* the default, as a user would type it */
    const char *summary;
    const char *choices; /* of a choice: the names of 0, 1, ... between spaces */
    double least, most;  /* of a number */
};

struct request {
    const struct function *function;
    struct analyses *analyses;
    struct arena *arena; /* for all that the strategy allocates; freed after the plan is used */
    uint32_t regs;       /* k */
    struct prices prices;
    bool aligned; /* a wide value starts at a multiple of its width */
    enum remat_level remat;
    double options[MAX_OPTIONS]; /* in the order of the strategy's list; a choice is its index */
    uint64_t deadline;           /* the wall_ns() at which the cell is killed, or 0 */
};

struct answer {
    struct plan plan;
    bool has_lower_bound;
    double lower_bound; /* proven: no valid plan has a lower cost */
    bool time_limited;  /* the answer depended on a time limit */
};

struct strategy {
    uint32_t interface; /* SPILLBENCH_INTERFACE */
    const char *name;
    const char *summary;
    const struct strategy_option *options;
    uint32_t option_count;
    bool (*run)(const struct request *request, struct answer *answer, struct error *error);
};

/* A fill, or a remat where that is allowed. */
static inline enum edit_kind reload_kind(const struct request *request, value_id value)
{
    return can_remat(request->function, value, request->remat) ? EDIT_REMAT : EDIT_FILL;
}

#endif
