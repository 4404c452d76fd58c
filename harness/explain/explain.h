/* What `explain` prints about one shader. */
#ifndef HARNESS_EXPLAIN_EXPLAIN_H
#define HARNESS_EXPLAIN_EXPLAIN_H

#include "harness/cell/cell.h"

struct explanation {
    struct buffer *out; /* its arena also holds all that is made on the way */
    struct pipeline *pipeline;
    const struct configuration *configuration;
    const struct prepared *prepared;
    /* The register file that is being explained. */
    enum register_class file;
    const struct function *f;
    struct analyses *analyses;
    const struct trips *trips; /* of each logical loop */
    /* The shader's own file, whose lines are quoted; it may have none. */
    const char *source_path;
    string_array source_lines;
};

/* `source_path` may be nullptr. */
struct explanation explanation_new(struct buffer *out, struct pipeline *pipeline,
                                   const struct configuration *configuration,
                                   const struct prepared *prepared, const char *source_path);

/* The same for the scalar file, on a target with two. */
struct explanation explanation_of_scalars(const struct explanation *explanation);

static inline const struct spilling *explained_spilling(const struct explanation *explanation,
                                                        const struct cell *cell)
{
    return explanation->file == REGISTER_SCALAR ? &cell->scalar : &cell->vector;
}

/* What the figures rest on: guessed trip counts, defaulted constants, private arrays and, with two
 * files, the branches that diverge. */
void explain_assumptions(const struct explanation *explanation);

/* Of a cell that is ok: the code with pressure, live ranges and edits beside it; then its figures,
 * the peak, and the values and source lines that cost most. */
void explain_listing(const struct explanation *explanation, const struct cell *cell);
void explain_costs(const struct explanation *explanation, const struct cell *cell);

/* A row for each budget, and the least k that needs no spill. Fails, after printing all rows, if a
 * cell is neither ok nor infeasible. */
bool explain_budgets(const struct explanation *explanation, const struct measures *measures,
                     struct error *error);

/* As "file:line", or "" where the instruction has no source line. */
const char *source_place(const struct explanation *explanation, instruction_id i);
/* That line's text without its indentation, or "". */
const char *source_text(const struct explanation *explanation, instruction_id i);

/* Where the trip count of the loop comes from, in words. */
const char *trips_origin(const struct explanation *explanation, loop_id loop);

#endif
