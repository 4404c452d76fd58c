/* A binary min-heap of ids by a real priority, ties by id. A zeroed heap is empty. */
#ifndef STRATEGIES_COMMON_VALUE_HEAP_H
#define STRATEGIES_COMMON_VALUE_HEAP_H

#include "util/array.h"

struct ranked {
    double priority;
    uint32_t id;
};

typedef ARRAY(struct ranked) value_heap;

/* Without branches, which would be mispredicted half of the time. */
static inline bool ranks_before(struct ranked a, struct ranked b)
{
    return (a.priority < b.priority) | ((a.priority <= b.priority) & (a.id < b.id));
}

static inline void value_heap_push(struct arena *arena, value_heap *heap, struct ranked entry)
{
    array_reserve(arena, heap, heap->count + 1);
    uint32_t at = heap->count++;
    for (; at > 0 && ranks_before(entry, heap->items[(at - 1) / 2]); at = (at - 1) / 2)
        heap->items[at] = heap->items[(at - 1) / 2];
    heap->items[at] = entry;
}

static inline struct ranked value_heap_pop(value_heap *heap)
{
    struct ranked *items = heap->items, least = items[0], last = array_pop(heap);
    uint32_t at = 0;
    for (uint32_t child = 1; child < heap->count; at = child, child = 2 * at + 1) {
        child += ranks_before(items[MIN(child + 1, heap->count - 1)], items[child]);
        if (!ranks_before(items[child], last))
            break;
        items[at] = items[child];
    }
    items[at] = last;
    return least;
}

#endif
