/* Child programs. Their streams are files in memory, so nothing can block on a pipe and nothing
 * is left on disk. A child dies with its parent. */
#ifndef UTIL_PROCESS_H
#define UTIL_PROCESS_H

#include "util/error.h"
#include "util/text.h"

struct process {
    /* Ends in nullptr. argv[0] is looked up on PATH; no shell is involved. */
    const char *const *argv;
    struct bytes input;
    const char *folder; /* to run in, or nullptr */
    double seconds;     /* after which it is killed; 0 for no limit */
    uint32_t megabytes; /* that it may allocate; 0 for no limit */

    /* Filled by process_run. */
    struct bytes output, errors;
    int status; /* the exit status, or 128 plus the signal that ended it */
    bool timed_out;
    uint64_t cpu_ns;
};

/* Runs the program to its end, then kills what it left running. Fails only where the program
 * could not be started. /dev/stdin and /dev/stdout work in the child as seekable files. */
bool process_run(struct arena *arena, struct process *process, struct error *error);

/* A file in memory with this content, or -1. The caller closes it. Children inherit it, and can
 * open it as /dev/fd/N. */
int memory_file(struct bytes content);

/* Turns one of this process's standard streams to /dev/null. */
void silence(int stream);

#endif
