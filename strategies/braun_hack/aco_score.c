/* The victim rule of Mesa's ACO: the position of a value's last use in layout order, over the
 * number of its uses that remain. A value that enters a loop has one more use until the loop's end.
 *
 * Departures: only this score is ACO's, inside Braun and Hack's frame; it is a real quotient; an
 * operand that an instruction repeats counts once; and a phi reads at its predecessor's end. */
#include "strategies/braun_hack/engine.h"

#include <math.h>
#include <string.h>

struct scorer {
    double last_use_weight, uses_weight;
    uint32_t *last_use, *remaining; /* of each value */
};

static double weighted(double number, double weight)
{
    return weight == 1 ? number : pow(number, weight);
}

/* The bits of positive floats are in the order of the numbers. */
static uint32_t score(const struct scorer *s, value_id value)
{
    float quotient = (float)(weighted(s->last_use[value] + 1, s->last_use_weight) /
                             weighted(MAX(s->remaining[value], 1U), s->uses_weight));
    uint32_t bits;
    memcpy(&bits, &quotient, sizeof bits);
    return MAX(bits, 1U);
}

static void count_uses(struct scorer *s, const struct function *f)
{
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        struct ids uses = uses_of(f, i), from = predecessors_of(f, f->instructions[i].block);
        for (uint32_t at = 0; at < uses.count; at++) {
            instruction_id position = is_phi(f, i) ? f->blocks[from.items[at]].terminator : i;
            s->remaining[uses.items[at]]++;
            s->last_use[uses.items[at]] = MAX(s->last_use[uses.items[at]], position);
        }
    }
}

/* The loops that end with each block, in layout order. */
static struct id_lists find_loop_ends(struct arena *arena, const struct function *f,
                                      const struct loops *loops)
{
    block_id *last = arena_new(arena, block_id, loops->count);
    for (loop_id loop = loops->count; loop-- > 0;) {
        for_each_id (block, id_lists_at(&loops->own_blocks, loop))
            last[loop] = MAX(last[loop], block);
        loop_id parent = loops->items[loop].parent;
        if (parent != NONE)
            last[parent] = MAX(last[parent], last[loop]);
    }
    return id_lists_group(arena, f->block_count, last, nullptr, loops->count);
}

const struct next_use *score_like_aco(const struct request *request, double last_use_weight,
                                      double uses_weight)
{
    const struct function *f = request->function;
    struct arena *arena = request->arena;
    const struct liveness *liveness = get_liveness(request->analyses);
    const struct loops *loops = get_loops(request->analyses);
    const struct id_lists *in = &liveness->live_in;
    struct scorer s = {last_use_weight, uses_weight, arena_new(arena, uint32_t, f->value_count),
                       arena_new(arena, uint32_t, f->value_count)};
    count_uses(&s, f);
    for (loop_id loop = 0; loop < loops->count; loop++)
        for_each_id (value, live_in(liveness, loops->items[loop].header))
            s.remaining[value]++;
    struct id_lists loop_ends = find_loop_ends(arena, f, loops);

    struct next_use *scores = arena_new(arena, struct next_use, 1);
    *scores = next_use_new(arena, f, liveness);
    for_each_block (block, f) {
        for (uint32_t at = in->start[block]; at < in->start[block + 1]; at++)
            scores->at_entry[at] = score(&s, in->items[at]);
        for_each_non_phi (i, f, block) {
            for (uint32_t use = f->instructions[i].first_use;
                 use < f->instructions[i + 1].first_use; use++) {
                s.remaining[f->uses[use]]--;
                scores->after_use[use] = liveness->dies[use] ? NO_USE : score(&s, f->uses[use]);
            }
            for_each_result (value, f, i)
                scores->after_definition[value] = liveness->read[value] ? score(&s, value) : NO_USE;
        }
        block_id join = join_after(f, block);
        if (join != NONE)
            for_each_phi (phi, f, join)
                s.remaining[phi_operand(f, phi, block)]--;
        for_each_id (loop, id_lists_at(&loop_ends, block))
            for_each_id (value, live_in(liveness, loops->items[loop].header))
                s.remaining[value]--;
    }
    return scores;
}
