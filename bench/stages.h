/* Times each stage and strategy on one function. */
#ifndef BENCH_STAGES_H
#define BENCH_STAGES_H

#include "ir/plan.h"

/* The stages after the strategies work on braun-hack's plan. */
enum stage {
    STAGE_READ,
    STAGE_FREQUENCIES,
    STAGE_SCHEDULE,
    STAGE_ANALYSES, /* those that braun-hack needs where it spills */
    STAGE_HOME_SLOTS,
    STAGE_BRAUN_HACK,
    STAGE_HACK_THESIS,
    STAGE_LINEAR_SCAN,
    STAGE_EVERYWHERE,
    STAGE_LINEAR_SPLIT,
    STAGE_COLOURING,
    STAGE_PRICED,
    STAGE_CHECK,
    STAGE_ASSIGN,
    STAGE_SECOND_CHECK,
    STAGE_CYCLES,
    STAGE_COUNT
};

extern const char *const stage_names[STAGE_COUNT];

static inline bool is_strategy(enum stage stage)
{
    return stage >= STAGE_BRAUN_HACK && stage <= STAGE_PRICED;
}

struct stage_costs {
    double instructions;
    double ns[STAGE_COUNT];          /* CPU time, the least of the runs */
    double analysis_ns[STAGE_COUNT]; /* of the shared analyses that a strategy needs */
    double kilobytes[STAGE_COUNT];   /* by which the first run raised the peak; only on request */
};

struct stage_settings {
    uint32_t regs;
    enum remat_level remat;
    uint32_t runs;
    bool memory;
    uint32_t skipped; /* a bit for each strategy to leave out */
};

/* Adds to `costs`. `f` must be feasible. A refused plan ends the program. */
void measure_stages(const struct function *f, const struct stage_settings *settings,
                    struct stage_costs *costs);

#endif
