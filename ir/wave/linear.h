/* The linear graph under construction. Its code is written with variables, which linear_finish
 * turns into SSA values and linear phis. */
#ifndef IR_WAVE_LINEAR_H
#define IR_WAVE_LINEAR_H

#include "ir/wave/project.h"

typedef uint32_t variable_id;

/* A variable matters on an edge only if lanes there are bound for a stop that can need it.
 * Elsewhere it is zero, which ends its live range. */
enum scope {
    SCOPE_BELOW,    /* the blocks that the block `key` strictly dominates */
    SCOPE_ENTERING, /* the block `key`, from outside or for another trip */
    SCOPE_STOP,     /* the stop `key` */
};

struct binding {
    block_id block;
    value_id value;
};

struct variable {
    enum scope scope;
    uint32_t key;
    /* Its values are named after it. With SCOPE_ENTERING, the phi that its read finds takes the
     * name as it is. */
    struct draft_value like;
    ARRAY(struct binding) writes, reads;
};

struct linear_block {
    block_id logical; /* or NONE */
    id_array predecessors, phis, zeros;
    id_array bound_for; /* the stops of all lanes as it ends; empty if as they were */
};

/* Blocks are numbered so that only the edges that repeat a loop lead back. */
struct linear {
    struct arena *arena;
    const struct function *whole;
    const struct route *route;
    struct draft *draft;
    ARRAY(struct linear_block) blocks;
    ARRAY(struct variable) variables;
    struct interner stems;                   /* the variables' names */
    id_array variable_of;                    /* of each of the draft's values */
    ARRAY(struct wave_instruction) meanings; /* of each of the draft's instructions */
};

variable_id linear_variable(struct linear *linear, enum scope scope, uint32_t key,
                            struct draft_value like);
/* A new value of the variable's width and class, without a name. */
value_id linear_value(struct linear *linear, variable_id variable);

/* A block's reads and writes come in order, and with none of another block between them. */
void linear_write(struct linear *linear, variable_id variable, block_id block, value_id value);
value_id linear_read(struct linear *linear, variable_id variable, block_id block);

/* draft_add, for an instruction that is WAVE_PLAIN and part of no other until it is told so. */
instruction_id linear_add(struct linear *linear, block_id block, enum opcode opcode,
                          struct ids results, struct operands operands);

/* Every block must have its terminator. Frees the draft. */
NEVER_NULL struct function *linear_finish(struct linear *linear, struct origins *origins);

#endif
