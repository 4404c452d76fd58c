#include "harness/cell/cell.h"

#include "harness/cell/attempt.h"
#include "util/clock.h"

bool check_feasible(const struct prepared *prepared, uint32_t regs, struct error *error)
{
    if (regs >= prepared->least_regs)
        return true;
    const struct function *f = prepared->function;
    instruction_id neediest = 0;
    least_assignable_regs(f, &neediest);
    return fail(error, "infeasible at k = %u: %s in @%s needs %u registers", regs,
                opcode_table[f->instructions[neediest].opcode].name,
                block_name(f, f->instructions[neediest].block), prepared->least_regs);
}

static enum cell_status spill(struct arena *arena, const struct trial *trial, struct check *check,
                              struct cell *cell)
{
    const struct target *target = trial->configuration.target;
    struct spilling *spilling = &cell->vector;
    struct request request = {.function = check->function,
                              .analyses = check->analyses,
                              .arena = arena,
                              .regs = check->regs,
                              .prices = target->prices,
                              .aligned = target->registers.aligned,
                              .remat = check->remat};
    struct attempt attempt;
    enum cell_status status = attempt_trial(trial, &request, &attempt, &cell->why);
    if (status != CELL_OK)
        return status;
    spilling->answer = attempt.answer;
    cell->planned = true;
    cell->analysis_ns = attempt.analysis_ns;
    cell->strategy_ns = attempt.strategy_ns;
    check->lines = attempt.lines;
    if (!check_plan(arena, check, &spilling->residency, &cell->why))
        return CELL_INVALID;
    const uint32_t *home_slot = get_home_slots(check->analyses);
    spilling->allocation = (struct allocation){.function = check->function,
                                               .plan = check->plan,
                                               .residency = &spilling->residency,
                                               .home_slot = home_slot,
                                               .regs = check->regs};
    spilling->counts = plan_count(check->function, check->plan, home_slot, &target->prices, NULL);
    return CELL_OK;
}

/* Assignment builds on the checker's residency, so finding that again is part of its time. */
static uint64_t time_assignment(struct arena *arena, const struct check *check,
                                const struct allocation *allocation, const struct target *target,
                                struct machine *machine)
{
    struct arena scratch = {0};
    struct residency residency;
    struct error unused;
    uint64_t start = cpu_ns();
    find_residency(&scratch, check, &residency, &unused);
    arena_free(&scratch);
    *machine = assign_registers(arena, allocation, &target->registers, WITH_AFFINITIES);
    return cpu_ns() - start;
}

static bool assign(struct arena *arena, const struct trial *trial, const struct check *check,
                   struct cell *cell)
{
    const struct target *target = trial->configuration.target;
    const struct allocation *allocation = &cell->vector.allocation;
    struct machine *machine = arena_new(arena, struct machine, 1);
    cell->assign_ns = time_assignment(arena, check, allocation, target, machine);
    for (uint32_t run = 1; run < trial->measures.repeat; run++) {
        struct arena scratch = {0};
        uint64_t ns = time_assignment(&scratch, check, allocation, target, &(struct machine){0});
        cell->assign_ns = MIN(cell->assign_ns, ns);
        arena_free(&scratch);
    }
    cell->machine = machine;
    return check_machine(machine, check->plan, check->regs, target->registers.aligned,
                         &cell->why) ||
           fail(&cell->why, "after assignment: %s", cell->why.message);
}

static bool verify(struct pipeline *pipeline, struct cell *cell)
{
    return verify_machine(pipeline_profile(pipeline, SEEDS_MEASURING), cell->machine, &cell->why) ||
           fail(&cell->why, "the allocated code differs from its input: %s", cell->why.message);
}

static enum cell_status measure(struct arena *arena, struct pipeline *pipeline, struct trial *trial,
                                struct cell *cell)
{
    struct configuration *configuration = &trial->configuration;
    if (configuration->spiller->outside) {
        error_set(&cell->why, NULL, 0, "a peer gives no plan, so only `run` and `peers` take one");
        return CELL_INVALID;
    }
    if (!pipeline_resolve_regs(pipeline, configuration, &cell->why))
        return CELL_INFEASIBLE;
    cell->regs = configuration->regs;
    cell->prepared = pipeline_prepare(pipeline, configuration, &cell->why);
    if (!cell->prepared || !check_feasible(cell->prepared, cell->regs, &cell->why))
        return CELL_INFEASIBLE;
    struct check check = {.function = cell->prepared->function,
                          .analyses = cell->prepared->analyses,
                          .plan = &cell->vector.answer.plan,
                          .regs = cell->regs,
                          .remat = configuration->remat,
                          .path = "plan"};
    enum cell_status status = spill(arena, trial, &check, cell);
    if (status != CELL_OK)
        return status;
    if (trial->measures.assign && !assign(arena, trial, &check, cell))
        return CELL_INVALID;
    if (trial->measures.verify && cell->machine && !verify(pipeline, cell))
        return CELL_INVALID;
    cell->cycles = estimate_cycles(&cell->vector.allocation, cell->machine, configuration->target);
    return CELL_OK;
}

bool cell_measure(struct arena *arena, struct pipeline *pipeline,
                  const struct configuration *configuration, const struct measures *measures,
                  struct cell *cell)
{
    struct trial trial = {*configuration, *measures};
    *cell = (struct cell){.regs = configuration->regs};
    cell->status = measure(arena, pipeline, &trial, cell);
    return cell->status == CELL_OK;
}
