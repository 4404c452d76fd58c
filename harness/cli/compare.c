#include "results/compare/compare.h"
#include "harness/cli/reporting.h"

#include <string.h>
#include <unistd.h>

static const struct flag flags[] = {
    {"metric", 'm', "NAME,...",
     "the figures (traffic,spills,fills,cycles; across schedules, total_cost first)"},
    {"summary", 0, nullptr, "only the table of ratios, and the shaders left out"},
    {"fail-on-regression", 0, nullptr,
     "exit with 1 if B is worse in the first figure, or loses a cell"},
    {},
};

struct side_request {
    const char *database;
    struct filter filter;
    uint64_t named; /* axes */
};

static bool is_database(struct arena *arena, const char *text)
{
    bool built_in = canonical_strategy(arena, text) != text;
    return !built_in && strncmp(text, "exec:", strlen("exec:")) != 0 &&
           (text_ends_with(text, ".db") || (strpbrk(text, "./") && access(text, F_OK) == 0));
}

static bool read_side(const struct arguments *arguments, const char *text,
                      struct side_request *side, struct error *error)
{
    struct arena *arena = arguments->arena;
    *side = (struct side_request){.database = database_path(arguments)};
    struct designation given;
    if (!read_filter(arguments, &side->filter, error) ||
        !read_designation(arena, text, &given, error))
        return false;
    if (is_database(arena, given.name))
        side->database = given.name;
    else if (*given.name)
        given.axes[AXIS_STRATEGY] = canonical_strategy(arena, given.name);
    if (given.run) {
        side->filter.run = given.run;
        side->filter.all = false;
    }
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        if (given.axes[axis]) {
            side->named |= BIT(axis);
            side->filter.axes[axis] = (string_array){};
            array_push(arena, &side->filter.axes[axis], given.axes[axis]);
        }
    return output_spares(arguments, side->database, error);
}

static bool read_figures(const struct arguments *arguments, id_array *figures, struct error *error)
{
    string_array names = listed_values(arguments, "metric");
    for (uint32_t i = 0; i < names.count; i++) {
        array_push(arguments->arena, figures, figure_find(names.items[i], error));
        if (array_last(figures) == NONE)
            return false;
    }
    return true;
}

static const uint32_t usual[] = {METRIC_TRAFFIC, METRIC_SPILLS, METRIC_FILLS, METRIC_CYCLES};

static void choose_figures(struct arena *arena, struct comparison *comparison)
{
    for (uint32_t i = 0; i < comparison->pairing.pairs.count && !comparison->figures.count; i++) {
        struct column_pair pair = comparison->pairing.pairs.items[i];
        if (!columns_agree(pair.columns[BEFORE], pair.columns[AFTER], BIT(AXIS_SCHEDULE)))
            array_push(arena, &comparison->figures, FIGURE_TOTAL_COST);
    }
    for (size_t i = 0; i < COUNT_OF(usual); i++)
        array_push(arena, &comparison->figures, usual[i]);
}

static enum exit_status compare(const struct arguments *arguments,
                                struct side_request requests[SIDES], struct store *stores[SIDES],
                                id_array figures, struct error *error)
{
    struct arena *arena = arguments->arena;
    uint64_t needed = NOTE_FIGURES | BIT(FIGURE_TOTAL_COST);
    for_each_id (figure, figures)
        needed |= BIT(figure);
    for (size_t i = 0; !figures.count && i < COUNT_OF(usual); i++)
        needed |= BIT(usual[i]);
    struct selection sides[SIDES];
    for (uint32_t side = 0; side < SIDES; side++) {
        requests[side].filter.figures = needed;
        if (!select_cells(arena, stores[side], &requests[side].filter, &sides[side], error))
            return EXIT_FAILED;
    }
    struct comparison comparison = {
        .pairing = pair_columns(sides, requests[BEFORE].named | requests[AFTER].named),
        .names = {arguments->operands.items[BEFORE], arguments->operands.items[AFTER]},
        .figures = figures,
        .summary_only = flag_value(arguments, "summary"),
    };
    if (!figures.count)
        choose_figures(arena, &comparison);
    struct document document = {.arena = arena};
    if (!add_comparison(&document, &comparison, error))
        return EXIT_FAILED;
    enum exit_status status = write_document(arguments, &document, error);
    if (status != EXIT_OK || !comparison.regressions ||
        !flag_value(arguments, "fail-on-regression"))
        return status;
    error_set(error, nullptr, 0, "a regression in %u of %s", comparison.regressions,
              counted(arena, comparison.pairing.pairs.count, "configuration"));
    return EXIT_FAILED;
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    struct side_request requests[SIDES];
    id_array figures = {};
    for (uint32_t side = 0; side < SIDES; side++)
        if (!read_side(arguments, arguments->operands.items[side], &requests[side], error))
            return EXIT_USAGE;
    if (!read_figures(arguments, &figures, error))
        return EXIT_USAGE;
    bool shared = strcmp(requests[BEFORE].database, requests[AFTER].database) == 0;
    struct store *stores[SIDES] = {store_open(requests[BEFORE].database, STORE_READ, error)};
    if (stores[BEFORE])
        stores[AFTER] =
            shared ? stores[BEFORE] : store_open(requests[AFTER].database, STORE_READ, error);
    enum exit_status status =
        stores[AFTER] ? compare(arguments, requests, stores, figures, error) : EXIT_FAILED;
    store_close(stores[BEFORE]);
    store_close(shared ? nullptr : stores[AFTER]);
    return status;
}

const struct command compare_command = {
    .name = "compare",
    .operands = "A B",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "Compare two strategies, configurations or databases, from A to B",
    .details = "A side is a strategy or a database file, settings after an @, or both:\n"
               "  compare braun-hack priced\n"
               "  compare old.db new.db\n"
               "  compare @schedule=source @schedule=pressure\n"
               "  compare braun-hack@regs=24,run=1 priced@regs=16,run=2\n"
               "  compare braun-hack@schedule=source+pressure priced@schedule=search\n"
               "A+B is the schedule with the lower cost + schedule_cost, for each shader.\n"
               "Each pair of configurations that agree on the other axes is compared by itself.",
    .example = "compare hack-thesis braun-hack --regs 24",
    .flags = {flags, document_flags, selection_flags},
    .run = run,
};
