/* A function under construction or change. Readers and passes fill or edit a draft in any order,
 * and draft_finish validates it, brings it into normal form and numbers it. */
#ifndef IR_DRAFT_H
#define IR_DRAFT_H

#include "ir/function.h"
#include "util/error.h"
#include "util/interner.h"

struct draft_value {
    uint16_t width, padding;
    uint8_t register_class;
    value_id replacement; /* what its uses read in its place, or NONE */
    const char *name;     /* or nullptr */
};

/* The arrays are the draft's, and may be changed in place. */
struct draft_instruction {
    enum opcode opcode;
    uint32_t result_count, operand_count;
    uint32_t text_line; /* for messages, or 0 */
    value_id *results;
    struct operand *operands;
    struct attributes attributes;
};

struct draft_block {
    id_array instructions; /* in order; an instruction that no block lists is dropped */
    double frequency;
    bool frequency_given;
    uint32_t text_line;
    const char *name; /* or nullptr */
};

struct draft {
    struct arena arena;
    const char *name, *path; /* `path` is for messages, and may be nullptr */
    struct function_attributes about;
    ARRAY(struct draft_value) values;
    ARRAY(struct draft_instruction) instructions;
    ARRAY(struct draft_block) blocks; /* in text order, the entry first */
    struct interner texts;
};

struct draft *draft_new(const char *name);
/* A draft with the function's own ids, which borrows its names: finish it before freeing `f`. */
struct draft *draft_from(const struct function *f);
void draft_free(struct draft *draft);

block_id draft_block(struct draft *draft);
value_id draft_value(struct draft *draft, uint32_t width);
uint32_t draft_text(struct draft *draft, const char *text);

/* Copies the arrays, and appends the instruction to `block` unless that is NONE. */
instruction_id draft_add(struct draft *draft, block_id block, enum opcode opcode,
                         const value_id *results, uint32_t result_count,
                         const struct operand *operands, uint32_t operand_count);

/* The value at the end of the chain of replacements. */
value_id draft_resolve(struct draft *draft, value_id value);

static inline struct operand value_operand(value_id value)
{
    return (struct operand){OPERAND_VALUE, value, 0};
}

static inline struct operand block_operand(block_id block)
{
    return (struct operand){OPERAND_BLOCK, block, 0};
}

static inline struct operand immediate_operand(uint64_t bits)
{
    return (struct operand){OPERAND_IMMEDIATE, 0, bits};
}

/* Frees the draft. Returns the function, for function_free, or nullptr with the fault's line.
 *
 * Unreachable blocks go, with the phi operands that come from them. Where a terminator names a
 * block twice, that block's phis name the predecessor once. A block made for an edge follows the
 * edge's source. Frequencies that are not given are carried over as they stand, so estimate them
 * again after changing the graph.
 *
 * `origins`, unless nullptr, gets the draft's id of each of the function's blocks, instructions and
 * values, or NONE for one that normal form added. The arrays are the function's. */
struct origins {
    uint32_t *blocks, *instructions, *values;
};
struct function *draft_finish(struct draft *draft, struct origins *origins, struct error *error);

/* draft_finish for a pass whose input was valid: a fault is a bug, and aborts. */
NEVER_NULL struct function *draft_finish_pass(struct draft *draft, struct origins *origins);

#endif
