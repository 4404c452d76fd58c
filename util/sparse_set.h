/* Sets of ids with constant-time add, remove and test, cleared and listed in time proportional
 * to their size. `for_each_id` lists one; removal moves the last item into the gap. */
#ifndef UTIL_SPARSE_SET_H
#define UTIL_SPARSE_SET_H

#include "util/array.h"

struct sparse_set {
    uint32_t *items;
    uint32_t count;
    uint32_t *position; /* in `items`, or NONE */
};

static inline struct sparse_set sparse_set_new(struct arena *arena, uint32_t universe)
{
    return (struct sparse_set){arena_raw(arena, uint32_t, universe), 0, arena_ids(arena, universe)};
}

static inline bool sparse_set_has(const struct sparse_set *set, uint32_t id)
{
    return set->position[id] != NONE;
}

/* Returns whether the set changed, as does sparse_set_remove. */
static inline bool sparse_set_add(struct sparse_set *set, uint32_t id)
{
    if (sparse_set_has(set, id))
        return false;
    set->position[id] = set->count;
    set->items[set->count++] = id;
    return true;
}

static inline bool sparse_set_remove(struct sparse_set *set, uint32_t id)
{
    uint32_t at = set->position[id];
    if (at == NONE)
        return false;
    uint32_t last = set->items[--set->count];
    set->items[at] = last;
    set->position[last] = at;
    set->position[id] = NONE;
    return true;
}

static inline void sparse_set_clear(struct sparse_set *set)
{
    for_each_id (id, *set)
        set->position[id] = NONE;
    set->count = 0;
}

#endif
