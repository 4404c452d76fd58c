#include "corpus/tools.h"

#include "corpus/limits.h"

#include <byteswap.h>
#include <ctype.h>
#include <signal.h>
#include <spirv/unified1/spirv.h>
#include <stdio.h>
#include <string.h>

#define CONSTANT_PASSES "--freeze-spec-const --fold-spec-const-op-composite"

/* Unrolling is left to clean_up(), which has limits and is ten times as fast. It also takes the
 * arrays that are too long for scalar replacement. */
static const char PASSES[] = CONSTANT_PASSES
    " --eliminate-dead-branches --merge-return "
    "--inline-entry-points-exhaustive --eliminate-dead-functions --private-to-local "
    "--scalar-replacement=4096 --ssa-rewrite --ccp --eliminate-dead-branches "
    "--simplify-instructions --scalar-replacement=4096 --ssa-rewrite --vector-dce "
    "--eliminate-dead-code-aggressive --merge-blocks --scalar-replacement=4096 "
    "--convert-local-access-chains --eliminate-dead-code-aggressive --ssa-rewrite "
    "--simplify-instructions --eliminate-dead-code-aggressive";

/* Which layouts are allowed depends on the device, and makes no difference to the import. */
#define ANY_LAYOUT "--skip-block-layout"

/* Capabilities that real modules have and SPIRV-Tools 2023.1 does not know. */
static const struct {
    const char *complaint, *feature;
} NEWER_FEATURES[] = {
    {"capability operand: 6022", "cooperative matrices"},
    {"capability operand: 5116", "bfloat16"},
};

bool failure_because(struct failure *failure, const char *kind, const char *detail)
{
    char *cause = failure->cause;
    size_t room = sizeof failure->cause - 1;
    snprintf(cause, room, "%s%s", kind, detail ? ": " : "");
    size_t size = strlen(cause);
    for (const char *at = detail; at && *at && *at != '\n' && size < room; at++) {
        bool starts_word = at == detail || !isalnum((unsigned char)at[-1]);
        const char *closing = *at == '\'' && starts_word ? strchr(at + 1, '\'') : nullptr;
        if (closing) {
            at = closing;
        } else if (starts_word && isdigit((unsigned char)*at)) {
            at += strspn(at, "0123456789") - 1;
            cause[size++] = 'N';
        } else if (!strchr(" :", *at) || cause[size - 1] != ' ') {
            cause[size++] = *at;
        }
    }
    while (size && strchr(" .:", cause[size - 1]))
        size--;
    cause[size] = '\0';
    return false;
}

bool tool_run(struct arena *arena, const char *name, struct process *process,
              struct failure *failure)
{
    const char *tool = process->argv[0];
    struct error *error = &failure->error;
    process->seconds = MAX_TOOL_SECONDS;
    process->megabytes = MAX_TOOL_MEGABYTES;
    if (!process_run(arena, process, error)) {
        error_set(error, name, 0, "%s", error->message);
        failure->transient = true;
        return failure_because(failure, "cannot run", tool);
    }
    if (process->timed_out) {
        error_set(error, name, 0, "%s took over %d seconds", tool, MAX_TOOL_SECONDS);
        failure->transient = true;
        return failure_because(failure, "out of time", tool);
    }
    int ending = process->status - 128;
    if (ending <= 0 || ending >= NSIG) /* SPIRV-Tools exit with small negative numbers */
        return true;
    if (strstr(process->errors.data, "bad_alloc")) {
        error_set(error, name, 0, "%s ran out of memory; it may use %d MB", tool,
                  MAX_TOOL_MEGABYTES);
        failure->transient = true;
        return failure_because(failure, "out of memory", tool);
    }
    error_set(error, name, 0, "%s crashed: %s", tool, strsignal(ending));
    failure->transient = ending != SIGSEGV && ending != SIGABRT;
    return failure_because(failure, "crash", tool);
}

/* The first line of a tool's "error: line 12: cause" or "error: 12: 3: cause", from the cause on.
 */
static const char *complaint_of(struct arena *arena, const struct process *process)
{
    const char *text = strstr(process->errors.data, "error: ");
    text = text ? text + strlen("error: ") : process->errors.data;
    if (strncmp(text, "line ", 5) == 0)
        text += 5;
    text += strspn(text, "0123456789: ");
    return arena_substring(arena, text, strcspn(text, "\n"));
}

