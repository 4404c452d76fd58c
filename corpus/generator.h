/* Random valid programs, for tests and for measuring on inputs that nobody tuned to. */
#ifndef CORPUS_GENERATOR_H
#define CORPUS_GENERATOR_H

#include "ir/function.h"

/* Sizes are aims, which the program meets roughly. */
struct shape {
    uint32_t blocks, instructions;
    uint32_t pressure;     /* in words */
    uint32_t phis;         /* the most at one join */
    uint32_t max_width;    /* 1 for no wide values */
    uint32_t loop_depth;   /* the deepest nest */
    uint32_t switch_cases; /* the most at one switch, and so predecessors of one block */
    bool irreducible;
};

/* Whether every program of this shape is within MAX_INSTRUCTIONS, as generate_function requires. */
bool shape_fits(const struct shape *shape);

/* The same function for the same seed and shape, with its frequencies, for function_free. */
struct function *generate_function(uint64_t seed, const struct shape *shape);

/* A shape for the seed: 1 to `max_blocks` blocks, some irreducible, wide or full of phis. */
struct shape random_shape(uint64_t seed, uint32_t max_blocks);

#endif
