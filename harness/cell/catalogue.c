#include "harness/cell/catalogue.h"

#include "harness/cell/command_strategy.h"
#include "harness/cell/plugin.h"
#include "harness/peers/llvm.h"

#include <math.h>
#include <string.h>
#include <strings.h>

#define COMMAND_PREFIX "exec:"

const char *const default_strategies[] = {"braun-hack", "hack-thesis", "linear-scan",
                                          "everywhere", "priced",      nullptr};

struct catalogue catalogue_new(struct arena *arena)
{
    return (struct catalogue){
        .arena = arena, .strategies = builtin_strategies(arena), .spiller_texts = {.arena = arena}};
}

bool catalogue_add_plugin(struct catalogue *catalogue, const char *path, struct error *error)
{
    struct plugin plugin;
    if (!plugin_load(catalogue->arena, path, &plugin, error))
        return false;
    for (uint32_t row = 0; row < catalogue->strategies.count; row++) {
        const struct strategy *known = catalogue->strategies.items[row];
        if (known == plugin.strategy)
            return true;
        if (strcasecmp(known->name, plugin.strategy->name) == 0)
            return fail_at(error, path, 0, "there is a strategy named %s already", known->name);
    }
    array_push(catalogue->arena, &catalogue->strategies, plugin.strategy);
    array_push(catalogue->arena, &catalogue->plugins, plugin);
    return true;
}

bool is_command_strategy(const char *text)
{
    return strncmp(text, COMMAND_PREFIX, strlen(COMMAND_PREFIX)) == 0;
}

static bool parse_spiller(struct catalogue *catalogue, const char *text, struct spiller *spiller,
                          struct error *error)
{
    struct arena *arena = catalogue->arena;
    if (is_command_strategy(text)) {
        spiller->choice.name = arena_string(arena, text);
        spiller->command = spiller->choice.name + strlen(COMMAND_PREFIX);
        spiller->code = command_strategy_code(arena, spiller->command, error);
        return spiller->code != nullptr;
    }
    if (strcasecmp(text, LLVM_STRATEGY) == 0) {
        spiller->choice.name = LLVM_STRATEGY;
        spiller->outside = true;
        spiller->code = llvm_version(arena, error);
        return spiller->code != nullptr;
    }
    if (!strategy_parse(arena, &catalogue->strategies, text, &spiller->choice, error))
        return false;
    spiller->code = "";
    for (uint32_t i = 0; i < catalogue->plugins.count; i++) {
        if (catalogue->plugins.items[i].strategy == spiller->choice.strategy) {
            spiller->plugin = catalogue->plugins.items[i].path;
            spiller->code = catalogue->plugins.items[i].code;
        }
    }
    return true;
}

bool catalogue_holds(const struct catalogue *catalogue, const char *text)
{
    return interner_find(&catalogue->spiller_texts, text, strlen(text)) != NONE;
}

const struct spiller *catalogue_spiller(struct catalogue *catalogue, const char *text,
                                        struct error *error)
{
    if (!catalogue_holds(catalogue, text)) {
        struct spiller *spiller = arena_new(catalogue->arena, struct spiller, 1);
        if (!parse_spiller(catalogue, text, spiller, error))
            return nullptr;
        array_push(catalogue->arena, &catalogue->spillers, spiller);
    }
    return catalogue->spillers.items[intern(&catalogue->spiller_texts, text, strlen(text))];
}

const struct target *catalogue_target(struct catalogue *catalogue, const char *name,
                                      struct error *error)
{
    for (uint32_t i = 0; i < catalogue->targets.count; i++)
        if (strcmp(catalogue->targets.items[i]->name, name) == 0)
            return catalogue->targets.items[i];
    struct target *target = arena_new(catalogue->arena, struct target, 1);
    if (!target_load(catalogue->arena, name, target, error))
        return nullptr;
    array_push(catalogue->arena, &catalogue->targets, target);
    return target;
}

double spiller_own_seconds(const struct spiller *spiller)
{
    const struct strategy *strategy = spiller->choice.strategy;
    for (uint32_t row = 0; strategy && row < strategy->option_count; row++)
        if (strcmp(strategy->options[row].name, "seconds") == 0)
            return spiller->choice.options[row] > 0 ? spiller->choice.options[row] : INFINITY;
    return 0;
}
