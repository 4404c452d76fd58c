/* A configuration: everything but the shader that decides a cell. */
#ifndef HARNESS_CELL_CONFIGURATION_H
#define HARNESS_CELL_CONFIGURATION_H

#include "strategies/table.h"

struct target;

enum schedule { SCHEDULE_SOURCE, SCHEDULE_PRESSURE, SCHEDULE_COUNT };
enum frequency_source { FREQUENCY_ESTIMATE, FREQUENCY_PROFILE, FREQUENCY_SOURCE_COUNT };

extern const char *const schedule_names[SCHEDULE_COUNT];
extern const char *const frequency_source_names[FREQUENCY_SOURCE_COUNT];

/* A strategy with its options, from any of the three places that one can come from. */
struct spiller {
    struct strategy_choice choice; /* of `exec:COMMAND`, only the name is set */
    const char *plugin;            /* the shared object that it came from, or NULL */
    const char *command;           /* of `exec:COMMAND`, or NULL */
    const char *code;              /* a hash of the plugin or of the command's files, or "" */
};

struct configuration {
    const struct spiller *spiller; /* NULL where a command needs no plan */
    uint32_t regs;                 /* k; 0 where a command needs no plan */
    const struct target *target;
    enum schedule schedule;
    enum remat_level remat;
    enum frequency_source frequency;
};

/* How much of a cell is measured. */
struct measures {
    bool assign;     /* assign registers and check them */
    bool execute;    /* count the plan again with block counts from the interpreter */
    bool verify;     /* run the allocated code and compare it with its input */
    uint32_t repeat; /* CPU times are the least of this many runs; 0 counts as 1 */
    double seconds;  /* the limit on a strategy's time, or 0 */
};

#endif
