/* How a sweep tells the command line where it is. */
#ifndef HARNESS_SWEEP_PROGRESS_H
#define HARNESS_SWEEP_PROGRESS_H

#include <stdint.h>

struct progress {
    void (*show)(const struct progress *progress); /* or nullptr */
    const char *things;
    uint64_t done, total;
    uint64_t started_ns, shown_ns;
};

void progress_begin(struct progress *progress, const char *things, uint64_t total);
/* Shows a few times a second, and at the last. */
void progress_step(struct progress *progress);

#endif
