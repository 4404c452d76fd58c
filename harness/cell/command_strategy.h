/* `exec:COMMAND`: a shell command that reads a function as .sir and prints it with edits. */
#ifndef HARNESS_CELL_COMMAND_STRATEGY_H
#define HARNESS_CELL_COMMAND_STRATEGY_H

#include "harness/cell/attempt.h"

/* A hash of the files that the command's words name, its program among them. */
const char *command_strategy_code(struct arena *arena, const char *command, struct error *error);

enum cell_status command_strategy_attempt(const struct trial *trial, const struct request *request,
                                          struct attempt *attempt, struct error *error);

#endif
