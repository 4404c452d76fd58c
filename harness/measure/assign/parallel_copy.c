#include "harness/measure/assign/parallel_copy.h"

struct parallel_copy parallel_copy_new(struct arena *arena, uint32_t locations)
{
    return (struct parallel_copy){.arena = arena,
                                  .source = arena_ids(arena, locations),
                                  .readers = arena_new(arena, uint32_t, locations)};
}

static uint32_t take_source(struct parallel_copy *copy, uint32_t to)
{
    uint32_t from = copy->source[to];
    copy->source[to] = NONE;
    copy->readers[from]--;
    return from;
}

struct lowering {
    struct arena *arena;
    step_array *steps;
    instruction_id before;
    enum step_cause cause;
};

static void emit(const struct lowering *out, enum step_kind kind, uint32_t to, uint32_t from)
{
    array_push(out->arena, out->steps,
               (struct step){out->before, to, from, 1, (uint8_t)kind, (uint8_t)out->cause});
}

static void lower_cycle(struct parallel_copy *copy, const struct lowering *out, uint32_t start,
                        uint32_t spare)
{
    if (spare != NONE)
        emit(out, STEP_MOVE, spare, start);
    uint32_t to = start;
    for (uint32_t from; (from = take_source(copy, to)) != start; to = from)
        emit(out, spare == NONE ? STEP_SWAP : STEP_MOVE, to, from);
    if (spare != NONE)
        emit(out, STEP_MOVE, to, spare);
}

void parallel_copy_lower(struct parallel_copy *copy, step_array *steps, instruction_id before,
                         enum step_cause cause, uint32_t spare)
{
    const struct lowering out = {copy->arena, steps, before, cause};
    /* A location can be written once nothing is left to read it, which may free its source. */
    for_each_id (target, copy->targets)
        for (uint32_t to = target, from; copy->source[to] != NONE && !copy->readers[to];
             to = from) {
            from = take_source(copy, to);
            emit(&out, STEP_MOVE, to, from);
        }
    for_each_id (target, copy->targets)
        if (copy->source[target] != NONE)
            lower_cycle(copy, &out, target, spare);
    copy->targets.count = 0;
}
