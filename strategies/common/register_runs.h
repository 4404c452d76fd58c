/* Sets of physical registers as bit sets, for strategies that place values to decide what spills.
 */
#ifndef STRATEGIES_COMMON_REGISTER_RUNS_H
#define STRATEGIES_COMMON_REGISTER_RUNS_H

#include "strategies/strategy.h"

/* The distance between the registers at which a value may start. */
static inline uint32_t run_step(const struct request *request, uint32_t width)
{
    return request->aligned ? width : 1;
}

/* The bits of the registers from `reg` up to `end` that lie in the word of `reg`. */
static inline uint64_t run_bits(uint32_t reg, uint32_t end)
{
    return UINT64_MAX >> (64 - MIN(end - reg, 64U)) << reg % 64;
}

static inline void run_add(uint64_t *set, uint32_t first, uint32_t width)
{
    for (uint32_t reg = first; reg < first + width; reg = (reg | 63) + 1)
        set[reg / 64] |= run_bits(reg, first + width);
}

static inline void run_remove(uint64_t *set, uint32_t first, uint32_t width)
{
    for (uint32_t reg = first; reg < first + width; reg = (reg | 63) + 1)
        set[reg / 64] &= ~run_bits(reg, first + width);
}

/* The first register from `from` on whose bit is `wanted`; `limit` or more if none is below that.
 */
static inline uint32_t next_register(const uint64_t *set, bool wanted, uint32_t from,
                                     uint32_t limit)
{
    for (; from < limit; from = (from | 63) + 1) {
        uint64_t bits = (wanted ? set[from / 64] : ~set[from / 64]) >> from % 64;
        if (bits)
            return from + (uint32_t)__builtin_ctzll(bits);
    }
    return limit;
}

/* The lowest start, from `from` on, of `width` registers outside `taken`, or NONE. */
static inline uint32_t find_free_run(const struct request *request, const uint64_t *taken,
                                     uint32_t width, uint32_t from)
{
    for (;;) {
        uint32_t first = next_register(taken, false, from, request->regs);
        if (request->aligned && width > 1)
            first = (first + width - 1) / width * width;
        if (first + width > request->regs)
            return NONE;
        from = width == 1 ? first + 1 : next_register(taken, true, first, first + width);
        if (from >= first + width)
            return first;
    }
}

#endif
