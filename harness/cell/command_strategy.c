#include "harness/cell/command_strategy.h"

#include "util/digest.h"
#include "util/file.h"
#include "util/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <wordexp.h>

#define SHELL_OPERATORS "|&;<>(){}\n"

static bool is_file(const char *path)
{
    struct stat about;
    return stat(path, &about) == 0 && S_ISREG(about.st_mode);
}

/* The words as the shell splits them, without those that output is redirected to. */
static string_array command_words(struct arena *arena, const char *command)
{
    struct buffer plain = {.arena = arena};
    char quote = 0;
    for (const char *at = command; *at; at++) {
        bool is_operator = !quote && strchr(SHELL_OPERATORS, *at);
        buffer_append(&plain, is_operator ? " " : at, 1);
        if (is_operator && *at == '>') {
            buffer_puts(&plain, "/dev/null/");
            at += strspn(at + 1, "> ");
        } else if (*at == '\\' && quote != '\'' && at[1]) {
            buffer_append(&plain, ++at, 1);
        } else if ((*at == '"' || *at == '\'') && (!quote || quote == *at)) {
            quote = (char)(quote ? 0 : *at);
        }
    }
    wordexp_t expanded;
    if (wordexp(buffer_bytes(&plain).data, &expanded, WRDE_NOCMD) != 0)
        return text_split(arena, command, " \t'\"`" SHELL_OPERATORS);
    string_array words = {};
    for (size_t i = 0; i < expanded.we_wordc; i++)
        array_push(arena, &words, arena_string(arena, expanded.we_wordv[i]));
    wordfree(&expanded);
    return words;
}

static const char *find_program(struct arena *arena, const char *name)
{
    const char *path = getenv("PATH");
    string_array folders = text_split(arena, path && !strchr(name, '/') ? path : "", ":");
    for (uint32_t i = 0; i < folders.count; i++) {
        const char *file = arena_printf(arena, "%s/%s", folders.items[i], name);
        if (is_file(file) && access(file, X_OK) == 0)
            return file;
    }
    return name;
}

const char *command_strategy_code(struct arena *arena, const char *command, struct error *error)
{
    struct arena scratch = {};
    struct buffer digests = {.arena = &scratch};
    string_array words = command_words(&scratch, command);
    bool ok = words.count || fail(error, "exec: needs a command, as in 'exec:python3 mine.py'");
    for (uint32_t i = 0; ok && i < words.count; i++) {
        const char *word = i ? words.items[i] : find_program(&scratch, words.items[i]);
        const char *path = is_file(word) || !strchr(word, '=') ? word : strchr(word, '=') + 1;
        struct bytes content;
        if (!is_file(path))
            continue;
        ok = file_read(&scratch, path, MAX_FILE_BYTES, &content, error);
        if (ok)
            buffer_puts(&digests, digest(&scratch, content));
    }
    const char *code = ok ? digest(arena, buffer_bytes(&digests)) : nullptr;
    arena_free(&scratch);
    return code;
}

/* It begins by leaving a watcher, which ends all that the command started once the other end of
 * `lifeline` closes, as it does when we are killed. */
static const char *script_for(const struct trial *trial, const struct request *request,
                              int lifeline)
{
    const struct prices *prices = &request->prices;
    return arena_printf(request->arena,
                        "( (read -r _ </dev/fd/%d; kill -s KILL 0) & ); "
                        "export SPILLBENCH_REGS=%u SPILLBENCH_REMAT=%s SPILLBENCH_ALIGNED=%d "
                        "SPILLBENCH_PRICES='%.17g %.17g %.17g %.17g'; %s",
                        lifeline, request->regs, remat_level_names[request->remat],
                        request->aligned, prices->store, prices->load, prices->remat_const,
                        prices->remat_other, trial->configuration.spiller->command);
}

static bool run_shell(const struct trial *trial, const struct request *request,
                      struct process *process, struct error *error)
{
    int lifeline[2];
    if (pipe(lifeline) != 0)
        return fail(error, "cannot run the command: %s", strerror(errno));
    fcntl(lifeline[1], F_SETFD, FD_CLOEXEC);
    const char *argv[] = {"/bin/sh", "-c", script_for(trial, request, lifeline[0]), nullptr};
    process->argv = arena_copy(request->arena, argv, sizeof argv);
    bool ran = process_run(request->arena, process, error);
    close(lifeline[0]);
    close(lifeline[1]);
    return ran;
}

static enum cell_status run_once(const struct trial *trial, const struct request *request,
                                 struct process *process, struct error *error)
{
    if (!run_shell(trial, request, process, error))
        return CELL_CRASH;
    if (process->timed_out)
        return trial_timed_out(trial, error);
    if (!process->status)
        return CELL_OK;
    constexpr int TAIL = 400;
    struct bytes errors = process->errors;
    string_array lines = text_split(
        request->arena, errors.data + errors.size - MIN(errors.size, (size_t)TAIL), "\n");
    error_set(error, nullptr, 0, "the command ended with status %d%s%s", process->status,
              lines.count ? ": " : "", lines.count ? array_last(&lines) : "");
    return CELL_CRASH;
}

enum cell_status command_strategy_attempt(const struct trial *trial, const struct request *request,
                                          struct attempt *attempt, struct error *error)
{
    struct arena *arena = request->arena;
    struct buffer input = {.arena = arena};
    sir_print(&input, request->function, nullptr, SIR_ALL_FREQUENCIES);
    struct process process = {.input = buffer_bytes(&input),
                              .seconds = trial_seconds(trial),
                              .megabytes = trial_megabytes(trial)};
    attempt->strategy_ns = UINT64_MAX;
    for (uint32_t run = 0; run < MAX(trial->measures.repeat, 1); run++) {
        enum cell_status status = run_once(trial, request, &process, error);
        if (status != CELL_OK)
            return status;
        attempt->strategy_ns = MIN(attempt->strategy_ns, process.cpu_ns);
    }
    struct plan_lines *lines = arena_new(arena, struct plan_lines, 1);
    attempt->lines = lines;
    return sir_read_plan(arena, request->function, "plan", process.output, &attempt->answer.plan,
                         lines, error)
               ? CELL_OK
               : CELL_INVALID;
}
