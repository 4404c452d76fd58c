#include "strategies/optimum/exact.h"

#include "strategies/optimum/coin.h"
#include "strategies/optimum/cut.h"
#include "strategies/optimum/granule.h"
#include "util/clock.h"

#include <limits.h>
#include <math.h>
#include <string.h>

constexpr int PIVOTS_PER_WORK = 1000;
constexpr int NODES_PER_WORK = 10;
constexpr int NEIGHBOURHOOD_NODES = 50;
constexpr int PLAIN_NODES = 10;

/* How far a solver's value may lie from a whole number and count as one. */
constexpr double WHOLE = 1e-6;

struct solver {
    const struct request *request;
    struct arena *arena;
    const struct model *model;
    struct pricing *pricing;
    const struct exact_limits *limits;
    struct progress *progress;
    uint64_t start;
    bool *best; /* of each node */
};

static bool is_proven(const struct solver *s)
{
    return bound_reaches(s->pricing->bound, s->pricing->cost);
}

static void offer_bound(struct solver *s, double bound)
{
    s->pricing->bound = fmax(s->pricing->bound, round_bound_up(bound, s->model->granule));
    s->progress->bound = s->pricing->bound;
}

/* No solver's answer is taken on trust. */
static bool is_valid(const struct solver *s, const bool *nodes)
{
    const struct webs *webs = s->pricing->webs;
    bool valid = true, *members = arena_raw(s->arena, bool, webs->member_count);
    for (uint32_t i = 0; i < s->model->implications.count; i++)
        valid &= nodes[s->model->implications.items[i].from] <=
                 nodes[s->model->implications.items[i].to];
    for (uint32_t i = 0; i < webs->member_count; i++)
        members[i] = nodes[webs->node[i]];
    int32_t *over = arena_raw(s->arena, int32_t, s->model->rows.count + 1);
    webs_overload(webs, members, over);
    for (uint32_t row = 0; row < s->model->rows.count; row++)
        valid &= over[row] <= 0;
    return valid;
}

/* Rounds down, which keeps to the implications and the rows. */
static void offer_solution(struct solver *s, const struct program *program, const uint8_t *fixings,
                           const double *value)
{
    uint32_t count = s->model->nodes.count;
    bool *nodes = arena_raw(s->arena, bool, count);
    for (node_id node = 0; node < count; node++) {
        uint32_t column = program->node_column[node];
        nodes[node] = column == NONE ? fixings[node] == FIXED_AT_1 : value[column] > 0.999;
    }
    double before = s->pricing->cost;
    if (is_valid(s, nodes))
        pricing_offer(s->pricing, s->request, nodes);
    if (s->pricing->cost == before)
        return;
    s->best = nodes;
    memcpy(s->progress->nodes + (s->progress->choices + 1) % 2 * (size_t)count, nodes, count);
    s->progress->choices++;
}

static int steps_allowed(const struct solver *s, double per_work)
{
    return s->limits->work > 0 ? (int)fmin(ceil(s->limits->work * per_work), INT_MAX) : INT_MAX;
}

/* A cheaper plan is cheaper by a granule. Cbc is told to wind up before it would be killed. */
static struct solver_limits limits_for(const struct solver *s, int steps)
{
    double cost = s->pricing->cost, step = fmax(0.99 * s->model->granule, 5e-10 * cost);
    double left = s->limits->seconds - (double)(cpu_ns() - s->start) / 1e9;
    return (struct solver_limits){
        .unit = fmax(s->model->granule, cost * 1e-7),
        .steps = steps,
        .seconds = s->limits->seconds > 0 ? fmax(0.85 * left, 1e-3) : 0,
        .cutoff = cost - step,
        .step = step,
    };
}

static uint8_t *no_fixings(const struct solver *s)
{
    uint8_t *fixings = arena_raw(s->arena, uint8_t, s->model->nodes.count);
    memset(fixings, UNFIXED, s->model->nodes.count);
    fixings[ALWAYS] = FIXED_AT_1;
    return fixings;
}

/* Fixes what the fixed nodes imply: forwards for those at 1, backwards for those at 0. */
static void propagate(const struct solver *s, uint8_t *fixings, enum fixing fixing)
{
    const struct model *m = s->model;
    uint32_t *keys = arena_raw(s->arena, uint32_t, m->implications.count);
    uint32_t *others = arena_raw(s->arena, uint32_t, m->implications.count);
    for (uint32_t i = 0; i < m->implications.count; i++) {
        struct implication arc = m->implications.items[i];
        keys[i] = fixing == FIXED_AT_1 ? arc.from : arc.to;
        others[i] = fixing == FIXED_AT_1 ? arc.to : arc.from;
    }
    struct id_lists next =
        id_lists_group(s->arena, m->nodes.count, keys, others, m->implications.count);
    id_array pending = {};
    for (node_id node = 0; node < m->nodes.count; node++)
        if (fixings[node] == fixing)
            array_push(s->arena, &pending, node);
    while (pending.count) {
        node_id node = array_pop(&pending);
        for_each_id (other, id_lists_at(&next, node))
            if (fixings[other] == UNFIXED) {
                fixings[other] = (uint8_t)fixing;
                array_push(s->arena, &pending, other);
            }
    }
}

