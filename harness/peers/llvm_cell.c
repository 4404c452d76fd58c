#include "harness/peers/llvm_cell.h"

#include "harness/cell/cell.h"
#include "harness/peers/llvm.h"

bool llvm_check_fairness(const struct configuration *configuration, struct error *error)
{
    if (configuration->regs < 1 || configuration->regs > LLVM_MAX_REGS)
        return fail(error, "%s needs --regs from 1 to %d, which is all that RISC-V has",
                    LLVM_STRATEGY, LLVM_MAX_REGS);
    if (!configuration->split_wide || configuration->remat != REMAT_NONE)
        return fail(error, "%s has no wide values or remats, so it needs --wide split --remat none",
                    LLVM_STRATEGY);
    return true;
}

static void record_result(const struct llvm_result *result, const struct prices *prices,
                          const struct prepared *prepared, double *metrics)
{
    metrics[METRIC_SPILLS] = result->spills;
    metrics[METRIC_FILLS] = result->fills;
    metrics[METRIC_WEIGHTED_SPILLS] = result->weighted_spills;
    metrics[METRIC_WEIGHTED_FILLS] = result->weighted_fills;
    metrics[METRIC_TRAFFIC] = result->weighted_spills + result->weighted_fills;
    metrics[METRIC_COST] =
        result->weighted_spills * prices->store + result->weighted_fills * prices->load;
    metrics[METRIC_SCHEDULE_COST] = prepared->schedule_cost;
    metrics[METRIC_SCHEDULE_NS] = (double)prepared->schedule_ns;
    metrics[METRIC_PRESSURE_BEFORE] = get_pressure(prepared->analyses)->peak;
    metrics[METRIC_ANALYSIS_NS] = (double)result->liveness_ns;
    metrics[METRIC_STRATEGY_NS] = (double)result->allocator_ns;
}

static enum cell_status measure(struct pipeline *pipeline, const struct trial *trial,
                                double *metrics, struct error *why)
{
    const struct configuration *configuration = &trial->configuration;
    if (!llvm_check_fairness(configuration, why))
        return CELL_INFEASIBLE;
    const struct prepared *prepared = pipeline_prepare(pipeline, configuration, why);
    if (!prepared || !check_feasible(prepared, configuration->regs, why))
        return CELL_INFEASIBLE;
    struct llvm_result least = {}, result;
    for (uint32_t run = 0; run == 0 || run < trial->measures.repeat; run++) {
        enum llvm_status status = llvm_allocate(prepared->function, configuration->regs,
                                                trial_seconds(trial), &result, why);
        if (status != LLVM_OK)
            return status == LLVM_TIMEOUT ? CELL_TIMEOUT : CELL_CRASH;
        if (run == 0 ||
            result.allocator_ns + result.liveness_ns < least.allocator_ns + least.liveness_ns)
            least = result;
    }
    record_result(&least, &configuration->target->prices, prepared, metrics);
    return CELL_OK;
}

struct stored_cell llvm_record_cell(struct arena *arena, struct pipeline *pipeline,
                                    const struct trial *trial)
{
    struct stored_cell record = {.regs = trial->configuration.regs};
    struct error why;
    metrics_clear(record.metrics);
    record.status = measure(pipeline, trial, record.metrics, &why);
    if (record.status != CELL_OK)
        record.message = arena_string(arena, why.message);
    return record;
}
