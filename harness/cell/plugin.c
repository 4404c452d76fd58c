#include "harness/cell/plugin.h"

#include "harness/workers/child.h"
#include "harness/workers/wire.h"
#include "util/clock.h"
#include "util/digest.h"
#include "util/file.h"
#include "util/process.h"

#include <dlfcn.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

#define PLUGIN_SYMBOL "spillbench_strategy"

constexpr int LOADING_SECONDS = 30;

static bool is_well_formed(const struct strategy *strategy)
{
    if (!strategy->name || !*strategy->name || strpbrk(strategy->name, ":,=|") ||
        !strcmp(strategy->name, "exec") || !strategy->summary || !strategy->run ||
        strategy->option_count > MAX_OPTIONS || (strategy->option_count && !strategy->options))
        return false;
    for (uint32_t row = 0; row < strategy->option_count; row++) {
        const struct strategy_option *option = &strategy->options[row];
        if (!option->name || !option->initial || !option->summary ||
            (option->type == OPTION_CHOICE && !option->choices))
            return false;
    }
    return true;
}

static bool check_strategy(const char *path, const struct strategy *strategy, struct error *error)
{
    if (!strategy)
        return fail_at(error, path, 0,
                       "it does not define 'const struct strategy " PLUGIN_SYMBOL "'");
    if (strategy->interface != SPILLBENCH_INTERFACE)
        return fail_at(
            error, path, 0,
            "it was built for interface version %u, and this program has %d: build it again",
            strategy->interface, SPILLBENCH_INTERFACE);
    return is_well_formed(strategy) ||
           fail_at(error, path, 0,
                   "a strategy needs a name without ':,=|', a summary, a run function and at most "
                   "%d options, each with a name, a default and a summary",
                   MAX_OPTIONS);
}

static void load_on_trial(void *file, int channel)
{
    silence(STDOUT_FILENO);
    silence(STDERR_FILENO);
    void *object = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (object)
        check_strategy(file, dlsym(object, PLUGIN_SYMBOL), &(struct error){{}});
    channel_send(channel, (struct bytes){"", 0});
}

/* Loading runs the object's constructors and follows its pointers, so a child goes first. */
static bool survives_loading(struct arena *arena, const char *file, struct error *error)
{
    struct child child;
    if (!child_start(&child, load_on_trial, arena_string(arena, file), error))
        return false;
    struct bytes reply;
    uint64_t deadline = wall_ns() + LOADING_SECONDS * UINT64_C(1000000000);
    bool loaded = channel_receive(arena, child.channel, deadline, &reply);
    int status = child_stop(&child);
    if (!loaded && wall_ns() >= deadline)
        return fail_at(error, file, 0, "it did not load in %d seconds", LOADING_SECONDS);
    return loaded ||
           fail_at(error, file, 0, "the process that loaded it %s", describe_ending(arena, status));
}

bool plugin_load(struct arena *arena, const char *path, struct plugin *plugin, struct error *error)
{
    struct bytes content;
    if (!file_read(arena, path, MAX_FILE_BYTES, &content, error))
        return false;
    /* Without a slash, dlopen would search the library folders. */
    const char *file = strchr(path, '/') ? path : arena_printf(arena, "./%s", path);
    if (!survives_loading(arena, file, error))
        return false;
    void *object = dlopen(file, RTLD_NOW | RTLD_LOCAL);
    if (!object)
        return fail(error, "cannot load the plugin %s", dlerror());
    *plugin = (struct plugin){dlsym(object, PLUGIN_SYMBOL), path, digest(arena, content)};
    return check_strategy(path, plugin->strategy, error);
}

struct isolated {
    const struct trial *trial;
    const struct request *request;
};

/* The plain part of what comes back. */
struct outcome {
    uint32_t answered, has_lower_bound, time_limited;
    double lower_bound;
    uint64_t analysis_ns, strategy_ns;
};

static size_t memory_phi_bytes(const struct function *f)
{
    return ((size_t)f->value_count + 63) / 64 * sizeof(uint64_t);
}

