/* Applies the steps in turn, and keeps each result that a spiller finds cheaper. */
#include "harness/search/order_check.h"
#include "harness/search/steps.h"
#include "ir/passes/schedule.h"
#include "strategies/table.h"

#include <math.h>

/* It ranks orders as well as `priced` does, many times faster. */
#define JUDGE "braun-hack:store=cheaper"

constexpr int FINAL_ROUNDS = 2;

struct candidate {
    struct function *f;
    uint32_t *sources; /* in the input, for each instruction */
    struct analyses *analyses;
    struct arena arena; /* the plan's */
    struct answer answer;
    double added, total;
};

struct search {
    const struct function *input;
    struct analyses *analyses; /* the input's */
    const struct search_problem *problem;
    struct candidate *best;
};

/* Takes over `f`, which a step made from `parent`, or from the input if that is nullptr. */
static struct candidate *candidate_new(const struct candidate *parent, struct function *f,
                                       uint32_t *sources)
{
    if (!f)
        return nullptr;
    for (instruction_id i = 0; parent && i < f->instruction_count; i++)
        sources[i] = parent->sources[sources[i]];
    struct candidate *c = arena_new(&f->arena, struct candidate, 1);
    *c = (struct candidate){.f = f, .sources = sources, .analyses = analyses_new(f)};
    return c;
}

static void candidate_free(struct candidate *c)
{
    if (!c)
        return;
    analyses_free(c->analyses);
    arena_free(&c->arena);
    function_free(c->f);
}

/* An instruction that now runs less often earns nothing towards those that run more often, and a
 * load of one element is new work even if the load of the whole has gone. */
static double added_work(const struct search *s, struct candidate *c)
{
    const struct function *f = s->input;
    double *runs = arena_new(&c->arena, double, f->instruction_count), added = 0;
    for (instruction_id i = 0; i < c->f->instruction_count; i++) {
        double frequency = f->blocks[c->f->instructions[i].block].frequency;
        if (words_written(c->f, i) == words_written(f, c->sources[i]))
            runs[c->sources[i]] += frequency;
        else
            added += frequency * repeat_price(c->f, &s->problem->prices, i);
    }
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        double before = f->blocks[f->instructions[i].block].frequency;
        if (runs[i] > before * (1 + 1e-9))
            added += (runs[i] - before) * repeat_price(f, &s->problem->prices, i);
    }
    return added;
}

double judged_cost(struct arena *arena, const struct function *f, struct analyses *analyses,
                   const struct search_problem *problem, struct answer *answer)
{
    struct request request = {.function = f,
                              .analyses = analyses,
                              .arena = arena,
                              .regs = problem->regs,
                              .prices = problem->prices,
                              .remat = problem->remat};
    struct error error;
    if (least_regs(f, nullptr) > problem->regs ||
        !strategy_run_builtin(JUDGE, &request, answer, &error))
        return INFINITY;
    return plan_count(f, &answer->plan, get_home_slots(analyses), &problem->prices, nullptr).cost;
}

static void judge(const struct search *s, struct candidate *c)
{
    c->added = added_work(s, c);
    c->total = c->added + judged_cost(&c->arena, c->f, c->analyses, s->problem, &c->answer);
}

/* Takes over the candidate, and returns whether it is the new best. */
static bool consider(struct search *s, struct candidate *c)
{
    if (!c)
        return false;
    judge(s, c);
    bool better = c->total < s->best->total;
    candidate_free(better ? s->best : c);
    if (better)
        s->best = c;
    return better;
}

static struct candidate *ordered(const struct search *s, const struct candidate *from,
                                 unsigned steps)
{
    uint32_t *sources;
    struct function *f = order_blocks(from->f, from->analyses, s->problem, steps, &sources);
    return candidate_new(from, f, sources);
}

/* Takes over the candidate, and considers it with its blocks reordered. */
static bool consider_ordered(struct search *s, struct candidate *c, unsigned steps)
{
    struct candidate *reordered = c ? ordered(s, c, steps) : nullptr;
    if (!reordered)
        return consider(s, c);
    candidate_free(c);
    return consider(s, reordered);
}

