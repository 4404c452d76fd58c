#include "strategies/table.h"

#include "util/text.h"

#include <math.h>
#include <string.h>

#define STRATEGIES(X) \
    X(braun_hack)     \
    X(hack_thesis) X(linear_scan) X(everywhere) X(linear_split) X(colouring) X(priced) X(optimal)

#define X(name) extern const struct strategy name##_strategy;
STRATEGIES(X)
#undef X

strategy_table builtin_strategies(struct arena *arena)
{
    strategy_table table = {};
#define X(name) array_push(arena, &table, &name##_strategy);
    STRATEGIES(X)
#undef X
    return table;
}

static bool parse_value(struct arena *arena, const struct strategy_option *option, const char *text,
                        double *value, struct error *error)
{
    if (option->type == OPTION_CHOICE) {
        string_array choices = text_split(arena, option->choices, " ");
        uint32_t choice = names_find(names_listed(choices), option->name, text, error);
        *value = choice;
        return choice != NONE;
    }
    bool whole = option->type == OPTION_INTEGER;
    if (!parse_real(text, value) || *value < option->least || *value > option->most ||
        (whole && *value != floor(*value)))
        return fail(error, "%s takes a %snumber from %.15g to %.15g, not '%s'", option->name,
                    whole ? "whole " : "", option->least, option->most, text);
    return true;
}

static bool parse_settings(struct arena *arena, const char *text, struct strategy_choice *choice,
                           struct error *error)
{
    const struct strategy *strategy = choice->strategy;
    bool given[MAX_OPTIONS] = {};
    string_array settings = text_split(arena, text, ",");
    if (settings.count && !strategy->option_count)
        return fail(error, "it has no options");
    for (uint32_t at = 0; at < settings.count; at++) {
        string_array sides = text_split(arena, settings.items[at], "=");
        if (sides.count != 2)
            return fail(error, "expected option=value, not '%s'", settings.items[at]);
        uint32_t row = names_find(NAMES_IN(strategy->options, strategy->option_count, name),
                                  "option", sides.items[0], error);
        if (row == NONE || !parse_value(arena, &strategy->options[row], sides.items[1],
                                        &choice->options[row], error))
            return false;
        if (given[row])
            return fail(error, "%s is given twice", strategy->options[row].name);
        given[row] = true;
    }
    return true;
}

static const char *canonical_name(struct arena *arena, const struct strategy_choice *choice,
                                  const double *defaults)
{
    const struct strategy *strategy = choice->strategy;
    string_array settings = {};
    for (uint32_t row = 0; row < strategy->option_count; row++) {
        const struct strategy_option *option = &strategy->options[row];
        if (choice->options[row] == defaults[row])
            continue;
        struct buffer setting = {.arena = arena};
        buffer_printf(&setting, "%s=", option->name);
        if (option->type == OPTION_CHOICE)
            buffer_puts(
                &setting,
                text_split(arena, option->choices, " ").items[(size_t)choice->options[row]]);
        else
            buffer_real(&setting, choice->options[row] + 0.0); /* no negative zero */
        array_push(arena, &settings, setting.data);
    }
    sort_strings(settings);
    const char *name = strategy->name;
    for (uint32_t at = 0; at < settings.count; at++)
        name = arena_printf(arena, "%s%c%s", name, at ? ',' : ':', settings.items[at]);
    return name;
}

bool strategy_parse(struct arena *arena, const strategy_table *table, const char *text,
                    struct strategy_choice *choice, struct error *error)
{
    size_t length = strcspn(text, ":");
    string_array names = {}, wanted = text_split(arena, arena_substring(arena, text, length), "");
    for (uint32_t row = 0; row < table->count; row++)
        array_push(arena, &names, table->items[row]->name);
    uint32_t row =
        names_find(names_listed(names), "strategy", wanted.count ? wanted.items[0] : "", error);
    if (row == NONE)
        return false;
    const struct strategy *strategy = table->items[row];
    *choice = (struct strategy_choice){.strategy = strategy};
    double defaults[MAX_OPTIONS] = {};
    bool ok = true;
    for (uint32_t at = 0; ok && at < strategy->option_count; at++)
        ok = parse_value(arena, &strategy->options[at], strategy->options[at].initial,
                         &defaults[at], error);
    memcpy(choice->options, defaults, sizeof defaults);
    if (!ok || !parse_settings(arena, text[length] ? text + length + 1 : "", choice, error))
        return fail(error, "strategy %s: %s", strategy->name, error->message);
    choice->name = canonical_name(arena, choice, defaults);
    return true;
}

bool strategy_run(const struct strategy_choice *choice, const struct request *request,
                  struct answer *answer, struct error *error)
{
    const struct function *f = request->function;
    struct request chosen = *request;
    memcpy(chosen.options, choice->options, sizeof chosen.options);
    *answer = (struct answer){.plan = plan_new(request->arena, f)};
    if (!choice->strategy->run(&chosen, answer, error))
        return false;
    for (uint32_t at = 0; at < answer->plan.edits.count; at++)
        if (answer->plan.edits.items[at].before >= f->instruction_count)
            return fail(error, "an edit stands before instruction %u, and there are only %u",
                        answer->plan.edits.items[at].before, f->instruction_count);
    plan_sort(&answer->plan, f, false);
    return true;
}

bool strategy_run_builtin(const char *text, const struct request *request, struct answer *answer,
                          struct error *error)
{
    strategy_table table = builtin_strategies(request->arena);
    struct strategy_choice choice;
    return strategy_parse(request->arena, &table, text, &choice, error) &&
           strategy_run(&choice, request, answer, error);
}
