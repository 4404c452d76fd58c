#include "strategies/optimum/pricing.h"

#include "strategies/optimum/granule.h"
#include "strategies/optimum/market.h"
#include "strategies/optimum/merge.h"
#include "strategies/optimum/packing.h"
#include "strategies/optimum/shares.h"
#include "strategies/table.h"

#include <string.h>

enum { SWEEPS = 15, REPAIRS = 12, BARGAINS = 2 };

/* What one unit of `effort` buys: at least one round and at most five, within so many visits to a
 * member for each instruction. A packing may take as many visits for each member. */
enum { ROUNDS_PER_EFFORT = 5, VISITS_PER_EFFORT = 250, VISITS_PER_PACKING = 100 };

/* A round's step falls from 0.06 to 0.01. */
static const float FIRST_STEP = 0.06f, STEP_DECAY = 0.88f;

struct search {
    const struct pricing_options *options;
    struct pricing *result;
    const struct webs *webs;
    struct market market;
    struct incumbent best;
    struct flow bound_flow;

    struct packer *packer; /* or NULL */
    int64_t *shares;
    bool *packed;
    double *packed_prices;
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

static bool is_within(const struct search *s, double gap)
{
    double cost = MIN((double)s->best.cost * s->webs->unit, s->result->cost);
    return bound_reaches(s->result->bound * (1 + gap), cost);
}

static void raise_bound(struct search *s, const double *prices)
{
    const struct model *model = s->webs->model;
    double bound = cut_bound(&s->market.cutter, &s->bound_flow, prices);
    bound = round_bound_up(bound, model->granule);
    if (bound < s->result->bound)
        return;
    s->result->bound = bound;
    memcpy(s->result->row_prices, prices, sizeof(double) * model->rows.count);
}

static void settle(struct search *s)
{
    market_settle(&s->market);
    if (s->options->merge)
        incumbent_merge(&s->best, s->market.chosen);
    else
        incumbent_replace(&s->best, s->market.chosen);
}

static void repack(struct search *s)
{
    memcpy(s->packed, s->best.chosen, s->webs->member_count);
    s->market.cutter.work += pack(s->packer, s->shares, s->packed, s->packed_prices,
                                  (uint64_t)VISITS_PER_PACKING * s->webs->member_count);
    market_adopt(&s->market, s->packed);
    settle(s);
}

/* Packing may take one part of a web and not another that it is useless without. So shares move
 * from the parts that were taken to those that were not, and the best choice gets a bonus. */
static void bargain(struct search *s)
{
    struct cutter *cutter = &s->market.cutter;
    find_rents(cutter, s->packed_prices);
    for (uint32_t i = 0; i < s->webs->member_count; i++)
        cutter->rent[i] += (s->packed[i] ? -cutter->rent[i] : cutter->rent[i]) / 2;
    cut_at_rents(cutter, &s->bound_flow);
    share_gains(&s->market.cutter, s->shares);
    favour_shares(s->webs, s->best.chosen, 3, s->shares);
    repack(s);
}

/* Follows the bound at the mean prices, whose flow it shares out. */
static void pack_long_blocks(struct search *s)
{
    memcpy(s->packed_prices, s->market.mean_price, sizeof(double) * s->webs->model->rows.count);
    share_gains(&s->market.cutter, s->shares);
    repack(s);
    raise_bound(s, s->packed_prices);
    for (int i = 0; i < BARGAINS && !is_within(s, s->options->gap / 4); i++)
        bargain(s);
}

/* An effort below 1 shortens the only round. */
static void run_round(struct search *s, bool first)
{
    double share = MIN(s->options->effort, 1);
    float step = FIRST_STEP;
    for (int sweep = 0; sweep < SWEEPS * share; sweep++) {
        market_sweep(&s->market, step);
        if (s->options->prices)
            market_move_prices(&s->market);
        if (!first && s->options->merge)
            incumbent_merge(&s->best, s->market.chosen);
        step *= STEP_DECAY;
    }
    for (int i = 0; s->options->repair && i < REPAIRS * share && market_repair(&s->market); i++)
        continue;
    settle(s);
    raise_bound(s, s->market.mean_price);
    if (s->packer && !is_within(s, s->options->gap / 4))
        pack_long_blocks(s);
}

static void run_rounds(struct search *s)
{
    double effort = s->options->effort;
    double visits = effort * VISITS_PER_EFFORT * s->webs->model->function->instruction_count;
    for (uint32_t done = 1; effort > 0; done++) {
        run_round(s, done == 1);
        if (is_within(s, done == 1 ? s->options->gap / 2 : s->options->gap) || effort <= 1)
            return;
        if (done >= effort * ROUNDS_PER_EFFORT ||
            (done >= effort && (double)s->market.cutter.work >= visits))
            return;
    }
}

static struct search start_search(const struct request *request,
                                  const struct pricing_options *options, struct pricing *pricing)
{
    struct arena *arena = request->arena;
    const struct webs *webs = webs_build(arena, model_build(request, 2 * pricing->cost));
    double mean_edit = pricing->cost / MAX(pricing->plan.edits.count, 1);
    struct search s = {
        .options = options,
        .result = pricing,
        .webs = webs,
        .market = market_new(arena, webs, request->prices.load, mean_edit),
        .best = incumbent_new(arena, webs),
        .bound_flow = flow_new(arena, webs),
        .packer = options->packing ? packer_new(arena, webs) : NULL,
        .shares = arena_raw(arena, int64_t, webs->member_count),
        .packed = arena_raw(arena, bool, webs->member_count),
        .packed_prices = arena_raw(arena, double, webs->model->rows.count),
    };
    pricing->webs = webs;
    pricing->chosen = s.best.chosen;
    pricing->row_prices = arena_new(arena, double, webs->model->rows.count);
    return s;
}

bool run_pricing(const struct request *request, const struct pricing_options *options,
                 struct pricing *pricing, struct error *error)
{
    *pricing = (struct pricing){.plan = plan_new(request->arena, request->function)};
    if (get_pressure(request->analyses)->peak <= request->regs)
        return true;
    struct answer first = {.plan = pricing->plan};
    if (!strategy_run_builtin("braun-hack:store=cheaper", request, &first, error))
        return false;
    pricing->plan = first.plan;
    pricing->cost = cost_of(request, &first.plan);
    if (pricing->cost == 0)
        return true;
    struct search s = start_search(request, options, pricing);
    run_rounds(&s);
    pricing_offer(pricing, request, webs_to_nodes(request->arena, s.webs, s.best.chosen));
    return true;
}