static bool still_spills(const struct search *s)
{
    return s->best->total > s->best->added && s->best->total < INFINITY;
}

NEVER_NULL static struct candidate *unchanged(const struct search *s)
{
    struct origins origins = {};
    struct function *f = draft_finish_pass(draft_from(s->input), &origins);
    return candidate_new(nullptr, f, origins.instructions);
}

/* The input, with its computations sunk under this tolerance; or nullptr where none moves. */
static struct candidate *sunk(const struct search *s, double tolerance)
{
    if (tolerance == 0)
        return unchanged(s);
    uint32_t *sources = nullptr;
    struct function *f = sink_instructions(s->input, s->analyses, tolerance, &sources);
    return candidate_new(nullptr, f, sources);
}

/* The quick orders choose how much to sink. The slow ones then start from the source's order again,
 * because it often streams data in a way that the lists undo. */
static void try_orders(struct search *s)
{
    static const double tolerances[] = {0, 0.6, 0.99, 1.5, INFINITY};
    size_t count = s->problem->steps & SEARCH_SINK ? COUNT_OF(tolerances) : 1, best = 0;
    for (size_t at = 0; at < count && still_spills(s); at++)
        if (consider_ordered(s, sunk(s, tolerances[at]), SEARCH_LISTS))
            best = at;
    if (still_spills(s) && s->problem->steps & SEARCH_BISECT)
        consider_ordered(s, sunk(s, tolerances[best]), SEARCH_LISTS | SEARCH_BISECT);
}

static void try_hoisting(struct search *s)
{
    static const double tolerances[] = {0.99, 1.01};
    for (size_t at = 0; at < COUNT_OF(tolerances) && still_spills(s); at++) {
        uint32_t *sources = nullptr;
        struct function *f =
            hoist_instructions(s->best->f, s->best->analyses, tolerances[at], &sources);
        consider_ordered(s, candidate_new(s->best, f, sources), SEARCH_LISTS);
    }
}

static bool try_recomputing(struct search *s, uint32_t sharers)
{
    struct candidate *from = s->best;
    struct check planned = {.function = from->f,
                            .analyses = from->analyses,
                            .plan = &from->answer.plan,
                            .regs = s->problem->regs};
    struct residency residency;
    struct error error;
    if (!still_spills(s) || !find_residency(&from->arena, &planned, &residency, &error))
        return false;
    uint32_t *sources = nullptr;
    struct function *f =
        recompute_fills(&planned, &residency, &s->problem->prices, sharers, &sources);
    return consider_ordered(s, candidate_new(from, f, sources), SEARCH_LISTS);
}

static void explore(struct search *s)
{
    s->best = unchanged(s);
    judge(s, s->best);
    try_orders(s);
    if (still_spills(s)) {
        struct arena arena = {};
        struct origins origins;
        struct function *f = reorder(s->input, pressure_order(&arena, s->input), &origins);
        consider(s, candidate_new(nullptr, f, origins.instructions));
        arena_free(&arena);
    }
    if (s->problem->steps & SEARCH_HOIST)
        try_hoisting(s);
    static const uint32_t sharers[] = {8, 3, 2, NONE};
    if (s->problem->steps & SEARCH_RECOMPUTE && s->problem->remat != REMAT_NONE)
        for (size_t at = 0; at < COUNT_OF(sharers); at++)
            try_recomputing(s, sharers[at]);
    for (int round = 0; round < FINAL_ROUNDS && still_spills(s); round++)
        if (!consider(s, ordered(s, s->best, SEARCH_LISTS | SEARCH_BISECT)))
            break;
    if (still_spills(s) && s->problem->steps & SEARCH_MOVES)
        consider(s, ordered(s, s->best, SEARCH_MOVES));
}

struct function *search_schedule(const struct function *f, const struct search_problem *problem,
                                 double *schedule_cost)
{
    struct search s = {f, analyses_new(f), problem, nullptr};
    explore(&s);
    analyses_free(s.analyses);

    struct function *result = s.best->f;
    *schedule_cost = s.best->added;
    struct error error;
    if (!check_schedule(f, result, s.best->sources, &error))
        abort_for_bug(&error);
    s.best->f = nullptr;
    candidate_free(s.best);
    return result;
}
