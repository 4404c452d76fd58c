#include "bench/bench.h"

#include "harness/measure/assign.h"
#include "ir/passes/schedule.h"
#include "strategies/table.h"
#include "util/clock.h"

/* The default sweep without `priced`, whose time would hide that of the checkers. */
static const char *const strategies[] = {"braun-hack", "hack-thesis", "linear-scan", "everywhere"};
static const uint32_t budgets[] = {16, 24, 32, 48, 64};

struct phi_moves {
    double made[WITHOUT_AFFINITIES + 1], forced;
};

struct tally {
    struct target target;
    uint64_t checking_ns;
    struct phi_moves phi_moves[COUNT_OF(strategies)][COUNT_OF(budgets)];
};

/* Where a join takes one value in several registers, any assignment has to copy it. */
static double forced_moves(struct arena *arena, const struct function *f,
                           const struct residency *residency)
{
    block_id *taken_from = arena_ids(arena, f->value_count);
    double moves = 0;
    for_each_block (block, f) {
        block_id join = join_after(f, block);
        if (join == NONE)
            continue;
        for_each_id (value, id_lists_at(&residency->in, join)) {
            value_id operand = value_on_edge(f, value, block, join);
            if (taken_from[operand] == block)
                moves += f->blocks[block].frequency * data_words(f, operand);
            taken_from[operand] = block;
        }
    }
    return moves;
}

static void measure_cell(struct tally *tally, struct request request, const char *strategy,
                         struct phi_moves *phi_moves)
{
    const struct function *f = request.function;
    struct arena arena = {};
    struct error error;
    struct answer answer;
    struct residency residency;
    request.arena = &arena;
    require(strategy_run_builtin(strategy, &request, &answer, &error), &error);
    struct check check = {.function = f,
                          .analyses = request.analyses,
                          .plan = &answer.plan,
                          .regs = request.regs,
                          .remat = request.remat};
    struct allocation allocation = {.function = f,
                                    .plan = &answer.plan,
                                    .residency = &residency,
                                    .home_slot = get_home_slots(request.analyses),
                                    .regs = request.regs};

    uint64_t start = cpu_ns();
    require(check_plan(&arena, &check, &residency, &error), &error);
    /* A sweep counts twice: with the estimated frequencies, and with the executed ones. */
    for (int counts = 0; counts < 2; counts++)
        plan_count(f, &answer.plan, allocation.home_slot, &request.prices, nullptr);
    tally->checking_ns += cpu_ns() - start;

    phi_moves->forced += forced_moves(&arena, f, &residency);
    for (enum affinities mode = WITH_AFFINITIES; mode <= WITHOUT_AFFINITIES; mode++) {
        struct machine machine =
            assign_registers(&arena, &allocation, &tally->target.registers, mode);
        start = cpu_ns();
        require(check_machine(&machine, &answer.plan, request.regs, false, &error), &error);
        phi_moves->made[mode] += machine_count(&machine).weighted_phi_moves;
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
        for (size_t s = 0; s < COUNT_OF(strategies) && least_regs(f, nullptr) <= request.regs; s++)
            measure_cell(tally, request, strategies[s], &tally->phi_moves[s][k]);
    }
    analyses_free(request.analyses);
    function_free(f);
}

void bench_cells(const struct subjects *subjects)
{
    struct arena arena = {};
    struct error error;
    struct tally tally = {};
    require(target_load(&arena, "generic", &tally.target, &error), &error);
    visit_subjects(subjects, measure_cells, &tally);
    put_figure(tally.checking_ns, "checking ns");
    for (size_t s = 0; s < COUNT_OF(strategies); s++) {
        for (size_t k = 0; k < COUNT_OF(budgets); k++) {
            const struct phi_moves *moves = &tally.phi_moves[s][k];
            const char *key = arena_printf(&arena, "moves\t%s\t%u", strategies[s], budgets[k]);
            put_figure(moves->made[WITH_AFFINITIES], "%s\twith", key);
            put_figure(moves->made[WITHOUT_AFFINITIES], "%s\twithout", key);
            put_figure(moves->forced, "%s\tforced", key);
        }
    }
    arena_free(&arena);
}
