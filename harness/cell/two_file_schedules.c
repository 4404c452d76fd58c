#include "harness/cell/two_file_schedules.h"

#include "ir/passes/schedule.h"
#include "ir/wave/wave.h"
#include "strategies/table.h"

/* `f` with no width for its scalars. It borrows all else, and is only for analyses. */
static struct function without_scalars(struct arena *arena, const struct function *f,
                                       const struct target *target)
{
    struct route route;
    struct error error;
    const uint8_t *classes =
        find_route(arena, f, &route, &error) ? choose_classes(arena, f, &route, target, &error) : NULL;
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

struct function *search_for_vectors(const struct function *f, const struct target *target,
                                    const struct search_problem *problem, double *schedule_cost)
{
    (void)target;
    return search_schedule(f, problem, schedule_cost);
}
