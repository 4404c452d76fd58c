/* The steps of draft_finish. */
#ifndef IR_FINISH_H
#define IR_FINISH_H

#include "ir/draft.h"

static inline struct draft_instruction *draft_terminator(const struct draft *draft, block_id block)
{
    return &draft->instructions.items[array_last(&draft->blocks.items[block].instructions)];
}

/* A value's name for a message, with its `%`. */
const char *draft_value_label(struct draft *draft, value_id value);

/* Checks all that does not depend on the graph's shape, and that phis match their predecessors. */
bool validate_draft(struct draft *draft, struct error *error);

/* Brings a valid draft into normal form, and returns its blocks in their new text order. */
id_array normalise_draft(struct draft *draft);

/* The last step to normal form, taken after the validator has seen them: removes from the draft the
 * phis of `f` in blocks with one predecessor. Returns whether there were any. */
bool forward_lone_phis(struct draft *draft, const struct function *f,
                       const struct origins *origins);

/* Checks that each use is dominated by its definition, and the loops' depth. */
bool validate_function(struct draft *draft, const struct function *f, const struct origins *origins,
                       struct error *error);

/* Of each block: whether the entry reaches it. */
bool *find_reachable(struct draft *draft);

/* Of each block: the blocks whose terminators name it, each once. */
struct id_lists draft_predecessors(struct draft *draft);

#endif
