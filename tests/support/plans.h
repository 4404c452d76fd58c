/* Running strategies in tests, under the checker. */
#ifndef TESTS_SUPPORT_PLANS_H
#define TESTS_SUPPORT_PLANS_H

#include "tests/support/testing.h"

#include "harness/measure/checker.h"
#include "strategies/table.h"

struct checked_plan {
    struct answer answer;
    struct residency residency;
    struct plan_counts counts;
};

/* Runs a built-in strategy at generic prices. Where the checker refuses the plan, prints it and
 * fails the test. */
struct checked_plan run_checked(struct arena *arena, const struct function *f,
                                struct analyses *analyses, const char *strategy, uint32_t regs,
                                enum remat_level remat);

/* A row of tests/cases/answers.csv. */
struct known_answer {
    const char *path;
    uint32_t pressure, least_regs, regs;
    double least_traffic;
};
typedef ARRAY(struct known_answer) known_answers;
known_answers read_known_answers(struct arena *arena);

#endif
