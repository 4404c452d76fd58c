#include "harness/measure/wave_code.h"

uint32_t *with_branch_demand(struct arena *arena, const struct function *f,
                             const uint32_t *pressure)
{
    uint32_t *demand = arena_copy(arena, pressure, f->instruction_count * sizeof *demand);
    for_each_block (block, f) {
        block_id join = join_after(f, block);
        instruction_id branch = f->blocks[block].terminator;
        if (join != NONE && is_phi(f, f->blocks[join].first))
            demand[branch] = MAX(demand[branch], pressure[f->blocks[join].first]);
    }
    return demand;
}
