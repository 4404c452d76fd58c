/* The cycle model. docs/targets.md defines it. */
#ifndef HARNESS_MEASURE_CYCLES_H
#define HARNESS_MEASURE_CYCLES_H

#include "harness/measure/wave_code.h"

struct cycle_estimate {
    double cycles;          /* max(the busiest unit's time, latency / waves) */
    double latency;         /* of one wave alone */
    double busy[MAX_UNITS]; /* of each of the target's units */
    uint32_t busiest_unit;
    struct occupancy occupancy;
};

/* `machine` is nullptr without assignment: then waves follow from the plan's peak pressure, and no
 * moves are paid for. */
struct cycle_estimate estimate_cycles(const struct allocation *allocation,
                                      const struct machine *machine, const struct target *target);

/* The same along the linear graph, for both register files. */
struct cycle_estimate estimate_wave_cycles(const struct wave_code *code,
                                           const struct target *target);

#endif
