/* Code for two register files: the plans and, after assignment, the machines of both. */
#ifndef HARNESS_MEASURE_WAVE_CODE_H
#define HARNESS_MEASURE_WAVE_CODE_H

#include "harness/measure/assign.h"
#include "ir/wave/wave.h"

struct wave_code {
    const struct wave *wave;
    const struct allocation *allocations[REGISTER_CLASS_COUNT];
    const struct machine *machines[REGISTER_CLASS_COUNT]; /* NULL without assignment */
    uint32_t lanes;
    uint32_t lane_regs; /* the vector registers whose lanes are the scalars' stack */
};

/* The pressure at each instruction of the scalar function. The copies for a successor's linear phis
 * are made before the branch, so the branch counts those phis' results in place of the operands
 * that die there, which is the pressure at the successor's entry. */
uint32_t *with_branch_demand(struct arena *arena, const struct function *f,
                             const uint32_t *pressure);

#endif
