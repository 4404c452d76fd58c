/* Distances to the optimum. A shader's reference is the greatest lower bound in its group, which
 * is the optimum where some plan costs no more. */
#include "results/tables/tables.h"

#include <math.h>

#define OPTIMUM_FIGURES \
    (NOTE_FIGURES | BIT(METRIC_COST) | BIT(METRIC_LOWER_BOUND) | BIT(FIGURE_VECTOR_K))

struct distance {
    struct group group; /* of copies, whose cost is NAN where there is no bound */
    struct sample sample;
    const double *bound;
    uint32_t unequal; /* shaders left out as their cells differ in the vector k */
};

typedef void add_cells(struct table *, const struct selection *, const struct distance *,
                       const struct column *);

static bool reaches(double cost, double bound)
{
    return cost <= bound + 1e-6 * (1 + bound);
}

/* Spilled scalars can leave two strategies different problems at one budget. */
static bool same_vector_k(const struct group *group, uint32_t shader)
{
    double least = NAN, most = NAN;
    for (uint32_t i = 0; i < group->columns.count; i++) {
        const struct column *column = group->columns.items[i];
        if (column->status[shader] != CELL_OK)
            continue;
        least = fmin(least, column->figures[FIGURE_VECTOR_K][shader]);
        most = fmax(most, column->figures[FIGURE_VECTOR_K][shader]);
    }
    return !(least < most);
}

static struct distance measure_distance(const struct selection *selection,
                                        const struct group *group)
{
    struct arena *arena = selection->arena;
    uint32_t count = selection->shaders.count;
    double *bound = arena_raw(arena, double, count);
    uint32_t unequal = 0;
    for (uint32_t shader = 0; shader < count; shader++) {
        bool comparable = same_vector_k(group, shader);
        unequal += !comparable;
        bound[shader] = NAN;
        for (uint32_t i = 0; comparable && i < group->columns.count; i++)
            bound[shader] =
                fmax(bound[shader], group->columns.items[i]->figures[METRIC_LOWER_BOUND][shader]);
    }
    struct group bounded = {.label = group->label, .across = group->across};
    struct group costed = columns_with(selection, group, METRIC_COST);
    for (uint32_t i = 0; i < costed.columns.count; i++) {
        struct column *copy = arena_copy(arena, costed.columns.items[i], sizeof *copy);
        const double *cost = copy->figures[METRIC_COST];
        copy->figures[METRIC_COST] = arena_raw(arena, double, count);
        for (uint32_t shader = 0; shader < count; shader++) /* Zero bounds any cost. */
            copy->figures[METRIC_COST][shader] =
                isnan(bound[shader]) && cost[shader] > 0 ? NAN : cost[shader];
        array_push(arena, &bounded.columns, copy);
    }
    struct sample sample = sample_of(selection, &bounded, METRIC_COST, DROP_ZEROS);
    rank_columns(selection, &bounded, sample.shaders, METRIC_COST);
    return (struct distance){bounded, sample, bound, unequal};
}

static uint32_t count_proven(const struct distance *distance)
{
    uint32_t proven = 0;
    for_each_id (shader, distance->sample.shaders) {
        bool reached = false;
        for (uint32_t i = 0; i < distance->group.columns.count; i++) {
            const struct column *column = distance->group.columns.items[i];
            reached |= !column->configuration.outside &&
                       reaches(column->figures[METRIC_COST][shader], distance->bound[shader]);
        }
        proven += reached;
    }
    return proven;
}

/* Says whether the optimum is known for all of its shaders. */
static bool add_group(struct table *table, struct notes *notes, const struct group *group,
                      add_cells *add_own_cells)
{
    const struct selection *selection = notes->selection;
    struct distance distance = measure_distance(selection, group);
    id_array shaders = distance.sample.shaders;
    note_sample(notes, &distance.group, &distance.sample, METRIC_COST);
    if (distance.unequal)
        buffer_printf(&notes->lines,
                      "%s: no bound is shared on %u, where spilled scalars leave the strategies "
                      "different vector budgets.\n",
                      group->label, distance.unequal);
    uint32_t proven = count_proven(&distance);
    if (proven < shaders.count)
        buffer_printf(&notes->lines,
                      "%s: against the optimum on %u, and against only a lower bound on %u.\n",
                      group->label, proven, shaders.count - proven);
    table_rule(table);
    for (uint32_t i = 0; shaders.count && i < distance.group.columns.count; i++) {
        const struct column *column = distance.group.columns.items[i];
        struct ratio ratio =
            ratio_of(selection, shaders, column->figures[METRIC_COST], distance.bound);
        table_text(table, group->label);
        table_text(table, column_label(selection, group, column));
        table_text(table, proven == shaders.count ? "optimum" : "bound");
        table_ratio(table, ratio.mean);
        table_ratio(table, ratio.totals);
        add_own_cells(table, selection, &distance, column);
        table_number(table, shaders.count);
    }
    return proven == shaders.count;
}

