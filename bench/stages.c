#include "bench/stages.h"

#include "bench/bench.h"
#include "harness/measure/cycles.h"
#include "ir/passes/schedule.h"
#include "strategies/table.h"
#include "util/clock.h"
#include "util/file.h"

#include <malloc.h>
#include <math.h>
#include <string.h>

static const char *const stage_names[STAGE_COUNT] = {
    "read .sir",   "frequencies", "schedule",     "analyses",     "home slots",    "braun-hack",
    "hack-thesis", "linear-scan", "everywhere",   "linear-split", "colouring",     "priced",
    "check",       "assign",      "second check", "cycles",       "assign priced",
};

static bool is_strategy(enum stage stage)
{
    return stage >= STAGE_BRAUN_HACK && stage <= STAGE_PRICED;
}

/* One strategy's plan, checked. */
struct planned {
    struct plan plan;
    struct check check;
    struct residency residency;
    struct allocation allocation;
};

struct subject {
    const struct function *f;
    const struct stage_settings *settings;
    struct arena arena;
    struct target target;
    struct bytes text;
    struct function *copy;
    struct request request;
    struct planned usual, priced;
    struct answer latest; /* of the strategy that is being timed */
    struct machine machine;
};

/* Assignment builds on the checker's residency, so finding that is part of its time. */
static struct machine assign(struct subject *s, const struct planned *planned, struct arena *arena)
{
    struct error error;
    require(find_residency(arena, &planned->check, &(struct residency){}, &error), &error);
    return assign_registers(arena, &planned->allocation, &s->target.registers, WITH_AFFINITIES);
}

static void run_stage(struct subject *s, enum stage stage, struct arena *arena)
{
    struct error error;
    struct request request = s->request;
    request.arena = arena;
    switch (stage) {
    case STAGE_READ:
        function_free(sir_read("bench", s->text, &error));
        break;
    case STAGE_FREQUENCIES:
        estimate_frequencies(s->copy, &GENERIC_FREQUENCY_MODEL);
        break;
    case STAGE_SCHEDULE:
        function_free(schedule_for_pressure(s->f));
        break;
    case STAGE_ANALYSES: {
        const struct liveness *liveness = find_liveness(arena, s->f);
        find_pressure(arena, s->f, liveness);
        find_next_use(arena, s->f, liveness, find_loops(arena, s->f), 100000);
        break;
    }
    case STAGE_HOME_SLOTS:
        find_home_slots(arena, s->f, get_liveness(request.analyses));
        break;
    case STAGE_CHECK:
        require(check_plan(arena, &s->usual.check, &(struct residency){}, &error), &error);
        break;
    case STAGE_ASSIGN:
    case STAGE_ASSIGN_PRICED:
        assign(s, stage == STAGE_ASSIGN ? &s->usual : &s->priced, arena);
        break;
    case STAGE_SECOND_CHECK:
        require(check_machine(&s->machine, s->usual.check.plan, request.regs, false, &error),
                &error);
        break;
    case STAGE_CYCLES:
        estimate_cycles(&s->usual.allocation, &s->machine, &s->target);
        break;
    default:
        require(strategy_run_builtin(stage_names[stage], &request, &s->latest, &error), &error);
    }
}

/* Copies the latest plan, and checks it. */
static void keep_plan(struct subject *s, struct planned *planned)
{
    struct error error;
    const struct request *request = &s->request;
    struct plan *plan = &planned->plan;
    *plan = s->latest.plan;
    plan->edits.items =
        arena_copy(&s->arena, plan->edits.items, plan->edits.count * sizeof(struct edit));
    plan->memory_phis =
        arena_copy(&s->arena, plan->memory_phis, (s->f->value_count + 63) / 64 * sizeof(uint64_t));
    planned->check = (struct check){.function = s->f,
                                    .analyses = request->analyses,
                                    .plan = plan,
                                    .regs = request->regs,
                                    .remat = request->remat};
    require(check_plan(&s->arena, &planned->check, &planned->residency, &error), &error);
    planned->allocation = (struct allocation){.function = s->f,
                                              .plan = plan,
                                              .residency = &planned->residency,
                                              .home_slot = get_home_slots(request->analyses),
                                              .regs = request->regs};
}

static bool is_skipped(const struct subject *s, enum stage stage)
{
    return s->settings->skipped >> stage & 1;
}

