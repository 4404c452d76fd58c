/* Copies of words that happen at once, put in an order that loses none. */
#ifndef HARNESS_MEASURE_ASSIGN_PARALLEL_COPY_H
#define HARNESS_MEASURE_ASSIGN_PARALLEL_COPY_H

#include "harness/measure/machine.h"

typedef ARRAY(struct step) step_array;

struct parallel_copy {
    struct arena *arena;
    id_array targets;
    uint32_t *source;  /* of each location, or NONE */
    uint32_t *readers; /* of each location: the copies from it that are still to come */
};

struct parallel_copy parallel_copy_new(struct arena *arena, uint32_t locations);

/* A location may be read many times, but written only once. */
static inline void parallel_copy_add(struct parallel_copy *copy, uint32_t to, uint32_t from,
                                     uint32_t words)
{
    for (uint32_t word = 0; to != from && word < words; word++) {
        array_push(copy->arena, &copy->targets, to + word);
        copy->source[to + word] = from + word;
        copy->readers[from + word]++;
    }
}

/* Appends the moves to `steps` and leaves the copy empty. A cycle goes through the location
 * `spare` or, if that is NONE, by swaps. */
void parallel_copy_lower(struct parallel_copy *copy, step_array *steps, instruction_id before,
                         enum step_cause cause, uint32_t spare);

#endif
