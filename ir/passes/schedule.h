/* Reordering within blocks, under data, memory and barrier dependences. */
#ifndef IR_PASSES_SCHEDULE_H
#define IR_PASSES_SCHEDULE_H

#include "ir/draft.h"

/* Accesses keep their order, unless both only read, within each of these. */
enum stream { DEVICE_MEMORY, SHARED_MEMORY, PRIVATE_MEMORY, OUTPUTS, LANES, STREAM_COUNT };

enum stream memory_stream(enum space space);

/* For each instruction, the earlier ones of its block that it must stay behind: the definitions of
 * its operands and those that its effects order it after. The closure of the lists is the whole
 * relation. Phis and terminators keep their places, and are in no list and have none. */
struct id_lists find_dependences(struct arena *arena, const struct function *f);

/* Panfrost's scheduler: bottom-up, always the ready instruction that adds least pressure. A block
 * whose peak does not fall keeps its order. Returns a new function with the same blocks. */
struct function *schedule_for_pressure(const struct function *f);

/* The same as an order: the instruction for each place. */
instruction_id *pressure_order(struct arena *result, const struct function *f);

/* The function in an order that keeps each instruction in its block. `origins` may be nullptr. */
struct function *reorder(const struct function *f, const instruction_id *order,
                         struct origins *origins);

#endif
