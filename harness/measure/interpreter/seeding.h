/* What memory holds before a run writes it: what was supplied, or else a function of the seed and
 * the address. */
#ifndef HARNESS_MEASURE_INTERPRETER_SEEDING_H
#define HARNESS_MEASURE_INTERPRETER_SEEDING_H

#include "harness/measure/interpreter/bytecode.h"
#include "harness/measure/interpreter/hash.h"
#include "harness/measure/interpreter/inputs.h"

/* It is made from one function and used for all code derived from it, so all see the same. */
struct seeding {
    struct inputs inputs;
    /* The element type that the function takes a memory, or a word at a fixed address, to hold. */
    struct hash_table types;
    uint32_t workgroup[3];
};

/* Borrows the inputs' arrays. `bytecode` must come from bytecode_from_function. */
struct seeding seeding_new(struct arena *arena, const struct bytecode *bytecode,
                           const struct inputs *inputs);

/* One word of a memory. */
struct word_address {
    uint64_t memory;     /* from memory_key */
    uint32_t descriptor; /* the index into an array of descriptors, or 0 */
    uint64_t word;
};

static inline uint64_t word_hash(struct word_address at)
{
    return hash_with(at.memory + at.descriptor, at.word);
}

/* The seed's state, with the built-ins that must agree with each other. */
struct start {
    const struct seeding *seeding;
    uint64_t seed;
    uint32_t subgroup_lane;
    struct hash_table builtins;
};

struct start start_new(struct arena *arena, const struct seeding *seeding, uint64_t seed);
uint32_t initial_word(const struct start *start, struct word_address at);
/* In bytes: the size that was given, or `otherwise`. */
uint64_t memory_size(const struct seeding *seeding, uint64_t memory, uint64_t otherwise);

/* The bytes that an element of a load or store takes in memory. */
static inline uint32_t element_bytes(const struct attributes *attributes)
{
    uint32_t bits = attributes->bits;
    return bits == 8 || bits == 16 || bits == 64 ? bits / 8 : 4;
}

#endif
