/* Rewrite and register assignment: from a checked plan to allocated code. */
#ifndef HARNESS_MEASURE_ASSIGN_H
#define HARNESS_MEASURE_ASSIGN_H

#include "harness/measure/checker.h"
#include "harness/measure/machine.h"
#include "util/bitset.h"

/* One register class's function under a plan that the checker accepted. */
struct allocation {
    const struct function *function; /* lowered for the target */
    const struct plan *plan;
    const struct residency *residency;
    const uint32_t *home_slot; /* get_home_slots */
    uint32_t regs;             /* k, at least least_assignable_regs */
};

/* Whether the phi's operand from its predecessor `from` is copied from one slot to another. */
static inline bool is_slot_copy(const struct allocation *allocation, instruction_id phi,
                                block_id from)
{
    const struct function *f = allocation->function;
    return bitset_has(allocation->plan->memory_phis, phi_result(f, phi)) &&
           allocation->home_slot[phi_result(f, phi)] !=
               allocation->home_slot[phi_operand(f, phi, from)];
}

enum affinities { WITH_AFFINITIES, WITHOUT_AFFINITIES };

/* Never fails. It uses the plan's peak pressure in registers, and a few more to save moves where k
 * allows them and they cost no wave. The result is in the arena and borrows the function. */
struct machine assign_registers(struct arena *arena, const struct allocation *allocation,
                                const struct register_file *file, enum affinities affinities);

#endif
