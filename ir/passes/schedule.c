/* Follows the pre-allocation scheduler of Mesa's Panfrost compiler. As there, among equals the
 * instruction that has been ready longest goes first. */
#include "ir/passes/schedule.h"

#include "ir/analysis/liveness.h"
#include "ir/draft.h"
#include "util/heap.h"

struct scheduler {
    const struct function *f;
    struct arena *arena;
    const struct liveness *liveness;
    struct id_lists dependences, users;
    uint32_t *users_end; /* of each value: the end of its users in the blocks still to come */
    block_id block;
    block_id *live_in_block; /* of each value: the block at hand, once it is live */
    uint32_t words, peak;
    /* Of each instruction. */
    uint32_t *waiting_for, *ticket;
    int32_t *growth; /* of the pressure, were it placed next */
    bool *placed;
    id_array ready_order; /* the instruction with each ticket */
    key_heap ready;
};

static void offer(struct scheduler *s, instruction_id i)
{
    if (s->ticket[i] == NONE) {
        s->ticket[i] = s->ready_order.count;
        array_push(s->arena, &s->ready_order, i);
    }
    heap_push(s->arena, &s->ready, sort_key((uint32_t)s->growth[i] ^ 1U << 31, s->ticket[i]));
}

static void make_live(struct scheduler *s, value_id value)
{
    const struct function *f = s->f;
    if (s->live_in_block[value] == s->block)
        return;
    s->live_in_block[value] = s->block;
    s->words += width_of(f, value);
    /* Blocks go last to first, so the users in this one end what is left of the list. */
    uint32_t first = s->users.start[value], *end = &s->users_end[value];
    for (; *end > first && s->users.items[*end - 1] >= f->blocks[s->block].first; --*end) {
        instruction_id user = s->users.items[*end - 1];
        s->growth[user] -= (int32_t)width_of(f, value);
        if (s->ticket[user] != NONE && !s->placed[user])
            offer(s, user);
    }
}

static void place(struct scheduler *s, instruction_id i)
{
    const struct function *f = s->f;
    uint32_t written = words_written(f, i);
    s->placed[i] = true;
    for_each_result (value, f, i)
        s->words -= s->liveness->read[value] * width_of(f, value);
    s->peak = MAX(s->peak, s->words + written);
    for_each_id (value, uses_of(f, i))
        make_live(s, value);
    s->peak = MAX(s->peak, s->words + (f->instructions[i].early_clobber ? written : 0));
    for_each_id (earlier, id_lists_at(&s->dependences, i))
        if (--s->waiting_for[earlier] == 0)
            offer(s, earlier);
}

/* Writes the block's new order into `order`, which is indexed by the old places. */
static void schedule_block(struct scheduler *s, instruction_id *order)
{
    const struct function *f = s->f;
    const struct block *block = &f->blocks[s->block];
    s->words = s->peak = 0;
    for (instruction_id i = block->first_non_phi; i < block->terminator; i++) {
        s->growth[i] = (int32_t)words_read(f, i);
        for_each_result (value, f, i)
            s->growth[i] -= (int32_t)(s->liveness->read[value] * width_of(f, value));
        for_each_id (earlier, id_lists_at(&s->dependences, i))
            s->waiting_for[earlier]++;
    }
    for_each_id (value, live_out(s->liveness, s->block))
        make_live(s, value);
    place(s, block->terminator);
    for (instruction_id i = block->first_non_phi; i < block->terminator; i++)
        if (!s->waiting_for[i])
            offer(s, i);
    for (instruction_id at = block->terminator; s->ready.count;) {
        instruction_id i = s->ready_order.items[(uint32_t)heap_pop(&s->ready)];
        if (!s->placed[i])
            place(s, order[--at] = i);
    }
}

instruction_id *pressure_order(struct arena *result, const struct function *f)
{
    struct arena arena = {};
    uint32_t count = f->instruction_count;
    struct scheduler s = {
        .f = f,
        .arena = &arena,
        .liveness = find_liveness(&arena, f),
        .dependences = find_dependences(&arena, f),
        .users = find_users(&arena, f),
        .live_in_block = arena_ids(&arena, f->value_count),
        .waiting_for = arena_new(&arena, uint32_t, count),
        .ticket = arena_ids(&arena, count),
        .growth = arena_new(&arena, int32_t, count),
        .placed = arena_new(&arena, bool, count),
    };
    s.users_end = arena_copy(&arena, s.users.start + 1, f->value_count * sizeof(uint32_t));
    const struct pressure *pressure = find_pressure(&arena, f, s.liveness);
    instruction_id *order = arena_raw(result, instruction_id, count);
    for (s.block = f->block_count; s.block-- > 0;) {
        const struct block *block = &f->blocks[s.block];
        schedule_block(&s, order);
        if (is_phi(f, block->first))
            s.peak = MAX(s.peak, pressure->before[block->first]);
        for_each_instruction (i, f, s.block)
            if (s.peak >= pressure->block_peak[s.block] || is_phi(f, i) || i == block->terminator)
                order[i] = i;
    }
    arena_free(&arena);
    return order;
}

struct function *reorder(const struct function *f, const instruction_id *order,
                         struct origins *origins)
{
    struct draft *draft = draft_from(f);
    for_each_block (block, f)
        for_each_instruction (i, f, block)
            draft->blocks.items[block].instructions.items[i - f->blocks[block].first] = order[i];
    return draft_finish_pass(draft, origins);
}

struct function *schedule_for_pressure(const struct function *f)
{
    struct arena arena = {};
    struct function *scheduled = reorder(f, pressure_order(&arena, f), nullptr);
    arena_free(&arena);
    return scheduled;
}
