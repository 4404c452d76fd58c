/* The steps of wave_new. */
#ifndef IR_WAVE_PROJECT_H
#define IR_WAVE_PROJECT_H

#include "ir/draft.h"
#include "ir/wave/wave.h"

/* Whether the instruction reads or writes a value in the file. */
bool touches_file(const struct function *f, instruction_id i, enum register_class file);

/* The words of the descriptors through which the instruction reaches memory; each may be 0. */
struct descriptors {
    uint32_t resource, sampler;
};
struct descriptors descriptors_of(const struct function *f, instruction_id i);

/* An immediate that names a value of the other file. */
struct operand foreign_operand(struct draft *draft, const struct function *f, value_id value);

/* Makes the instruction an `op`, which keeps its opcode as a name and cannot be repeated. */
void make_opaque(struct draft *draft, struct draft_instruction *instruction);

/* Makes the vector function, and returns its instruction for each of the whole one's, or NONE. */
const instruction_id *project_vectors(struct arena *arena, struct wave *wave);

/* Makes the scalar function and `logical_block`, and returns what each of its instructions is,
 * without the vector part. */
const struct wave_instruction *project_scalars(struct arena *arena, struct wave *wave,
                                               const struct target *target);

#endif
