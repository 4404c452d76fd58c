/* A forked copy of this process that runs one function, and the channel to it. A child dies with
 * its parent, and has no open file of the parent's but the standard streams. */
#ifndef HARNESS_WORKERS_CHILD_H
#define HARNESS_WORKERS_CHILD_H

#include "util/error.h"
#include "util/text.h"

#include <sys/types.h>

struct child {
    pid_t pid; /* 0 where none runs */
    int channel;
};

bool child_start(struct child *child, void (*body)(void *context, int channel), void *context,
                 struct error *error);

/* Kills the child unless it has ended, and its process group if it made one. Gives the status of
 * wait(2). */
int child_stop(struct child *child);

/* Such as "was ended by signal 11 (Segmentation fault)". */
const char *describe_ending(struct arena *arena, int status);

/* Both fail when the other side has gone. `deadline` is a wall_ns(), or 0 for none. */
bool channel_send(int channel, struct bytes message);
bool channel_receive(struct arena *arena, int channel, uint64_t deadline, struct bytes *message);

#endif
