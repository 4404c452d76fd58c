/* One cell: strategy, check, count, assign, check again, cycles and, on request, verification. */
#ifndef HARNESS_CELL_CELL_H
#define HARNESS_CELL_CELL_H

#include "harness/cell/pipeline.h"
#include "harness/measure/cycles.h"

/* The spilling problem of one register file, and its checked answer. */
struct spilling {
    struct allocation allocation; /* points into this struct */
    struct answer answer;
    struct residency residency;
    struct plan_counts counts;
    bool planned; /* the strategy gave a plan, valid or not */
};

/* Only `status`, `why` and `regs` mean anything unless the status is ok. */
struct cell {
    enum cell_status status;
    struct error why;
    uint32_t regs;
    const struct prepared *prepared;
    struct spilling vector;
    /* Only on a target with two files. The code points into this struct. */
    struct spilling scalar;
    struct wave_code code;
    const struct machine *machine; /* nullptr without assignment */
    struct cycle_estimate cycles;
    uint64_t analysis_ns, strategy_ns, assign_ns;
};

/* Fills `cell` from `arena`, and returns whether it is ok. */
bool cell_measure(struct arena *arena, struct pipeline *pipeline,
                  const struct configuration *configuration, const struct measures *measures,
                  struct cell *cell);

/* The pressure at each instruction of one file's function, before and after spilling. In the scalar
 * file, the copies for a successor's linear phis are made before the branch. So the branch counts
 * those phis' results in place of the operands that die there, as the successor's entry does. */
struct demand {
    const uint32_t *before, *after;
};
struct demand spilling_demand(struct arena *arena, const struct cell *cell,
                              enum register_class file);

/* For plans from elsewhere, which `cell` holds in its answers: checks and counts them as
 * cell_measure does. `lines` has those of each register file. */
bool cell_check(struct arena *arena, const struct prepared *prepared,
                const struct configuration *configuration, const char *path,
                const struct plan_lines *lines, struct cell *cell);

/* Fails, naming the instruction that needs more, where no plan fits the function into `regs`. */
bool check_feasible(const struct prepared *prepared, uint32_t regs, struct error *error);

#endif