/* Gives a bound on the plans that keep to the fixings and cost less than the best. */
static double search(struct solver *s, uint8_t *fixings, bool plain, int most_nodes)
{
    propagate(s, fixings, FIXED_AT_0);
    propagate(s, fixings, FIXED_AT_1);
    struct program program = program_build(s->arena, s->model, fixings, true);
    struct solver_limits limits = limits_for(s, MIN(most_nodes, steps_allowed(s, NODES_PER_WORK)));
    limits.plain = plain;
    if (program.columns.count == 0) {
        offer_solution(s, &program, fixings, &(double){});
        return fmin(program.constant, s->pricing->cost);
    }
    struct solution found = solve_integer(s->arena, &program, &limits);
    s->progress->out_of_time |= found.out_of_time;
    if (found.value)
        offer_solution(s, &program, fixings, found.value);
    return fmin(found.finished ? found.bound : found.bound * (1 - 1e-7), s->pricing->cost);
}

/* The bound comes from cuts at the relaxation's prices, so it owes nothing to the solver's
 * tolerances. */
static void certify(struct solver *s, const struct program *program, const struct solution *relaxed)
{
    const struct webs *webs = s->pricing->webs;
    double *prices = arena_new(s->arena, double, s->model->rows.count);
    for (uint32_t row = 0; row < s->model->rows.count; row++)
        if (program->free_column[row] != NONE)
            prices[row] = fmax(0, relaxed->reduced_cost[program->free_column[row]]) / webs->unit;
    struct cutter cutter = cutter_new(s->arena, webs);
    struct flow flow = flow_new(s->arena, webs);
    offer_bound(s, cut_bound(&cutter, &flow, prices));
}

/* Where the relaxation and the best plan agree, they are probably right. */
static void search_neighbourhood(struct solver *s, const struct program *program,
                                 const struct solution *relaxed)
{
    uint8_t *fixings = no_fixings(s);
    for (node_id node = 1; node < s->model->nodes.count; node++)
        if (fabs(relaxed->value[program->node_column[node]] - s->best[node]) < WHOLE)
            fixings[node] = s->best[node] ? FIXED_AT_1 : FIXED_AT_0;
    search(s, fixings, false, NEIGHBOURHOOD_NODES);
}

/* A node whose reduced cost is more than the gap has its relaxed value in every cheaper plan. */
static void search_all(struct solver *s, const struct program *program,
                       const struct solution *relaxed, bool plain)
{
    uint8_t *fixings = no_fixings(s);
    double gap = limits_for(s, 0).cutoff - relaxed->bound + 1e-7 * s->pricing->cost;
    for (node_id node = 1; node < s->model->nodes.count; node++) {
        uint32_t column = program->node_column[node];
        if (fabs(relaxed->reduced_cost[column]) > fmax(gap, 1e-7 * s->pricing->cost))
            fixings[node] = relaxed->value[column] > 0.5 ? FIXED_AT_1 : FIXED_AT_0;
    }
    offer_bound(s, search(s, fixings, plain, plain ? PLAIN_NODES : INT_MAX));
}

void solve_exactly(const struct request *request, struct pricing *pricing,
                   const struct exact_limits *limits, struct progress *progress)
{
    struct solver solver = {request,
                            request->arena,
                            pricing->webs->model,
                            pricing,
                            limits,
                            progress,
                            cpu_ns(),
                            webs_to_nodes(request->arena, pricing->webs, pricing->chosen)};
    struct solver *s = &solver;
    uint8_t *fixings = no_fixings(s);
    struct program program = program_build(s->arena, s->model, fixings, false);
    struct solver_limits pivots = limits_for(s, steps_allowed(s, PIVOTS_PER_WORK));
    struct solution relaxed = solve_relaxation(s->arena, &program, &pivots);
    if (!relaxed.finished)
        return;
    certify(s, &program, &relaxed);
    offer_solution(s, &program, fixings, relaxed.value);
    if (!is_proven(s))
        search_neighbourhood(s, &program, &relaxed);
    /* Whether Cbc's cuts close the gap is much a matter of luck, so it gets two different tries. */
    if (!is_proven(s))
        search_all(s, &program, &relaxed, true);
    if (!is_proven(s))
        search_all(s, &program, &relaxed, false);
}
