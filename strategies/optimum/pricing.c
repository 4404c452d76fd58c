#include "strategies/optimum/pricing.h"

#include "strategies/optimum/granule.h"
#include "strategies/optimum/market.h"
#include "strategies/optimum/merge.h"
#include "strategies/table.h"

#include <math.h>
#include <string.h>

struct search {
    const struct pricing_options *options;
    struct pricing *result;
    struct market market;
    struct incumbent best;
    struct flow bound_flow;
};

static double cost_of(const struct request *request, const struct plan *plan)
{
    const struct function *f = request->function;
    const uint32_t *home_slot =
        plan_has_memory_phis(f, plan) ? get_home_slots(request->analyses) : NULL;
    return plan_count(f, plan, home_slot, &request->prices, NULL).cost;
}

void pricing_offer(struct pricing *pricing, const struct request *request, const bool *nodes)
{
    struct plan plan = model_plan(request->arena, pricing->webs->model, nodes);
    double cost = cost_of(request, &plan);
    if (cost <= pricing->cost) {
        pricing->plan = plan;
        pricing->cost = cost;
    }
}

void pricing_answer(const struct pricing *pricing, struct answer *answer)
{
    answer->plan = pricing->plan;
    answer->has_lower_bound = true;
    answer->lower_bound =
        bound_reaches(pricing->bound, pricing->cost) ? pricing->cost : pricing->bound;
}

static void raise_bound(struct search *s)
{
    const struct model *model = s->market.webs->model;
    double bound = cut_bound(&s->market.cutter, &s->bound_flow, s->market.mean_price);
    bound = round_bound_up(bound, model->granule);
    if (bound < s->result->bound)
        return;
    s->result->bound = bound;
    memcpy(s->result->row_prices, s->market.mean_price, sizeof(double) * model->rows.count);
}

static void run_round(struct search *s, uint32_t round)
{
    float step = 0.06f;
    int sweeps = (int)15;
    float decay = powf(0.01f / step, 1.0f / (float)(sweeps - 1));
    for (int sweep = 0; sweep < sweeps; sweep++, step *= decay) {
        market_sweep(&s->market, step);
        if (round > 0 && 1)
            incumbent_merge(&s->best, s->market.chosen);
    }
    for (int i = 0; i < 12 && market_repair(&s->market); i++)
        continue;
    market_settle(&s->market);
    incumbent_merge(&s->best, s->market.chosen);
    raise_bound(s);
}

bool run_pricing(const struct request *request, const struct pricing_options *options,
                 struct pricing *pricing, struct error *error)
{
    struct arena *arena = request->arena;
    *pricing = (struct pricing){.plan = plan_new(arena, request->function)};
    if (get_pressure(request->analyses)->peak <= request->regs)
        return true;
    struct answer first = {.plan = pricing->plan};
    if (!strategy_run_builtin("braun-hack:store=cheaper", request, &first, error))
        return false;
    pricing->plan = first.plan;
    pricing->cost = cost_of(request, &first.plan);
    if (pricing->cost == 0)
        return true;

    const struct webs *webs = webs_build(arena, model_build(request, 2 * pricing->cost));
    struct search s = {options, pricing, market_new(arena, webs), incumbent_new(arena, webs),
                       flow_new(arena, webs)};
    pricing->webs = webs;
    pricing->chosen = s.best.chosen;
    pricing->row_prices = arena_new(arena, double, webs->model->rows.count);
    uint32_t round = 0;
    for (; round < options->effort; round++) {
        run_round(&s, round);
        double cost = MIN((double)s.best.cost * webs->unit, pricing->cost);
        if (bound_reaches(pricing->bound * (1 + options->gap), cost))
            break;
    }
    pricing_offer(pricing, request, webs_to_nodes(arena, webs, s.best.chosen));
    return true;
}
