/* Strategies from shared objects. Each cell of one runs in a process of its own, from which only
 * the plan comes back, so that nothing it does reaches the checker or another cell. */
#ifndef HARNESS_CELL_PLUGIN_H
#define HARNESS_CELL_PLUGIN_H

#include "harness/cell/attempt.h"

/* Refuses another interface version and a malformed struct. The object stays loaded. */
bool plugin_load(struct arena *arena, const char *path, struct plugin *plugin, struct error *error);

enum cell_status plugin_attempt(const struct trial *trial, const struct request *request,
                                struct attempt *attempt, struct error *error);

#endif
