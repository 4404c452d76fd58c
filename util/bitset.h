/* Dense sets of small integers, as arrays of 64-bit words. */
#ifndef UTIL_BITSET_H
#define UTIL_BITSET_H

#include "util/arena.h"

static inline uint64_t *bitset_new(struct arena *arena, size_t universe)
{
    return arena_new(arena, uint64_t, (universe + 63) / 64);
}

static inline bool bitset_has(const uint64_t *set, size_t member)
{
    return set[member / 64] >> member % 64 & 1;
}

static inline void bitset_add(uint64_t *set, size_t member)
{
    set[member / 64] |= UINT64_C(1) << member % 64;
}

static inline void bitset_remove(uint64_t *set, size_t member)
{
    set[member / 64] &= ~(UINT64_C(1) << member % 64);
}

#endif
