/* The pressure that curves and listings show. */
#include "harness/cell/cell.h"

static void add_linear_phis(const struct function *f, uint32_t *pressure)
{
    for_each_block (block, f) {
        block_id join = join_after(f, block);
        instruction_id branch = f->blocks[block].terminator;
        if (join != NONE && is_phi(f, f->blocks[join].first))
            pressure[branch] = MAX(pressure[branch], pressure[f->blocks[join].first]);
    }
}

struct demand spilling_demand(struct arena *arena, const struct cell *cell,
                              enum register_class file)
{
    bool scalar = file == REGISTER_SCALAR;
    const struct spilling *spilling = scalar ? &cell->scalar : &cell->vector;
    const struct function *f = spilling->allocation.function;
    const struct pressure *pressure =
        get_pressure(scalar ? cell->prepared->scalar_analyses : cell->prepared->analyses);
    uint32_t *before = arena_raw(arena, uint32_t, f->instruction_count);
    for (instruction_id i = 0; i < f->instruction_count; i++)
        before[i] = MAX(pressure->before[i], pressure->after[i]);
    if (!scalar)
        return (struct demand){before, spilling->residency.pressure};
    uint32_t *after =
        arena_copy(arena, spilling->residency.pressure, f->instruction_count * sizeof *after);
    add_linear_phis(f, before);
    add_linear_phis(f, after);
    return (struct demand){before, after};
}
