/* Running allocated code for two register files as the hardware would: a wave of lanes in lockstep,
 * along the linear graph and under an execution mask. The lanes share the scalar registers. Each
 * has its own vector registers and stack, and its own view of memory. */
#ifndef HARNESS_MEASURE_INTERPRETER_LOCKSTEP_H
#define HARNESS_MEASURE_INTERPRETER_LOCKSTEP_H

#include "harness/measure/interpreter/run.h"
#include "harness/measure/wave_code.h"

constexpr int MAX_LOCKSTEP_LANES = 64;

enum wave_ending {
    WAVE_ENDED,
    WAVE_OVER_LIMIT,
    /* Lanes that run one by one differ in what is uniform by definition: a reduction, a load from
     * memory that they write, or a drawn branch. So no wave can do what they do. */
    WAVE_COUPLED,
    WAVE_LOST_DESCRIPTOR, /* an access found something else in its descriptor's registers */
};

struct wave_run {
    /* Made by lane_of_wave from the bytecode of the wave's whole function. There are at most as
     * many as the target has. */
    struct lane *lanes;
    uint32_t lane_count;
    uint64_t step_limit; /* for each lane */
    /* Unless nullptr, these get 1 for each run of a logical and of a linear block. */
    double *block_counts[REGISTER_CLASS_COUNT];
    uint64_t partial_blocks; /* gets the runs of logical blocks in which some lanes sat out */
};

/* Both files must be assigned. */
enum wave_ending wave_run(const struct wave_code *code, struct wave_run *run);

#endif
