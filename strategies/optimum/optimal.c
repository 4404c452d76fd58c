/* `optimal`: the least cost, by linear and integer programming, from the plan and bound of
 * `priced`. The solvers run in a child process, which the kernel ends at the time limit. */
#include "strategies/optimum/exact.h"
#include "strategies/optimum/granule.h"
#include "util/clock.h"
#include "util/process.h"

#include <errno.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

enum { SECONDS, WORK, START };

static const struct strategy_option options[] = {
    [SECONDS] = {"seconds", OPTION_REAL, "10", "the CPU time allowed; 0 for no limit", nullptr, 0,
                 1e8},
    [WORK] = {"work", OPTION_REAL, "0",
              "a limit that repeats: thousands of pivots and tens of search nodes; 0 for none",
              nullptr, 0, 1e6},
    [START] = {"start", OPTION_CHOICE, "priced", "the plan that the solvers start from",
               "priced braun-hack", 0, 0},
};

/* The share of the time to a cell's deadline that is kept for checking and measuring the plan. */
constexpr double RESERVE = 0.2;

/* The timer's signal ends the process. */
static void end_after(bool cpu_time, double seconds)
{
    int signal_number = cpu_time ? SIGPROF : SIGALRM;
    sigset_t only;
    sigemptyset(&only);
    sigaddset(&only, signal_number);
    sigprocmask(SIG_UNBLOCK, &only, nullptr);
    signal(signal_number, SIG_DFL);
    int64_t microseconds = MAX((int64_t)(seconds * 1e6), 1);
    struct itimerval once = {.it_value = {microseconds / 1000000, microseconds % 1000000}};
    setitimer(cpu_time ? ITIMER_PROF : ITIMER_REAL, &once, nullptr);
}

[[noreturn]] static void solve_in_child(const struct request *request, struct pricing *pricing,
                                        struct exact_limits limits, struct progress *progress)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    silence(STDOUT_FILENO);
    silence(STDERR_FILENO);
    if (limits.seconds > 0)
        end_after(true, limits.seconds);
    if (request->deadline) {
        double left = MAX((double)request->deadline - (double)wall_ns(), 1) / 1e9 * (1 - RESERVE);
        end_after(false, left);
        limits.seconds = limits.seconds > 0 ? MIN(limits.seconds, left) : left;
    }
    solve_exactly(request, pricing, &limits, progress);
    _exit(0);
}

/* Whatever ends the child, what it had found by then stands. */
static bool improve(const struct request *request, struct pricing *pricing,
                    struct exact_limits limits, bool *out_of_time, struct error *error)
{
    size_t nodes = pricing->webs->model->nodes.count, bytes = sizeof(struct progress) + 2 * nodes;
    struct progress *progress =
        mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (progress == MAP_FAILED)
        return fail(error, "cannot share memory with the solver: %s", strerror(errno));
    pid_t child = fork();
    if (child == 0)
        solve_in_child(request, pricing, limits, progress);
    bool started = child > 0 || fail(error, "cannot start the solver: %s", strerror(errno));
    int status = 0;
    while (started && waitpid(child, &status, 0) < 0 && errno == EINTR)
        continue;
    if (progress->choices)
        pricing_offer(pricing, request, progress->nodes + progress->choices % 2 * nodes);
    pricing->bound = MAX(pricing->bound, progress->bound);
    *out_of_time =
        progress->out_of_time ||
        (WIFSIGNALED(status) && (WTERMSIG(status) == SIGPROF || WTERMSIG(status) == SIGALRM));
    munmap(progress, bytes);
    return started;
}

static bool run(const struct request *request, struct answer *answer, struct error *error)
{
    uint64_t start = cpu_ns();
    struct pricing_options first = {
        request->options[START] == 0 ? 4 : 0, 0, true, true, true, true, true};
    struct pricing pricing;
    if (!run_pricing(request, &first, &pricing, error))
        return false;
    struct exact_limits limits = {request->options[WORK], request->options[SECONDS]};
    if (limits.seconds > 0)
        limits.seconds = MAX(limits.seconds - (double)(cpu_ns() - start) / 1e9, 1e-6);
    if (!bound_reaches(pricing.bound, pricing.cost) &&
        !improve(request, &pricing, limits, &answer->time_limited, error))
        return false;
    pricing_answer(&pricing, answer);
    return true;
}

const struct strategy optimal_strategy = {
    .interface = SPILLBENCH_INTERFACE,
    .name = "optimal",
    .summary = "the least cost, or the best plan and bound found in the time allowed (Clp and Cbc)",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
