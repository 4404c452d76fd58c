#include "harness/cell/cell.h"

#include "harness/cell/attempt.h"
#include "util/clock.h"

static bool fits(const struct function *f, uint32_t regs, struct error *error)
{
    instruction_id neediest = 0;
    uint32_t least = least_assignable_regs(f, &neediest);
    const struct attributes *attributes = &f->attributes[neediest];
    enum opcode opcode = (enum opcode)f->instructions[neediest].opcode;
    return regs >= least ||
           fail(error, "infeasible at k = %u: %s in @%s needs %u registers", regs,
                opcode == OP_OPAQUE && attributes->name ? f->texts[attributes->name]
                                                        : opcode_table[opcode].name,
                block_name(f, f->instructions[neediest].block), least);
}

bool check_feasible(const struct prepared *prepared, uint32_t regs, struct error *error)
{
    return regs >= prepared->least_regs || fits(prepared->function, regs, error);
}

/* One register file of a cell on its way. */
struct filing {
    struct arena *arena;
    const struct trial *trial;
    struct cell *cell;
    const struct register_file *file;
    struct spilling *spilling;
    struct check check;
};

static struct filing filing_for(struct arena *arena, const struct trial *trial, struct cell *cell,
                                enum register_class file, uint32_t regs)
{
    const struct prepared *prepared = cell->prepared;
    const struct target *target = trial->configuration.target;
    bool scalar = file == REGISTER_SCALAR;
    struct spilling *spilling = scalar ? &cell->scalar : &cell->vector;
    return (struct filing){arena,
                           trial,
                           cell,
                           scalar ? &target->scalars : &target->registers,
                           spilling,
                           {.function = scalar ? prepared->wave->files[file] : prepared->function,
                            .analyses = scalar ? prepared->scalar_analyses : prepared->analyses,
                            .plan = &spilling->answer.plan,
                            .regs = regs,
                            .remat = trial->configuration.remat,
                            .path = scalar ? "scalar plan" : "plan"}};
}

static enum cell_status ask_strategy(struct filing *filing)
{
    struct check *check = &filing->check;
    struct cell *cell = filing->cell;
    struct request request = {.function = check->function,
                              .analyses = check->analyses,
                              .arena = filing->arena,
                              .regs = check->regs,
                              .prices = filing->trial->configuration.target->prices,
                              .aligned = filing->file->aligned,
                              .remat = check->remat};
    struct attempt attempt;
    enum cell_status status = attempt_trial(filing->trial, &request, &attempt, &cell->why);
    if (status != CELL_OK)
        return status;
    filing->spilling->answer = attempt.answer;
    filing->spilling->planned = true;
    cell->analysis_ns += attempt.analysis_ns;
    cell->strategy_ns += attempt.strategy_ns;
    check->lines = attempt.lines;
    return CELL_OK;
}

static bool check_and_count(struct filing *filing)
{
    const struct check *check = &filing->check;
    struct spilling *spilling = filing->spilling;
    if (!check_plan(filing->arena, check, &spilling->residency, &filing->cell->why))
        return false;
    const uint32_t *home_slot = get_home_slots(check->analyses);
    spilling->allocation = (struct allocation){.function = check->function,
                                               .plan = check->plan,
                                               .residency = &spilling->residency,
                                               .home_slot = home_slot,
                                               .regs = check->regs};
    spilling->counts = plan_count(check->function, check->plan, home_slot,
                                  &filing->trial->configuration.target->prices, nullptr);
    return true;
}

/* Assignment builds on the checker's residency, so finding that again is part of its time. */
static uint64_t time_assignment(struct arena *arena, const struct filing *filing,
                                struct machine *machine)
{
    struct arena scratch = {};
    struct residency residency;
    struct error unused;
    uint64_t start = cpu_ns();
    find_residency(&scratch, &filing->check, &residency, &unused);
    arena_free(&scratch);
    *machine =
        assign_registers(arena, &filing->spilling->allocation, filing->file, WITH_AFFINITIES);
    return cpu_ns() - start;
}

static bool assign(const struct filing *filing, const struct machine **assigned)
{
    struct machine *machine = arena_new(filing->arena, struct machine, 1);
    struct error *why = &filing->cell->why;
    uint64_t least = time_assignment(filing->arena, filing, machine);
    for (uint32_t run = 1; run < filing->trial->measures.repeat; run++) {
        struct arena scratch = {};
        uint64_t ns = time_assignment(&scratch, filing, &(struct machine){});
        least = MIN(least, ns);
        arena_free(&scratch);
    }
    filing->cell->assign_ns += least;
    *assigned = machine;
    return check_machine(machine, filing->check.plan, filing->check.regs, filing->file->aligned,
                         why) ||
           fail(why, "after assignment: %s", why->message);
}

