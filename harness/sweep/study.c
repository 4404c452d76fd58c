#include "harness/sweep/study.h"

#include "corpus/formats.h"
#include "harness/peers/llvm_cell.h"

#include <stddef.h>
#include <string.h>

enum value_kind { VALUE_LIST, VALUE_NUMBER, VALUE_SWITCH };

#define AT(field) offsetof(struct study, field)

static const struct field {
    const char *name;
    enum value_kind kind;
    size_t offset;
    uint32_t least, most; /* of a number */
    const char *words[2]; /* of a switch: for false and for true */
} fields[] = {
    {"path", VALUE_LIST, .offset = AT(paths)},
    {"define", VALUE_LIST, .offset = AT(import.defines)},
    {"include", VALUE_LIST, .offset = AT(import.include_folders)},
    {"constant", VALUE_LIST, .offset = AT(import.constants)},
    {"match", VALUE_LIST, .offset = AT(filters.matches)},
    {"exclude", VALUE_LIST, .offset = AT(filters.exclusions)},
    {"min-instructions", VALUE_NUMBER, AT(filters.min_instructions), .most = UINT32_MAX},
    {"max-instructions", VALUE_NUMBER, AT(filters.max_instructions), .most = UINT32_MAX},
    {"min-pressure", VALUE_NUMBER, AT(filters.min_pressure), .most = UINT32_MAX},
    {"max-pressure", VALUE_NUMBER, AT(filters.max_pressure), .most = UINT32_MAX},
    {"sample", VALUE_NUMBER, AT(filters.sample), .least = 1, .most = UINT32_MAX},
    {"seed", VALUE_NUMBER, AT(filters.seed), .most = UINT32_MAX},
    {"repeat", VALUE_NUMBER, AT(measures.repeat), .least = 1, .most = 1000},
    {"memory", VALUE_NUMBER, AT(measures.megabytes), .least = 16, .most = 1 << 24},
    {"assign", VALUE_SWITCH, AT(measures.assign), .words = {"off", "on"}},
    {"execute", VALUE_SWITCH, AT(measures.execute), .words = {"off", "on"}},
    {"verify", VALUE_SWITCH, AT(measures.verify), .words = {"none", "exec"}},
    {"curves", VALUE_SWITCH, AT(measures.full_curves), .words = {"peaks", "full"}},
};

static bool read_field(struct study *study, const struct field *field, const char *value,
                       struct error *error)
{
    struct arena *arena = study->catalogue.arena;
    void *place = (char *)study + field->offset;
    if (field->kind == VALUE_LIST) {
        if (!*value)
            return fail(error, "an empty %s", field->name);
        array_push(arena, (string_array *)place, value);
        return import_options_check(&study->import, error);
    }
    if (field->kind == VALUE_SWITCH) {
        uint32_t row = names_find(NAMES_OF(field->words),
                                  arena_printf(arena, "%s setting", field->name), value, error);
        *(bool *)place = row == 1;
        return row != NONE;
    }
    uint64_t number = 0;
    if (!parse_unsigned(value, field->least, field->most, &number))
        return fail(error, "%s takes a whole number from %u to %u, not '%s'", field->name,
                    field->least, field->most, value);
    *(uint32_t *)place = (uint32_t)number;
    return true;
}

static bool read_axis(struct study *study, enum axis axis, struct study_setting setting,
                      struct error *error)
{
    struct arena *arena = study->catalogue.arena;
    string_array values = {};
    if (!(axis == AXIS_STRATEGY ? expand_strategies : expand_values)(arena, setting.value, &values,
                                                                     error))
        return false;
    for (uint32_t i = 0; i < values.count; i++) {
        struct configuration sample = {};
        setting.value = values.items[i];
        if (!configuration_set(&study->catalogue, &sample, axis, setting.value, error))
            return false;
        if (axis == AXIS_VALUE_NUMBERING)
            study->import.no_value_numbering = !sample.value_numbering;
        array_push(arena, &study->axes[axis], setting);
    }
    return axis != AXIS_VALUE_NUMBERING || study->axes[axis].count == 1 ||
           fail(error, "a run has value numbering on or off; make two runs to have both");
}

