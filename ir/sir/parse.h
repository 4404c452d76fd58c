/* The syntax of `.sir`, with or without a plan's lines. */
#ifndef IR_SIR_PARSE_H
#define IR_SIR_PARSE_H

#include "ir/draft.h"
#include "ir/plan.h"
#include "util/text.h"

/* A plan as it was written, in the draft's ids. */
struct written_plan {
    ARRAY(struct edit) edits;
    id_array edit_lines;
    id_array memory_phis;       /* their instructions */
    id_array instruction_lines; /* of all instructions */
};

/* Without `plan`, a plan's lines are refused. Its arrays come from `arena`. */
struct draft *sir_parse(struct arena *arena, const char *path, struct bytes text,
                        struct written_plan *plan, struct error *error);

#endif
