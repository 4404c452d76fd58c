/* Names and operands from the SPIR-V grammar. Each function gives nullptr for an unknown number. */
#ifndef CORPUS_SPIRV_GRAMMAR_H
#define CORPUS_SPIRV_GRAMMAR_H

#include <stdint.h>

struct grammar_row {
    uint32_t number;
    const char *name;
    /* A letter each: `t` the result's type, `r` the result, `i` an id, `l` a literal, `*` ids to
     * the end, `.` no further value. Those at the end may be missing from an instruction. */
    const char *operands;
};

const struct grammar_row *grammar_instruction(uint32_t opcode);
const struct grammar_row *grammar_built_in(uint32_t number);

#endif
