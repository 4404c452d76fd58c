/* Loads a selection: first its columns, then its shaders, then the cells where they cross. */
#include "results/better_schedule.h"
#include "results/ratios.h"
#include "results/store/curves.h"
#include "results/store/provenance.h"
#include "results/store/sql.h"

#include <fnmatch.h>
#include <math.h>
#include <string.h>

struct loader {
    struct selection *selection;
    struct arena *arena;
    struct store *store;
    const struct filter *filter;
    string_array axes[AXIS_COUNT];                     /* the filter's, with single schedules */
    ARRAY(struct stored_configuration) configurations; /* that pass the filter */
    uint32_t *column_of;                               /* by configuration id, or NONE */
    uint32_t *shader_of;                               /* by function id, or NONE */
    row_id last_configuration, last_function;
    id_array inputs, input_shaders;
};

static bool lists(string_array list, const char *value)
{
    for (uint32_t i = 0; i < list.count; i++)
        if (strcmp(list.items[i], value) == 0)
            return true;
    return false;
}

static bool allows(string_array wanted, const char *value)
{
    return !wanted.count || lists(wanted, value);
}

/* Refuses a wanted value that is not among those `present`, and lists them. */
static void require_present(struct loader *l, const char *option, string_array wanted,
                            const struct interner *present)
{
    constexpr int MOST_LISTED = 24;
    for (uint32_t i = 0; i < wanted.count; i++) {
        if (interner_find(present, wanted.items[i], strlen(wanted.items[i])) != NONE)
            continue;
        struct buffer list = {.arena = l->arena};
        for (uint32_t j = 0; j < MIN(present->keys.count, MOST_LISTED); j++)
            buffer_printf(&list, "%s'%s'", j ? ", " : "", present->keys.items[j].bytes);
        sql_refuse(l->store, "%s has no %s '%s'; it has %s%s%s",
                   l->filter->all   ? "the database"
                   : l->filter->run ? "that run"
                                    : "the latest run",
                   option, wanted.items[i], list.size ? list.data : "none",
                   present->keys.count > MOST_LISTED ? " and more" : "",
                   l->filter->all ? "" : " (--all looks at every run)");
    }
}

static void add_column(struct loader *l, struct interner *settings,
                       const struct stored_configuration *configuration)
{
    struct selection *selection = l->selection;
    struct buffer setting = {.arena = l->arena};
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++) {
        if (!allows(l->axes[axis], configuration->axes[axis]))
            return;
        buffer_append(&setting, configuration->axes[axis], strlen(configuration->axes[axis]) + 1);
    }
    array_push(l->arena, &l->configurations, *configuration);
    uint32_t column = intern(settings, setting.data, setting.size);
    l->column_of[configuration->id] = column;
    if (column == selection->columns.count)
        array_push(l->arena, &selection->columns, (struct column){.configuration = *configuration});
}

static void load_columns(struct loader *l)
{
    struct interner settings = {.arena = l->arena}, present[AXIS_COUNT];
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        present[axis] = settings;
    memcpy(l->axes, l->filter->axes, sizeof l->axes);
    l->axes[AXIS_SCHEDULE] = single_schedules(l->arena, l->axes[AXIS_SCHEDULE]);
    sqlite3_stmt *rows = sql_query(
        l->store,
        l->filter->all ? "SELECT" CONFIGURATION_COLUMNS "FROM configurations g" CONFIGURATION_JOINS
                         "WHERE g.id IN (SELECT configuration_id FROM latest) ORDER BY s.id, g.id"
                       : "SELECT" CONFIGURATION_COLUMNS "FROM sweep_configurations "
                         "JOIN configurations g ON g.id = configuration_id" CONFIGURATION_JOINS
                         "WHERE sweep_id = ? ORDER BY position",
        "i", l->selection->sweep);
    while (sql_row(l->store, rows)) {
        struct stored_configuration found = row_configuration(&(struct row){rows, l->arena, 0});
        for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
            intern(&present[axis], found.axes[axis], strlen(found.axes[axis]));
        add_column(l, &settings, &found);
    }
    for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
        require_present(l, axis_columns[axis].option, l->axes[axis], &present[axis]);
    if (present[0].keys.count && !l->configurations.count)
        sql_refuse(l->store, "no configuration passes all of the filters");
}

struct patterns {
    string_array texts;
    bool *whole; /* A pattern that is a shader's whole name stands for that shader alone. */
    bool *used;
};

