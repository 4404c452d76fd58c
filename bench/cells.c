#include "bench/bench.h"

#include "harness/measure/assign.h"
#include "ir/passes/schedule.h"
#include "strategies/table.h"
#include "util/clock.h"

/* The default sweep without `priced`, whose time would hide that of the checkers. */
static const char *const strategies[] = {"braun-hack", "hack-thesis", "linear-scan", "everywhere"};
static const uint32_t budgets[] = {16, 24, 32, 48, 64};

struct tally {
    struct target target;
    uint64_t checking_ns;
    double phi_moves[COUNT_OF(strategies)][COUNT_OF(budgets)][WITHOUT_AFFINITIES + 1];
};

static void measure_cell(struct tally *tally, struct request request, const char *strategy,
                         double *phi_moves)
{
    const struct function *f = request.function;
    struct arena arena = {0};
    struct error error;
    struct answer answer;
    struct residency residency;
    request.arena = &arena;
    require(strategy_run_builtin(strategy, &request, &answer, &error), &error);
    struct check check = {f, request.analyses, &answer.plan, request.regs, request.remat, 0, 0};
    struct allocation allocation = {.function = f,
                                    .plan = &answer.plan,
                                    .residency = &residency,
                                    .home_slot = get_home_slots(request.analyses),
                                    .regs = request.regs};

    uint64_t start = cpu_ns();
    require(check_plan(&arena, &check, &residency, &error), &error);
    /* A sweep counts twice: with the estimated frequencies, and with the executed ones. */
    for (int counts = 0; counts < 2; counts++)
        plan_count(f, &answer.plan, allocation.home_slot, &request.prices, NULL);
    tally->checking_ns += cpu_ns() - start;

    for (enum affinities mode = WITH_AFFINITIES; mode <= WITHOUT_AFFINITIES; mode++) {
        struct machine machine =
            assign_registers(&arena, &allocation, &tally->target.registers, mode);
        start = cpu_ns();
        require(check_machine(&machine, &answer.plan, request.regs, false, &error), &error);
        phi_moves[mode] += machine_count(&machine).weighted_phi_moves;
        tally->checking_ns += mode == WITH_AFFINITIES ? cpu_ns() - start : 0;
    }
    arena_free(&arena);
}

static void measure_cells(void *context, const struct function *source)
{
    struct tally *tally = context;
    struct function *f = schedule_for_pressure(source);
    struct request request = {
        .function = f, .analyses = analyses_new(f), .prices = GENERIC_PRICES, .remat = REMAT_CONST};
    for (size_t k = 0; k < COUNT_OF(budgets); k++) {
        request.regs = budgets[k];
        for (size_t s = 0; s < COUNT_OF(strategies) && least_regs(f, NULL) <= request.regs; s++)
            measure_cell(tally, request, strategies[s], tally->phi_moves[s][k]);
    }
    analyses_free(request.analyses);
    function_free(f);
}

void bench_cells(const struct subjects *subjects)
{
    struct arena arena = {0};
    struct error error;
    struct tally tally = {0};
    require(target_load(&arena, "generic", &tally.target, &error), &error);
    visit_subjects(subjects, measure_cells, &tally);
    put_figure(tally.checking_ns, "checking ns");
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        for (size_t k = 0; k < COUNT_OF(budgets); k++) {
            const double *moves = tally.phi_moves[s][k];
            put_figure(moves[WITH_AFFINITIES], "moves\t%s\t%u\twith", strategies[s], budgets[k]);
            put_figure(moves[WITHOUT_AFFINITIES], "moves\t%s\t%u\twithout", strategies[s],
                       budgets[k]);
        }
    }
    arena_free(&arena);
}
