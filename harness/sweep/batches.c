#include "harness/sweep/batches.h"

#include "harness/cell/attempt.h"
#include "harness/cell/record.h"
#include "harness/workers/child.h"
#include "harness/workers/pool.h"
#include "harness/workers/wire.h"

#include <signal.h>
#include <sys/wait.h>

/* A batch is cut only as far as needed to keep all workers busy, as each piece prepares the
 * function again. */
constexpr int PIECES_PER_WORKER = 4;

struct piece {
    const struct batch *batch;
    uint32_t first, count;
};

struct runner {
    const struct measuring *measuring;
    ARRAY(struct piece) pieces;

    /* In a worker: the function that it was last on. */
    const struct batch *loaded;
    struct pipeline *pipeline;
    struct error why_not;
};

static uint32_t piece_size(void *context, uint32_t task)
{
    return ((const struct runner *)context)->pieces.items[task].count;
}

static const struct trial *trial_at(const struct runner *runner, struct step_of_task at)
{
    const struct piece *piece = &runner->pieces.items[at.task];
    return &runner->measuring->trials.items[piece->batch->trials.items[piece->first + at.step]];
}

static bool send_function(void *context, uint32_t task, struct buffer *briefing,
                          struct error *error)
{
    const struct runner *runner = context;
    struct stored_function function;
    if (!store_get_function(runner->measuring->store, briefing->arena,
                            runner->pieces.items[task].batch->function, &function, error))
        return false;
    wire_put(briefing, &function.sir.size, sizeof function.sir.size);
    wire_put(briefing, function.sir.compressed.data, function.sir.compressed.size);
    wire_put_text(briefing, function.sidecar);
    return true;
}

static void load_function(struct runner *runner, const struct batch *batch, struct bytes briefing)
{
    struct stored_function function = {};
    wire_take_into(&briefing, &function.sir.size, sizeof function.sir.size);
    function.sir.compressed = wire_take(&briefing);
    function.sidecar = wire_take_text(&briefing);
    pipeline_free(runner->pipeline);
    runner->pipeline = pipeline_from_stored(batch->shader, &function, &runner->why_not);
    runner->loaded = batch;
}

static struct stored_cell failed_cell(const struct trial *trial, enum cell_status status,
                                      const char *message)
{
    struct stored_cell cell = {
        .regs = trial->configuration.regs, .status = status, .message = message};
    metrics_clear(cell.metrics);
    return cell;
}

static void put_curve(struct buffer *reply, const struct stored_curve *curve)
{
    wire_put(reply, curve->before, curve->count * sizeof *curve->before);
    wire_put(reply, curve->after, curve->count * sizeof *curve->after);
    wire_put(reply, curve->loops, curve->loop_count * sizeof *curve->loops);
}

static void take_curve(struct bytes *reply, struct stored_curve *curve)
{
    curve->before = (const void *)wire_take(reply).data;
    curve->after = (const void *)wire_take(reply).data;
    curve->loops = (const void *)wire_take(reply).data;
}

static void measure_in_worker(void *context, struct step_of_task at, struct bytes briefing,
                              struct buffer *reply)
{
    struct runner *runner = context;
    const struct batch *batch = runner->pieces.items[at.task].batch;
    if (runner->loaded != batch)
        load_function(runner, batch, briefing);
    struct trial trial = *trial_at(runner, at);
    trial.measures.in_worker = true;
    struct stored_cell cell = runner->pipeline
                                  ? record_cell(reply->arena, runner->pipeline, &trial)
                                  : failed_cell(&trial, CELL_CRASH, runner->why_not.message);
    wire_put(reply, &cell, sizeof cell);
    wire_put_text(reply, cell.message);
    put_curve(reply, &cell.curve);
    put_curve(reply, &cell.scalar_curve);
}

static bool hand_over(const struct runner *runner, struct step_of_task at, struct stored_cell *cell,
                      struct error *error)
{
    const struct measuring *measuring = runner->measuring;
    const struct piece *piece = &runner->pieces.items[at.task];
    progress_step(measuring->progress);
    return measuring->accept(measuring->context, piece->batch, piece->first + at.step, cell, error);
}

static bool accept_cell(void *context, struct arena *, struct step_of_task at, struct bytes reply,
                        struct error *error)
{
    struct stored_cell cell = {};
    wire_take_into(&reply, &cell, sizeof cell);
    cell.message = wire_take_text(&reply);
    take_curve(&reply, &cell.curve);
    take_curve(&reply, &cell.scalar_curve);
    return hand_over(context, at, &cell, error);
}

static bool lose_cell(void *context, struct arena *arena, struct step_of_task at, int status,
                      struct error *error)
{
    const struct trial *trial = trial_at(context, at);
    struct error why;
    struct stored_cell cell =
        WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF
            ? failed_cell(trial, trial_timed_out(trial, &why), why.message)
            : failed_cell(trial, CELL_CRASH,
                          arena_printf(arena, "the worker %s", describe_ending(arena, status)));
    return hand_over(context, at, &cell, error);
}

static bool flush_store(void *context, struct error *error)
{
    return store_flush(((const struct runner *)context)->measuring->store, error);
}

bool measure_batches(const struct measuring *measuring, struct error *error)
{
    const batch_array *batches = &measuring->batches;
    uint64_t total = 0;
    for (uint32_t i = 0; i < batches->count; i++)
        total += batches->items[i].trials.count;
    uint32_t most = (uint32_t)(total / measuring->jobs / PIECES_PER_WORKER + 1);
    struct arena arena = {};
    struct runner runner = {.measuring = measuring};
    for (uint32_t i = 0; i < batches->count; i++) {
        const struct batch *batch = &batches->items[i];
        for (uint32_t first = 0; first < batch->trials.count; first += most)
            array_push(&arena, &runner.pieces,
                       (struct piece){batch, first, MIN(most, batch->trials.count - first)});
    }
    progress_begin(measuring->progress, "cells", total);
    struct work work = {.context = &runner,
                        .task_count = runner.pieces.count,
                        .steps = piece_size,
                        .brief = send_function,
                        .perform = measure_in_worker,
                        .accept = accept_cell,
                        .lose = lose_cell,
                        .save = flush_store};
    bool ok = pool_run(&work, measuring->jobs, error);
    arena_free(&arena);
    return ok;
}
