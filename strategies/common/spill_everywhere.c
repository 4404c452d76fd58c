#include "strategies/common/spill_everywhere.h"

struct editor {
    const struct request *request;
    const bool *spilled, *no_reload;
    struct plan *plan;
    bool *slot_read;
    block_id *stored_in, *reloaded_in; /* the last block at whose end each value was */
};

static void reload(struct editor *e, value_id value, instruction_id before)
{
    enum edit_kind kind = reload_kind(e->request, value);
    e->slot_read[value] |= kind == EDIT_FILL;
    plan_add(e->plan, kind, value, before);
}

static void reload_operands(struct editor *e, instruction_id i)
{
    const struct function *f = e->request->function;
    for (uint32_t use = f->instructions[i].first_use; use < f->instructions[i + 1].first_use; use++)
        if (e->spilled[f->uses[use]] && !(e->no_reload && e->no_reload[use]))
            reload(e, f->uses[use], i);
}

static void edit_edge(struct editor *e, block_id from, block_id join)
{
    const struct function *f = e->request->function;
    instruction_id jump = f->blocks[from].terminator;
    for_each_phi (phi, f, join) {
        value_id operand = phi_operand(f, phi, from);
        bool to_memory = e->spilled[phi_result(f, phi)], from_memory = e->spilled[operand];
        if (to_memory && from_memory) {
            e->slot_read[operand] = true;
        } else if (to_memory && e->stored_in[operand] != from) {
            e->stored_in[operand] = from;
            plan_add(e->plan, EDIT_SPILL, operand, jump);
        } else if (from_memory && e->reloaded_in[operand] != from) {
            e->reloaded_in[operand] = from;
            reload(e, operand, jump);
        }
    }
}

void spill_everywhere(const struct request *request, const bool *spilled, const bool *no_reload,
                      struct plan *plan)
{
    const struct function *f = request->function;
    struct editor e = {request,
                       spilled,
                       no_reload,
                       plan,
                       arena_new(request->arena, bool, f->value_count),
                       arena_ids(request->arena, f->value_count),
                       arena_ids(request->arena, f->value_count)};
    for_each_block (block, f) {
        for_each_non_phi (i, f, block)
            reload_operands(&e, i);
        block_id join = join_after(f, block);
        if (join != NONE)
            edit_edge(&e, block, join);
    }
    for (value_id value = 0; value < f->value_count; value++) {
        if (spilled[value] && is_phi(f, f->values[value].definition))
            bitset_add(plan->memory_phis, value);
        else if (e.slot_read[value])
            plan_add(plan, EDIT_SPILL, value, after_definition(f, value));
    }
    plan_sort(plan, f, true);
}
