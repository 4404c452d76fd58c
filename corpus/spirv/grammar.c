#include "corpus/spirv/grammar.h"

#include "generated/spirv_grammar.h"
#include "util/arena.h"

#include <stdlib.h>

#define ROW(number, name, operands) {number, name, operands},

static int compare_number(const void *key, const void *row)
{
    uint32_t wanted = *(const uint32_t *)key, number = ((const struct grammar_row *)row)->number;
    return (wanted > number) - (wanted < number);
}

const struct grammar_row *grammar_instruction(uint32_t opcode)
{
    static const struct grammar_row rows[] = {SPIRV_INSTRUCTIONS(ROW)};
    return bsearch(&opcode, rows, COUNT_OF(rows), sizeof *rows, compare_number);
}

const struct grammar_row *grammar_built_in(uint32_t number)
{
    static const struct grammar_row rows[] = {SPIRV_BUILT_INS(ROW)};
    return bsearch(&number, rows, COUNT_OF(rows), sizeof *rows, compare_number);
}
