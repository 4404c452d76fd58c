#include "harness/cell/configuration.h"

#include "util/embedded.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

constexpr int DEFAULT_SECONDS = 60;

const char *const schedule_names[SCHEDULE_COUNT] = {"source",
                                                    "pressure",
                                                    "search",
                                                    "search-no-sink",
                                                    "search-no-lists",
                                                    "search-no-bisect",
                                                    "search-no-recompute",
                                                    "search-no-hoist",
                                                    "search-no-moves"};
static const char *const frequency_source_names[FREQUENCY_SOURCE_COUNT] = {"estimate", "profile"};
static const char *const switch_names[] = {"off", "on"};
static const char *const wide_names[] = {"whole", "split"};

struct configuration configuration_default(struct catalogue *catalogue)
{
    struct error unused;
    return (struct configuration){
        .spiller = catalogue_spiller(catalogue, default_strategies[0], &unused),
        .target = catalogue_target(catalogue, "generic", &unused),
        .schedule = SCHEDULE_PRESSURE,
        .remat = REMAT_CONST,
        .value_numbering = true,
    };
}

static bool set_budget(struct arena *arena, struct configuration *configuration, const char *text,
                       struct error *error)
{
    uint64_t regs = 0;
    double percent = 0;
    bool valid = text_ends_with(text, "%")
                     ? parse_real(arena_substring(arena, text, strlen(text) - 1), &percent) &&
                           percent > 0 && percent <= 100
                     : parse_unsigned(text, 1, MAX_REGS, &regs);
    configuration->regs = (uint32_t)regs;
    configuration->percent = percent;
    return valid || fail(error,
                         "regs takes a whole number from 1 to %d, or a share of the pressure such "
                         "as 50%%, not '%s'",
                         MAX_REGS, text);
}

static bool set_scalar_budget(struct configuration *configuration, const char *text,
                              struct error *error)
{
    uint64_t regs = 0;
    bool valid = !strcasecmp(text, ALL_REGS) || parse_unsigned(text, 1, MAX_REGS, &regs);
    configuration->scalar_regs = (uint32_t)regs;
    return valid || fail(error, "scalar-regs takes a whole number from 1 to %d, or all, not '%s'",
                         MAX_REGS, text);
}

uint32_t scalar_regs_of(const struct configuration *configuration)
{
    uint32_t all = configuration->target->scalars.budget;
    return all && configuration->scalar_regs ? configuration->scalar_regs : all;
}

bool configuration_fits_target(const struct configuration *configuration, struct error *error)
{
    const struct target *target = configuration->target;
    if (configuration->split_wide && has_two_files(target))
        return fail(error,
                    "splitting wide values makes instructions opaque, so %s could not tell its "
                    "scalars from its vectors",
                    target->name);
    return target_allows(target, configuration->regs, error) &&
           (scalar_regs_of(configuration) <= target->scalars.budget ||
            fail(error, "%u scalar registers are more than the %u that %s has",
                 configuration->scalar_regs, target->scalars.budget, target->name));
}

bool configuration_set(struct catalogue *catalogue, struct configuration *configuration,
                       enum axis axis, const char *text, struct error *error)
{
    uint32_t row = NONE;
    switch (axis) {
    case AXIS_STRATEGY:
        configuration->spiller = catalogue_spiller(catalogue, text, error);
        return configuration->spiller != nullptr;
    case AXIS_REGS:
        return set_budget(catalogue->arena, configuration, text, error);
    case AXIS_SCALAR_REGS:
        return set_scalar_budget(configuration, text, error);
    case AXIS_TARGET:
        configuration->target = catalogue_target(catalogue, text, error);
        return configuration->target != nullptr;
    case AXIS_SCHEDULE:
        row = names_find(NAMES_OF(schedule_names), "schedule", text, error);
        configuration->schedule = (enum schedule)row;
        break;
    case AXIS_REMAT:
        row = names_find(NAMES_OF(remat_level_names), "remat level", text, error);
        configuration->remat = (enum remat_level)row;
        break;
    case AXIS_FREQ:
        row = names_find(NAMES_OF(frequency_source_names), "frequency source", text, error);
        configuration->frequency = (enum frequency_source)row;
        break;
    case AXIS_VALUE_NUMBERING:
        row = names_find(NAMES_OF(switch_names), "value-numbering setting", text, error);
        configuration->value_numbering = row == 1;
        break;
    default:
        row = names_find(NAMES_OF(wide_names), "wide setting", text, error);
        configuration->split_wide = row == 1;
    }
    return row != NONE;
}

