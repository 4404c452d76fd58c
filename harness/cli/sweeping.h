/* What the commands that measure cells share: settings, workers and the progress line. */
#ifndef HARNESS_CLI_SWEEPING_H
#define HARNESS_CLI_SWEEPING_H

#include "harness/cli/command.h"
#include "harness/sweep/progress.h"
#include "harness/sweep/study.h"

#define TIMEOUT_FLAG \
    "timeout", 0, "SECONDS", "the limit of a strategy (default: 60 + 2 x its `seconds`)"
#define MEMORY_FLAG "memory", 0, "MB", "the most that a plugin or command may use (default: 2048)"

/* --jobs, --timeout, --memory */
extern const struct flag worker_flags[];

/* Each flag as a setting; --no-NAME is NAME = off. */
setting_array settings_from_flags(const struct arguments *arguments);
/* Those, and each operand as a path. */
setting_array settings_with_paths(const struct arguments *arguments);

bool flag_jobs(const struct arguments *arguments, uint32_t *jobs, struct error *error);

/* It shows a line on standard error if that is a terminal. */
struct progress terminal_progress(void);

/* After a study was refused: a fault in a file is bad input, and one in a flag is wrong usage. */
static inline enum exit_status status_of_refusal(const struct study *study)
{
    return study->file_at_fault ? EXIT_FAILED : EXIT_USAGE;
}

static inline const char *plural(uint64_t count)
{
    return count == 1 ? "" : "s";
}

#endif
