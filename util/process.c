#include "util/process.h"

#include "util/clock.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

int memory_file(struct bytes content)
{
    int file = memfd_create("spillbench", 0);
    if (file >= 0 && content.size &&
        pwrite(file, content.data, content.size, 0) != (ssize_t)content.size) {
        close(file);
        return -1;
    }
    return file;
}

/* Runs in the parent's memory, so it makes only system calls. Sets `cause` where the program cannot
 * be started. */
[[noreturn]] static void become(const struct process *process, const int streams[3],
                                volatile int *cause)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, nullptr);
    signal(SIGPIPE, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    setrlimit(RLIMIT_FSIZE, &(struct rlimit){MAX_FILE_BYTES, MAX_FILE_BYTES});
    rlim_t bytes = (rlim_t)process->megabytes << 20;
    if (bytes)
        setrlimit(RLIMIT_DATA, &(struct rlimit){bytes, bytes});
    for (int i = 0; i < 3; i++)
        dup2(streams[i], i);
    if (!process->folder || chdir(process->folder) == 0)
        execvp(process->argv[0], (char *const *)process->argv);
    *cause = errno;
    _exit(127);
}

/* fork would copy the page tables, which after a large shader takes longer than the tool does, and
 * posix_spawn can set no limits. */
static pid_t start(const struct process *process, const int streams[3], volatile int *cause)
{
    /* NOLINTBEGIN(*.vfork, *.Vfork, bugprone-unsafe-functions) */
    pid_t child = vfork();
    if (child == 0)
        become(process, streams, cause);
    /* NOLINTEND(*.vfork, *.Vfork, bugprone-unsafe-functions) */
    return child;
}

/* Leaves the child unreaped, so that its process group's number stays its own. */
static bool ends_in_time(pid_t child, double seconds)
{
    uint64_t began = wall_ns();
    for (;;) {
        siginfo_t ended = {};
        int waited =
            waitid(P_PID, (id_t)child, &ended, WEXITED | WNOWAIT | (seconds > 0 ? WNOHANG : 0));
        if (ended.si_pid || (waited < 0 && errno != EINTR))
            return true;
        uint64_t passed = wall_ns() - began;
        if (seconds > 0 && (double)passed > seconds * 1e9)
            return false;
        usleep((useconds_t)MIN(100 + passed / 20000, 20000U));
    }
}

static uint64_t nanoseconds(struct timeval time)
{
    return (uint64_t)time.tv_sec * 1000000000 + (uint64_t)time.tv_usec * 1000;
}

/* Returns 0, or the errno of the failure to start. */
static int start_and_wait(struct process *process, const int streams[3])
{
    volatile int cause = 0;
    pid_t child = start(process, streams, &cause);
    if (child < 0)
        return errno;
    process->timed_out = !ends_in_time(child, process->seconds);
    kill(-child, SIGKILL);
    int status = 0;
    struct rusage usage = {};
    while (wait4(child, &status, 0, &usage) < 0 && errno == EINTR)
        continue;
    process->status = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
    process->cpu_ns = nanoseconds(usage.ru_utime) + nanoseconds(usage.ru_stime);
    return cause;
}

static struct bytes read_back(struct arena *arena, int file)
{
    struct stat status;
    size_t size = file >= 0 && fstat(file, &status) == 0 ? (size_t)status.st_size : 0;
    char *data = arena_alloc(arena, size + 1);
    ssize_t got = size ? pread(file, data, size, 0) : 0;
    size = (size_t)MAX(got, 0);
    data[size] = '\0';
    return (struct bytes){data, size};
}

bool process_run(struct arena *arena, struct process *process, struct error *error)
{
    const struct bytes empty = {};
    int streams[3] = {memory_file(process->input), memory_file(empty), memory_file(empty)};
    bool opened = streams[0] >= 0 && streams[1] >= 0 && streams[2] >= 0;
    int cause = opened ? start_and_wait(process, streams) : errno;
    process->output = read_back(arena, streams[1]);
    process->errors = read_back(arena, streams[2]);
    for (int i = 0; i < 3; i++)
        close(streams[i]);
    if (cause == ENOENT)
        return fail(error, "cannot run %s: it is not installed, or not on PATH", process->argv[0]);
    return !cause || fail(error, "cannot run %s: %s", process->argv[0], strerror(cause));
}

void silence(int stream)
{
    int nowhere = open("/dev/null", O_RDWR);
    if (nowhere >= 0 && nowhere != stream) {
        dup2(nowhere, stream);
        close(nowhere);
    }
}
