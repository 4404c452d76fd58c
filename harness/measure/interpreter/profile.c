#include "harness/measure/interpreter/profile.h"

#include "harness/measure/interpreter/lockstep.h"
#include "ir/sir.h"

#include <inttypes.h>
#include <stdlib.h>

constexpr int VERIFIED_LANES = 4;
constexpr int SEEDS_WITH_COMPANY = 3;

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
    struct arena scratch = {};
    struct bytecode bytecode = bytecode_from_function(&scratch, f);
    struct seeding *seeding = arena_new(arena, struct seeding, 1);
    *seeding = seeding_new(arena, &bytecode, inputs);
    struct reference_run *runs = arena_new(arena, struct reference_run, PROFILE_SEEDS);
    double *counts = arena_new(arena, double, f->block_count);
    struct profile profile = {
        .supplied = inputs->supplies.count > 0, .seeding = seeding, .runs = runs};
    bool ended = true;
    while (ended && profile.run_count < PROFILE_SEEDS) {
        struct arena lane_arena = {};
        struct lane lane = lane_new(&lane_arena, &bytecode, seeding, seeds + profile.run_count);
        ended = lane_run(&lane, step_limit, counts);
        profile.wrote |= wrote_output(&lane);
        if (ended)
            runs[profile.run_count++] = keep_run(arena, &lane);
        arena_free(&lane_arena);
    }
    for_each_block (b, f)
        counts[b] /= PROFILE_SEEDS;
    profile.block_counts = ended ? counts : nullptr;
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

/* A schedule may repeat work, but not this much. */
static uint64_t limit_after(const struct reference_run *run)
{
    return 16 * run->steps + DEFAULT_STEP_LIMIT;
}

static bool compare_run(struct lane *lane, bool ended, const struct reference_run *run,
                        struct error *error)
{
    if (ended && same_events(lane, run))
        return true;
    const struct function *f = lane->bytecode->function;
    for (uint32_t e = 0; e < lane->events.count; e++) {
        const struct event *event = &lane->events.items[e];
        if (bsearch(&event->fingerprint, run->fingerprints, run->event_count, sizeof(uint64_t),
                    compare_fingerprints))
            continue;
        struct buffer text = {.arena = lane->arena};
        sir_print_instruction(&text, f, nullptr, event->instruction);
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
        struct arena lane_arena = {};
        struct lane lane =
            lane_new(&lane_arena, &bytecode, profile->seeding, profile->runs[r].seed);
        bool ended = lane_run(&lane, limit_after(&profile->runs[r]), nullptr);
        same = compare_run(&lane, ended, &profile->runs[r], error);
        arena_free(&lane_arena);
    }
    arena_free(arena);
    return same;
}

bool verify_function(const struct profile *profile, const struct function *f, struct error *error)
{
    struct arena arena = {};
    return verify_bytecode(profile, &arena, bytecode_from_function(&arena, f), error);
}

bool verify_machine(const struct profile *profile, const struct machine *machine,
                    struct error *error)
{
    struct arena arena = {};
    return verify_bytecode(profile, &arena, bytecode_from_machine(&arena, machine), error);
}

struct wave_check {
    const struct seeding *seeding;
    const struct wave_code *code;
    struct bytecode imported, whole;
};

/* The first lane repeats `first`. A further lane joins only if it ends when it runs alone. */
static bool compare_wave(struct arena *arena, const struct wave_check *check,
                         const struct reference_run *first, uint32_t most_lanes,
                         struct error *error)
{
    struct reference_run *references = arena_raw(arena, struct reference_run, most_lanes);
    references[0] = *first;
    struct lane lanes[VERIFIED_LANES] = {
        lane_new(arena, &check->whole, check->seeding, first->seed)};
    struct wave_run run = {.lanes = lanes, .lane_count = 1, .step_limit = limit_after(first)};
    for (uint32_t number = 1; number < most_lanes; number++) {
        struct lane alone =
            lane_of_wave(arena, &check->imported, check->seeding, first->seed, number);
        if (!lane_run(&alone, DEFAULT_STEP_LIMIT, nullptr))
            continue;
        references[run.lane_count] = keep_run(arena, &alone);
        run.step_limit = MAX(run.step_limit, limit_after(&references[run.lane_count]));
        lanes[run.lane_count++] =
            lane_of_wave(arena, &check->whole, check->seeding, first->seed, number);
    }
    enum wave_ending ending = wave_run(check->code, &run);
    if (ending == WAVE_COUPLED)
        return compare_wave(arena, check, first, 1, error);
    if (ending == WAVE_LOST_DESCRIPTOR)
        return fail(error, "with seed %" PRIu64 ", a descriptor is lost", first->seed);
    for (uint32_t n = 0; n < run.lane_count; n++)
        if (!compare_run(&lanes[n], ending == WAVE_ENDED, &references[n], error))
            return fail(error, "in lane %u of %u, %s", n, run.lane_count, error->message);
    return true;
}

bool verify_wave(const struct profile *profile, const struct function *imported,
                 const struct wave_code *code, struct error *error)
{
    struct arena arena = {};
    struct wave_check check = {profile->seeding, code, bytecode_from_function(&arena, imported),
                               bytecode_from_function(&arena, code->wave->whole)};
    bool same = true;
    for (uint32_t r = 0; same && r < profile->run_count; r++) {
        struct arena lane_arena = {};
        uint32_t lanes = r < SEEDS_WITH_COMPANY ? MIN(VERIFIED_LANES, code->lanes) : 1;
        same = compare_wave(&lane_arena, &check, &profile->runs[r], lanes, error);
        arena_free(&lane_arena);
    }
    arena_free(&arena);
    return same;
}
