#include "ir/analysis/analyses.h"

#include "util/clock.h"

enum kind { DOMINATORS, LOOPS, LIVENESS, PRESSURE, HOME_SLOTS, NEXT_USE };

struct cached {
    enum kind kind;
    uint32_t parameter;
    const void *result;
    uint64_t ns;
    bool asked_for;
};

struct analyses {
    struct arena arena;
    const struct function *f;
    ARRAY(struct cached) cache;
    uint64_t computed_ns;
};

struct analyses *analyses_new(const struct function *f)
{
    struct arena arena = {};
    struct analyses *analyses = arena_new(&arena, struct analyses, 1);
    analyses->arena = arena;
    analyses->f = f;
    return analyses;
}

void analyses_free(struct analyses *analyses)
{
    if (!analyses)
        return;
    struct arena arena = analyses->arena;
    arena_free(&arena);
}

static const void *compute(struct analyses *a, enum kind kind, uint32_t parameter,
                           const struct liveness *liveness, const struct loops *loops)
{
    switch (kind) {
    case DOMINATORS:
        return find_dominators(&a->arena, a->f);
    case LOOPS:
        return find_loops(&a->arena, a->f);
    case LIVENESS:
        return find_liveness(&a->arena, a->f);
    case PRESSURE:
        return find_pressure(&a->arena, a->f, liveness);
    case HOME_SLOTS:
        return find_home_slots(&a->arena, a->f, liveness);
    default:
        return find_next_use(&a->arena, a->f, liveness, loops, parameter);
    }
}

static const void *get(struct analyses *a, enum kind kind, uint32_t parameter)
{
    /* What an analysis builds on is asked for even when it is cached, so that it is billed. */
    const struct liveness *liveness = kind > LIVENESS ? get_liveness(a) : nullptr;
    const struct loops *loops = kind == NEXT_USE ? get_loops(a) : nullptr;
    for (uint32_t at = 0; at < a->cache.count; at++) {
        struct cached *cached = &a->cache.items[at];
        if (cached->kind == kind && cached->parameter == parameter) {
            cached->asked_for = true;
            return cached->result;
        }
    }
    uint64_t start = cpu_ns();
    const void *result = compute(a, kind, parameter, liveness, loops);
    uint64_t ns = cpu_ns() - start;
    a->computed_ns += ns;
    array_push(&a->arena, &a->cache, (struct cached){kind, parameter, result, ns, true});
    return result;
}

const struct dominators *get_dominators(struct analyses *analyses)
{
    return get(analyses, DOMINATORS, 0);
}

const struct loops *get_loops(struct analyses *analyses)
{
    return get(analyses, LOOPS, 0);
}

const struct liveness *get_liveness(struct analyses *analyses)
{
    return get(analyses, LIVENESS, 0);
}

const struct pressure *get_pressure(struct analyses *analyses)
{
    return get(analyses, PRESSURE, 0);
}

const struct next_use *get_next_use(struct analyses *analyses, uint32_t exit_weight)
{
    return get(analyses, NEXT_USE, exit_weight);
}

const uint32_t *get_home_slots(struct analyses *analyses)
{
    return get(analyses, HOME_SLOTS, 0);
}

struct analysis_bill analyses_bill(struct analyses *analyses)
{
    struct analysis_bill bill = {0, analyses->computed_ns};
    analyses->computed_ns = 0;
    for (uint32_t at = 0; at < analyses->cache.count; at++) {
        struct cached *cached = &analyses->cache.items[at];
        if (cached->asked_for)
            bill.needed_ns += cached->ns;
        cached->asked_for = false;
    }
    return bill;
}
