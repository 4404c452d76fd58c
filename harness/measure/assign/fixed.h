/* Fixed registers. Affinities usually put the values there. Where they have not, the registers are
 * permuted for the one instruction and put back after it, which needs no free register. */
#ifndef HARNESS_MEASURE_ASSIGN_FIXED_H
#define HARNESS_MEASURE_ASSIGN_FIXED_H

#include "harness/measure/assign/affinity.h"
#include "harness/measure/assign/parallel_copy.h"

/* Lets the values that `i` fixes claim their registers. */
void claim_fixed_registers(struct affinity *affinity, instruction_id i);

/* For an instruction that has its registers in `machine`, and whose results are in `registers`. */
void meet_fixed_registers(struct machine *machine, const struct registers *registers,
                          struct parallel_copy *copy, step_array *steps, instruction_id i);

#endif