static bool read_stages(struct study *study, const char *value, struct error *error)
{
    string_array stages = text_split(study->catalogue.arena, value, ", ");
    for (uint32_t i = 0; i < stages.count; i++) {
        const char *stage = stage_named(stages.items[i], error);
        if (!stage)
            return false;
        array_push(study->catalogue.arena, &study->filters.stages, stage);
        /* A lone stage is also that of GLSL which names none. */
        study->import.stage = study->filters.stages.count == 1 ? stage : nullptr;
    }
    return true;
}

static bool read_setting(struct study *study, const struct study_setting *setting,
                         struct error *error)
{
    const char *name = setting->name, *value = setting->value;
    uint32_t row = names_find(NAMES_IN(fields, COUNT_OF(fields), name), "key", name, nullptr);
    if (row != NONE)
        return read_field(study, &fields[row], value, error);
    row = names_find(NAMES_IN(axis_columns, AXIS_COUNT, option), "axis", name, nullptr);
    if (row != NONE)
        return read_axis(study, (enum axis)row, *setting, error);
    if (strcmp(name, "stage") == 0)
        return read_stages(study, value, error);
    double *seconds = &study->measures.seconds;
    if (!strcmp(name, "timeout") &&
        !(parse_real(value, seconds) && *seconds >= 1e-3 && *seconds <= MAX_SECONDS))
        return fail(error, "timeout takes seconds from 0.001 to %.0f, not '%s'", MAX_SECONDS,
                    value);
    return true;
}

static bool blame(struct study *study, const struct study_setting *setting, struct error *error)
{
    study->file_at_fault = setting->file || !strcmp(setting->name, "plugin") ||
                           (!strcmp(setting->name, "target") && strpbrk(setting->value, "./"));
    return fail_at(error, setting->file, setting->line, "%s", error->message);
}

static bool check_verifiable(struct study *study, struct error *error)
{
    const setting_array *wide = &study->axes[AXIS_WIDE];
    for (uint32_t i = 0; i < wide->count; i++) {
        struct configuration sample = {};
        configuration_set(&study->catalogue, &sample, AXIS_WIDE, wide->items[i].value, error);
        if (sample.split_wide)
            return fail(
                error,
                "splitting wide values makes instructions opaque, so the code cannot be verified");
    }
    return study->measures.assign ||
           fail(error, "verification runs the assigned code, so it needs assignment");
}

bool study_read(struct arena *arena, const setting_array *settings, struct study *study,
                struct error *error)
{
    *study = (struct study){
        .catalogue = catalogue_new(arena),
        .filters = {.max_instructions = UINT32_MAX, .max_pressure = UINT32_MAX, .seed = 1},
        .measures = {.assign = true, .execute = true},
    };
    for (uint32_t i = 0; i < settings->count; i++) {
        const struct study_setting *setting = &settings->items[i];
        if (!strcmp(setting->name, "plugin") &&
            !catalogue_add_plugin(&study->catalogue, setting->value, error))
            return blame(study, setting, error);
    }
    for (uint32_t i = 0; i < settings->count; i++)
        if (!read_setting(study, &settings->items[i], error))
            return blame(study, &settings->items[i], error);
    return !study->measures.verify || check_verifiable(study, error);
}

/* A loaded plugin is there to be measured, so it joins the default strategies. */
static setting_array default_strategy_axis(struct catalogue *catalogue)
{
    setting_array values = {};
    for (const char *const *name = default_strategies; *name; name++)
        array_push(catalogue->arena, &values, (struct study_setting){"strategy", .value = *name});
    for (uint32_t i = 0; i < catalogue->plugins.count; i++)
        array_push(catalogue->arena, &values,
                   (struct study_setting){"strategy",
                                          .value = catalogue->plugins.items[i].strategy->name});
    return values;
}

