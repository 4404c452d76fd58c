#include "bench/stages.h"

#include "harness/measure/cycles.h"
#include "ir/passes/schedule.h"
#include "strategies/table.h"
#include "util/clock.h"
#include "util/file.h"

#include <malloc.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

const char *const stage_names[STAGE_COUNT] = {
    "read .sir",   "frequencies", "schedule",     "analyses",     "home slots", "braun-hack",
    "hack-thesis", "linear-scan", "everywhere",   "linear-split", "colouring",  "priced",
    "check",       "assign",      "second check", "cycles",
};

struct subject {
    const struct function *f;
    const struct stage_settings *settings;
    struct arena arena;
    struct target target;
    struct bytes text;
    struct function *copy;
    struct request request;
    struct answer answer;
    struct check check;
    struct residency residency;
    struct allocation allocation;
    struct machine machine;
};

static void require(bool ok, const struct error *error)
{
    if (!ok) {
        fprintf(stderr, "bench: %s\n", error->message);
        exit(1);
    }
}

static void run_stage(struct subject *s, enum stage stage, struct arena *arena)
{
    struct error error;
    struct request request = s->request;
    struct residency residency;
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
        require(check_plan(arena, &s->check, &residency, &error), &error);
        break;
    case STAGE_ASSIGN:
        require(find_residency(arena, &s->check, &residency, &error), &error);
        assign_registers(arena, &s->allocation, &s->target.registers, WITH_AFFINITIES);
        break;
    case STAGE_SECOND_CHECK:
        require(check_machine(&s->machine, &s->answer.plan, request.regs, false, &error), &error);
        break;
    case STAGE_CYCLES:
        estimate_cycles(&s->allocation, &s->machine, &s->target);
        break;
    default:
        require(strategy_run_builtin(stage_names[stage], &request, &(struct answer){0}, &error),
                &error);
    }
}

static void prepare(struct subject *s)
{
    struct error error;
    struct buffer text = {.arena = &s->arena};
    sir_print(&text, s->f, NULL, SIR_GIVEN_FREQUENCIES);
    s->text = buffer_bytes(&text);
    s->copy = draft_finish_pass(draft_from(s->f), NULL);
    s->request = (struct request){.function = s->f,
                                  .analyses = analyses_new(s->f),
                                  .arena = &s->arena,
                                  .regs = s->settings->regs,
                                  .prices = GENERIC_PRICES,
                                  .remat = s->settings->remat};
    s->check = (struct check){
        s->f, s->request.analyses, &s->answer.plan, s->request.regs, s->request.remat, NULL, NULL};
    require(target_load(&s->arena, "generic", &s->target, &error) &&
                strategy_run_builtin("braun-hack", &s->request, &s->answer, &error) &&
                check_plan(&s->arena, &s->check, &s->residency, &error),
            &error);
    s->allocation = (struct allocation){.function = s->f,
                                        .plan = &s->answer.plan,
                                        .residency = &s->residency,
                                        .home_slot = get_home_slots(s->request.analyses),
                                        .regs = s->request.regs};
    s->machine = assign_registers(&s->arena, &s->allocation, &s->target.registers, WITH_AFFINITIES);
}

static double peak_kilobytes(void)
{
    struct arena arena = {0};
    struct bytes status;
    struct error error;
    require(file_read(&arena, "/proc/self/status", MAX_FILE_BYTES, &status, &error), &error);
    const char *line = strstr(status.data, "VmHWM:");
    double kilobytes = line ? strtod(line + strlen("VmHWM:"), NULL) : NAN;
    arena_free(&arena);
    return kilobytes;
}

static double measure_memory(struct subject *s, enum stage stage)
{
    struct arena arena = {0};
    struct error error;
    malloc_trim(0);
    /* Linux then takes the present size as the peak. */
    require(file_write("/proc/self/clear_refs", (struct bytes){"5", 1}, &error), &error);
    double before = peak_kilobytes();
    run_stage(s, stage, &arena);
    double after = peak_kilobytes();
    arena_free(&arena);
    return after - before;
}

void measure_stages(const struct function *f, const struct stage_settings *settings,
                    struct stage_costs *costs)
{
    struct subject s = {.f = f, .settings = settings};
    prepare(&s);
    costs->instructions += f->instruction_count;
    for (enum stage stage = 0; stage < STAGE_COUNT; stage++) {
        if (settings->skipped >> stage & 1)
            continue;
        if (settings->memory)
            costs->kilobytes[stage] += measure_memory(&s, stage);
        double least = INFINITY, least_analyses = INFINITY;
        for (uint32_t run = 0; run < settings->runs; run++) {
            struct arena arena = {0};
            struct analyses *shared = s.request.analyses;
            if (is_strategy(stage))
                s.request.analyses = analyses_new(f);
            analyses_bill(s.request.analyses, false);
            uint64_t start = cpu_ns();
            run_stage(&s, stage, &arena);
            uint64_t passed = cpu_ns() - start,
                     analyses = analyses_bill(s.request.analyses, false).computed_ns;
            least = MIN(least, (double)(passed - analyses));
            least_analyses = MIN(least_analyses, (double)analyses);
            if (is_strategy(stage))
                analyses_free(s.request.analyses);
            s.request.analyses = shared;
            arena_free(&arena);
        }
        costs->ns[stage] += least;
        costs->analysis_ns[stage] += least_analyses;
    }
    analyses_free(s.request.analyses);
    function_free(s.copy);
    arena_free(&s.arena);
}
