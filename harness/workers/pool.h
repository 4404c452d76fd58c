/* Worker processes that share out tasks. A task is a run of steps with one reply each; a worker
 * that dies costs the step that it was on, and a new one takes the rest. */
#ifndef HARNESS_WORKERS_POOL_H
#define HARNESS_WORKERS_POOL_H

#include "util/error.h"
#include "util/text.h"

struct step_of_task {
    uint32_t task, step;
};

/* Each function gets `context`; a worker has a copy of it, as of the moment it was started. A
 * function that fails ends the whole work. */
struct work {
    void *context;
    uint32_t task_count;
    uint32_t (*steps)(void *context, uint32_t task); /* nullptr where each task is one step */

    /* In the parent: what the worker needs to be sent for the task. May be nullptr. */
    bool (*brief)(void *context, uint32_t task, struct buffer *briefing, struct error *error);
    /* In a worker. The reply's arena is freed after each step. */
    void (*perform)(void *context, struct step_of_task at, struct bytes briefing,
                    struct buffer *reply);
    /* In the parent, one of the two for each step. `arena` is freed after the call. `status` is the
     * dead worker's, from wait(2). */
    bool (*accept)(void *context, struct arena *arena, struct step_of_task at, struct bytes reply,
                   struct error *error);
    bool (*lose)(void *context, struct arena *arena, struct step_of_task at, int status,
                 struct error *error);
    /* In the parent: when nothing has come for a while, and last of all. May be nullptr. */
    bool (*save)(void *context, struct error *error);
};

/* On SIGINT, SIGTERM or SIGHUP it stops the workers, saves and fails. The signal is held back, so
 * that callers can close their files, until end_if_interrupted() lets it end the process. */
bool pool_run(const struct work *work, uint32_t jobs, struct error *error);
void end_if_interrupted(void);

/* The cores that this process may use. */
uint32_t available_cores(void);

#endif