static setting_array default_regs_axis(struct arena *arena, const struct target *target)
{
    static const uint32_t usual[] = {DEFAULT_BUDGETS};
    id_array steps = target_budgets(arena, target);
    struct ids budgets =
        steps.count ? (struct ids){steps.items, steps.count} : (struct ids){usual, COUNT_OF(usual)};
    setting_array values = {};
    for_each_id (regs, budgets)
        array_push(arena, &values,
                   (struct study_setting){"regs", .value = arena_printf(arena, "%u", regs)});
    return values;
}

/* Appends a copy of `trial` for each distinct value of the axis. */
static bool vary(struct study *study, struct trial trial, enum axis axis, trial_array *varied,
                 struct error *error)
{
    struct arena *arena = study->catalogue.arena;
    struct configuration *configuration = &trial.configuration;
    setting_array values = study->axes[axis];
    if (!values.count && axis == AXIS_STRATEGY)
        values = default_strategy_axis(&study->catalogue);
    if (!values.count && axis == AXIS_REGS)
        values = default_regs_axis(arena, configuration->target);
    if (!values.count)
        array_push(arena, varied, trial);
    struct interner seen = {.arena = arena};
    for (uint32_t i = 0; i < values.count; i++) {
        if (!configuration_set(&study->catalogue, configuration, axis, values.items[i].value,
                               error) ||
            ((axis == AXIS_REGS || axis == AXIS_SCALAR_REGS) &&
             !configuration_fits_target(configuration, error)))
            return blame(study, &values.items[i], error);
        const char *text = configuration_get(arena, configuration, axis);
        uint32_t known = seen.keys.count;
        if (intern(&seen, text, strlen(text)) == known)
            array_push(arena, varied, trial);
    }
    return varied->count <= MAX_CONFIGURATIONS ||
           fail(error, "the axes make over %d configurations", MAX_CONFIGURATIONS);
}

bool study_trials(struct study *study, trial_array *trials, struct error *error)
{
    *trials = (trial_array){};
    array_push(study->catalogue.arena, trials,
               (struct trial){configuration_default(&study->catalogue), study->measures});
    /* From the last, so that cells which share a function are together, and k knows its target. */
    for (uint32_t axis = AXIS_COUNT; axis-- > 0;) {
        trial_array varied = {};
        for (uint32_t i = 0; i < trials->count; i++)
            if (!vary(study, trials->items[i], (enum axis)axis, &varied, error))
                return false;
        *trials = varied;
    }
    bool two_files = false;
    for (uint32_t i = 0; i < trials->count; i++) {
        const struct configuration *configuration = &trials->items[i].configuration;
        two_files |= has_two_files(configuration->target);
        if (configuration->spiller->outside && !llvm_check_fairness(configuration, error))
            return false;
    }
    return two_files || !trials->items[0].configuration.scalar_regs || fail(error, NO_SCALAR_FILE);
}

static void print_each(struct buffer *out, const char *flag, string_array values)
{
    for (uint32_t i = 0; i < values.count; i++) {
        buffer_printf(out, " --%s ", flag);
        buffer_shell_word(out, values.items[i]);
    }
}

const char *import_flags(struct arena *arena, const struct import_options *options)
{
    struct buffer out = {.arena = arena};
    print_each(&out, "define", options->defines);
    print_each(&out, "include", options->include_folders);
    print_each(&out, "constant", options->constants);
    if (options->stage)
        buffer_printf(&out, " --stage %s", options->stage);
    return buffer_bytes(&out).data;
}

void trial_print_flags(struct buffer *out, const struct trial *trial)
{
    configuration_print_flags(out, &trial->configuration);
    if (trial->measures.verify)
        buffer_puts(out, " --verify exec");
    if (trial->measures.seconds > 0)
        buffer_printf(out, " --timeout %.15g", trial->measures.seconds);
    if (trial->measures.megabytes)
        buffer_printf(out, " --memory %u", trial->measures.megabytes);
}
