/* The model as a linear program with integer columns.
 *
 * A node covers a run of rows, so each pressure row is written as its difference from the one
 * before, with a column for its free registers. A node then has two entries however long it is. */
#ifndef STRATEGIES_OPTIMUM_PROGRAM_H
#define STRATEGIES_OPTIMUM_PROGRAM_H

#include "strategies/optimum/model.h"

enum fixing { FIXED_AT_0, FIXED_AT_1, UNFIXED };

struct column {
    double cost, most; /* the least is 0 */
    bool integer;
};

struct constraint {
    double right;
    bool equality; /* otherwise the sum is at most `right` */
};

struct entry {
    uint32_t constraint, column;
    double factor;
};

struct program {
    double constant;
    ARRAY(struct column) columns;
    ARRAY(struct constraint) constraints;
    ARRAY(struct entry) entries;
    uint32_t *node_column; /* of each node, or NONE where it is fixed */
    uint32_t *free_column; /* of each of the model's rows, or NONE where others imply the row */
};

/* `fixings` has an enum fixing for each node, or is nullptr for none. The fixed nodes must fit the
 * rows and leave no implication that decides another node. Without `exact`, surcharges and rooms
 * are left out. */
struct program program_build(struct arena *arena, const struct model *model, const uint8_t *fixings,
                             bool exact);

/* The numbers of the entries of each column, or of each constraint. */
struct id_lists program_entries(struct arena *arena, const struct program *program, bool by_column);

#endif