static bool add_distances(struct document *document, const struct question *question,
                          const char *own_headers, add_cells *add_own_cells, struct error *error)
{
    const struct selection *selection = question->selection;
    if (!selection_has(selection, METRIC_LOWER_BOUND))
        return fail_for_cells(question, "a lower bound", "--strategy optimal --strategy braun-hack",
                              error);
    document_heading(document, "Cost against the optimum, or its best lower bound");
    struct table *table = document_table(
        document,
        arena_printf(document->arena, "budget|strategy|against|>ratio|>of totals|%s|>shaders",
                     own_headers));
    struct notes notes = notes_new(selection);
    /* A bound holds for one problem, so only strategies can share it. */
    group_array groups = group_columns(selection, BIT(AXIS_STRATEGY));
    bool all_proven = true;
    for (uint32_t i = 0; i < groups.count; i++)
        if (measured_columns(selection, &groups.items[i], METRIC_LOWER_BOUND).columns.count)
            all_proven &= add_group(table, &notes, &groups.items[i], add_own_cells);
    add_notes(document, &notes);
    if (!all_proven)
        document_note(document,
                      "A ratio to a bound is at least the ratio to the optimum, and far "
                      "more where the bound is weak. The strategy optimal proves the best.");
    return true;
}

static void add_spread(struct table *table, const struct selection *,
                       const struct distance *distance, const struct column *column)
{
    double worst = 0;
    uint32_t optimal = 0;
    for_each_id (shader, distance->sample.shaders) {
        double cost = column->figures[METRIC_COST][shader], bound = distance->bound[shader];
        worst = fmax(worst, (1 + cost) / (1 + bound));
        optimal += reaches(cost, bound);
    }
    table_ratio(table, worst);
    table_number(table, optimal);
}

static bool add_gap(struct document *document, const struct question *question, struct error *error)
{
    return add_distances(document, question, ">worst cell|>proven optimal", add_spread, error);
}

const struct table_kind gap_table = {"gap", OPTIMUM_FIGURES, add_gap};

static void add_times(struct table *table, const struct selection *selection,
                      const struct distance *distance, const struct column *column)
{
    id_array shaders = distance->sample.shaders;
    double spilling = per_instruction(selection, column->figures[FIGURE_SPILLING_NS], shaders);
    double assigning = per_instruction(selection, column->figures[METRIC_ASSIGN_NS], shaders);
    bool outside = column->configuration.outside; /* A peer does both at once. */
    table_number(table, outside ? NAN : rint(spilling));
    table_number(table, rint(spilling + (outside ? 0 : assigning)));
    if (selection->varying & BIT(AXIS_SCHEDULE))
        table_number(
            table, rint(per_instruction(selection, column->figures[METRIC_SCHEDULE_NS], shaders)));
}

static bool add_strategies(struct document *document, const struct question *question,
                           struct error *error)
{
    bool schedules = question->selection->varying & BIT(AXIS_SCHEDULE);
    const char *headers = arena_printf(document->arena, ">ns/instruction|>with assignment%s",
                                       schedules ? "|>schedule alone" : "");
    if (!add_distances(document, question, headers, add_times, error))
        return false;
    document_note(document, "Times are CPU time over the shaders used, with the analyses that each "
                            "strategy needs, and without the schedule.");
    return true;
}

const struct table_kind strategies_table = {"strategies",
                                            OPTIMUM_FIGURES | BIT(FIGURE_SPILLING_NS) |
                                                BIT(METRIC_ASSIGN_NS) | BIT(METRIC_SCHEDULE_NS),
                                            add_strategies};
