#include "util/interner.h"

#include <string.h>
#include <xxhash.h>

/* The table entry that holds the key, or the empty one where it belongs. */
static uint32_t *probe(const struct interner *interner, const void *key, size_t size, uint32_t hash)
{
    for (uint32_t at = hash;; at++) {
        uint32_t *entry = &interner->table[at & (interner->table_size - 1)];
        if (*entry == NONE)
            return entry;
        const struct interned *held = &interner->keys.items[*entry];
        if (held->hash == hash && held->size == size && memcmp(held->bytes, key, size) == 0)
            return entry;
    }
}

static void grow_table(struct interner *interner)
{
    interner->table_size = MAX(interner->table_size * 4, 64U);
    interner->table = arena_ids(interner->arena, interner->table_size);
    for (uint32_t number = 0; number < interner->keys.count; number++) {
        const struct interned *key = &interner->keys.items[number];
        *probe(interner, key->bytes, key->size, key->hash) = number;
    }
}

uint32_t intern(struct interner *interner, const void *key, size_t size)
{
    if (interner->keys.count * 2 >= interner->table_size)
        grow_table(interner);
    uint32_t hash = (uint32_t)XXH3_64bits(key, size);
    uint32_t *entry = probe(interner, key, size, hash);
    if (*entry == NONE) {
        *entry = interner->keys.count;
        struct interned copy = {arena_substring(interner->arena, key, size), (uint32_t)size, hash};
        array_push(interner->arena, &interner->keys, copy);
    }
    return *entry;
}

uint32_t interner_find(const struct interner *interner, const void *key, size_t size)
{
    if (!interner->table)
        return NONE;
    return *probe(interner, key, size, (uint32_t)XXH3_64bits(key, size));
}
