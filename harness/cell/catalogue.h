/* The strategies and targets that a command can name, each loaded once. */
#ifndef HARNESS_CELL_CATALOGUE_H
#define HARNESS_CELL_CATALOGUE_H

#include "ir/target.h"
#include "strategies/table.h"
#include "util/interner.h"

/* A strategy with its options, from any of the places that one can come from. */
struct spiller {
    struct strategy_choice choice; /* of `exec:COMMAND`, only the name is set */
    const char *plugin;            /* the shared object that it came from, or nullptr */
    const char *command;           /* of `exec:COMMAND`, or nullptr */
    const char *code;              /* a hash of the plugin or of the command's files, or "" */
    bool outside; /* LLVM, which gives no plan: only the name is set, and `code` is its version */
};

struct plugin {
    const struct strategy *strategy;
    const char *path, *code;
};

struct catalogue {
    struct arena *arena; /* holds all that the catalogue gives out */
    strategy_table strategies;
    ARRAY(struct plugin) plugins;
    struct interner spiller_texts;
    ARRAY(const struct spiller *) spillers; /* beside `spiller_texts` */
    ARRAY(const struct target *) targets;
};

/* What a sweep runs when it is given no strategy. It ends in nullptr. */
extern const char *const default_strategies[];

struct catalogue catalogue_new(struct arena *arena);

/* Adds the strategy that a shared object defines as `spillbench_strategy`. */
bool catalogue_add_plugin(struct catalogue *catalogue, const char *path, struct error *error);

/* `text` is `name`, `name:option=value,...` or `exec:COMMAND`. */
const struct spiller *catalogue_spiller(struct catalogue *catalogue, const char *text,
                                        struct error *error);
/* Whether catalogue_spiller has accepted this very text. */
bool catalogue_holds(const struct catalogue *catalogue, const char *text);
const struct target *catalogue_target(struct catalogue *catalogue, const char *name,
                                      struct error *error);

bool is_command_strategy(const char *text);

/* The limit that a strategy sets itself by an option `seconds`, in which 0 stands for infinity.
 * Without that option it is 0. */
double spiller_own_seconds(const struct spiller *spiller);

#endif
