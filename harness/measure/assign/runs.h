/* Runs of adjacent members in a bit set, for free registers and free stack words. */
#ifndef HARNESS_MEASURE_ASSIGN_RUNS_H
#define HARNESS_MEASURE_ASSIGN_RUNS_H

#include "util/bitset.h"

static inline uint32_t lowest_bit(uint64_t bits)
{
    return (uint32_t)__builtin_ctzll(bits);
}

static inline void add_run(uint64_t *set, uint32_t first, uint32_t length)
{
    for (uint32_t at = first; at < first + length; at++)
        bitset_add(set, at);
}

static inline void remove_run(uint64_t *set, uint32_t first, uint32_t length)
{
    for (uint32_t at = first; at < first + length; at++)
        bitset_remove(set, at);
}

/* The first place from `at` on whose membership is `member`, or else `end`. */
static inline uint32_t next_bit(const uint64_t *set, bool member, uint32_t at, uint32_t end)
{
    for (; at < end; at = (at | 63) + 1) {
        uint64_t bits = (member ? set[at / 64] : ~set[at / 64]) >> at % 64;
        if (bits)
            return MIN(at + lowest_bit(bits), end);
    }
    return end;
}

static inline bool has_run(const uint64_t *set, uint32_t first, uint32_t length)
{
    return next_bit(set, false, first, first + length) == first + length;
}

/* The lowest run from `at` on and below `end` that starts at a multiple of `alignment`, a power of
 * two; or NONE. */
static inline uint32_t find_run(const uint64_t *set, uint32_t at, uint32_t end, uint32_t length,
                                uint32_t alignment)
{
    for (;;) {
        uint32_t first = (next_bit(set, true, at, end) + alignment - 1) & ~(alignment - 1);
        if (first + length > end)
            return NONE;
        at = next_bit(set, false, first, first + length);
        if (at == first + length)
            return first;
    }
}

#endif
