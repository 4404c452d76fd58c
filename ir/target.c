/* What follows from a target's figures. ir/target_file.c reads them. */
#include "ir/target.h"

#include <math.h>

const char *const occupancy_limit_names[] = {"the hardware", "registers", "scalar registers",
                                             "workgroup size", "shared memory"};

bool target_allows(const struct target *target, uint32_t regs, struct error *error)
{
    return regs <= target->registers.budget ||
           fail(error, "%u registers are more than the %u that %s has", regs,
                target->registers.budget, target->name);
}

id_array target_budgets(struct arena *arena, const struct target *target)
{
    const struct register_file *file = &target->registers;
    id_array budgets = {};
    for (uint32_t s = 0; file->budget != MAX_REGS && s < file->steps.count; s++) {
        array_push(arena, &budgets, MIN(file->steps.items[s].regs, file->budget));
        if (array_last(&budgets) == file->budget)
            break;
    }
    return budgets;
}

struct occupancy_step occupancy_step_of(const struct register_file *file, uint32_t regs)
{
    uint32_t s = 0;
    while (s + 1 < file->steps.count && file->steps.items[s].regs < regs)
        s++;
    return file->steps.items[s];
}

/* A core holds whole workgroups, and always at least one. */
static void cap_by_groups(struct occupancy *occupancy, double groups, double waves_per_simd,
                          enum occupancy_limit limit)
{
    double waves = ceil(fmax(groups, 1) * waves_per_simd);
    if (waves < occupancy->waves)
        *occupancy = (struct occupancy){(uint32_t)waves, limit};
}

struct occupancy target_occupancy(const struct target *target, const struct function *f,
                                  uint32_t regs_used)
{
    return two_file_occupancy(target, f, regs_used, 0);
}

struct occupancy two_file_occupancy(const struct target *target, const struct function *f,
                                    uint32_t regs_used, uint32_t scalar_regs_used)
{
    uint32_t waves = occupancy_step_of(&target->registers, regs_used).waves;
    bool most = waves == target->registers.steps.items[0].waves;
    struct occupancy occupancy = {waves, most ? LIMIT_HARDWARE : LIMIT_REGISTERS};
    if (has_two_files(target) &&
        occupancy_step_of(&target->scalars, scalar_regs_used).waves < waves) {
        waves = occupancy_step_of(&target->scalars, scalar_regs_used).waves;
        occupancy = (struct occupancy){waves, LIMIT_SCALAR_REGISTERS};
    }

    const struct function_attributes *about = &f->about;
    double threads = (double)MAX(about->workgroup_x, 1) * MAX(about->workgroup_y, 1) *
                     MAX(about->workgroup_z, 1);
    double group_waves = ceil(threads / target->lanes), per_simd = group_waves / target->simds;
    cap_by_groups(&occupancy, floor((double)waves * target->simds / group_waves), per_simd,
                  LIMIT_WORKGROUP);
    if (target->shared_bytes && about->shared_bytes)
        cap_by_groups(&occupancy, floor((double)target->shared_bytes / about->shared_bytes),
                      per_simd, LIMIT_SHARED_MEMORY);
    return occupancy;
}
