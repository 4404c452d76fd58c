#include "harness/cell/record.h"

#include "harness/peers/llvm_cell.h"

static void record_plan(const struct cell *cell, double *metrics)
{
    const struct spilling *spilling = &cell->vector;
    const struct plan_counts *counts = &spilling->counts;
    metrics[METRIC_SPILLS] = counts->spills;
    metrics[METRIC_FILLS] = counts->fills;
    metrics[METRIC_REMATS] = counts->remats;
    metrics[METRIC_SLOT_COPIES] = counts->slot_copies;
    metrics[METRIC_WEIGHTED_SPILLS] = counts->weighted_spills;
    metrics[METRIC_WEIGHTED_FILLS] = counts->weighted_fills;
    metrics[METRIC_TRAFFIC] = counts->traffic;
    metrics[METRIC_COST] = counts->cost;
    metrics[METRIC_SCHEDULE_COST] = cell->prepared->schedule_cost;
    if (spilling->answer.has_lower_bound)
        metrics[METRIC_LOWER_BOUND] = spilling->answer.lower_bound;
    metrics[METRIC_PRESSURE_BEFORE] = get_pressure(cell->prepared->analyses)->peak;
    metrics[METRIC_PRESSURE_AFTER] = spilling->residency.peak;
    metrics[METRIC_WAVES] = cell->cycles.occupancy.waves;
    metrics[METRIC_CYCLES] = cell->cycles.cycles;
    metrics[METRIC_SCHEDULE_NS] = (double)cell->prepared->schedule_ns;
    metrics[METRIC_ANALYSIS_NS] = (double)cell->analysis_ns;
    metrics[METRIC_STRATEGY_NS] = (double)cell->strategy_ns;
}

static void record_scalars(const struct cell *cell, double *metrics)
{
    const struct spilling *spilling = &cell->scalar;
    const struct machine *machine = cell->code.machines[REGISTER_SCALAR];
    metrics[METRIC_VECTOR_REGS] = cell->vector.allocation.regs;
    metrics[METRIC_SCALAR_REGS] = spilling->allocation.regs;
    metrics[METRIC_SCALAR_SPILLS] = spilling->counts.spills;
    metrics[METRIC_SCALAR_FILLS] = spilling->counts.fills;
    metrics[METRIC_SCALAR_REMATS] = spilling->counts.remats;
    metrics[METRIC_SCALAR_SLOT_COPIES] = spilling->counts.slot_copies;
    metrics[METRIC_SCALAR_TRAFFIC] = spilling->counts.traffic;
    metrics[METRIC_SCALAR_COST] = spilling->counts.cost;
    if (spilling->answer.has_lower_bound)
        metrics[METRIC_SCALAR_LOWER_BOUND] = spilling->answer.lower_bound;
    metrics[METRIC_SCALAR_PRESSURE_BEFORE] = get_pressure(cell->prepared->scalar_analyses)->peak;
    metrics[METRIC_SCALAR_PRESSURE_AFTER] = spilling->residency.peak;
    metrics[METRIC_SCALAR_STACK_WORDS] = machine->stack_words;
    metrics[METRIC_SCALAR_MOVES] = machine_count(machine).moves;
    metrics[METRIC_SCALAR_REGS_USED] = machine->regs_used;
}

static void record_machine(const struct cell *cell, double *metrics)
{
    struct machine_counts counts = machine_count(cell->machine);
    metrics[METRIC_STACK_BYTES] = counts.stack_bytes;
    metrics[METRIC_MOVES] = counts.moves;
    metrics[METRIC_REGS_USED] = counts.regs_used + cell->code.lane_regs;
    metrics[METRIC_ASSIGN_NS] = (double)cell->assign_ns;
}

