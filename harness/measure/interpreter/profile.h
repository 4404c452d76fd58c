/* Running a shader on several seeds, to count its blocks and to verify other code against it. */
#ifndef HARNESS_MEASURE_INTERPRETER_PROFILE_H
#define HARNESS_MEASURE_INTERPRETER_PROFILE_H

#include "harness/measure/interpreter/inputs.h"

constexpr int PROFILE_SEEDS = 8;
constexpr int DEFAULT_STEP_LIMIT = 1000000;
constexpr int MAX_STEP_LIMIT = 100000000;

/* Each is the first of PROFILE_SEEDS seeds. Strategies may see the counts of the training seeds;
 * the `executed_` metrics come from the others. */
enum seed_set { SEEDS_MEASURING = 1, SEEDS_TRAINING = 1 + PROFILE_SEEDS };

struct profile {
    /* Each block's mean runs, for plan_count. nullptr where a run hit the step limit. They also
     * hold for the function after lowering or scheduling, which keep its blocks. */
    const double *block_counts;
    double reached; /* the share of the instructions, from 0 to 1, that some run reached */
    bool supplied;  /* some inputs were given, and not all seeded */
    bool wrote;     /* some run wrote what can be seen from outside */

    /* What the runs that ended did, to verify against. */
    const struct seeding *seeding;
    const struct reference_run *runs;
    uint32_t run_count;
};

/* Stops at the first run that passes `step_limit` instructions. The profile lives in `arena`, and
 * borrows the arrays of `inputs` but not `f`. Make one for a shader, and share it between its
 * cells. */
struct profile profile_function(struct arena *arena, const struct function *f,
                                const struct inputs *inputs, enum seed_set seeds,
                                uint64_t step_limit);

/* The share of the instructions that lie in blocks with a count above zero. */
double share_reached(const struct function *f, const double *block_counts);

/* Each repeats the profile's runs on other code for the same shader, and fails, with the seed and
 * the first difference, unless it writes the same. Where `run_count` is 0 there is nothing to
 * compare, and they pass. */
struct machine;
bool verify_function(const struct profile *profile, const struct function *f, struct error *error);
bool verify_machine(const struct profile *profile, const struct machine *machine,
                    struct error *error);

/* The same for two register files, in lockstep. On some seeds, further lanes join the profile's,
 * and each must write what it writes alone in `imported`. */
struct wave_code;
bool verify_wave(const struct profile *profile, const struct function *imported,
                 const struct wave_code *code, struct error *error);

#endif