const char *configuration_get(struct arena *arena, const struct configuration *configuration,
                              enum axis axis)
{
    if (axis == AXIS_REGS)
        return configuration->percent > 0 ? arena_printf(arena, "%.10g%%", configuration->percent)
                                          : arena_printf(arena, "%u", configuration->regs);
    if (axis == AXIS_SCALAR_REGS)
        return scalar_regs_of(configuration) == configuration->target->scalars.budget
                   ? ALL_REGS
                   : arena_printf(arena, "%u", configuration->scalar_regs);
    const char *texts[AXIS_COUNT] = {
        [AXIS_STRATEGY] = configuration->spiller->choice.name,
        [AXIS_TARGET] = configuration->target->name,
        [AXIS_SCHEDULE] = schedule_names[configuration->schedule],
        [AXIS_REMAT] = remat_level_names[configuration->remat],
        [AXIS_FREQ] = frequency_source_names[configuration->frequency],
        [AXIS_VALUE_NUMBERING] = switch_names[configuration->value_numbering],
        [AXIS_WIDE] = wide_names[configuration->split_wide],
    };
    return texts[axis];
}

void configuration_print_flags(struct buffer *out, const struct configuration *configuration)
{
    struct catalogue catalogue = catalogue_new(out->arena);
    struct configuration initial = configuration_default(&catalogue);
    if (configuration->spiller->plugin) {
        buffer_puts(out, " --plugin ");
        buffer_shell_word(out, configuration->spiller->plugin);
    }
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++) {
        const char *text = configuration_get(out->arena, configuration, axis);
        if (axis != AXIS_STRATEGY && !strcmp(text, configuration_get(out->arena, &initial, axis)))
            continue;
        buffer_printf(out, " --%s ", axis_columns[axis].option);
        buffer_shell_word(out, text);
    }
}

double trial_seconds(const struct trial *trial)
{
    if (trial->measures.seconds > 0)
        return trial->measures.seconds;
    double own = spiller_own_seconds(trial->configuration.spiller);
    return MIN(DEFAULT_SECONDS + 2 * own, MAX_SECONDS);
}

static const char *measurement_text(struct arena *arena, const struct trial *trial)
{
    const struct measures *measures = &trial->measures;
    struct buffer text = {.arena = arena};
    buffer_printf(&text, "assign=%d execute=%d verify=%d full-curves=%d repeat=%u",
                  measures->assign, measures->execute, measures->verify, measures->full_curves,
                  MAX(measures->repeat, 1));
    /* A strategy that watches the clock answers differently under another limit. */
    if (measures->seconds > 0 && spiller_own_seconds(trial->configuration.spiller) > 0) {
        buffer_puts(&text, " timeout=");
        buffer_real(&text, measures->seconds);
    }
    return text.data;
}

static double measurement_field(const char *text, const char *field)
{
    const char *found = strstr(text, field);
    return found ? strtod(found + strlen(field), nullptr) : 0;
}

struct stored_configuration trial_to_stored(struct arena *arena, const struct trial *trial)
{
    const struct configuration *configuration = &trial->configuration;
    struct stored_configuration stored = {
        .target_text = configuration->target->text.data,
        .measurement = measurement_text(arena, trial),
        .code = cell_code_hash,
        .strategy_code = configuration->spiller->code,
        .outside = configuration->spiller->outside,
    };
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        stored.axes[axis] = configuration_get(arena, configuration, axis);
    return stored;
}

bool trial_from_stored(struct catalogue *catalogue, const struct stored_configuration *stored,
                       struct trial *trial, struct error *error)
{
    const char *strategy = stored->axes[AXIS_STRATEGY], *text = stored->measurement;
    if (stored->outside)
        return fail(error, "%s is a peer, which only the peers command measures", strategy);
    if (is_command_strategy(strategy) && !catalogue_holds(catalogue, strategy))
        return fail(error, "%s is a command, which runs only if --strategy names it", strategy);
    struct target *target = arena_new(catalogue->arena, struct target, 1);
    const char *target_text = arena_string(catalogue->arena, stored->target_text);
    if (!target_parse(catalogue->arena, arena_string(catalogue->arena, stored->axes[AXIS_TARGET]),
                      (struct bytes){target_text, strlen(target_text)}, target, error))
        return false;
    trial->configuration = (struct configuration){.target = target};
    trial->measures.assign = measurement_field(text, "assign=") != 0;
    trial->measures.execute = measurement_field(text, "execute=") != 0;
    trial->measures.verify = measurement_field(text, "verify=") != 0;
    trial->measures.full_curves = measurement_field(text, "full-curves=") != 0;
    if (trial->measures.seconds == 0)
        trial->measures.seconds = measurement_field(text, "timeout=");
    for (enum axis axis = 0; axis < AXIS_COUNT; axis++)
        if (axis != AXIS_TARGET &&
            !configuration_set(catalogue, &trial->configuration, axis, stored->axes[axis], error))
            return axis == AXIS_STRATEGY && *stored->strategy_code
                       ? fail(error, "%s came from a plugin; load it with --plugin", strategy)
                       : false;
    return true;
}
