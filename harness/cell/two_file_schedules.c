#include "harness/cell/two_file_schedules.h"

#include "ir/passes/schedule.h"
#include "ir/wave/wave.h"

#include <math.h>

constexpr int VECTORS = 1 << REGISTER_VECTOR;
constexpr int SCALARS = 1 << REGISTER_SCALAR;

/* `f` with a width only for the values in these files. It borrows all else, and is only for
 * analyses. */
static struct function view_of(struct arena *arena, const struct function *f,
                               const struct target *target, unsigned files)
{
    struct route route;
    struct error error;
    const uint8_t *classes = find_route(arena, f, &route, &error)
                                 ? choose_classes(arena, f, &route, target, &error)
                                 : nullptr;
    if (!classes)
        abort_for_bug(&error);
    struct function view = *f;
    view.values = arena_copy(arena, f->values, f->value_count * sizeof *f->values);
    for (value_id value = 0; value < f->value_count; value++) {
        if (!(files & (classes[value] >= VALUE_SCALAR ? SCALARS : VECTORS)))
            view.values[value].width = 0;
        else if (classes[value] == VALUE_MASK)
            view.values[value].width = (uint16_t)mask_words_of(target);
    }
    return view;
}

static uint32_t peak_of(const struct function *f, const struct target *target, unsigned files)
{
    struct arena arena = {};
    struct function view = view_of(&arena, f, target, files);
    uint32_t peak = find_pressure(&arena, &view, find_liveness(&arena, &view))->peak;
    arena_free(&arena);
    return peak;
}

static struct function *schedule_files(const struct function *f, const struct target *target,
                                       unsigned files)
{
    struct arena arena = {};
    struct function view = view_of(&arena, f, target, files);
    struct function *scheduled = reorder(f, pressure_order(&arena, &view), nullptr);
    arena_free(&arena);
    return scheduled;
}

struct function *schedule_for_vectors(const struct function *f, const struct target *target)
{
    /* The last quarter is left to descriptors and saved masks. */
    uint32_t room = target->scalars.budget * 3 / 4;
    struct function *scheduled = schedule_files(f, target, VECTORS);
    uint32_t scalars = peak_of(scheduled, target, SCALARS);
    if (scalars <= room || scalars <= peak_of(f, target, SCALARS))
        return scheduled;
    function_free(scheduled);
    return schedule_files(f, target, VECTORS | SCALARS);
}

/* What the search's own judge pays for the vector file; infinite if it does not fit, or if moving
 * code has made a stated class untrue. */
static double vector_cost(const struct function *f, const struct target *target,
                          const struct search_problem *problem)
{
    struct arena arena = {};
    struct error error;
    struct wave *wave = wave_new(&arena, f, target, &error);
    double cost = INFINITY;
    if (wave) {
        const struct function *vector = wave->files[REGISTER_VECTOR];
        struct analyses *analyses = analyses_new(vector);
        cost = judged_cost(&arena, vector, analyses, problem, &(struct answer){});
        analyses_free(analyses);
    }
    wave_free(wave);
    arena_free(&arena);
    return cost;
}

/* The search knows one file. It is tried with all, half and none of the scalars' room added to k,
 * and an order is kept only if it lowers the cost of the vector file. */
struct function *search_for_vectors(const struct function *f, const struct target *target,
                                    const struct search_problem *problem, double *schedule_cost)
{
    struct function *best = schedule_for_vectors(f, target);
    double least = vector_cost(best, target, problem);
    uint32_t share = peak_of(best, target, VECTORS | SCALARS) - peak_of(best, target, VECTORS);
    uint32_t rooms[] = {share, share / 2, 0};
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
