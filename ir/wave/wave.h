/* A function on a target with two register files: one spilling problem for each file, and the
 * program in which the two run together. docs/two-files.md describes the model. */
#ifndef IR_WAVE_WAVE_H
#define IR_WAVE_WAVE_H

#include "ir/wave/classes.h"

/* What the scalar function does beyond the instructions of the whole one. The execution mask has a
 * register of its own, outside the budget. Where `old` is an immediate, it is zero. */
enum wave_action {
    WAVE_PLAIN,      /* nothing more */
    WAVE_ZERO,       /* a mask with no lanes, or a value that no lane will read */
    WAVE_DESCRIPTOR, /* loads one */
    WAVE_PARK,       /* (old): old, with the running lanes */
    WAVE_BRANCH,     /* (condition, old): old, with the running lanes that go to `block` */
    WAVE_MERGE,      /* (boolean, old): the boolean in the running lanes, and old in the others */
    WAVE_MERGE_UNIFORM, /* the same for a boolean that is no lane mask */
    WAVE_RESUME, /* (mask): those lanes run. As a `br`, it takes its second edge if none do */
};

struct wave_instruction {
    instruction_id whole;                    /* or NONE */
    instruction_id in[REGISTER_CLASS_COUNT]; /* its part in each file's function, or NONE */
    enum wave_action action;
    block_id block;                 /* for WAVE_BRANCH */
    enum opcode_class opcode_class; /* what it is timed as */
};

struct wave {
    struct route route; /* of `whole` */
    /* With classes, copies and linear edges, on the logical graph. A lane mask is one word here. */
    struct function *whole;
    /* The vector function has the blocks of `whole`. The scalar one's graph is the linear graph. In
     * it, an instruction of `whole` keeps its operands' places, and its descriptors follow them. */
    struct function *files[REGISTER_CLASS_COUNT];
    value_id *vector_value;   /* of each value of `whole`, or NONE */
    block_id *logical_block;  /* of each linear block: the block of `whole` in it, or NONE */
    uint32_t *first_in_block; /* of each linear block, and one more: its run of `program` */
    ARRAY(struct wave_instruction) program; /* without phis */
    uint32_t *scalar_place;                 /* of each scalar non-phi: its index in `program` */
};

/* `f` is lowered and has a wave's frequencies. Fails where it states classes or linear edges that
 * cannot hold. The wave's tables are in `arena`; wave_free frees its functions. */
struct wave *wave_new(struct arena *arena, const struct function *f, const struct target *target,
                      struct error *error);
void wave_free(struct wave *wave); /* nullptr is fine */

/* The scalar registers of a lane mask. */
static inline uint32_t mask_words_of(const struct target *target)
{
    return (target->lanes + 31) / 32;
}

#endif
