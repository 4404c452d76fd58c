#include "harness/cell/two_file_schedules.h"

#include "ir/passes/schedule.h"
#include "ir/wave/wave.h"
#include "strategies/table.h"

#include <math.h>

/* `f` with no width for its scalars. It borrows all else, and is only for analyses. */
static struct function without_scalars(struct arena *arena, const struct function *f,
                                       const struct target *target)
{
    struct route route;
    struct error error;
    const uint8_t *classes = find_route(arena, f, &route, &error)
                                 ? choose_classes(arena, f, &route, target, &error)
                                 : NULL;
    if (!classes)
        abort_for_bug(&error);
    struct function view = *f;
    view.values = arena_copy(arena, f->values, f->value_count * sizeof *f->values);
    for (value_id value = 0; value < f->value_count; value++)
        if (classes[value] >= VALUE_SCALAR)
            view.values[value].width = 0;
    return view;
}

struct function *schedule_for_vectors(const struct function *f, const struct target *target)
{
    struct arena arena = {0};
    struct function view = without_scalars(&arena, f, target);
    struct function *scheduled = reorder(f, pressure_order(&arena, &view), NULL);
    arena_free(&arena);
    return scheduled;
}

/* What the search's own judge pays for the vector file; infinite if it does not fit, or if moving
 * code has made a stated class untrue. */
static double vector_cost(const struct function *f, const struct target *target,
                          const struct search_problem *problem)
{
    struct arena arena = {0};
    struct error error;
    struct wave *wave = wave_new(&arena, f, target, &error);
    double cost = INFINITY;
    if (wave && least_regs(wave->files[REGISTER_VECTOR], NULL) <= problem->regs) {
        const struct function *vector = wave->files[REGISTER_VECTOR];
        struct request request = {.function = vector,
                                  .analyses = analyses_new(vector),
                                  .arena = &arena,
                                  .regs = problem->regs,
                                  .prices = problem->prices,
                                  .remat = problem->remat};
        struct answer answer;
        if (strategy_run_builtin(SEARCH_JUDGE, &request, &answer, &error))
            cost = plan_count(vector, &answer.plan, get_home_slots(request.analyses),
                              &problem->prices, NULL)
                       .cost;
        analyses_free(request.analyses);
    }
    wave_free(wave);
    arena_free(&arena);
    return cost;
}

static uint32_t peak_of(struct arena *arena, const struct function *f)
{
    return find_pressure(arena, f, find_liveness(arena, f))->peak;
}

/* How much the scalars add to the peak pressure. */
static uint32_t scalar_share(const struct function *f, const struct target *target)
{
    struct arena arena = {0};
    struct function view = without_scalars(&arena, f, target);
    uint32_t share = peak_of(&arena, f) - peak_of(&arena, &view);
    arena_free(&arena);
    return share;
}

/* The search knows one file. It is tried with all, half and none of the scalars' room added to k,
 * and an order is kept only if it lowers the cost of the vector file. */
struct function *search_for_vectors(const struct function *f, const struct target *target,
                                    const struct search_problem *problem, double *schedule_cost)
{
    struct function *best = schedule_for_vectors(f, target);
    double least = vector_cost(best, target, problem);
    uint32_t share = scalar_share(best, target), rooms[] = {share, share / 2, 0};
    *schedule_cost = 0;
    for (size_t n = 0; n < COUNT_OF(rooms) && least > *schedule_cost; n++) {
        if (n && rooms[n] == rooms[n - 1])
            continue;
        struct search_problem widened = *problem;
        widened.regs += rooms[n];
        double added;
        struct function *found = search_schedule(f, &widened, &added);
        double total = added + vector_cost(found, target, problem);
        function_free(total < least ? best : found);
        if (total < least) {
            best = found;
            least = total;
            *schedule_cost = added;
        }
    }
    return best;
}
