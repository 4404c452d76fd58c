/* A plugin that misbehaves as its option says, and otherwise answers as braun-hack does. */
#include <spillbench.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#ifndef INTERFACE
#define INTERFACE SPILLBENCH_INTERFACE
#endif
#ifndef FOLLOWS
#define FOLLOWS "braun-hack"
#endif

#ifdef CRASH_ON_LOADING
[[gnu::constructor]] static void crash(void)
{
    abort();
}
#endif

enum { WELL, CRASH, SPIN, SLEEP, EAT, PRINT, EXIT, REFUSE, NARROW, REWEIGH, NOTHING, STRAY, BOAST };

static const struct strategy_option options[] = {
    {"do", OPTION_CHOICE, "well", "how to behave",
     "well crash spin sleep eat print exit refuse narrow reweigh nothing stray boast", 0, 0},
};

static bool run(const struct request *request, struct answer *answer, struct error *error)
{
    const struct function *f = request->function;
    int behaviour = (int)request->options[0];
    if (behaviour == CRASH)
        abort();
    if (behaviour == EXIT)
        exit(0);
    if (behaviour == REFUSE)
        return fail(error, "not today");
    if (behaviour == SLEEP)
        sleep(1000);
    for (volatile bool spin = behaviour == SPIN; spin;)
        continue;
    for (int megabytes = 0; behaviour == EAT && megabytes < 500; megabytes++)
        memset(arena_alloc(request->arena, 1 << 20), 1, 1 << 20);
    for (int line = 0; behaviour == PRINT && line < 10000; line++)
        fputs("noise\n", line % 2 ? stdout : stderr);
    for (value_id value = 0; behaviour == NARROW && value < f->value_count; value++)
        f->values[value].width = 0;
    if (behaviour == NARROW || behaviour == NOTHING)
        return true;
    bool answered = strategy_run_builtin(FOLLOWS, request, answer, error);
    for (block_id block = 0; behaviour == REWEIGH && block < f->block_count; block++)
        f->blocks[block].frequency = 0;
    if (behaviour == STRAY)
        plan_add(&answer->plan, EDIT_FILL, f->value_count + 1000000, 0);
    answer->has_lower_bound = behaviour == BOAST;
    answer->lower_bound = 1000;
    return answered;
}

const struct strategy spillbench_strategy = {INTERFACE, "unruly", "misbehaves", options, 1, run};
