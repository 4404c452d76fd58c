#include "strategies/optimum/pricing.h"

#include "strategies/optimum/bargain.h"
#include "strategies/optimum/granule.h"
#include "strategies/optimum/merge.h"
#include "strategies/table.h"

constexpr int FIRST_SWEEPS = 15;
constexpr int LATER_SWEEPS = 12;
constexpr int REPAIRS = 12;
constexpr int BARGAIN_STEPS = 12;

/* A bargain ends after so many steps in a row that save less than this share of the cost. */
constexpr int PATIENCE = 3;
constexpr double WORTHWHILE = 5e-4;

/* What one unit of `effort` buys: at least one round and at most five, within so many visits to a
 * member for each instruction.  */
constexpr int ROUNDS_PER_EFFORT = 5;
constexpr int VISITS_PER_EFFORT = 250;

/* A round's step falls to 0.01. */
constexpr float FIRST_STEP = 0.06f;
constexpr float LATER_STEP = 0.041f;
constexpr float STEP_DECAY = 0.88f;

/* A round that leaves more than this share of the gap has stalled. */
constexpr double STALLED = 0.8;

struct search {
    const struct pricing_options *options;
    struct pricing *result;
    const struct webs *webs;
    struct market market;
    struct incumbent best;
    struct flow bound_flow;

    struct bargain bargain;
};

static double cost_of(const struct request *request, const struct plan *plan)
{
    const struct function *f = request->function;
    const uint32_t *home_slot =
        plan_has_memory_phis(f, plan) ? get_home_slots(request->analyses) : nullptr;
    return plan_count(f, plan, home_slot, &request->prices, nullptr).cost;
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
    bool equal = bound_reaches(pricing->bound, pricing->cost) &&
                 bound_reaches(pricing->cost, pricing->bound);
    answer->lower_bound = equal ? pricing->cost : pricing->bound;
}

static bool is_within(const struct search *s, double gap)
{
    double cost = MIN((double)s->best.cost * s->webs->unit, s->result->cost);
    return bound_reaches(s->result->bound * (1 + gap), cost);
}

/* Whether the rest of a round is not worth its time. */
static bool is_close(const struct search *s)
{
    return is_within(s, s->options->gap / 4);
}

static void raise_bound(struct search *s, const double *prices)
{
    const struct model *model = s->webs->model;
    double bound = cut_bound(&s->market.cutter, &s->bound_flow, prices);
    s->result->bound = MAX(s->result->bound, round_bound_up(bound, model->granule));
}

static void settle(struct search *s)
{
    market_settle(&s->market);
    if (s->options->merge)
        incumbent_merge(&s->best, s->market.chosen);
    else
        incumbent_replace(&s->best, s->market.chosen);
}

static void settle_packing(struct search *s)
{
    market_adopt(&s->market, s->bargain.packed);
    settle(s);
}

/* Follows the bound at the mean prices. */
static void pack_rows(struct search *s)
{
    bargain_pack(&s->bargain, s->best.chosen);
    settle_packing(s);
    raise_bound(s, s->bargain.prices);
    if (s->options->prices)
        market_meet_prices(&s->market, s->bargain.prices);
}

static void bargain(struct search *s)
{
    bargain_open(&s->bargain);
    for (int step = 0, idle = 0; step < BARGAIN_STEPS && idle < PATIENCE; step++) {
        double before = (double)s->best.cost;
        bool differed = bargain_step(&s->bargain);
        settle_packing(s);
        if (!differed || is_close(s))
            return;
        idle = (double)s->best.cost < before * (1 - WORTHWHILE) ? 0 : idle + 1;
    }
}

/* An effort below 1 shortens the only round. */
static void run_round(struct search *s, bool first)
{
    double share = MIN(s->options->effort, 1);
    float step = first ? FIRST_STEP : LATER_STEP;
    for (int sweep = 0; sweep < (first ? FIRST_SWEEPS : LATER_SWEEPS) * share; sweep++) {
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
    if (!s->options->packing || is_close(s))
        return;
    pack_rows(s);
    if (s->options->bargain && !is_close(s))
        bargain(s);
}

static double gap_left(const struct search *s)
{
    return (double)s->best.cost * s->webs->unit - s->result->bound;
}

/* With wide values, some of the gap is the bound's and no round will close it. */
static void run_rounds(struct search *s)
{
    double effort = s->options->effort, gap = s->options->gap;
    double visits = effort * VISITS_PER_EFFORT * s->webs->model->function->instruction_count;
    for (uint32_t done = 1; effort > 0; done++) {
        double before = gap_left(s);
        run_round(s, done == 1);
        if (is_within(s, done == 1 ? gap / 2 : gap) || effort <= 1)
            return;
        bool stalled = gap_left(s) > STALLED * before && is_within(s, 3 * gap);
        if (done >= effort * ROUNDS_PER_EFFORT ||
            (done >= effort && (stalled || (double)s->market.cutter.work >= visits)))
            return;
    }
}

static void start_search(struct search *s, const struct request *request)
{
    struct arena *arena = request->arena;
    struct pricing *pricing = s->result;
    s->webs = pricing->webs = webs_build(arena, model_build(request, 2 * pricing->cost));
    double mean_edit = pricing->cost / MAX(pricing->plan.edits.count, 1);
    s->market = market_new(arena, s->webs, request->prices.load, mean_edit);
    s->best = incumbent_new(arena, s->webs);
    s->bound_flow = flow_new(arena, s->webs);
    s->bargain = bargain_new(arena, &s->market, &s->bound_flow);
    pricing->chosen = s->best.chosen;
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
    struct search s = {.options = options, .result = pricing};
    start_search(&s, request);
    run_rounds(&s);
    pricing_offer(pricing, request, webs_to_nodes(request->arena, s.webs, s.best.chosen));
    return true;
}
