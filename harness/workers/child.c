#include "harness/workers/child.h"

#include "util/clock.h"
#include "util/file.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

constexpr int CHILD_CHANNEL = STDERR_FILENO + 1;

static void enter_child(pid_t parent, int channel)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != parent)
        _exit(1);
    setrlimit(RLIMIT_CORE, &(struct rlimit){0, 0});
    dup2(channel, CHILD_CHANNEL);
    fcntl(CHILD_CHANNEL, F_SETFD, FD_CLOEXEC);
    closefrom(CHILD_CHANNEL + 1);
}

bool child_start(struct child *child, void (*body)(void *context, int channel), void *context,
                 struct error *error)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return fail(error, "cannot start a process: %s", strerror(errno));
    fflush(nullptr);
    pid_t parent = getpid(), pid = fork();
    if (pid == 0) {
        enter_child(parent, ends[1]);
        body(context, CHILD_CHANNEL);
        _exit(0);
    }
    int cause = errno;
    close(ends[1]);
    if (pid < 0) {
        close(ends[0]);
        return fail(error, "cannot start a process: %s", strerror(cause));
    }
    *child = (struct child){pid, ends[0]};
    return true;
}

int child_stop(struct child *child)
{
    int status = 0;
    if (!child->pid)
        return status;
    kill(-child->pid, SIGKILL);
    kill(child->pid, SIGKILL);
    while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
        continue;
    close(child->channel);
    *child = (struct child){};
    return status;
}

const char *describe_ending(struct arena *arena, int status)
{
    if (WIFSIGNALED(status))
        return arena_printf(arena, "was ended by signal %d (%s)", WTERMSIG(status),
                            strsignal(WTERMSIG(status)));
    return arena_printf(arena, "exited with status %d", WEXITSTATUS(status));
}

static bool send_all(int channel, const char *data, size_t size)
{
    while (size) {
        ssize_t sent = send(channel, data, size, MSG_NOSIGNAL);
        if (sent < 0 && errno != EINTR)
            return false;
        data += MAX(sent, 0);
        size -= (size_t)MAX(sent, 0);
    }
    return true;
}

bool channel_send(int channel, struct bytes message)
{
    return send_all(channel, (const char *)&message.size, sizeof message.size) &&
           send_all(channel, message.data, message.size);
}

static bool readable_by(int channel, uint64_t deadline)
{
    for (uint64_t now = wall_ns(); now < deadline; now = wall_ns()) {
        int milliseconds = (int)MIN((deadline - now) / 1000000 + 1, 60000U);
        if (poll(&(struct pollfd){channel, POLLIN, 0}, 1, milliseconds) > 0)
            return true;
    }
    return false;
}

static bool receive_all(int channel, uint64_t deadline, char *data, size_t size)
{
    while (size) {
        if (deadline && !readable_by(channel, deadline))
            return false;
        ssize_t got = read(channel, data, size);
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        data += MAX(got, 0);
        size -= (size_t)MAX(got, 0);
    }
    return true;
}

bool channel_receive(struct arena *arena, int channel, uint64_t deadline, struct bytes *message)
{
    size_t size = 0;
    if (!receive_all(channel, deadline, (char *)&size, sizeof size) || size > MAX_FILE_BYTES)
        return false;
    char *data = arena_alloc(arena, size);
    *message = (struct bytes){data, size};
    return receive_all(channel, deadline, data, size);
}
