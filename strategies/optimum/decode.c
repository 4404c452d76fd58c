/* From a choice of nodes to a plan. Before one instruction, the stores come first, as they free
 * registers; then the remats that only feed a store; then the reloads. */
#include "strategies/optimum/model.h"

struct decoder {
    struct arena *arena;
    const struct model *model;
    const bool *chosen;
    struct plan plan;
    struct free_gap *free_gaps; /* of each room */
};

struct free_gap {
    bool known;
    instruction_id before;
    int64_t words;
};

static bool fires(const struct decoder *d, const struct site *site)
{
    return d->chosen[site->when] && !d->chosen[site->unless];
}

/* The gap of the room's block with the most free registers. */
static struct free_gap freest_gap(struct decoder *d, uint32_t room_id)
{
    struct free_gap *best = &d->free_gaps[room_id];
    if (best->known)
        return *best;
    const struct room *room = &d->model->rooms.items[room_id];
    const struct block *block = &d->model->function->blocks[room->block];
    instruction_id first = block->first_non_phi;
    int64_t *change = arena_new(d->arena, int64_t, block->terminator - first + 2);
    for (uint32_t i = room->first_span; i < room->end_span; i++) {
        const struct span *span = &d->model->spans.items[i];
        change[span->first_gap - first] += d->chosen[span->node] ? span->width : 0;
        change[span->last_gap + 1 - first] -= d->chosen[span->node] ? span->width : 0;
    }
    int64_t words = d->model->regs;
    for (instruction_id i = first; i <= block->terminator; i++) {
        words -= change[i - first];
        if (!best->known || words > best->words)
            *best = (struct free_gap){true, i, words};
    }
    return *best;
}

enum lateness { NOT_STORED, AT_ENTRY, AFTER_DEFINITION, IN_FREE_REGISTER, AFTER_RELOAD };

struct placement {
    enum lateness lateness;
    instruction_id before;
};

static struct placement place_late_store(struct decoder *d, const struct late_store *late)
{
    const struct function *f = d->model->function;
    if (!fires(d, &late->store))
        return (struct placement){NOT_STORED, NONE};
    if (d->chosen[late->in_register])
        return (struct placement){AT_ENTRY, late->store.before};
    for (uint32_t i = late->first_reload; i < late->end_reload; i++)
        if (fires(d, &d->model->reloads.items[i]))
            return (struct placement){AFTER_RELOAD, d->model->reloads.items[i].before};
    if (late->room == NONE)
        return (struct placement){IN_FREE_REGISTER, late->roomy_gap};
    struct free_gap gap = freest_gap(d, late->room);
    if (gap.words >= width_of(f, late->store.value))
        return (struct placement){IN_FREE_REGISTER, gap.before};
    return (struct placement){AFTER_DEFINITION, after_definition(f, late->store.value)};
}

/* Marks in `made` the reloads that it adds itself. */
static void add_late_stores(struct decoder *d, enum lateness lateness, uint64_t *made)
{
    uint64_t *stored = bitset_new(d->arena, d->model->function->value_count);
    for (uint32_t i = 0; i < d->model->late_stores.count; i++) {
        const struct late_store *late = &d->model->late_stores.items[i];
        struct placement placement = place_late_store(d, late);
        value_id value = late->store.value;
        if (placement.lateness != lateness)
            continue;
        if (lateness == AFTER_DEFINITION && bitset_has(stored, value))
            continue;
        bitset_add(stored, value);
        if (lateness >= IN_FREE_REGISTER)
            plan_add(&d->plan, EDIT_REMAT, value, placement.before);
        plan_add(&d->plan, EDIT_SPILL, value, placement.before);
        for (uint32_t r = late->first_reload; lateness == AFTER_RELOAD && r < late->end_reload; r++)
            bitset_add(made, r);
    }
}

/* A value that several phis want has a site for each, side by side. */
static void add_reloads(struct decoder *d, const uint64_t *made)
{
    const struct site *last = nullptr;
    for (uint32_t i = 0; i < d->model->reloads.count; i++) {
        const struct site *site = &d->model->reloads.items[i];
        if (!fires(d, site) || bitset_has(made, i) ||
            (last && last->before == site->before && last->value == site->value))
            continue;
        bool remat = site->unstored != NONE && d->chosen[site->unstored];
        plan_add(&d->plan, remat ? EDIT_REMAT : EDIT_FILL, site->value, site->before);
        last = site;
    }
}

struct plan model_plan(struct arena *arena, const struct model *m, const bool *chosen)
{
    const struct function *f = m->function;
    struct decoder d = {arena, m, chosen, plan_new(arena, f),
                        arena_new(arena, struct free_gap, m->rooms.count)};
    for (uint32_t i = 0; i < m->stores.count; i++)
        if (fires(&d, &m->stores.items[i]))
            plan_add(&d.plan, EDIT_SPILL, m->stores.items[i].value, m->stores.items[i].before);
    uint64_t *made = bitset_new(arena, m->reloads.count);
    for (enum lateness lateness = AT_ENTRY; lateness <= AFTER_RELOAD; lateness++)
        add_late_stores(&d, lateness, made);
    add_reloads(&d, made);
    for (value_id value = 0; value < f->value_count; value++)
        if (m->register_phi[value] != NONE && !chosen[m->register_phi[value]])
            bitset_add(d.plan.memory_phis, value);
    plan_sort(&d.plan, f, false);
    return d.plan;
}