static struct patterns read_patterns(struct loader *l, string_array texts)
{
    struct patterns patterns = {texts, arena_new(l->arena, bool, texts.count),
                                arena_new(l->arena, bool, texts.count)};
    for (uint32_t i = 0; i < texts.count; i++)
        patterns.whole[i] =
            sql_run(l->store, "SELECT 1 FROM paths WHERE name = ?", "t", texts.items[i]);
    return patterns;
}

static bool name_matches(struct patterns *patterns, const char *name)
{
    bool any = false;
    for (uint32_t i = 0; i < patterns->texts.count; i++) {
        const char *pattern = patterns->texts.items[i];
        if (patterns->whole[i] ? strcmp(pattern, name) == 0
                               : strstr(name, pattern) || fnmatch(pattern, name, 0) == 0)
            any = patterns->used[i] = true;
    }
    return any;
}

static void require_used(struct loader *l, const struct patterns *patterns)
{
    for (uint32_t i = 0; i < patterns->texts.count; i++)
        if (!patterns->used[i])
            sql_refuse(l->store, "no selected shader matches '%s'", patterns->texts.items[i]);
}

static string_array read_applications(struct loader *l, string_array texts)
{
    string_array names = {};
    for (uint32_t i = 0; i < texts.count; i++) {
        string_array parts = text_split(l->arena, texts.items[i], ",");
        if (!parts.count ||
            sql_run(l->store, "SELECT 1 FROM inputs WHERE application = ?", "t", texts.items[i]))
            parts = (string_array){&texts.items[i], 1, 0};
        for (uint32_t j = 0; j < parts.count; j++)
            array_push(l->arena, &names, parts.items[j]);
    }
    return names;
}

static void add_shader(struct loader *l, struct interner *applications,
                       struct selected_shader *shader, uint32_t input)
{
    struct selection *selection = l->selection;
    const struct stored_shader *stored = &shader->stored;
    if (stored->function_id < 1 || stored->function_id > l->last_function) {
        array_push(l->arena, &selection->failures, *stored);
        return;
    }
    if (stored->duplicate_of) {
        array_push(l->arena, &selection->duplicates, *stored);
        return;
    }
    if (l->shader_of[stored->function_id] == NONE) {
        l->shader_of[stored->function_id] = selection->shaders.count;
        shader->application =
            intern(applications, stored->application, strlen(stored->application));
        if (shader->application == selection->applications.count)
            array_push(l->arena, &selection->applications, stored->application);
        array_push(l->arena, &selection->shaders, *shader);
    }
    array_push(l->arena, &l->inputs, input);
    array_push(l->arena, &l->input_shaders, l->shader_of[stored->function_id]);
}

#define SELECT_SHADERS                                                                  \
    "SELECT" SHADER_COLUMNS ", {facts f.@}, identity, i.id FROM inputs i JOIN paths p " \
    "ON p.id = i.path_id LEFT JOIN functions f ON f.id = i.function_id "

static void load_shaders(struct loader *l)
{
    const struct filter *filter = l->filter;
    struct patterns wanted = read_patterns(l, filter->shaders);
    struct patterns unwanted = read_patterns(l, filter->excluded_shaders);
    string_array only = read_applications(l, filter->applications);
    string_array without = read_applications(l, filter->excluded_applications);
    bool any = false;
    struct interner applications = {.arena = l->arena}, present = {.arena = l->arena};
    sqlite3_stmt *rows = sql_query(
        l->store,
        filter->all ? SELECT_SHADERS "WHERE i.id = p.input_id OR EXISTS (SELECT 1 FROM latest l "
                                     "WHERE l.path_id = p.id AND l.input_id = i.id) "
                                     "ORDER BY p.name, i.id = p.input_id DESC"
                    : SELECT_SHADERS "WHERE i.id IN (SELECT input_id FROM sweep_inputs "
                                     "WHERE sweep_id = ?) ORDER BY p.name",
        "i", l->selection->sweep);
    while (sql_row(l->store, rows)) {
        struct row row = {rows, l->arena, 0};
        struct selected_shader shader = {.stored = row_shader(&row)};
        for (uint32_t fact = 0; fact < FACT_COUNT; fact++)
            shader.facts[fact] = row_unsigned(&row);
        shader.identity = row_text(&row);
        const char *application = shader.stored.application;
        intern(&present, application, strlen(application));
        bool named = name_matches(&wanted, shader.stored.name) || !wanted.texts.count;
        if (!name_matches(&unwanted, shader.stored.name) && named && allows(only, application) &&
            !lists(without, application)) {
            add_shader(l, &applications, &shader, row_unsigned(&row));
            any = true;
        }
    }
    require_present(l, "application", only, &present);
    require_present(l, "application", without, &present);
    require_used(l, &wanted);
    require_used(l, &unwanted);
    if (!any && present.keys.count)
        sql_refuse(l->store, "no shader passes all of the filters");
}

