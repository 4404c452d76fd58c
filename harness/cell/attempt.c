#include "harness/cell/attempt.h"

#include "harness/cell/command_strategy.h"
#include "harness/cell/plugin.h"
#include "util/clock.h"

#include <sys/time.h>

constexpr int DEFAULT_MEGABYTES = 2048;

static bool run_timed(const struct strategy_choice *choice, const struct request *request,
                      struct attempt *attempt, struct error *error)
{
    analyses_bill(request->analyses);
    /* A strategy may leave its solver to a process that it waits for. */
    uint64_t children = children_cpu_ns();
    uint64_t start = cpu_ns();
    bool answered = strategy_run(choice, request, &attempt->answer, error);
    uint64_t passed = cpu_ns() - start;
    struct analysis_bill bill = analyses_bill(request->analyses);
    attempt->analysis_ns = bill.needed_ns;
    attempt->strategy_ns = passed - MIN(bill.computed_ns, passed) + children_cpu_ns() - children;
    return answered;
}

bool attempt_here(const struct strategy_choice *choice, const struct request *request,
                  uint32_t repeat, struct attempt *attempt, struct error *error)
{
    bool answered = run_timed(choice, request, attempt, error);
    for (uint32_t run = 1; answered && run < repeat && !attempt->answer.time_limited; run++) {
        struct arena scratch = {};
        struct request afresh = *request;
        afresh.arena = &scratch;
        afresh.analyses = analyses_new(request->function);
        struct attempt again;
        answered = run_timed(choice, &afresh, &again, error);
        attempt->analysis_ns = MIN(attempt->analysis_ns, again.analysis_ns);
        attempt->strategy_ns = MIN(attempt->strategy_ns, again.strategy_ns);
        analyses_free(afresh.analyses);
        arena_free(&scratch);
    }
    return answered;
}

/* CPU time, so that a busy machine fails no cell. 0 lifts the limit. */
static void limit_cpu(double seconds)
{
    time_t whole = (time_t)seconds;
    struct itimerval timer = {.it_value = {whole, (suseconds_t)((seconds - (double)whole) * 1e6)}};
    setitimer(ITIMER_PROF, &timer, nullptr);
}

enum cell_status attempt_trial(const struct trial *trial, const struct request *request,
                               struct attempt *attempt, struct error *error)
{
    const struct spiller *spiller = trial->configuration.spiller;
    const struct measures *measures = &trial->measures;
    double seconds = trial_seconds(trial) * MAX(measures->repeat, 1);
    struct request limited = *request;
    if (measures->seconds > 0 || spiller->plugin)
        limited.deadline = wall_ns() + (uint64_t)(seconds * 1e9);
    *attempt = (struct attempt){};
    if (spiller->command)
        return command_strategy_attempt(trial, &limited, attempt, error);
    if (spiller->plugin)
        return plugin_attempt(trial, &limited, attempt, error);
    if (measures->in_worker)
        limit_cpu(seconds);
    bool answered = attempt_here(&spiller->choice, &limited, measures->repeat, attempt, error);
    if (measures->in_worker)
        limit_cpu(0);
    return answered ? CELL_OK : CELL_CRASH;
}

uint32_t trial_megabytes(const struct trial *trial)
{
    return trial->measures.megabytes ? trial->measures.megabytes : DEFAULT_MEGABYTES;
}

enum cell_status trial_timed_out(const struct trial *trial, struct error *error)
{
    error_set(error, nullptr, 0, "the strategy gave no plan in %g seconds", trial_seconds(trial));
    return CELL_TIMEOUT;
}