/* The version that spirv-dis notes in its header decides which rules the module has to follow. */
static const char *environment_of(struct arena *arena, struct bytes text)
{
    static const char NOTE[] = "; Version: 1.";
    const char *note = strstr(text.data, NOTE);
    const char *minor = note ? note + strlen(NOTE) : "";
    return *minor >= '0' && *minor <= '6' ? arena_printf(arena, "spv1.%c", *minor) : nullptr;
}

static bool assemble_for(struct arena *arena, const char *name, struct bytes text,
                         const char *environment, struct bytes *module, struct failure *failure)
{
    const char *argv[] = {"spirv-as", "--target-env", environment, "-o", "-", "-", nullptr};
    struct process process = {.argv = argv, .input = text};
    if (!tool_run(arena, name, &process, failure))
        return false;
    *module = process.output;
    if (!process.status)
        return true;
    string_array words = text_split(arena, process.errors.data, ":");
    uint64_t line = 0;
    if (words.count > 1)
        parse_unsigned(words.items[1], 1, UINT32_MAX, &line);
    const char *complaint = complaint_of(arena, &process);
    error_set(&failure->error, name, (unsigned)line, "%s", complaint);
    return failure_because(failure, "SPIR-V assembly", complaint);
}

bool module_assemble(struct arena *arena, const char *name, struct bytes text, struct bytes *module,
                     struct failure *failure)
{
    const char *environment = environment_of(arena, text);
    if (environment)
        return assemble_for(arena, name, text, environment, module, failure);
    /* Version 1.4 changed what an entry point lists, so neither side of it takes all texts. */
    if (!assemble_for(arena, name, text, "spv1.3", module, failure))
        return false;
    return module_validate(arena, name, *module, failure) ||
           assemble_for(arena, name, text, "spv1.6", module, failure);
}

bool module_validate(struct arena *arena, const char *name, struct bytes module,
                     struct failure *failure)
{
    const char *argv[] = {"spirv-val", ANY_LAYOUT, "-", nullptr};
    struct process process = {.argv = argv, .input = module};
    if (!tool_run(arena, name, &process, failure))
        return false;
    if (!process.status)
        return true;
    const char *complaint = complaint_of(arena, &process);
    for (size_t row = 0; row < COUNT_OF(NEWER_FEATURES); row++) {
        if (!strstr(complaint, NEWER_FEATURES[row].complaint))
            continue;
        error_set(&failure->error, name, 0, "uses %s, which this SPIRV-Tools does not know",
                  NEWER_FEATURES[row].feature);
        return failure_because(failure, "unknown to SPIRV-Tools", NEWER_FEATURES[row].feature);
    }
    error_set(&failure->error, name, 0, "invalid SPIR-V: %s", complaint);
    return failure_because(failure, "invalid SPIR-V", complaint);
}

bool module_optimise(struct arena *arena, const char *name, struct bytes module, bool validate,
                     const char *constants, bool constants_only, struct bytes *optimised,
                     struct failure *failure)
{
    string_array argv = text_split(arena, "spirv-opt - -o - " ANY_LAYOUT, " ");
    if (!validate)
        array_push(arena, &argv, "--skip-validation");
    if (*constants)
        array_push(arena, &argv,
                   arena_printf(arena, "--set-spec-const-default-value=%s", constants));
    string_array passes = text_split(arena, constants_only ? CONSTANT_PASSES : PASSES, " ");
    for (uint32_t i = 0; i < passes.count; i++)
        array_push(arena, &argv, passes.items[i]);
    array_push(arena, &argv, nullptr);
    struct process process = {.argv = argv.items, .input = module};
    if (!tool_run(arena, name, &process, failure))
        return false;
    *optimised = process.output;
    if (!process.status)
        return true;
    /* spirv-opt validates first. Only a failure needs spirv-val, to tell whose fault it is. */
    if (!module_validate(arena, name, module, failure))
        return false;
    const char *complaint = complaint_of(arena, &process);
    error_set(&failure->error, name, 0, "spirv-opt failed: %s", complaint);
    return failure_because(failure, "spirv-opt", complaint);
}

bool is_module(struct bytes bytes)
{
    uint32_t first = 0;
    if (bytes.size >= sizeof first)
        memcpy(&first, bytes.data, sizeof first);
    return first == SpvMagicNumber || bswap_32(first) == SpvMagicNumber;
}

struct bytes module_in_host_order(struct arena *arena, struct bytes module)
{
    uint32_t *words = arena_copy(arena, module.data, module.size);
    if (module.size >= sizeof *words && words[0] != SpvMagicNumber)
        for (size_t i = 0; i < module.size / sizeof *words; i++)
            words[i] = bswap_32(words[i]);
    return (struct bytes){(const char *)words, module.size};
}
