#include "harness/cli/sweeping.h"

#include "harness/workers/pool.h"
#include "util/clock.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

constexpr int MAX_JOBS = 1000;

const struct flag worker_flags[] = {
    {"jobs", 'j', "N", "worker processes (default: one for each core)"},
    {TIMEOUT_FLAG},
    {MEMORY_FLAG},
    {},
};

setting_array settings_from_flags(const struct arguments *arguments)
{
    setting_array settings = {};
    for (uint32_t i = 0; i < arguments->flags.count; i++) {
        const struct given_flag *flag = &arguments->flags.items[i];
        struct study_setting setting = {.name = flag->name, .value = flag->value};
        if (strncmp(flag->name, "no-", 3) == 0)
            setting = (struct study_setting){.name = flag->name + 3, .value = "off"};
        array_push(arguments->arena, &settings, setting);
    }
    return settings;
}

setting_array settings_with_paths(const struct arguments *arguments)
{
    setting_array settings = settings_from_flags(arguments);
    for (uint32_t i = 0; i < arguments->operands.count; i++)
        array_push(arguments->arena, &settings,
                   (struct study_setting){.name = "path", .value = arguments->operands.items[i]});
    return settings;
}

bool flag_jobs(const struct arguments *arguments, uint32_t *jobs, struct error *error)
{
    *jobs = MIN(available_cores(), (uint32_t)MAX_JOBS);
    return flag_unsigned(arguments, "jobs", 1, MAX_JOBS, jobs, error);
}

static void show_progress(const struct progress *progress)
{
    fputs("\r\033[K", stderr);
    if (progress->done < progress->total)
        fprintf(stderr, "%" PRIu64 " of %" PRIu64 " %s, %" PRIu64 " s", progress->done,
                progress->total, progress->things, (wall_ns() - progress->started_ns) / 1000000000);
}

struct progress terminal_progress(void)
{
    return (struct progress){.show = isatty(STDERR_FILENO) ? show_progress : nullptr};
}
