/* A binary min-heap of 64-bit keys, usually made by sort_key. A zeroed heap is empty, and
 * items[0] is the least key. */
#ifndef UTIL_HEAP_H
#define UTIL_HEAP_H

#include "util/array.h"

typedef ARRAY(uint64_t) key_heap;

static inline void heap_push(struct arena *arena, key_heap *heap, uint64_t key)
{
    array_reserve(arena, heap, heap->count + 1);
    uint32_t at = heap->count++;
    for (; at > 0 && heap->items[(at - 1) / 2] > key; at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = key;
}

static inline uint64_t heap_pop(key_heap *heap)
{
    uint64_t least = heap->items[0], key = array_pop(heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += child + 1 < heap->count && heap->items[child + 1] < heap->items[child];
        if (heap->items[child] >= key)
            break;
        heap->items[at] = heap->items[child];
    }
    heap->items[at] = key;
    return least;
}

#endif
