#include "strategies/common/spill_everywhere.h"

#include "strategies/common/value_heap.h"
#include "util/sparse_set.h"

#include <assert.h>

struct relief {
    const struct request *request;
    const struct function *f;
    const struct liveness *liveness;
    const uint32_t *classes;
    const double *priority;
    bool *spilled;

    struct sparse_set held; /* the live values that are not spilled */
    uint32_t words;         /* their width */
    /* Values join the heap only when a victim is wanted, and leave it only from the top. */
    value_heap candidates;
    id_array unranked;
    uint32_t *pinned, sum; /* the last sum that read or wrote each value, and the present one */
};

static uint32_t class_at(const struct relief *r, value_id value)
{
    return r->classes ? r->classes[value] : value;
}

static void hold(struct relief *r, value_id value)
{
    if (r->spilled[class_at(r, value)] || !sparse_set_add(&r->held, value))
        return;
    r->words += width_of(r->f, value);
    array_push(r->request->arena, &r->unranked, value);
}

static void release(struct relief *r, value_id value)
{
    if (sparse_set_remove(&r->held, value))
        r->words -= width_of(r->f, value);
}

/* The sum needs the value in a register. Returns the words that this adds to those held. */
static uint32_t pin(struct relief *r, value_id value)
{
    r->pinned[value] = r->sum;
    return sparse_set_has(&r->held, value) ? 0 : width_of(r->f, value);
}

static uint32_t pin_operands(struct relief *r, instruction_id i)
{
    uint32_t words = 0;
    for_each_id (value, uses_of(r->f, i))
        words += pin(r, value);
    return words;
}

/* Brings the present sum, the held words and `extra`, within k, and goes on to the next. */
static void fit(struct relief *r, uint32_t extra)
{
    struct arena *arena = r->request->arena;
    if (r->words + extra > r->request->regs) {
        for_each_id (value, r->unranked)
            if (sparse_set_has(&r->held, value))
                value_heap_push(arena, &r->candidates,
                                (struct ranked){r->priority[class_at(r, value)], value});
        r->unranked.count = 0;
    }
    while (r->words + extra > r->request->regs) {
        assert(r->candidates.count > 0 && "k is feasible, so the pinned values alone fit");
        value_id victim = value_heap_pop(&r->candidates).id;
        if (r->pinned[victim] == r->sum) {
            array_push(arena, &r->unranked, victim);
        } else if (sparse_set_has(&r->held, victim)) {
            release(r, victim);
            r->spilled[class_at(r, victim)] = true;
        }
    }
    r->sum++;
}

static void release_unread(struct relief *r, instruction_id i)
{
    for_each_result (value, r->f, i)
        if (!r->liveness->read[value])
            release(r, value);
}

static void relieve_instruction(struct relief *r, instruction_id i)
{
    const struct function *f = r->f;
    fit(r, pin_operands(r, i));

    struct ids uses = uses_of(f, i);
    const bool *dies = deaths_at(f, r->liveness, i);
    for (uint32_t at = 0; at < uses.count; at++)
        if (dies[at])
            release(r, uses.items[at]);
    uint32_t extra = f->instructions[i].early_clobber ? pin_operands(r, i) : 0;
    for_each_result (value, f, i) {
        hold(r, value);
        extra += pin(r, value);
    }
    fit(r, extra);
    release_unread(r, i);
}

static void relieve_block(struct relief *r, block_id block)
{
    sparse_set_clear(&r->held);
    r->words = r->candidates.count = r->unranked.count = 0;
    for_each_id (value, live_in(r->liveness, block))
        hold(r, value);
    for_each_phi (phi, r->f, block)
        hold(r, phi_result(r->f, phi));
    fit(r, 0);
    for_each_phi (phi, r->f, block)
        release_unread(r, phi);
    for_each_non_phi (i, r->f, block)
        relieve_instruction(r, i);
}

/* Spilling a value raises no sum, so one walk is enough. The reloads for a successor's register
 * phis take no more room than those phis do at its entry. */
void relieve_pressure(const struct request *request, const uint32_t *classes,
                      const double *priority, bool *spilled)
{
    const struct function *f = request->function;
    const struct pressure *pressure = get_pressure(request->analyses);
    struct relief r = {
        .request = request,
        .f = f,
        .liveness = get_liveness(request->analyses),
        .classes = classes,
        .priority = priority,
        .spilled = spilled,
        .held = sparse_set_new(request->arena, f->value_count),
        .pinned = arena_ids(request->arena, f->value_count),
    };
    for_each_block (block, f)
        if (pressure->block_peak[block] > request->regs)
            relieve_block(&r, block);
}
