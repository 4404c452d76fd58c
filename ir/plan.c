#include "ir/plan.h"

#include "util/bitset.h"

const char *const edit_names[EDIT_KIND_COUNT] = {"spill", "fill", "remat"};
const char *const remat_level_names[REMAT_NEVER] = {"none", "const", "cheap"};

struct plan plan_new(struct arena *arena, const struct function *f)
{
    return (struct plan){.arena = arena, .memory_phis = bitset_new(arena, f->value_count)};
}

static uint32_t edit_place(struct edit edit, bool spills_first)
{
    return spills_first ? 2 * edit.before + (edit.kind != EDIT_SPILL) : edit.before;
}

void plan_sort(struct plan *plan, const struct function *f, bool spills_first)
{
    const struct edit *edits = plan->edits.items;
    uint32_t count = plan->edits.count, in_order = 1;
    while (in_order < count && edit_place(edits[in_order - 1], spills_first) <=
                                   edit_place(edits[in_order], spills_first))
        in_order++;
    if (in_order >= count)
        return;
    struct arena scratch = {};
    uint32_t *places = arena_raw(&scratch, uint32_t, count);
    for (uint32_t at = 0; at < count; at++)
        places[at] = edit_place(edits[at], spills_first);
    const uint32_t *order =
        id_lists_group(&scratch, f->instruction_count << spills_first, places, nullptr, count)
            .items;
    const struct edit *unsorted = arena_copy(&scratch, edits, count * sizeof *edits);
    for (uint32_t at = 0; at < count; at++)
        plan->edits.items[at] = unsorted[order[at]];
    arena_free(&scratch);
}

uint32_t plan_first_edit(const struct plan *plan, instruction_id i)
{
    uint32_t low = 0;
    for (uint32_t high = plan->edits.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (plan->edits.items[middle].before < i)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool plan_has_memory_phis(const struct function *f, const struct plan *plan)
{
    for (uint32_t word = 0; word * 64 < f->value_count; word++)
        if (plan->memory_phis[word])
            return true;
    return false;
}

static double weight_of(const struct function *f, const double *frequencies, block_id block,
                        value_id value)
{
    return (frequencies ? frequencies[block] : f->blocks[block].frequency) * width_of(f, value);
}

static void count_slot_copies(const struct function *f, instruction_id phi,
                              const uint32_t *home_slot, const double *frequencies,
                              struct plan_counts *counts)
{
    value_id result = phi_result(f, phi);
    for_each_id (from, predecessors_of(f, f->instructions[phi].block)) {
        if (home_slot[phi_operand(f, phi, from)] == home_slot[result])
            continue;
        counts->slot_copies++;
        counts->weighted_spills += weight_of(f, frequencies, from, result);
        counts->weighted_fills += weight_of(f, frequencies, from, result);
    }
}

struct plan_counts plan_count(const struct function *f, const struct plan *plan,
                              const uint32_t *home_slot, const struct prices *prices,
                              const double *frequencies)
{
    struct plan_counts counts = {};
    for (uint32_t at = 0; at < plan->edits.count; at++) {
        struct edit edit = plan->edits.items[at];
        double weight = weight_of(f, frequencies, f->instructions[edit.before].block, edit.value);
        if (edit.kind == EDIT_SPILL) {
            counts.spills++;
            counts.weighted_spills += weight;
        } else if (edit.kind == EDIT_FILL) {
            counts.fills++;
            counts.weighted_fills += weight;
        } else {
            counts.remats++;
            counts.cost += weight * remat_price(f, prices, edit.value);
        }
    }
    for_each_block (block, f)
        for_each_phi (phi, f, block)
            if (bitset_has(plan->memory_phis, phi_result(f, phi)))
                count_slot_copies(f, phi, home_slot, frequencies, &counts);
    counts.traffic = counts.weighted_spills + counts.weighted_fills;
    counts.cost += counts.weighted_spills * prices->store + counts.weighted_fills * prices->load;
    return counts;
}
