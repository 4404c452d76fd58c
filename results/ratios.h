/* Which columns are compared, on which shaders, and the ratios between them. */
#ifndef RESULTS_RATIOS_H
#define RESULTS_RATIOS_H

#include "results/selection.h"

/* Columns that agree on every axis but those that are being compared. */
struct group {
    const char *label; /* what sets it apart from the other groups, such as "k = 24" */
    uint64_t across;   /* the compared axes */
    ARRAY(const struct column *) columns;
};

typedef ARRAY(struct group) group_array;

/* The groups, and the columns of each, are in the order of k and otherwise as they were run. */
group_array group_columns(const struct selection *selection, uint64_t across);
/* The same for the columns of a group that spans more axes, such as k. */
group_array groups_of_family(const struct selection *selection, const struct group *family,
                             uint64_t across);

/* The column's values on these axes, such as "braun-hack, k = 24, schedule source". */
const char *describe_axes(struct arena *arena, const struct column *column, uint64_t axes);
/* The axes on which the two differ. */
uint64_t columns_differ(const struct column *a, const struct column *b);
/* Those on which any two of its columns do. */
uint64_t varying_axes(const struct selection *selection);
bool columns_agree(const struct column *a, const struct column *b, uint64_t axes);
/* What sets the column apart within its group. A peer has a star. */
const char *column_label(const struct selection *selection, const struct group *group,
                         const struct column *column);
/* The group's column with this strategy, or nullptr. */
const struct column *group_find(const struct group *group, const char *strategy);

/* Whether any of the selection's cells has the figure. */
bool selection_has(const struct selection *selection, uint32_t figure);
/* Whether there are ok cells, and none of them has the figure. */
bool selection_lacks(const struct selection *selection, uint32_t figure);

/* The group without the columns that have ok cells and never the figure, such as a peer's. */
struct group columns_with(const struct selection *selection, const struct group *group,
                          uint32_t figure);
/* The group with only the columns that have the figure, which may be none. */
struct group measured_columns(const struct selection *selection, const struct group *group,
                              uint32_t figure);

/* Why a shader is left out. The last that holds is counted. */
enum reason {
    REASON_ZERO,       /* the figure is zero in all cells */
    REASON_UNMEASURED, /* some cell lacks the figure */
    REASON_INFEASIBLE,
    REASON_FAILED, /* or missing */
    REASON_COUNT
};

/* The shaders of one comparison, and the counts of those left out. */
struct sample {
    id_array shaders;
    uint32_t left_out[REASON_COUNT];
};

enum zeros { DROP_ZEROS, KEEP_ZEROS };

/* The shaders whose cells in the group are all ok, all have the figure and, unless zeros are
 * kept, have it above zero in any. */
struct sample sample_of(const struct selection *selection, const struct group *group,
                        uint32_t figure, enum zeros zeros);

/* Over all of the group's cells that have the figure, or 0. */
double greatest_of(const struct selection *selection, const struct group *group, uint32_t figure);
double total_of(const double *values, id_array shaders);
/* The total over that of the instructions, as imported. */
double per_instruction(const struct selection *selection, const double *values, id_array shaders);

struct ratio {
    double mean;   /* of (1 + a) / (1 + b): geometric within applications, then across them */
    double totals; /* total a / total b, which is 1 where both are zero */
};

/* `a` and `b` have a value for each of the selection's shaders. */
struct ratio ratio_of(const struct selection *selection, id_array shaders, const double *a,
                      const double *b);
/* The logarithm of the mean within each application that has a shader. Gives their number. */
uint32_t application_logs(const struct selection *selection, id_array shaders, const double *a,
                          const double *b, double *logs);
/* One says that a is better, and the other that b is. */
bool ratio_disagrees(struct ratio ratio);

/* The group's columns from the best geometric mean of the figure on. Ties keep their order. */
void rank_columns(const struct selection *selection, struct group *group, id_array shaders,
                  uint32_t figure);

/* The sample's shaders for each of the selection's applications. */
id_array *split_by_application(const struct selection *selection, id_array shaders);

#endif
