/* The cells that a report is about, in memory: shaders by columns, one column for each setting. */
#ifndef RESULTS_SELECTION_H
#define RESULTS_SELECTION_H

#include "results/figures.h"
#include "results/store.h"

/* An empty list allows anything. */
struct filter {
    row_id run; /* 0 for the latest */
    bool all;   /* every row of the `results` view, in place of one run */
    bool mix_versions;
    string_array axes[AXIS_COUNT]; /* a schedule may be "A+B": see better_schedule.h */
    /* Whole names, or else parts of names or shell patterns. */
    string_array shaders, excluded_shaders;
    /* Whole names, or else lists with commas. */
    string_array applications, excluded_applications;
    uint64_t figures; /* to load */
};

struct selected_shader {
    struct stored_shader stored;
    uint32_t application; /* an index into the selection's */
    uint32_t facts[FACT_COUNT];
    const char *identity; /* of its function */
};

constexpr int CELL_MISSING = CELL_STATUS_COUNT;

struct column {
    struct stored_configuration configuration;
    /* For each shader: */
    uint8_t *status;
    uint32_t *cell;                /* the row in `cells` */
    double *figures[FIGURE_COUNT]; /* those loaded; NAN where there is none */
};

struct selection {
    struct arena *arena;
    struct store *store;
    const struct filter *filter;
    ARRAY(struct selected_shader) shaders; /* each function once, by name */
    ARRAY(struct stored_shader) failures, duplicates;
    string_array applications;
    ARRAY(struct column) columns;
    uint64_t varying;      /* the axes on which the columns differ */
    row_id sweep;          /* 0 for all */
    const char *origin;    /* a sentence that says which cells these are */
    string_array warnings; /* what a reader must know: missing shards, mixed versions */
};

/* Fails where a filter matches nothing, and where versions are mixed without leave. */
bool select_cells(struct arena *arena, struct store *store, const struct filter *filter,
                  struct selection *selection, struct error *error);

/* What these have in more than one version, such as "the strategy 'mine'", or nullptr. */
const char *mixed_versions(struct arena *arena, const struct stored_configuration *configurations,
                           uint32_t count);

/* The cell's curve, which has no points where none was stored. */
bool selection_curve(const struct selection *selection, struct arena *arena,
                     const struct column *column, uint32_t shader, bool scalar,
                     struct stored_curve *curve, struct error *error);

/* A sentence for each sweep that lacks a shard or has an unfinished one. Sweep 0 is all. */
bool store_missing_shards(struct store *store, struct arena *arena, row_id sweep,
                          string_array *sentences, struct error *error);

#endif
