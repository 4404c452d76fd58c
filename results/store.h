/* The study: one SQLite file with imported functions, configurations, cells and runs.
 *
 * A sweep calls store_find_import or store_put_import for each file, store_put_configurations,
 * store_begin_run and store_ask once, store_find_statuses for each function,
 * store_put_cell for each result, and store_end_run.
 *
 * Each write is atomic and holds the file's lock only while it lasts, so sweeps and reports can
 * share a file. A forked child must not use or close its parent's store. Ids start at 1, and 0
 * names nothing. Text that is read is copied into the caller's arena. */
#ifndef RESULTS_STORE_H
#define RESULTS_STORE_H

#include "results/columns.h"
#include "util/error.h"

#define DEFAULT_DATABASE "spillbench.db"

struct store;
typedef int64_t row_id;

enum store_mode { STORE_READ, STORE_WRITE /* creates a missing file */ };

/* Refuses, untouched, a file that is not ours or has a newer format. */
struct store *store_open(const char *path, enum store_mode mode, struct error *error);
/* Drops the cells that were not flushed. `store` may be nullptr. */
void store_close(struct store *store);

/* Imports */

/* Compressed text. Packing needs no store, so a worker can do it. */
struct packed_text {
    struct bytes compressed;
    size_t size;
};

struct packed_text text_pack(struct arena *arena, struct bytes text);
bool text_unpack(struct arena *arena, struct packed_text packed, struct bytes *text,
                 struct error *error);

struct stored_function {
    const char *identity; /* a hash of all that decides its cells: equal for identical shaders */
    struct packed_text sir;
    const char *sidecar; /* the text of the file beside the shader, or nullptr */
    uint32_t facts[FACT_COUNT];
};

/* One of the shaders in a file, or the reason why it could not be read. */
struct stored_import {
    const char *suffix;              /* added to the path where a file has several shaders, or "" */
    const char *stage, *entry;       /* or nullptr */
    const char *cause, *message;     /* of a failure: a few words to group it by, and all of it */
    struct stored_function function; /* `identity` is nullptr for a failure */
    row_id function_id;              /* filled by the store; 0 for a failure */
};

/* All that came of one file. */
struct stored_file {
    const char *key;
    ARRAY(struct stored_import) shaders;
};

/* Leaves `file->key` nullptr where there is none. Of each function it reads identity and facts. */
bool store_find_import(struct store *store, struct arena *arena, const char *key,
                       struct stored_file *file, struct error *error);
/* Replaces what the key had. */
bool store_put_import(struct store *store, struct stored_file *file, struct error *error);
bool store_get_function(struct store *store, struct arena *arena, row_id id,
                        struct stored_function *function, struct error *error);

/* Configurations */

/* All fields together are its key. The `results` view has one row for each shader and `axes`. */
struct stored_configuration {
    const char *axes[AXIS_COUNT]; /* none is nullptr */
    const char *target_text;
    const char *measurement; /* the caller's text for the rest; has "assign=0" if unassigned */
    const char *code;        /* cell_code_hash */
    /* A hash of a plugin's or command's files, a peer's version, or "". */
    const char *strategy_code;
    bool outside; /* a peer, measured outside our checker */
    row_id id;    /* filled by the store */
};

bool store_put_configurations(struct store *store, struct stored_configuration *configurations,
                              uint32_t count, struct error *error);

/* Runs */

struct stored_run {
    const char *command, *machine, *tools;
    uint32_t shard, shard_count; /* from 1; both 0 where the run is whole */
    const char *study; /* of a shard: a hash that all shards of the same sweep share; or nullptr */
    row_id id;         /* filled by the store, which also records version and time */
};

/* An input as a run names it. */
struct stored_shader {
    const char *name, *application;
    const char *stage;           /* or nullptr */
    const char *cause, *message; /* of a failure, or nullptr */
    const char *duplicate_of;    /* the identical shader that is run in its place, or nullptr */
    row_id function_id;          /* 0 for a failure */
};

/* A run asks for each of its shaders, other than failures and duplicates, under each of its
 * configurations. A shard may ask for all and store only its own cells. */
struct request_list {
    ARRAY(struct stored_shader) shaders;
    ARRAY(struct stored_configuration) configurations; /* with their ids */
};

bool store_begin_run(struct store *store, struct stored_run *run, struct error *error);
/* Adds to what the run asks for; either list may be empty. From now on the views show this run's
 * cells, and no older ones in their place. */
bool store_ask(struct store *store, row_id run, const struct request_list *asked,
               struct error *error);
/* Flushes, and marks the run as finished. */
bool store_end_run(struct store *store, row_id run, struct error *error);

/* Cells */

constexpr int CURVE_POINTS = 256;

/* Instructions in layout order, both ends included. An outermost loop has depth 1. */
struct loop_extent {
    uint32_t first, last, depth;
};

struct stored_curve {
    uint32_t length; /* instructions that it spans */
    uint32_t count;  /* points: `length`, or fewer after curve_shorten; 0 for no curve */
    const uint32_t *before, *after;
    uint32_t loop_count;
    const struct loop_extent *loops;
};

/* Keeps the peak of each of at most CURVE_POINTS equal stretches. Needs no store. */
void curve_shorten(struct arena *arena, struct stored_curve *curve);

struct stored_cell {
    row_id function_id, configuration_id;
    uint32_t regs; /* the k that it had */
    enum cell_status status;
    const char *message;                     /* or nullptr */
    bool time_limited;                       /* the result depended on a time limit */
    double metrics[METRIC_COUNT];            /* NAN where not measured; stored only for CELL_OK */
    struct stored_curve curve, scalar_curve; /* the latter only on a target with two files */
};

/* Sets statuses[i] to the status of the function's cell under configurations[i], or to NONE. */
bool store_find_statuses(struct store *store, row_id function,
                         const struct stored_configuration *configurations, uint32_t count,
                         uint32_t *statuses, struct error *error);

/* Copies the cell into a batch, which is written when it is large or half a second old. The cell
 * replaces one of the same function and configuration. */
bool store_put_cell(struct store *store, row_id run, const struct stored_cell *cell,
                    struct error *error);
bool store_flush(struct store *store, struct error *error);

/* Reading back */

/* What a run asks for, sorted by name. Run 0 is the latest. */
bool store_get_asked(struct store *store, struct arena *arena, row_id *run,
                     struct request_list *asked, struct error *error);

/* A row of the `results` view, without its curve. */
struct stored_result {
    row_id id;
    struct stored_shader shader;
    struct stored_configuration configuration;
    struct stored_cell cell;
};

bool store_get_result(struct store *store, struct arena *arena, row_id id,
                      struct stored_result *result, struct error *error);

/* Visits every row of `results`, those of one function together, until `visit` returns false,
 * which is a failure. The row lives until `visit` returns. It may read from the store. */
bool store_each_result(struct store *store,
                       bool (*visit)(void *context, const struct stored_result *, struct error *),
                       void *context, struct error *error);

/* Adds a message for each cell of the run whose cost is below a lower bound that any cell has for
 * the same problem. */
bool store_check_bounds(struct store *store, struct arena *arena, row_id run, string_array *faults,
                        struct error *error);

#endif