/* Without `lines`, the strategy is asked for the plan. */
static enum cell_status spill(struct filing *filing, const char *path,
                              const struct plan_lines *lines)
{
    filing->check.path = lines ? path : filing->check.path;
    filing->check.lines = lines;
    enum cell_status status = lines ? CELL_OK : ask_strategy(filing);
    return status != CELL_OK || check_and_count(filing) ? status : CELL_INVALID;
}

/* Scalars are always assigned, as their stack decides the vector k. */
static enum cell_status spill_scalars(struct arena *arena, const struct trial *trial,
                                      const char *path, const struct plan_lines *lines,
                                      struct cell *cell)
{
    struct filing filing =
        filing_for(arena, trial, cell, REGISTER_SCALAR, scalar_regs_of(&trial->configuration));
    struct wave_code *code = &cell->code;
    *code = (struct wave_code){.wave = cell->prepared->wave,
                               .allocations = {&cell->vector.allocation, &cell->scalar.allocation},
                               .lanes = trial->configuration.target->lanes};
    enum cell_status status = fits(filing.check.function, filing.check.regs, &cell->why)
                                  ? spill(&filing, path, lines)
                                  : CELL_INFEASIBLE;
    if (status == CELL_OK && !assign(&filing, &code->machines[REGISTER_SCALAR]))
        status = CELL_INVALID;
    if (status != CELL_OK) {
        if (!lines || status == CELL_INFEASIBLE)
            error_set(&cell->why, nullptr, 0, "scalar registers: %s", cell->why.message);
        return status;
    }
    code->lane_regs =
        (code->machines[REGISTER_SCALAR]->stack_words + code->lanes - 1) / code->lanes;
    if (!code->lane_regs || code->lane_regs + MAX(cell->prepared->least_regs, 1) <= cell->regs)
        return CELL_OK;
    error_set(&cell->why, nullptr, 0,
              "infeasible at k = %u: spilled scalars take %u vector registers, and vectors need %u",
              cell->regs, code->lane_regs, MAX(cell->prepared->least_regs, 1));
    return CELL_INFEASIBLE;
}

static enum cell_status spill_files(struct arena *arena, const struct trial *trial,
                                    const char *path, const struct plan_lines *lines,
                                    struct cell *cell)
{
    enum cell_status status = CELL_OK;
    if (cell->prepared->wave)
        status = spill_scalars(arena, trial, path, lines ? &lines[REGISTER_SCALAR] : nullptr, cell);
    if (status != CELL_OK)
        return status;
    struct filing filing =
        filing_for(arena, trial, cell, REGISTER_VECTOR, cell->regs - cell->code.lane_regs);
    status = spill(&filing, path, lines);
    if (status == CELL_OK && trial->measures.assign && !assign(&filing, &cell->machine))
        return CELL_INVALID;
    cell->code.machines[REGISTER_VECTOR] = cell->machine;
    return status;
}

bool cell_check(struct arena *arena, const struct prepared *prepared,
                const struct configuration *configuration, const char *path,
                const struct plan_lines *lines, struct cell *cell)
{
    struct trial trial = {.configuration = *configuration};
    cell->prepared = prepared;
    cell->regs = configuration->regs;
    return spill_files(arena, &trial, path, lines, cell) == CELL_OK &&
           check_feasible(prepared, cell->regs, &cell->why);
}

static bool verify(struct pipeline *pipeline, struct cell *cell)
{
    const struct profile *profile = pipeline_profile(pipeline, SEEDS_MEASURING);
    return (cell->prepared->wave
                ? verify_wave(profile, pipeline_imported(pipeline), &cell->code, &cell->why)
                : verify_machine(profile, cell->machine, &cell->why)) ||
           fail(&cell->why, "the allocated code differs from its input: %s", cell->why.message);
}

static enum cell_status measure(struct arena *arena, struct pipeline *pipeline, struct trial *trial,
                                struct cell *cell)
{
    struct configuration *configuration = &trial->configuration;
    if (configuration->spiller->outside) {
        error_set(&cell->why, nullptr, 0,
                  "a peer gives no plan, so only `run` and `peers` take one");
        return CELL_INVALID;
    }
    if (!pipeline_resolve_regs(pipeline, configuration, &cell->why))
        return CELL_INFEASIBLE;
    cell->regs = configuration->regs;
    cell->prepared = pipeline_prepare(pipeline, configuration, &cell->why);
    if (!cell->prepared || !check_feasible(cell->prepared, cell->regs, &cell->why))
        return CELL_INFEASIBLE;
    enum cell_status status = spill_files(arena, trial, nullptr, nullptr, cell);
    if (status != CELL_OK)
        return status;
    if (trial->measures.verify && cell->machine && !verify(pipeline, cell))
        return CELL_INVALID;
    const struct target *target = configuration->target;
    cell->cycles = cell->prepared->wave
                       ? estimate_wave_cycles(&cell->code, target)
                       : estimate_cycles(&cell->vector.allocation, cell->machine, target);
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
