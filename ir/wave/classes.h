/* Which register file each value lives in. */
#ifndef IR_WAVE_CLASSES_H
#define IR_WAVE_CLASSES_H

#include "ir/target.h"
#include "ir/wave/route.h"

static inline enum register_class file_of(const struct function *f, value_id value)
{
    return f->values[value].register_class >= VALUE_SCALAR ? REGISTER_SCALAR : REGISTER_VECTOR;
}

static inline bool is_mask(const struct function *f, value_id value)
{
    return f->values[value].register_class == VALUE_MASK;
}

/* Whether only the vector unit has the instruction, as it computes with floats. */
bool needs_vector_unit(const struct function *f, instruction_id i, const struct target *target);

/* Of each value: its enum value_class. One that is left unsaid is a vector. nullptr where a stated
 * class cannot hold. */
const uint8_t *choose_classes(struct arena *arena, const struct function *f,
                              const struct route *route, const struct target *target,
                              struct error *error);

/* Whether the instruction takes its operand `n` from vector registers only. Not for phis. */
bool reads_vector_only(const struct function *f, instruction_id i, uint32_t n);

/* A new function with the same blocks, for function_free. It states the classes and the linear
 * edges, and has a copy wherever a value is needed in the other file. A lane runs it as it runs
 * `f`, and a second pass adds nothing. */
NEVER_NULL struct function *apply_classes(const struct function *f, const struct route *route,
                                          const uint8_t *classes);

#endif
