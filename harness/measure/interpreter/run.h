/* Running one invocation. */
#ifndef HARNESS_MEASURE_INTERPRETER_RUN_H
#define HARNESS_MEASURE_INTERPRETER_RUN_H

#include "harness/measure/interpreter/seeding.h"

/* What can be seen from outside: an element written to memory that is not private, an operand of
 * `ret`, or an instruction that has effects but no meaning here, with a hash of its operands. */
struct event {
    instruction_id instruction;
    uint32_t descriptor;
    uint64_t address, value;
    /* Equal in two runs where the same is written to the same place, over the same. */
    uint64_t fingerprint;
};

/* One invocation's own state. Set it up with lane_new. */
struct lane {
    struct arena *arena;
    const struct bytecode *bytecode;
    struct start start;
    uint32_t *words, *copying;
    struct hash_table written; /* by word_hash */
    ARRAY(struct event) events;
    uint64_t history; /* a hash of the `op` instructions so far */
    uint32_t drawn_branches;
    bool discarded;
    uint32_t number; /* in its wave */
    uint64_t steps;
};

struct lane lane_new(struct arena *arena, const struct bytecode *bytecode,
                     const struct seeding *seeding, uint64_t seed);

/* Another lane of the same wave: it sees the same memory and uniform inputs, but has its own other
 * inputs and results of `op`. Number 0 is the lane of lane_new. */
struct lane lane_of_wave(struct arena *arena, const struct bytecode *bytecode,
                         const struct seeding *seeding, uint64_t seed, uint32_t number);

/* Counts the block's instructions, and returns whether the run is still within its limit. */
static inline bool lane_take_steps(struct lane *lane, block_id b, uint64_t step_limit)
{
    const struct block *block = &lane->bytecode->function->blocks[b];
    lane->steps += block->terminator - block->first + 1;
    /* Wide stores could otherwise fill the memory within the limit. */
    return MAX(lane->steps, MAX(lane->events.count, lane->written.count)) <= step_limit;
}

/* Whether a branch on this operand goes by chance, and not by its value. */
bool branch_is_drawn(const struct bytecode *bytecode, struct operand selector);

/* Runs an action that is no branch. */
void lane_execute(struct lane *lane, const struct action *action);
/* Where a terminator leads: NONE for `ret`. */
block_id lane_branch(struct lane *lane, const struct action *action);

/* Runs to the end and returns true, or stops at the block that would pass `step_limit`
 * instructions. Adds 1 to `block_counts`, unless nullptr, for each run of a block. */
bool lane_run(struct lane *lane, uint64_t step_limit, double *block_counts);

/* A word of memory as it now stands. */
uint32_t lane_word(const struct lane *lane, struct word_address at);

/* What an image's texel takes of its addresses. */
constexpr int TEXEL_BYTES = 32;

static inline bool accesses_memory(enum opcode opcode)
{
    enum opcode_class unit = opcode_table[opcode].opcode_class;
    return unit == CLASS_MEMORY || unit == CLASS_TEXTURE || opcode == OP_BUFFER_SIZE ||
           opcode == OP_INTERPOLATE;
}

/* The parts of lane_execute. The first runs what names a memory or an image. */
void lane_access(struct lane *lane, const struct action *action);
uint64_t lane_hash_operand(const struct lane *lane, uint64_t hash, struct place operand);

#endif
