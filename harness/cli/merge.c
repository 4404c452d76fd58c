#include "results/merge.h"
#include "harness/cli/reporting.h"

#include <stdio.h>

/* The sources that can be merged. The others are reported. */
static string_array readable_sources(const struct arguments *arguments, bool *all)
{
    string_array sources = {};
    for (uint32_t i = 1; i < arguments->operands.count; i++) {
        const char *path = arguments->operands.items[i];
        struct error error;
        struct store *store = store_open(path, STORE_READ, &error);
        if (!store)
            print_error(&error);
        else if (!same_file(path, arguments->operands.items[0]))
            array_push(arguments->arena, &sources, path);
        *all &= store != nullptr;
        store_close(store);
    }
    return sources;
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    bool all = true;
    string_array sources = readable_sources(arguments, &all), gaps = {};
    if (!all && !sources.count)
        return EXIT_FAILED;
    const char *path = arguments->operands.items[0];
    struct store *store = store_open(path, STORE_WRITE, error);
    bool merged = store && store_merge(store, sources, error) &&
                  store_missing_shards(store, arguments->arena, 0, &gaps, error);
    store_close(store);
    if (!merged)
        return EXIT_FAILED;
    printf("Merged %u of %u into %s.\n", sources.count, arguments->operands.count - 1, path);
    for (uint32_t i = 0; i < gaps.count; i++) {
        struct error gap;
        error_set(&gap, path, 0, "%s", gaps.items[i]);
        print_error(&gap);
    }
    return all && !gaps.count ? EXIT_OK : EXIT_FAILED;
}

const struct command merge_command = {
    .name = "merge",
    .operands = "OUT.db IN.db...",
    .least_operands = 2,
    .most_operands = NONE,
    .summary = "Join databases, such as the shards of one sweep",
    .details =
        "OUT.db is created or added to. Where a shard is missing, the others are merged and\n"
        "the exit status is 1. Runs count as later in the order in which they are merged, and\n"
        "`report --all` shows the cells of all of them.",
    .example = "merge study.db shard-1.db shard-2.db shard-3.db",
    .run = run,
};
