#include "harness/cli/command.h"

/* In the order of the help. */
/* clang-format off */
#define COMMANDS(X) \
    X(run) X(report) X(plot) X(table) X(compare) X(export) X(import) X(spill) X(check) \
    X(explain) X(exec) X(reduce) X(list) X(extract) X(generate) X(peers) X(calibrate) X(merge) \
    X(reproduce)
/* clang-format on */

#define X(name) extern const struct command name##_command;
COMMANDS(X)
#undef X

#define X(name) &name##_command,
const struct command *const all_commands[] = {COMMANDS(X) nullptr};
#undef X