static void prepare(struct subject *s)
{
    struct error error;
    struct buffer text = {.arena = &s->arena};
    sir_print(&text, s->f, nullptr, SIR_GIVEN_FREQUENCIES);
    s->text = buffer_bytes(&text);
    s->copy = draft_finish_pass(draft_from(s->f), nullptr);
    s->request = (struct request){.function = s->f,
                                  .analyses = analyses_new(s->f),
                                  .arena = &s->arena,
                                  .regs = s->settings->regs,
                                  .prices = GENERIC_PRICES,
                                  .remat = s->settings->remat};
    require(target_load(&s->arena, "generic", &s->target, &error), &error);
    run_stage(s, STAGE_BRAUN_HACK, &s->arena);
    keep_plan(s, &s->usual);
    s->machine = assign(s, &s->usual, &s->arena);
}

static double peak_kilobytes(void)
{
    struct arena arena = {};
    struct bytes status;
    struct error error;
    require(file_read(&arena, "/proc/self/status", MAX_FILE_BYTES, &status, &error), &error);
    const char *line = strstr(status.data, "VmHWM:");
    double kilobytes = line ? strtod(line + strlen("VmHWM:"), nullptr) : NAN;
    arena_free(&arena);
    return kilobytes;
}

/* Returns the process's size, which Linux then takes as its peak. */
static double reset_peak(void)
{
    struct error error;
    malloc_trim(0);
    require(file_write("/proc/self/clear_refs", (struct bytes){"5", 1}, &error), &error);
    return peak_kilobytes();
}

struct run_time {
    double ns, analysis_ns;
};

/* A strategy starts with no analysis made. */
static struct run_time time_stage(struct subject *s, enum stage stage)
{
    struct arena arena = {};
    struct analyses *shared = s->request.analyses;
    if (is_strategy(stage))
        s->request.analyses = analyses_new(s->f);
    analyses_bill(s->request.analyses);
    uint64_t start = cpu_ns();
    run_stage(s, stage, &arena);
    uint64_t passed = cpu_ns() - start;
    uint64_t analyses = analyses_bill(s->request.analyses).computed_ns;
    if (is_strategy(stage))
        analyses_free(s->request.analyses);
    s->request.analyses = shared;
    if (stage == STAGE_PRICED && !s->priced.check.plan && !is_skipped(s, STAGE_ASSIGN_PRICED))
        keep_plan(s, &s->priced);
    arena_free(&arena);
    return (struct run_time){(double)(passed - analyses), (double)analyses};
}

static void measure_stage(struct subject *s, enum stage stage, struct stage_costs *costs)
{
    double before = s->settings->memory ? reset_peak() : 0;
    struct run_time least = time_stage(s, stage);
    if (s->settings->memory)
        costs->kilobytes[stage] += peak_kilobytes() - before;
    double spent = least.ns;
    for (uint32_t run = 1; run < MOST_RUNS && spent < s->settings->patience_ns; run++) {
        struct run_time again = time_stage(s, stage);
        least =
            (struct run_time){MIN(least.ns, again.ns), MIN(least.analysis_ns, again.analysis_ns)};
        spent += again.ns;
    }
    costs->ns[stage] += least.ns;
    costs->analysis_ns[stage] += least.analysis_ns;
}

void measure_stages(const struct function *f, const struct stage_settings *settings,
                    struct stage_costs *costs)
{
    struct subject s = {.f = f, .settings = settings};
    prepare(&s);
    costs->functions++;
    costs->instructions += f->instruction_count;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++)
        if (!is_skipped(&s, stage))
            measure_stage(&s, stage, costs);
    analyses_free(s.request.analyses);
    function_free(s.copy);
    arena_free(&s.arena);
}

void put_stage_costs(const char *key, const struct stage_costs *costs)
{
    put_figure(costs->functions, "%s\tfunctions", key);
    put_figure(costs->instructions, "%s\tinstructions", key);
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (costs->ns[stage] <= 0)
            continue;
        put_figure(costs->ns[stage], "%s\tns\t%s", key, stage_names[stage]);
        put_figure(costs->kilobytes[stage], "%s\tkilobytes\t%s", key, stage_names[stage]);
        if (is_strategy(stage))
            put_figure(costs->analysis_ns[stage], "%s\tanalysis ns\t%s", key, stage_names[stage]);
    }
}
