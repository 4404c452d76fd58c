/* Growable arrays in an arena, and lists of ids. A zeroed array is empty. Growing moves the
 * items, so hold indices and not pointers across a push. */
#ifndef UTIL_ARRAY_H
#define UTIL_ARRAY_H

#include "util/arena.h"

#define ARRAY(type)               \
    struct {                      \
        typeof(type) *items;      \
        uint32_t count, capacity; \
    }

typedef ARRAY(uint32_t) id_array;
typedef ARRAY(const char *) string_array;

NEVER_NULL void *array_grow(struct arena *arena, const void *items, uint32_t count,
                            uint32_t *capacity, uint32_t wanted, size_t item_size);

/* Makes room for `wanted` items in all. */
#define array_reserve(arena, array, wanted)                                                        \
    ((wanted) > (array)->capacity                                                                  \
         ? (void)((array)->items = array_grow(arena, (array)->items, (array)->count,               \
                                              &(array)->capacity, wanted, sizeof *(array)->items)) \
         : (void)0)

/* The item must not read or change the same array's count. */
#define array_push(arena, array, ...)                 \
    (array_reserve(arena, array, (array)->count + 1), \
     (array)->items[(array)->count++] = (__VA_ARGS__))

#define array_last(array) ((array)->items[(array)->count - 1])
#define array_pop(array) ((array)->items[--(array)->count])

/* A borrowed run of ids. */
struct ids {
    const uint32_t *items;
    uint32_t count;
};

/* Declares `id` and gives it each item of `list`, a `struct ids` or an `id_array`. `list` is
 * evaluated more than once, before the first item. `break` and `continue` work as usual. */
#define for_each_id(id, list)                                                                    \
    for (uint32_t const *id##_items = (list).items, *id##_once = &(const uint32_t){}; id##_once; \
         id##_once = nullptr)                                                                    \
        for (uint32_t id##_at = 0, id##_count = (list).count, (id) = 0;                          \
             id##_at < id##_count && ((id) = id##_items[id##_at], true); id##_at++)

/* A list of ids for each key from 0 up, in one flat array. */
struct id_lists {
    uint32_t *start; /* key's items are items[start[key]] up to items[start[key + 1]] */
    uint32_t *items;
};

static inline struct ids id_lists_at(const struct id_lists *lists, uint32_t key)
{
    return (struct ids){lists->items + lists->start[key],
                        lists->start[key + 1] - lists->start[key]};
}

/* Groups items[i] under keys[i] in linear time, keeping their order. Where `items` is nullptr the
 * item is i itself. A key of NONE drops its item. */
struct id_lists id_lists_group(struct arena *arena, uint32_t key_count, const uint32_t *keys,
                               const uint32_t *items, uint32_t count);

/* Sorts ascending. To sort by a key with ties broken by id, sort sort_key(key, id). */
void sort_keys(uint64_t *keys, size_t count);

static inline uint64_t sort_key(uint32_t key, uint32_t id)
{
    return (uint64_t)key << 32 | id;
}

/* The representative of `id` in a union-find forest where a root is its own parent. */
static inline uint32_t union_find_root(uint32_t *parent, uint32_t id)
{
    while (parent[id] != id)
        id = parent[id] = parent[parent[id]];
    return id;
}

#endif