static void allocate_column(struct loader *l, struct column *column, id_array figures)
{
    uint32_t count = l->selection->shaders.count;
    column->status = memset(arena_alloc(l->arena, count), CELL_MISSING, count);
    column->cell = arena_new(l->arena, uint32_t, count);
    for_each_id (figure, figures) {
        column->figures[figure] = arena_raw(l->arena, double, count);
        for (uint32_t shader = 0; shader < count; shader++)
            column->figures[figure][shader] = NAN;
    }
}

static void read_cell(struct loader *l, struct row *row, uint32_t shader, id_array figures)
{
    row_id configuration = row_integer(row);
    if (configuration < 1 || configuration > l->last_configuration ||
        l->column_of[configuration] == NONE)
        return;
    struct column *column = &l->selection->columns.items[l->column_of[configuration]];
    column->cell[shader] = row_unsigned(row);
    column->status[shader] = (uint8_t)row_status(row);
    for_each_id (figure, figures)
        column->figures[figure][shader] = column->status[shader] == CELL_OK ? row_real(row) : NAN;
}

static void load_cells(struct loader *l)
{
    id_array figures = {};
    struct buffer query = {.arena = l->arena};
    buffer_puts(&query, "SELECT c.configuration_id, c.id, status");
    uint64_t wanted = l->filter->figures | better_schedule_figures(l->filter);
    for (uint32_t figure = 0; figure < FIGURE_COUNT; figure++)
        if (wanted & BIT(figure)) {
            array_push(l->arena, &figures, figure);
            buffer_puts(&query, ", ");
            figure_sql(&query, figure);
        }
    buffer_puts(&query, l->filter->all
                            ? " FROM inputs i CROSS JOIN latest l CROSS JOIN cells c "
                              "WHERE i.id = ? AND l.path_id = i.path_id AND l.input_id = i.id AND "
                              "c.function_id = i.function_id AND "
                              "c.configuration_id = l.configuration_id"
                            : " FROM inputs i CROSS JOIN cells c "
                              "WHERE i.id = ? AND c.function_id = i.function_id");
    for (uint32_t i = 0; i < l->selection->columns.count; i++)
        allocate_column(l, &l->selection->columns.items[i], figures);
    for (uint32_t i = 0; i < l->inputs.count; i++) {
        sqlite3_stmt *rows = sql_query(l->store, query.data, "u", l->inputs.items[i]);
        while (sql_row(l->store, rows))
            read_cell(l, &(struct row){rows, l->arena, 0}, l->input_shaders.items[i], figures);
    }
}

bool select_cells(struct arena *arena, struct store *store, const struct filter *filter,
                  struct selection *selection, struct error *error)
{
    *selection = (struct selection){.arena = arena, .store = store, .filter = filter};
    struct loader l = {.selection = selection, .arena = arena, .store = store, .filter = filter};
    sql_begin(store, STORE_READ);
    row_id run = filter->run, sweep = sql_sweep_of(store, &run);
    selection->sweep = filter->all ? 0 : sweep;
    l.last_configuration = sql_run(store, "SELECT max(id) FROM configurations", "");
    l.last_function = sql_run(store, "SELECT max(id) FROM functions", "");
    l.column_of = arena_ids(arena, (size_t)l.last_configuration + 1);
    l.shader_of = arena_ids(arena, (size_t)l.last_function + 1);
    load_columns(&l);
    sql_check_versions(selection, l.configurations.items, l.configurations.count);
    sql_describe_origin(selection, run);
    load_shaders(&l);
    load_cells(&l);
    selection->varying = varying_axes(selection);
    return sql_end(store, error) && take_better_schedules(selection, error);
}

bool selection_curve(const struct selection *selection, struct arena *arena,
                     const struct column *column, uint32_t shader, bool scalar,
                     struct stored_curve *curve, struct error *error)
{
    sql_begin(selection->store, STORE_READ);
    *curve = column->cell[shader]
                 ? sql_get_curve(selection->store, arena, column->cell[shader], scalar)
                 : (struct stored_curve){};
    return sql_end(selection->store, error);
}
