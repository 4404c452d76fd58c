/* The plugin table, and strategies as users name them: `name` or `name:option=value,...`. */
#ifndef STRATEGIES_TABLE_H
#define STRATEGIES_TABLE_H

#include "strategies/strategy.h"

typedef ARRAY(const struct strategy *) strategy_table;

/* The built-in strategies. The caller may append plugins. */
strategy_table builtin_strategies(struct arena *arena);

struct strategy_choice {
    const struct strategy *strategy;
    double options[MAX_OPTIONS];
    const char *name; /* canonical: options sorted, defaults left out */
};

bool strategy_parse(struct arena *arena, const strategy_table *table, const char *text,
                    struct strategy_choice *choice, struct error *error);

/* Runs the choice on `request`, whose own options are ignored, and sorts the plan. */
bool strategy_run(const struct strategy_choice *choice, const struct request *request,
                  struct answer *answer, struct error *error);

/* For one strategy that starts from another's plan: strategy_run on a built-in one, by name. */
bool strategy_run_builtin(const char *text, const struct request *request, struct answer *answer,
                          struct error *error);

#endif
