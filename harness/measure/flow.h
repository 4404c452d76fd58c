/* Follows each read in a planned function back to what provides it, in registers or in memory.
 *
 * A register is read by instructions, spills and register phis, and provided by definitions, fills
 * and remats. A slot is read by fills and memory phis, and provided by spills and memory phis. A
 * read is unprovided if some path leads back to its value's definition with no provider on it. */
#ifndef HARNESS_MEASURE_FLOW_H
#define HARNESS_MEASURE_FLOW_H

#include "ir/plan.h"

enum storage { IN_REGISTER, IN_MEMORY };

/* At instruction `at`, which may be a phi, or else at the edit before it. */
struct read {
    value_id value;
    instruction_id at;
    uint32_t edit;  /* or NONE */
    block_id block; /* for a phi, the predecessor */
};

/* Of each block, sorted by value: what some later read needs, just after its phis and just after
 * its terminator. */
struct needed {
    struct id_lists in, out;
};

/* Each edit must name a value that is live there. Returns false with a read that is unprovided. */
bool follow_reads(struct arena *arena, const struct function *f, const struct plan *plan,
                  enum storage storage, struct needed *needed, struct read *unprovided);

#endif
