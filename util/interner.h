/* Numbers distinct byte strings from 0 in the order in which they are first seen: the project's
 * hash map. Keep what belongs to a key in an array indexed by its number. */
#ifndef UTIL_INTERNER_H
#define UTIL_INTERNER_H

#include "util/array.h"

struct interned {
    const char *bytes; /* a copy in the arena, followed by a zero byte */
    uint32_t size, hash;
};

/* Set `arena` and zero the rest. */
struct interner {
    struct arena *arena;
    ARRAY(struct interned) keys;
    uint32_t *table;
    uint32_t table_size;
};

/* The key's number. It is new if it equals `keys.count` before the call. */
uint32_t intern(struct interner *interner, const void *key, size_t size);
/* The key's number, or NONE. */
uint32_t interner_find(const struct interner *interner, const void *key, size_t size);

#endif
