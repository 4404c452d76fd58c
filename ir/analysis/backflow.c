#include "ir/analysis/backflow.h"

struct backflow backflow_new(struct arena *arena, const struct function *f)
{
    return (struct backflow){.arena = arena,
                             .f = f,
                             .blocks = arena_new(arena, struct block_needs, f->block_count),
                             .reached = {.items = arena_raw(arena, block_id, f->block_count + 1)},
                             .waiting = bitset_new(arena, f->block_count)};
}

/* The last block in reverse post-order goes first, so that the items mostly travel together. */
void backflow_solve(struct backflow *flow)
{
    for (; flow->waiting_count; flow->waiting_count--) {
        uint32_t word = flow->last_waiting / 64;
        while (!flow->waiting[word])
            word--;
        flow->last_waiting = word * 64 + 63 - (uint32_t)__builtin_clzll(flow->waiting[word]);
        bitset_remove(flow->waiting, flow->last_waiting);
        block_id block = flow->f->order[flow->last_waiting];
        uint64_t passing = flow->blocks[block].at_start & ~flow->blocks[block].origin;
        for_each_id (from, predecessors_of(flow->f, block))
            need_at_end(flow, from, passing);
    }
    flow->last_waiting = 0;
}

void backflow_end_batch(struct backflow *flow, const uint32_t *items)
{
    for_each_id (block, flow->reached) {
        struct block_needs *needs = &flow->blocks[block];
        if (items)
            array_push(flow->arena, &flow->results,
                       (struct batch_result){items, {needs->at_start, needs->at_end}, block});
        *needs = (struct block_needs){};
    }
    flow->reached.count = 0;
}

struct id_lists backflow_lists(struct arena *arena, const struct backflow *flow, bool at_end)
{
    const struct batch_result *results = flow->results.items;
    uint32_t count = flow->f->block_count, *start = arena_new(arena, uint32_t, count + 2);
    for (uint32_t at = 0; at < flow->results.count; at++)
        start[results[at].block + 2] += (uint32_t)__builtin_popcountll(results[at].needs[at_end]);
    for (block_id block = 0; block < count; block++)
        start[block + 2] += start[block + 1];
    uint32_t *listed = arena_raw(arena, uint32_t, start[count + 1]);
    for (uint32_t at = 0; at < flow->results.count; at++) {
        uint32_t next = start[results[at].block + 1];
        for_each_bit (bit, results[at].needs[at_end])
            listed[next++] = results[at].items[bit];
        start[results[at].block + 1] = next;
    }
    return (struct id_lists){start, listed};
}
