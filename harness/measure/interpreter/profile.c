#include "harness/measure/interpreter/profile.h"

#include "harness/measure/interpreter/run.h"
#include "ir/sir.h"

#include <inttypes.h>
#include <stdlib.h>

struct reference_run {
    uint64_t seed, steps;
    uint64_t *fingerprints; /* of its events, sorted, since a schedule may reorder them */
    uint32_t event_count;
};

static struct reference_run keep_run(struct arena *arena, const struct lane *lane)
{
    struct reference_run run = {lane->start.seed, lane->steps,
                                arena_raw(arena, uint64_t, lane->events.count), lane->events.count};
    for (uint32_t e = 0; e < run.event_count; e++)
        run.fingerprints[e] = lane->events.items[e].fingerprint;
    sort_keys(run.fingerprints, run.event_count);
    return run;
}

/* Shared memory is compared, but a shader that writes nothing else has done no work. */
static bool wrote_output(const struct lane *lane)
{
    const struct function *f = lane->bytecode->function;
    for (uint32_t e = 0; e < lane->events.count; e++) {
        instruction_id i = lane->events.items[e].instruction;
        if (f->attributes[i].space != SPACE_SHARED && f->instructions[i].opcode != OP_DISCARD)
            return true;
    }
    return false;
}

double share_reached(const struct function *f, const double *block_counts)
{
    uint32_t reached = 0;
    for_each_block (b, f)
        if (block_counts[b] > 0)
            reached += f->blocks[b].terminator - f->blocks[b].first + 1;
    return (double)reached / f->instruction_count;
}

struct profile profile_function(struct arena *arena, const struct function *f,
                                const struct inputs *inputs, enum seed_set seeds,
                                uint64_t step_limit)
{
    struct arena scratch = {0};
    struct bytecode bytecode = bytecode_from_function(&scratch, f);
    struct seeding *seeding = arena_new(arena, struct seeding, 1);
    *seeding = seeding_new(arena, &bytecode, inputs);
    struct reference_run *runs = arena_new(arena, struct reference_run, PROFILE_SEEDS);
    double *counts = arena_new(arena, double, f->block_count);
    struct profile profile = {
        .supplied = inputs->supplies.count > 0, .seeding = seeding, .runs = runs};
    bool ended = true;
    while (ended && profile.run_count < PROFILE_SEEDS) {
        struct arena lane_arena = {0};
        struct lane lane = lane_new(&lane_arena, &bytecode, seeding, seeds + profile.run_count);
        ended = lane_run(&lane, step_limit, counts);
        profile.wrote |= wrote_output(&lane);
        if (ended)
            runs[profile.run_count++] = keep_run(arena, &lane);
        arena_free(&lane_arena);
    }
    for_each_block (b, f)
        counts[b] /= PROFILE_SEEDS;
    profile.block_counts = ended ? counts : NULL;
    profile.reached = share_reached(f, counts);
    arena_free(&scratch);
    return profile;
}

static int compare_fingerprints(const void *a, const void *b)
{
    uint64_t x = *(const uint64_t *)a, y = *(const uint64_t *)b;
    return (x > y) - (x < y);
}

static bool same_events(const struct lane *lane, const struct reference_run *run)
{
    uint64_t difference = 0;
    for (uint32_t e = 0; e < run->event_count; e++)
        difference += run->fingerprints[e];
    for (uint32_t e = 0; e < lane->events.count; e++)
        difference -= lane->events.items[e].fingerprint;
    return !difference && lane->events.count == run->event_count;
}

static bool compare_run(struct lane *lane, const struct reference_run *run, struct error *error)
{
    /* A schedule may repeat work, but not this much. */
    bool ended = lane_run(lane, 16 * run->steps + DEFAULT_STEP_LIMIT, NULL);
    if (ended && same_events(lane, run))
        return true;
    const struct function *f = lane->bytecode->function;
    for (uint32_t e = 0; e < lane->events.count; e++) {
        const struct event *event = &lane->events.items[e];
        if (bsearch(&event->fingerprint, run->fingerprints, run->event_count, sizeof(uint64_t),
                    compare_fingerprints))
            continue;
        struct buffer text = {.arena = lane->arena};
        sir_print_instruction(&text, f, NULL, event->instruction);
        return fail(error,
                    "with seed %" PRIu64 ", '%s' in @%s gives 0x%" PRIx64
                    ", unlike the imported function",
                    run->seed, buffer_bytes(&text).data,
                    block_name(f, f->instructions[event->instruction].block), event->value);
    }
    if (!ended)
        return fail(error,
                    "with seed %" PRIu64 ", the code does not end, unlike the imported function",
                    run->seed);
    return fail(error,
                "with seed %" PRIu64
                ", the code makes %u writes, and the imported function %u others",
                run->seed, lane->events.count, run->event_count);
}

/* Frees the arena that holds the bytecode. */
static bool verify_bytecode(const struct profile *profile, struct arena *arena,
                            struct bytecode bytecode, struct error *error)
{
    bool same = true;
    for (uint32_t r = 0; same && r < profile->run_count; r++) {
        struct arena lane_arena = {0};
        struct lane lane =
            lane_new(&lane_arena, &bytecode, profile->seeding, profile->runs[r].seed);
        same = compare_run(&lane, &profile->runs[r], error);
        arena_free(&lane_arena);
    }
    arena_free(arena);
    return same;
}

bool verify_function(const struct profile *profile, const struct function *f, struct error *error)
{
    struct arena arena = {0};
    return verify_bytecode(profile, &arena, bytecode_from_function(&arena, f), error);
}

bool verify_machine(const struct profile *profile, const struct machine *machine,
                    struct error *error)
{
    struct arena arena = {0};
    return verify_bytecode(profile, &arena, bytecode_from_machine(&arena, machine), error);
}
