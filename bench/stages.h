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
    STAGE_ASSIGN_PRICED, /* the exception: assignment of priced's plan, which needs that stage */
    STAGE_COUNT
};

struct stage_costs {
    double functions, instructions;
    double ns[STAGE_COUNT];          /* CPU time, the least of the runs */
    double analysis_ns[STAGE_COUNT]; /* of the shared analyses that a strategy needs */
    double kilobytes[STAGE_COUNT];   /* by which the first run raised the peak; only on request */
};

constexpr int MOST_RUNS = 3;

struct stage_settings {
    uint32_t regs;
    enum remat_level remat;
    double patience_ns; /* a stage runs three times, but not again once it has taken this long */
    bool memory;
    uint32_t skipped; /* a bit for each stage to leave out */
};

/* Adds to `costs`. `f` must be feasible. A refused plan ends the program. */
void measure_stages(const struct function *f, const struct stage_settings *settings,
                    struct stage_costs *costs);

/* Prints the figures under `key`. */
void put_stage_costs(const char *key, const struct stage_costs *costs);

#endif
