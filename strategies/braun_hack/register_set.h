/* The paper's W: the values in registers, each with a rank. The highest rank is evicted first. */
#ifndef STRATEGIES_BRAUN_HACK_REGISTER_SET_H
#define STRATEGIES_BRAUN_HACK_REGISTER_SET_H

#include "ir/function.h"

/* A rank orders by this bit, then by distance, then by value number. */
constexpr uint64_t RANK_REMAT = UINT64_C(1) << 63;

static inline uint64_t rank_of(uint32_t distance, value_id value)
{
    return (uint64_t)distance << 31 | value;
}

static inline value_id ranked_value(uint64_t rank)
{
    return (value_id)rank & INT32_MAX;
}

constexpr int RANK_GROUP = 16;

/* Ranks change at every use and the highest is seldom needed, so they lie unsorted. Each group of
 * places has a bound on its ranks, which is made exact only when the group looks highest. */
struct register_set {
    uint64_t *ranks, *bounds;
    uint32_t *place; /* of each value, or NONE */
    uint32_t count, words;
};

static inline struct register_set register_set_new(struct arena *arena, uint32_t value_count)
{
    return (struct register_set){.ranks = arena_raw(arena, uint64_t, value_count),
                                 .bounds = arena_new(arena, uint64_t, value_count / RANK_GROUP + 1),
                                 .place = arena_ids(arena, value_count)};
}

static inline bool register_set_has(const struct register_set *set, value_id value)
{
    return set->place[value] != NONE;
}

static inline void register_set_rank(struct register_set *set, uint32_t place, uint64_t rank)
{
    set->ranks[place] = rank;
    set->bounds[place / RANK_GROUP] = MAX(set->bounds[place / RANK_GROUP], rank);
}

static inline void register_set_add(struct register_set *set, uint64_t rank, uint32_t width)
{
    set->place[ranked_value(rank)] = set->count;
    set->words += width;
    register_set_rank(set, set->count++, rank);
}

static inline void register_set_remove(struct register_set *set, value_id value, uint32_t width)
{
    uint64_t last = set->ranks[--set->count];
    set->place[ranked_value(last)] = set->place[value];
    register_set_rank(set, set->place[value], last);
    set->place[value] = NONE;
    set->words -= width;
}

static inline uint64_t register_set_highest(struct register_set *set)
{
    for (;;) {
        uint32_t best = 0;
        for (uint32_t group = 1; group * RANK_GROUP < set->count; group++)
            best = set->bounds[group] > set->bounds[best] ? group : best;
        uint64_t highest = 0;
        for (uint32_t at = best * RANK_GROUP, end = MIN(at + RANK_GROUP, set->count); at < end;
             at++)
            highest = MAX(highest, set->ranks[at]);
        if (highest == set->bounds[best] || set->count <= RANK_GROUP)
            return highest;
        set->bounds[best] = highest;
    }
}

static inline void register_set_clear(struct register_set *set)
{
    while (set->count)
        set->place[ranked_value(set->ranks[--set->count])] = NONE;
    set->words = 0;
}

#endif