static void confine(const struct trial *trial)
{
    silence(STDIN_FILENO);
    if (trial->measures.in_worker) {
        setpgid(0, 0);
        silence(STDERR_FILENO);
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
#ifndef SANITIZED
    rlim_t bytes = (rlim_t)trial_megabytes(trial) << 20;
    setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
#endif
}

static void run_isolated(void *context, int channel)
{
    const struct isolated *isolated = context;
    const struct trial *trial = isolated->trial;
    const size_t phi_bytes = memory_phi_bytes(isolated->request->function);
    confine(trial);
    struct attempt attempt = {};
    struct error error = {{}};
    bool answered = attempt_here(&trial->configuration.spiller->choice, isolated->request,
                                 trial->measures.repeat, &attempt, &error);
    fflush(nullptr);
    const struct answer *answer = &attempt.answer;
    struct outcome outcome = {answered,
                              answer->has_lower_bound,
                              answer->time_limited,
                              answer->lower_bound,
                              attempt.analysis_ns,
                              attempt.strategy_ns};
    struct arena arena = {};
    struct buffer reply = {.arena = &arena};
    wire_put(&reply, &outcome, sizeof outcome);
    wire_put_text(&reply, error.message);
    wire_put(&reply, answer->plan.edits.items, answer->plan.edits.count * sizeof(struct edit));
    wire_put(&reply, answer->plan.memory_phis, phi_bytes);
    channel_send(channel, buffer_bytes(&reply));
    arena_free(&arena);
}

/* The plugin could reach all of its process, so nothing in the reply is taken on trust. */
static bool read_plan(struct bytes *reply, const struct request *request, struct plan *plan)
{
    const struct function *f = request->function;
    *plan = plan_new(request->arena, f);
    struct bytes field = wire_take(reply);
    const struct edit *edits = (const void *)field.data;
    for (size_t at = 0; at < field.size / sizeof *edits; at++) {
        if (edits[at].before >= f->instruction_count)
            return false;
        array_push(request->arena, &plan->edits, edits[at]);
    }
    plan_sort(plan, f, false);
    return wire_take_into(reply, plan->memory_phis, memory_phi_bytes(f));
}

static enum cell_status read_reply(struct bytes reply, const struct request *request,
                                   struct attempt *attempt, struct error *error)
{
    struct outcome outcome = {};
    bool whole = wire_take_into(&reply, &outcome, sizeof outcome);
    const char *message = wire_take_text(&reply);
    if (whole && !outcome.answered) {
        error_set(error, nullptr, 0, "the plugin failed: %s",
                  message && *message ? message : "it gave no reason");
        return CELL_CRASH;
    }
    if (!whole || !read_plan(&reply, request, &attempt->answer.plan) ||
        (outcome.has_lower_bound && !isfinite(outcome.lower_bound))) {
        error_set(error, nullptr, 0, "the plugin's answer is malformed");
        return CELL_INVALID;
    }
    attempt->answer.has_lower_bound = outcome.has_lower_bound;
    attempt->answer.lower_bound = outcome.lower_bound;
    attempt->answer.time_limited = outcome.time_limited;
    attempt->analysis_ns = outcome.analysis_ns;
    attempt->strategy_ns = outcome.strategy_ns;
    return CELL_OK;
}

enum cell_status plugin_attempt(const struct trial *trial, const struct request *request,
                                struct attempt *attempt, struct error *error)
{
    /* The checker needs these too. Made here, they serve all cells and not one process. */
    get_pressure(request->analyses);
    get_home_slots(request->analyses);
    struct child child;
    if (!child_start(&child, run_isolated, &(struct isolated){trial, request}, error))
        return CELL_CRASH;
    struct bytes reply;
    bool replied = channel_receive(request->arena, child.channel, request->deadline, &reply);
    int status = child_stop(&child);
    if (replied)
        return read_reply(reply, request, attempt, error);
    if (wall_ns() >= request->deadline)
        return trial_timed_out(trial, error);
    error_set(error, nullptr, 0, "the plugin %s; it may use %u MB",
              describe_ending(request->arena, status), trial_megabytes(trial));
    return CELL_CRASH;
}
