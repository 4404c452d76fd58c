/* Code for two register files: the plans and, after assignment, the machines of both. */
#ifndef HARNESS_MEASURE_WAVE_CODE_H
#define HARNESS_MEASURE_WAVE_CODE_H

#include "harness/measure/assign.h"
#include "ir/wave/wave.h"

struct wave_code {
    const struct wave *wave;
    const struct allocation *allocations[REGISTER_CLASS_COUNT];
    const struct machine *machines[REGISTER_CLASS_COUNT]; /* nullptr without assignment */
    uint32_t lanes;
    uint32_t lane_regs; /* the vector registers whose lanes are the scalars' stack */
};

#endif
