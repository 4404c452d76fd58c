/* Tables of constants. GLSL copies one into a local array before it indexes it; a GPU compiler
 * reads it from memory that comes with the shader. */
#ifndef IR_PASSES_TABLES_H
#define IR_PASSES_TABLES_H

#include "ir/function.h"

/* Moves each private variable in which every word only ever gets one constant to the constant
 * space, and drops its stores. `words` is as for promote_variables. Frees `f` if it replaces it. */
struct function *extract_tables(struct function *f, struct ids words);

/* The word at 4 * `index` in the constant space; 0 past its end. */
uint32_t constant_word(const struct function *f, uint64_t index);

#endif
