#include "harness/workers/pool.h"

#include "harness/workers/child.h"
#include "harness/workers/wire.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/signalfd.h>
#include <unistd.h>

constexpr int QUIET_MILLISECONDS = 300;

struct worker {
    struct child child;
    struct step_of_task at;
    bool busy;
};

struct pool {
    struct work work;
    uint32_t next_task, jobs;
    bool interrupted;
    struct worker *workers;
    struct pollfd *watched; /* each worker's channel, then the signals */
};

uint32_t available_cores(void)
{
    cpu_set_t cores;
    if (sched_getaffinity(0, sizeof cores, &cores) == 0)
        return (uint32_t)CPU_COUNT(&cores);
    return (uint32_t)MAX(sysconf(_SC_NPROCESSORS_ONLN), 1);
}

static uint32_t steps_of(const struct work *work, uint32_t task)
{
    return work->steps ? work->steps(work->context, task) : 1;
}

static bool perform_task(const struct work *work, int channel, struct bytes order)
{
    struct step_of_task at = {};
    bool connected = wire_take_into(&order, &at, sizeof at);
    for (; connected && at.step < steps_of(work, at.task); at.step++) {
        struct arena arena = {};
        struct buffer reply = {.arena = &arena};
        work->perform(work->context, at, order, &reply);
        connected = channel_send(channel, buffer_bytes(&reply));
        arena_free(&arena);
    }
    return connected;
}

static void serve(void *work, int channel)
{
    /* Ctrl-C reaches the whole group. It stays blocked here, for the parent to act on. */
    sigset_t interrupt;
    sigemptyset(&interrupt);
    sigaddset(&interrupt, SIGINT);
    sigprocmask(SIG_SETMASK, &interrupt, nullptr);
    for (bool connected = true; connected;) {
        struct arena arena = {};
        struct bytes order;
        connected =
            channel_receive(&arena, channel, 0, &order) && perform_task(work, channel, order);
        arena_free(&arena);
    }
}

/* Sends the worker its task from the step that it is at. If it is dead, polling finds that out. */
static bool dispatch(struct pool *pool, struct worker *worker, struct error *error)
{
    struct work *work = &pool->work;
    if (!worker->child.pid && !child_start(&worker->child, serve, work, error))
        return false;
    struct arena arena = {};
    struct buffer order = {.arena = &arena};
    wire_put(&order, &worker->at, sizeof worker->at);
    bool briefed = !work->brief || work->brief(work->context, worker->at.task, &order, error);
    if (briefed)
        channel_send(worker->child.channel, buffer_bytes(&order));
    arena_free(&arena);
    return briefed;
}

static bool take_next_task(struct pool *pool, struct worker *worker, struct error *error)
{
    worker->busy = pool->next_task < pool->work.task_count;
    if (!worker->busy)
        return true;
    worker->at = (struct step_of_task){pool->next_task++, 0};
    return dispatch(pool, worker, error);
}

static bool collect(struct pool *pool, struct worker *worker, struct error *error)
{
    const struct work *work = &pool->work;
    struct arena arena = {};
    struct bytes reply;
    bool ok =
        channel_receive(&arena, worker->child.channel, 0, &reply)
            ? work->accept(work->context, &arena, worker->at, reply, error)
            : work->lose(work->context, &arena, worker->at, child_stop(&worker->child), error);
    arena_free(&arena);
    if (!ok)
        return false;
    if (++worker->at.step == steps_of(work, worker->at.task))
        return take_next_task(pool, worker, error);
    return worker->child.pid || dispatch(pool, worker, error);
}

static bool save(const struct work *work, struct error *error)
{
    return !work->save || work->save(work->context, error);
}

static bool watch_busy_workers(struct pool *pool)
{
    bool any = false;
    for (uint32_t i = 0; i < pool->jobs; i++) {
        const struct worker *worker = &pool->workers[i];
        pool->watched[i] = (struct pollfd){worker->busy ? worker->child.channel : -1, POLLIN, 0};
        any = any || worker->busy;
    }
    return any;
}

static bool run_tasks(struct pool *pool, struct error *error)
{
    for (uint32_t i = 0; i < pool->jobs; i++)
        if (!take_next_task(pool, &pool->workers[i], error))
            return false;
    while (watch_busy_workers(pool)) {
        if (poll(pool->watched, pool->jobs + 1, QUIET_MILLISECONDS) == 0 &&
            !save(&pool->work, error))
            return false;
        pool->interrupted = pool->watched[pool->jobs].revents;
        if (pool->interrupted)
            return fail(error, "interrupted");
        for (uint32_t i = 0; i < pool->jobs; i++)
            if (pool->watched[i].revents && !collect(pool, &pool->workers[i], error))
                return false;
    }
    return true;
}

/* Those that would end the process: under nohup, SIGHUP is not one. */
static sigset_t ending_signals(const sigset_t *blocked)
{
    static const int candidates[] = {SIGINT, SIGTERM, SIGHUP};
    sigset_t signals;
    sigemptyset(&signals);
    for (size_t i = 0; i < COUNT_OF(candidates); i++) {
        struct sigaction action;
        sigaction(candidates[i], nullptr, &action);
        if (action.sa_handler == SIG_DFL && !sigismember(blocked, candidates[i]))
            sigaddset(&signals, candidates[i]);
    }
    return signals;
}

bool pool_run(const struct work *work, uint32_t jobs, struct error *error)
{
    struct arena arena = {};
    struct pool pool = {.work = *work, .jobs = MIN(jobs, work->task_count)};
    pool.workers = arena_new(&arena, struct worker, pool.jobs);
    pool.watched = arena_new(&arena, struct pollfd, pool.jobs + 1);
    sigset_t before;
    sigprocmask(SIG_BLOCK, nullptr, &before);
    sigset_t signals = ending_signals(&before);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    /* It is never read, so a signal stays pending until it is unblocked. */
    pool.watched[pool.jobs] = (struct pollfd){signalfd(-1, &signals, SFD_CLOEXEC), POLLIN, 0};

    bool ok = run_tasks(&pool, error);
    for (uint32_t i = 0; i < pool.jobs; i++)
        child_stop(&pool.workers[i].child);
    ok = save(work, ok || pool.interrupted ? error : &(struct error){{}}) && ok;

    close(pool.watched[pool.jobs].fd);
    arena_free(&arena);
    if (!pool.interrupted)
        sigprocmask(SIG_SETMASK, &before, nullptr);
    return ok;
}

void end_if_interrupted(void)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
}
