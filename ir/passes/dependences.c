#include "ir/passes/schedule.h"

/* Instructions that may pass one another but not the last fence, and that the next waits for. */
struct fenced {
    instruction_id fence;
    id_array since;
};

struct tracker {
    struct arena *scratch;
    id_array later, earlier;
    struct fenced all, streams[STREAM_COUNT];
};

static void depend(struct tracker *t, instruction_id later, instruction_id earlier)
{
    if (earlier == NONE)
        return;
    array_push(t->scratch, &t->later, later);
    array_push(t->scratch, &t->earlier, earlier);
}

static void join_stream(struct tracker *t, struct fenced *stream, instruction_id i, bool is_fence)
{
    depend(t, i, stream->fence);
    if (!is_fence) {
        array_push(t->scratch, &stream->since, i);
        return;
    }
    while (stream->since.count)
        depend(t, i, array_pop(&stream->since));
    stream->fence = i;
}

enum stream memory_stream(enum space space)
{
    return space == SPACE_SHARED    ? SHARED_MEMORY
           : space == SPACE_PRIVATE ? PRIVATE_MEMORY
           : space == SPACE_OUTPUT  ? OUTPUTS
                                    : DEVICE_MEMORY;
}

static void track_effects(struct tracker *t, const struct function *f, instruction_id i)
{
    unsigned effects = instruction_effects(f, i);
    join_stream(t, &t->all, i, effects & EFFECT_PINNED || f->attributes[i].fixed);
    if (effects & EFFECT_BARRIER) {
        for (size_t stream = 0; stream < STREAM_COUNT; stream++)
            join_stream(t, &t->streams[stream], i, true);
        return;
    }
    if (effects & (EFFECT_READS | EFFECT_WRITES))
        join_stream(t, &t->streams[memory_stream((enum space)f->attributes[i].space)], i,
                    effects & EFFECT_WRITES);
    if (effects & EFFECT_CONVERGENT)
        join_stream(t, &t->streams[LANES], i, true);
}

static void restart(struct fenced *stream)
{
    stream->fence = NONE;
    stream->since.count = 0;
}

struct id_lists find_dependences(struct arena *arena, const struct function *f)
{
    struct arena scratch = {};
    struct tracker t = {.scratch = &scratch};
    for_each_block (block, f) {
        instruction_id first = f->blocks[block].first_non_phi;
        restart(&t.all);
        for (size_t stream = 0; stream < STREAM_COUNT; stream++)
            restart(&t.streams[stream]);
        for (instruction_id i = first; i < f->blocks[block].terminator; i++) {
            for_each_id (value, uses_of(f, i))
                if (f->values[value].definition >= first && f->values[value].definition < i)
                    depend(&t, i, f->values[value].definition);
            track_effects(&t, f, i);
        }
    }
    struct id_lists lists =
        id_lists_group(arena, f->instruction_count, t.later.items, t.earlier.items, t.later.count);
    arena_free(&scratch);
    return lists;
}
