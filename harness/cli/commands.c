#include "harness/cli/command.h"

/* In the order of the help. */
#define COMMANDS(X)                                                                                \
    X(run)                                                                                         \
    X(report) X(plot) X(table) X(compare) X(export) X(import) X(spill) X(check) X(explain) X(exec) \
        X(reduce) X(list) X(extract) X(generate) X(peers) X(merge) X(reproduce)

#define X(name) extern const struct command name##_command __attribute__((weak));
COMMANDS(X)
#undef X

const struct command *const *all_commands(struct arena *arena)
{
#define X(name) &name##_command,
    const struct command *rows[] = {COMMANDS(X)};
#undef X
    const struct command **present = arena_new(arena, const struct command *, COUNT_OF(rows) + 1);
    for (size_t row = 0, count = 0; row < COUNT_OF(rows); row++)
        if (rows[row])
            present[count++] = rows[row];
    return present;
}