static void record_execution(struct arena *arena, const struct cell *cell,
                             const struct profile *profile, const struct prices *prices,
                             double *metrics)
{
    metrics[METRIC_REACHED] = profile->reached;
    metrics[METRIC_INPUTS_SUPPLIED] = profile->supplied;
    metrics[METRIC_WROTE_OUTPUT] = profile->wrote;
    if (!profile->block_counts)
        return;
    const struct allocation *allocation = &cell->vector.allocation;
    const struct wave *wave = cell->prepared->wave;
    const double *runs = profile->block_counts;
    if (wave)
        runs = wave_frequencies(arena, &wave->route, wave->whole, runs, 1);
    struct plan_counts counts =
        plan_count(allocation->function, allocation->plan, allocation->home_slot, prices, runs);
    metrics[METRIC_EXECUTED_SPILLS] = counts.weighted_spills;
    metrics[METRIC_EXECUTED_FILLS] = counts.weighted_fills;
}

static const struct loop_extent *loop_extents(struct arena *arena, const struct function *f,
                                              const struct loops *loops)
{
    struct loop_extent *extents = arena_raw(arena, struct loop_extent, loops->count);
    for (loop_id loop = 0; loop < loops->count; loop++) {
        struct loop_extent *extent = &extents[loop];
        *extent = (struct loop_extent){NONE, 0, loops->items[loop].depth};
        for_each_id (block, loop_blocks(loops, loop)) {
            extent->first = MIN(extent->first, f->blocks[block].first);
            extent->last = MAX(extent->last, f->blocks[block].terminator);
        }
    }
    return extents;
}

static struct stored_curve pressure_curve(struct arena *arena, const struct cell *cell,
                                          enum register_class file)
{
    const struct prepared *prepared = cell->prepared;
    bool scalar = file == REGISTER_SCALAR;
    const struct function *f = scalar ? prepared->wave->files[file] : prepared->function;
    const struct loops *loops = get_loops(scalar ? prepared->scalar_analyses : prepared->analyses);
    struct demand demand = spilling_demand(arena, cell, file);
    return (struct stored_curve){.length = f->instruction_count,
                                 .count = f->instruction_count,
                                 .before = demand.before,
                                 .after = demand.after,
                                 .loop_count = loops->count,
                                 .loops = loop_extents(arena, f, loops)};
}

/* What a reader of an ok row has to know about it. */
static const char *remark(struct pipeline *pipeline, const struct trial *trial,
                          const struct cell *cell)
{
    if (cell->vector.answer.time_limited || cell->scalar.answer.time_limited)
        return "stopped at a time limit, so another run may differ";
    if (cell->prepared->profile_missing)
        return "the shader passes the step limit, so its frequencies are estimated";
    if (trial->measures.verify && !pipeline_profile(pipeline, SEEDS_MEASURING)->run_count)
        return "not verified: the shader passes the step limit";
    return nullptr;
}

struct stored_cell record_cell(struct arena *arena, struct pipeline *pipeline,
                               const struct trial *trial)
{
    if (trial->configuration.spiller->outside)
        return llvm_record_cell(arena, pipeline, trial);
    struct cell cell;
    bool ok = cell_measure(arena, pipeline, &trial->configuration, &trial->measures, &cell);
    struct stored_cell record = {.regs = cell.regs, .status = cell.status};
    metrics_clear(record.metrics);
    if (!ok) {
        record.message = arena_string(arena, cell.why.message);
        return record;
    }
    record.message = remark(pipeline, trial, &cell);
    record.time_limited = cell.vector.answer.time_limited || cell.scalar.answer.time_limited;
    record_plan(&cell, record.metrics);
    if (cell.prepared->wave)
        record_scalars(&cell, record.metrics);
    if (cell.machine)
        record_machine(&cell, record.metrics);
    if (trial->measures.execute)
        record_execution(arena, &cell, pipeline_profile(pipeline, SEEDS_MEASURING),
                         &trial->configuration.target->prices, record.metrics);
    record.curve = pressure_curve(arena, &cell, REGISTER_VECTOR);
    if (cell.prepared->wave)
        record.scalar_curve = pressure_curve(arena, &cell, REGISTER_SCALAR);
    if (!trial->measures.full_curves) {
        curve_shorten(arena, &record.curve);
        curve_shorten(arena, &record.scalar_curve);
    }
    return record;
}
