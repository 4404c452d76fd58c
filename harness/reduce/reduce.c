#include "harness/reduce/reduce.h"

#include "harness/cell/cell.h"
#include "harness/reduce/shrink.h"
#include "harness/workers/child.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

struct reducer {
    struct reduction *reduction;
    struct function *best;
    struct buffer text;      /* of `best` */
    enum cell_status status; /* that the strategy has on it */
};

struct probe {
    struct trial trial;
    struct bytes text;
};

struct verdict {
    enum cell_status status;
    double cost;
};

static void probe_in_child(void *context, int channel)
{
    const struct probe *probe = context;
    struct arena arena = {};
    struct cell cell = {.status = CELL_INFEASIBLE};
    struct pipeline *pipeline = pipeline_new("reduced", probe->text, (struct bytes){}, &cell.why);
    if (pipeline)
        cell_measure(&arena, pipeline, &probe->trial.configuration, &probe->trial.measures, &cell);
    struct verdict verdict = {cell.status, cell.vector.counts.cost};
    channel_send(channel, (struct bytes){(const char *)&verdict, sizeof verdict});
    pipeline_free(pipeline);
    arena_free(&arena);
}

/* In a process of its own, as the failure may be a crash. */
static struct verdict judge(struct trial trial, const struct spiller *spiller, struct bytes text)
{
    trial.configuration.spiller = spiller;
    trial.measures.in_worker = true;
    struct verdict verdict = {CELL_INFEASIBLE, 0};
    struct child child;
    if (!child_start(&child, probe_in_child, &(struct probe){trial, text}, &(struct error){{}}))
        return verdict;
    struct arena arena = {};
    struct bytes reply;
    bool replied = channel_receive(&arena, child.channel, 0, &reply);
    int status = child_stop(&child);
    if (replied)
        memcpy(&verdict, reply.data, sizeof verdict);
    else
        verdict.status =
            WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF ? CELL_TIMEOUT : CELL_CRASH;
    arena_free(&arena);
    return verdict;
}

static bool still_shows(const struct reducer *reducer, struct trial trial, struct bytes text)
{
    const struct spiller *rival = reducer->reduction->rival;
    struct verdict own = judge(trial, trial.configuration.spiller, text);
    if (own.status != reducer->status || !rival)
        return own.status == reducer->status;
    struct verdict other = judge(trial, rival, text);
    return other.status == CELL_OK && own.cost > other.cost * (1 + 1e-9);
}

/* Takes the candidate, or frees it. */
static bool try_candidate(struct reducer *reducer, struct function *candidate)
{
    if (!candidate)
        return false;
    struct arena scratch = {};
    struct buffer text = {.arena = &scratch};
    sir_print(&text, candidate, nullptr, SIR_GIVEN_FREQUENCIES);
    bool better = strcmp(text.data, reducer->text.data) != 0 &&
                  still_shows(reducer, reducer->reduction->trial, buffer_bytes(&text));
    function_free(better ? reducer->best : candidate);
    if (better) {
        reducer->best = candidate;
        reducer->text.size = 0;
        buffer_puts(&reducer->text, text.data);
    }
    arena_free(&scratch);
    return better;
}

/* Runs of places, from the last, halved down to single ones. */
static bool try_way(struct reducer *reducer, uint32_t way)
{
    bool shrunk = false;
    for (uint32_t run = shrink_places(reducer->best, way); run; run /= 2) {
        for (uint32_t end = UINT32_MAX; end; end -= MIN(run, end)) {
            end = MIN(end, shrink_places(reducer->best, way));
            shrunk |= try_candidate(reducer, shrink(reducer->best, way, end - MIN(run, end), end));
        }
    }
    return shrunk;
}

static bool try_fewer_regs(struct reducer *reducer)
{
    struct trial *trial = &reducer->reduction->trial, fewer = *trial;
    uint32_t *regs = &fewer.configuration.regs;
    for (*regs = MAX(least_regs(reducer->best, nullptr), 1); *regs < trial->configuration.regs;
         ++*regs) {
        if (still_shows(reducer, fewer, buffer_bytes(&reducer->text))) {
            *trial = fewer;
            return true;
        }
    }
    return false;
}

static bool check_start(struct reducer *reducer, struct error *error)
{
    const struct reduction *reduction = reducer->reduction;
    const struct spiller *spiller = reduction->trial.configuration.spiller;
    struct bytes text = buffer_bytes(&reducer->text);
    reducer->status = judge(reduction->trial, spiller, text).status;
    if (reducer->status == CELL_INFEASIBLE)
        return fail(error, "nothing to reduce: the cell is infeasible");
    if (!reduction->rival)
        return reducer->status != CELL_OK ||
               fail(error, "nothing to reduce: %s does not fail; --against S looks for a loss",
                    spiller->choice.name);
    if (reducer->status != CELL_OK)
        return fail(error, "%s fails here; without --against, that is reduced",
                    spiller->choice.name);
    return still_shows(reducer, reduction->trial, text) ||
           fail(error, "nothing to reduce: %s does not cost more than %s", spiller->choice.name,
                reduction->rival->choice.name);
}

bool reduce_function(struct reduction *reduction, const struct function *f, struct buffer *out,
                     struct error *error)
{
    struct configuration *configuration = &reduction->trial.configuration;
    configuration->schedule = SCHEDULE_SOURCE;
    configuration->frequency = FREQUENCY_ESTIMATE;
    configuration->split_wide = false;
    configuration->value_numbering = true;
    struct reducer reducer = {reduction, .text = {.arena = out->arena}};
    sir_print(&reducer.text, f, nullptr, SIR_ALL_FREQUENCIES);
    if (!check_start(&reducer, error))
        return false;
    reducer.best = sir_read("reduced", buffer_bytes(&reducer.text), error);
    if (!reducer.best)
        return false;
    for (bool shrunk = true; shrunk;) {
        shrunk = reduction->lower_regs && try_fewer_regs(&reducer);
        for (uint32_t way = 0; way < SHRINK_WAYS; way++)
            shrunk |= try_way(&reducer, way);
    }
    buffer_puts(out, reducer.text.data);
    function_free(reducer.best);
    return true;
}
