/* The dominator tree. */
#ifndef IR_ANALYSIS_DOMINATORS_H
#define IR_ANALYSIS_DOMINATORS_H

#include "ir/function.h"

struct dominators {
    block_id *parent; /* the immediate dominator; NONE for the entry */
    /* A block's place in a pre-order walk of the tree, and the place after its subtree. */
    uint32_t *enter, *leave;
};

const struct dominators *find_dominators(struct arena *arena, const struct function *f);

/* A block dominates itself. */
static inline bool dominates(const struct dominators *tree, block_id a, block_id b)
{
    return tree->enter[a] <= tree->enter[b] && tree->enter[b] < tree->leave[a];
}

#endif
