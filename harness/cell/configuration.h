/* A configuration: everything but the shader that decides a cell. */
#ifndef HARNESS_CELL_CONFIGURATION_H
#define HARNESS_CELL_CONFIGURATION_H

#include "harness/cell/catalogue.h"
#include "results/store.h"

/* After the search come its variants, each without one step, in the order of enum search_step. */
enum schedule { SCHEDULE_SOURCE, SCHEDULE_PRESSURE, SCHEDULE_SEARCH, SCHEDULE_COUNT = 9 };
enum frequency_source { FREQUENCY_ESTIMATE, FREQUENCY_PROFILE, FREQUENCY_SOURCE_COUNT };

extern const char *const schedule_names[SCHEDULE_COUNT];

struct configuration {
    const struct spiller *spiller;
    uint32_t regs;        /* k; 0 where `percent` decides it or a command needs no plan */
    double percent;       /* k as a share of the shader's pressure, or 0 */
    uint32_t scalar_regs; /* the scalar k; 0 for all that the target has */
    const struct target *target;
    enum schedule schedule;
    enum remat_level remat;
    enum frequency_source frequency;
    bool value_numbering; /* at import; recorded here because it tells results apart */
    bool split_wide;      /* each word of a wide value is a value of its own */
};

#define NO_SCALAR_FILE "scalar-regs needs a target with scalar registers, such as amd-gcn"

constexpr double MAX_SECONDS = 1e6;

/* How a cell is measured. */
struct measures {
    bool assign;      /* assign registers and check them */
    bool execute;     /* count the plan again with block counts from the interpreter */
    bool verify;      /* run the allocated code and compare it with its input */
    bool full_curves; /* keep every point of the pressure curves */
    uint32_t repeat;  /* CPU times are the least of this many runs; 0 counts as 1 */

    /* In a worker, a built-in strategy that passes its limit ends the process with SIGPROF, and a
     * user's strategy prints to nowhere. */
    bool in_worker;
    double seconds;     /* the limit on a strategy's time, or 0 for the default */
    uint32_t megabytes; /* the limit on the memory of a user's strategy, or 0 for the default */
};

/* One column of a sweep. */
struct trial {
    struct configuration configuration;
    struct measures measures;
};

typedef ARRAY(struct trial) trial_array;

/* Every axis at its default, with the first default strategy and no k. */
struct configuration configuration_default(struct catalogue *catalogue);

/* Sets one axis from its text, as a user types it and as the database holds it. */
bool configuration_set(struct catalogue *catalogue, struct configuration *configuration,
                       enum axis axis, const char *text, struct error *error);
const char *configuration_get(struct arena *arena, const struct configuration *configuration,
                              enum axis axis);

/* Refuses a budget above the target's, and split values for two files. A target with one file
 * ignores the scalar budget. */
bool configuration_fits_target(const struct configuration *configuration, struct error *error);

/* The scalar k, or 0 on a target with one file. */
uint32_t scalar_regs_of(const struct configuration *configuration);

/* The flags that select the configuration on a command line, each after a space. */
void configuration_print_flags(struct buffer *out, const struct configuration *configuration);

/* The seconds after which the trial's strategy is stopped. */
double trial_seconds(const struct trial *trial);

struct stored_configuration trial_to_stored(struct arena *arena, const struct trial *trial);
/* Fails for a plugin or command that the catalogue does not hold already: a database is data, and
 * never makes the program run code. */
bool trial_from_stored(struct catalogue *catalogue, const struct stored_configuration *stored,
                       struct trial *trial, struct error *error);

#endif
