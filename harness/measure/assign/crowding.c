#include "harness/measure/assign/crowding.h"

#include "harness/measure/assign/webs.h"

const bool *find_crowded_loops(struct arena *arena, const struct allocation *allocation,
                               const block_id *order, uint32_t regs)
{
    const struct function *f = allocation->function;
    /* Of each block: how often such a definition runs in it, and then in the walk up to its end. */
    double *runs = arena_new(arena, double, f->block_count);
    for (value_id value = 0; value < f->value_count; value++) {
        uint32_t width = width_of(f, value);
        if (width > 2 &&
            allocation->residency->pressure[f->values[value].definition] + width > regs)
            runs[defining_block(f, value)] += f->blocks[defining_block(f, value)].frequency;
    }
    bool *crowded = arena_new(arena, bool, f->block_count);
    for (uint32_t n = 1; n < f->block_count; n++)
        runs[order[n]] += runs[order[n - 1]];
    for (uint32_t n = 1; n < f->block_count; n++) {
        double entries = 0, inside = 0;
        for_each_id (from, predecessors_of(f, order[n])) {
            if (is_forward_edge(f, from, order[n]))
                entries += f->blocks[from].frequency;
            else
                inside = MAX(inside, runs[from] - runs[order[n - 1]]);
        }
        crowded[order[n]] = inside > 2 * entries;
    }
    return crowded;
}

void close_gaps(struct registers *registers)
{
    for (uint32_t reg = registers->count; reg-- > 0;) {
        if (bitset_has(registers->free, reg) || registers->place[registers->owner[reg]] != reg)
            continue;
        value_id value = registers->owner[reg];
        release(registers, value);
        uint32_t first = tidiest_fit(registers, registers->free, value);
        occupy(registers, value, MIN(first, reg));
    }
}
