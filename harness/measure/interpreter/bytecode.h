/* Code as the interpreter runs it. A function and allocated code both become actions on one array
 * of words, which holds values in the one case, and registers and the stack in the other. */
#ifndef HARNESS_MEASURE_INTERPRETER_BYTECODE_H
#define HARNESS_MEASURE_INTERPRETER_BYTECODE_H

#include "ir/function.h"

/* A run of words. An immediate has two, of which it counts as many as its size needs. */
struct place {
    uint32_t first;
    uint16_t words;
    bool immediate;
};

/* It reads all its operands, then writes its results. OP_COPY stands for all that only moves words:
 * constants, `collect`, `split`, an edge's phis, spills, fills, moves and swaps. */
struct action {
    uint16_t opcode;
    bool arithmetic;
    instruction_id instruction; /* whose attributes it has */
    uint32_t first_place;       /* its operands without the blocks, then its results */
    uint32_t operand_count, result_count;
};

struct bytecode {
    const struct function *function;
    ARRAY(struct action) actions;
    ARRAY(struct place) places;
    id_array words;         /* as a run finds them */
    uint32_t *first_action; /* of each block, whose last action is its terminator */
    uint64_t *memories;     /* the memory_key of each instruction that names a memory */
    uint32_t widest_copy;   /* in words */
    /* Only where the function has an `op`: each block's least distance to a `ret`, or NONE. */
    uint32_t *exit_distance;
};

/* Both borrow the function. */
struct machine;
struct bytecode bytecode_from_function(struct arena *arena, const struct function *f);
struct bytecode bytecode_from_machine(struct arena *arena, const struct machine *machine);

static inline const struct place *operand_places(const struct bytecode *bytecode,
                                                 const struct action *action)
{
    return bytecode->places.items + action->first_place;
}

static inline const struct place *result_places(const struct bytecode *bytecode,
                                                const struct action *action)
{
    return operand_places(bytecode, action) + action->operand_count;
}

/* The number in the first two words of a place. */
static inline uint64_t place_read(const uint32_t *words, struct place place)
{
    bool wide = place.words > 1 || place.immediate;
    return words[place.first] | (wide ? (uint64_t)words[place.first + 1] << 32 : 0);
}

/* Words past the second become zero. */
static inline void place_write(uint32_t *words, struct place place, uint64_t number)
{
    for (uint32_t w = 0; w < place.words; w++, number >>= 32)
        words[place.first + w] = (uint32_t)number;
}

#endif
