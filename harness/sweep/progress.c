#include "harness/sweep/progress.h"

#include "util/clock.h"

constexpr int SHOW_EVERY_NS = 100000000;

void progress_begin(struct progress *progress, const char *things, uint64_t total)
{
    *progress = (struct progress){progress->show, things, 0, total, wall_ns(), 0};
}

void progress_step(struct progress *progress)
{
    progress->done++;
    if (!progress->show)
        return;
    uint64_t now = wall_ns();
    if (progress->done < progress->total && now - progress->shown_ns < SHOW_EVERY_NS)
        return;
    progress->shown_ns = now;
    progress->show(progress);
}
