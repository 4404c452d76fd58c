#include "util/array.h"

#include <stdlib.h>
#include <string.h>

void *array_grow(struct arena *arena, const void *items, uint32_t count, uint32_t *capacity,
                 uint32_t wanted, size_t item_size)
{
    *capacity = MAX(MAX(wanted, 8U), *capacity * 2);
    void *grown = arena_alloc(arena, *capacity * item_size);
    return count ? memcpy(grown, items, count * item_size) : grown;
}

struct id_lists id_lists_group(struct arena *arena, uint32_t key_count, const uint32_t *keys,
                               const uint32_t *items, uint32_t count)
{
    /* Counting two places up leaves each key's cursor, once used, as the next key's start. */
    uint32_t *start = arena_new(arena, uint32_t, (size_t)key_count + 2);
    for (uint32_t i = 0; i < count; i++)
        if (keys[i] != NONE)
            start[keys[i] + 2]++;
    for (uint32_t key = 0; key < key_count; key++)
        start[key + 2] += start[key + 1];
    uint32_t *grouped = arena_raw(arena, uint32_t, start[key_count + 1]);
    for (uint32_t i = 0; i < count; i++)
        if (keys[i] != NONE)
            grouped[start[keys[i] + 1]++] = items ? items[i] : i;
    return (struct id_lists){start, grouped};
}

static int compare_keys(const void *left, const void *right)
{
    uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

void sort_keys(uint64_t *keys, size_t count)
{
    /* Most lists are one register file long, where qsort's calls cost more than the sorting. */
    if (count > 96) {
        qsort(keys, count, sizeof *keys, compare_keys);
        return;
    }
    for (size_t i = 1; i < count; i++) {
        uint64_t key = keys[i];
        size_t at = i;
        for (; at > 0 && keys[at - 1] > key; at--)
            keys[at] = keys[at - 1];
        keys[at] = key;
    }
}
