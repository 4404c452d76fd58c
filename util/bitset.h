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

/* Declares `bit` and gives it the number of each set bit of one word, from the lowest. */
#define for_each_bit(bit, word)                                               \
    for (uint64_t bit##_rest = (word), (bit) = 0;                             \
         bit##_rest && ((bit) = (uint64_t)__builtin_ctzll(bit##_rest), true); \
         bit##_rest &= bit##_rest - 1)

#endif
