/* Which value is in which register at one point of the code. */
#ifndef HARNESS_MEASURE_ASSIGN_REGISTERS_H
#define HARNESS_MEASURE_ASSIGN_REGISTERS_H

#include "harness/measure/assign/runs.h"
#include "ir/function.h"

struct registers {
    const struct function *f;
    bool aligned;
    uint32_t count; /* how many may be taken */
    uint32_t used;  /* the most that were taken so far, and never below the peak pressure */
    uint64_t *free;
    value_id *owner; /* of each register that is not free */
    uint16_t *place; /* of each value: its first register, now or when it last had one */
};

static inline uint32_t mask_words(const struct registers *registers)
{
    return (registers->count + 63) / 64;
}

static inline uint32_t alignment_of(const struct registers *registers, value_id value)
{
    return registers->aligned ? width_of(registers->f, value) : 1;
}

static inline void free_all(struct registers *registers)
{
    for (uint32_t word = 0; word < registers->count / 64; word++)
        registers->free[word] = UINT64_MAX;
    if (registers->count % 64)
        registers->free[registers->count / 64] = (UINT64_C(1) << registers->count % 64) - 1;
}

static inline void occupy(struct registers *registers, value_id value, uint32_t first)
{
    uint32_t end = first + width_of(registers->f, value);
    registers->place[value] = (uint16_t)first;
    registers->used = MAX(registers->used, end);
    for (uint32_t at = first; at < end; at++) {
        bitset_remove(registers->free, at);
        registers->owner[at] = value;
    }
}

static inline void release(struct registers *registers, value_id value)
{
    add_run(registers->free, registers->place[value], width_of(registers->f, value));
}

/* Whether the value can go to `first`, which may be NONE. */
static inline bool fits_at(const struct registers *registers, value_id value, uint32_t first)
{
    uint32_t width = width_of(registers->f, value);
    if (first >= registers->count)
        return false;
    if (width == 1)
        return bitset_has(registers->free, first);
    return first + width <= registers->count && first % alignment_of(registers, value) == 0 &&
           has_run(registers->free, first, width);
}

/* The lowest place for the value among the registers of `mask`, or NONE. */
static inline uint32_t lowest_fit(const struct registers *registers, const uint64_t *mask,
                                  value_id value)
{
    return find_run(mask, 0, registers->count, width_of(registers->f, value),
                    alignment_of(registers, value));
}

/* Even widths go to even registers on any target, as that leaves fewer gaps of one. */
static inline uint32_t tidiest_fit(const struct registers *registers, const uint64_t *mask,
                                   value_id value)
{
    uint32_t width = width_of(registers->f, value), first = NONE;
    if (!registers->aligned && width % 2 == 0)
        first = find_run(mask, 0, registers->count, width, 2);
    return first != NONE ? first : lowest_fit(registers, mask, value);
}

#endif
