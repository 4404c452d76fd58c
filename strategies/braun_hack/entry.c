/* W and S at the entry of a block (Braun and Hack, sections 4.2 and 4.3). */
#include "strategies/braun_hack/engine.h"

static void mark_own_uses(const struct belady *b, loop_id loop, loop_id *used_in)
{
    const struct function *f = b->f;
    for_each_id (block, id_lists_at(&b->loops->own_blocks, loop)) {
        uint32_t end = f->instructions[f->blocks[block].terminator + 1].first_use;
        for (uint32_t use = f->instructions[f->blocks[block].first_non_phi].first_use; use < end;
             use++)
            used_in[f->uses[use]] = loop;
        block_id join = join_after(f, block);
        if (join != NONE)
            for_each_phi (phi, f, join)
                used_in[phi_operand(f, phi, block)] = loop;
    }
}

void survey_loops(struct belady *b)
{
    const struct loop *loops = b->loops->items;
    const struct id_lists *in = &b->liveness->live_in;
    const struct pressure *pressure = get_pressure(b->request->analyses);
    loop_id *used_in = arena_ids(b->arena, b->f->value_count);
    b->used_in_loop = arena_raw(b->arena, bool, in->start[b->f->block_count]);
    b->loop_peak = arena_new(b->arena, uint32_t, b->loops->count);
    for (loop_id loop = b->loops->count; loop-- > 0;) {
        mark_own_uses(b, loop, used_in);
        for_each_id (block, id_lists_at(&b->loops->own_blocks, loop))
            b->loop_peak[loop] = MAX(b->loop_peak[loop], pressure->block_peak[block]);
        /* A value from outside that an inner loop uses is live into that loop's header. */
        for (loop_id inner = loop + 1; inner < loops[loop].end; inner = loops[inner].end) {
            b->loop_peak[loop] = MAX(b->loop_peak[loop], b->loop_peak[inner]);
            for (uint32_t at = in->start[loops[inner].header];
                 at < in->start[loops[inner].header + 1]; at++)
                if (b->used_in_loop[at])
                    used_in[in->items[at]] = loop;
        }
        for (uint32_t at = in->start[loops[loop].header]; at < in->start[loops[loop].header + 1];
             at++)
            b->used_in_loop[at] = used_in[in->items[at]] == loop;
    }
}

/* Ranks, in the engine's one list. */
struct candidates {
    uint32_t count, words;
};

static inline void nominate(struct belady *b, struct candidates *list, uint32_t distance,
                            value_id value)
{
    b->candidates[list->count++] = rank_in(b, distance, value);
    list->words += width_of(b->f, value);
}

/* Adds to W, by rank, each candidate that still fits in `room` words. Returns whether all did. */
static bool choose(struct belady *b, struct candidates list, uint32_t room)
{
    bool all_fit = list.words <= room;
    if (!all_fit && room)
        sort_keys(b->candidates, list.count);
    for (uint32_t at = 0; at < list.count && room; at++) {
        uint32_t width = width_of(b->f, ranked_value(b->candidates[at]));
        if (width <= room) {
            register_set_add(&b->in_registers, b->candidates[at], width);
            room -= width;
        }
    }
    return all_fit;
}

static uint32_t room_left(const struct belady *b)
{
    return b->request->regs - b->in_registers.words;
}

static void init_loop_header(struct belady *b, block_id block, loop_id loop)
{
    const struct id_lists *in = &b->liveness->live_in;
    struct candidates used = {}, passing = {}, unread = {};
    for (uint32_t at = in->start[block]; at < in->start[block + 1]; at++)
        if (!b->used_in_loop || b->used_in_loop[at])
            nominate(b, &used, b->distances->at_entry[at], in->items[at]);
    if (choose(b, used, room_left(b)) && b->used_in_loop) {
        for (uint32_t at = in->start[block]; at < in->start[block + 1]; at++)
            if (!b->used_in_loop[at])
                nominate(b, &passing, b->distances->at_entry[at], in->items[at]);
        uint32_t needed_inside = MIN(b->loop_peak[loop] - passing.words, b->request->regs);
        choose(b, passing, MIN(b->request->regs - needed_inside, room_left(b)));
    }
    for_each_phi (phi, b->f, block)
        if (!b->liveness->read[phi_result(b->f, phi)])
            nominate(b, &unread, NO_USE, phi_result(b->f, phi));
    choose(b, unread, room_left(b));
}

static void init_usual(struct belady *b, block_id block)
{
    const struct function *f = b->f;
    const struct id_lists *in = &b->liveness->live_in;
    uint32_t all = predecessors_of(f, block).count;
    struct candidates some = {};
    for (uint32_t at = in->start[block]; at < in->start[block + 1]; at++) {
        value_id value = in->items[at];
        uint32_t distance = b->distances->at_entry[at];
        bool phi = is_phi_of(f, value, block);
        if (b->held_by[value] == all && !phi)
            register_set_add(&b->in_registers, rank_in(b, distance, value), width_of(f, value));
        else if (phi ? b->held_by[value] == all : b->held_by[value] > 0)
            nominate(b, &some, distance, value);
    }
    for_each_phi (phi, f, block)
        if (!b->liveness->read[phi_result(f, phi)] && b->held_by[phi_result(f, phi)] == all)
            nominate(b, &some, NO_USE, phi_result(f, phi));
    choose(b, some, room_left(b));
}

/* Counts who holds each entering value in W, and starts S with what any visited predecessor has. */
static void poll_predecessors(struct belady *b, block_id block)
{
    const struct function *f = b->f;
    const struct id_lists *out = &b->liveness->live_out;
    for_each_id (value, live_in(b->liveness, block)) {
        b->held_by[value] = 0;
        b->stored[value] = false;
    }
    for_each_phi (phi, f, block)
        b->held_by[phi_result(f, phi)] = 0;
    for_each_id (from, predecessors_of(f, block)) {
        if (f->order_index[from] >= f->order_index[block])
            continue;
        for (uint32_t at = out->start[from]; at < out->start[from + 1]; at++) {
            value_id value = out->items[at];
            b->leaving[value] = b->at_exit[at];
            b->held_by[value] += b->at_exit[at] & IN_W;
            b->stored[value] |= (b->at_exit[at] & IN_S) != 0;
        }
        for_each_phi (phi, f, block)
            b->held_by[phi_result(f, phi)] += b->leaving[phi_operand(f, phi, from)] & IN_W;
    }
}

void enter_block(struct belady *b, block_id block)
{
    const struct function *f = b->f;
    const struct id_lists *in = &b->liveness->live_in;
    register_set_clear(&b->in_registers);
    poll_predecessors(b, block);
    loop_id loop = loop_headed_by(b->loops, block);
    if (loop != NONE)
        init_loop_header(b, block, loop);
    else
        init_usual(b, block);

    for_each_phi (phi, f, block) {
        value_id value = phi_result(f, phi);
        if (!register_set_has(&b->in_registers, value))
            bitset_add(b->plan->memory_phis, value);
        else if (!b->liveness->read[value])
            register_set_remove(&b->in_registers, value, width_of(f, value));
    }
    for (uint32_t at = in->start[block]; at < in->start[block + 1]; at++) {
        value_id value = in->items[at];
        bool held = register_set_has(&b->in_registers, value);
        b->stored[value] |= !held;
        b->at_entry[at] = (uint8_t)(held * IN_W | b->stored[value] * IN_S);
    }
}
