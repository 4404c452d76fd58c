/* One cell: strategy, check, count, assign, check again, cycles and, on request, verification. */
#ifndef HARNESS_CELL_CELL_H
#define HARNESS_CELL_CELL_H

#include "harness/cell/pipeline.h"
#include "harness/measure/checker.h"

enum cell_outcome { OUTCOME_OK, OUTCOME_INFEASIBLE, OUTCOME_INVALID, OUTCOME_TIMEOUT, OUTCOME_CRASH };

/* The spilling problem of one register file, and its checked answer. */
struct allocation {
    const struct function *function;
    struct analyses *analyses;
    uint32_t regs;
    struct answer answer;
    struct residency residency;
    struct plan_counts counts;
};

/* Only `outcome`, `prepared` and `why` mean anything unless the outcome is ok. */
struct cell {
    enum cell_outcome outcome;
    struct error why;
    const struct prepared *prepared;
    struct allocation vector;
    uint64_t analysis_ns, strategy_ns, assign_ns;
};

/* Fills `cell` from `arena`, and returns whether it is ok. */
bool cell_measure(struct arena *arena, struct pipeline *pipeline,
                  const struct configuration *configuration, const struct measures *measures,
                  struct cell *cell);

#endif
