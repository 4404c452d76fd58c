/* Hashing, and a table whose keys are already hashes. */
#ifndef HARNESS_MEASURE_INTERPRETER_HASH_H
#define HARNESS_MEASURE_INTERPRETER_HASH_H

#include "util/arena.h"
#include "util/random.h"

static inline uint64_t hash_with(uint64_t hash, uint64_t number)
{
    return random_next(&(struct random){hash * UINT64_C(0xff51afd7ed558ccd) + number});
}

/* From a 64-bit hash to a word. A zeroed table is empty. */
struct hash_table {
    struct hash_entry {
        uint64_t key;
        uint32_t word;
        bool taken;
    } *entries;
    size_t count, capacity;
};

/* The key's word, or nullptr. Adding moves the words. */
uint32_t *hash_table_find(const struct hash_table *table, uint64_t key);
/* The key must be new. */
NEVER_NULL uint32_t *hash_table_add(struct arena *arena, struct hash_table *table, uint64_t key,
                                    uint32_t word);

#endif
