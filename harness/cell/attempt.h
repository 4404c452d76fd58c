/* One timed run of a strategy, whether built in, a plugin or a command. */
#ifndef HARNESS_CELL_ATTEMPT_H
#define HARNESS_CELL_ATTEMPT_H

#include "harness/cell/configuration.h"
#include "ir/sir.h"

struct attempt {
    struct answer answer;           /* its plan is sorted, and not yet checked */
    const struct plan_lines *lines; /* of a plan that was read from text, or nullptr */
    uint64_t analysis_ns, strategy_ns;
};

/* Runs the choice in this process. The times are the least of `repeat` runs. */
bool attempt_here(const struct strategy_choice *choice, const struct request *request,
                  uint32_t repeat, struct attempt *attempt, struct error *error);

/* Runs the trial's strategy under its limits. Anything but CELL_OK comes with an error. */
enum cell_status attempt_trial(const struct trial *trial, const struct request *request,
                               struct attempt *attempt, struct error *error);

/* The cap on the memory of a plugin or command. */
uint32_t trial_megabytes(const struct trial *trial);

/* Fills the error for a strategy that was stopped at its limit, and gives CELL_TIMEOUT. */
enum cell_status trial_timed_out(const struct trial *trial, struct error *error);

#endif
