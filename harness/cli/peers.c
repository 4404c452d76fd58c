#include "harness/cli/subject.h"
#include "harness/cli/sweeping.h"
#include "harness/peers/llvm.h"

extern const struct command run_command;

static const struct flag flags[] = {
    {"db", 0, "FILE", "the database (default: " DEFAULT_DATABASE ")"},
    {"force", 0, nullptr, "measure again what the database has"},
    {"repeat", 0, "N", "store the least CPU time of N runs"},
    {},
};

static const struct given_flag defaults[] = {
    {"strategy",
     "braun-hack, hack-thesis, linear-scan, linear-split, colouring, everywhere, priced"},
    {"regs", "16,24"},
    {"wide", "split"},
    {"remat", "none"},
};

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    if (!llvm_version(arguments->arena, error))
        return EXIT_FAILED;
    struct arguments completed = *arguments;
    for (uint32_t row = 0; row < COUNT_OF(defaults); row++)
        if (!flag_value(arguments, defaults[row].name))
            array_push(arguments->arena, &completed.flags, defaults[row]);
    array_push(arguments->arena, &completed.flags, (struct given_flag){"strategy", LLVM_STRATEGY});
    return run_command.run(&completed, error);
}

const struct command peers_command = {
    .name = "peers",
    .operands = "[PATH...]",
    .most_operands = UINT32_MAX,
    .summary = "Measure LLVM's greedy allocator beside our strategies, on the same functions",
    .details = "This is `run` with the strategy " LLVM_STRATEGY
               " added, which needs llc-14. The defaults\n"
               "are those under which the comparison is fair: --wide split, --remat none and "
               "--regs 16,24\n"
               "(at most 28). With no --strategy, the six classic heuristics run.",
    .example = "peers shaders/ --strategy braun-hack --strategy optimal --regs 24",
    .flags = {configuration_flags, flags, worker_flags},
    .run = run,
};
