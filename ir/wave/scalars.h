/* The scalar function under construction. ir/wave/scalars.c fills its blocks with the scalar parts
 * of the whole function's instructions, and ir/wave/masks.c joins the blocks as a wave goes. */
#ifndef IR_WAVE_SCALARS_H
#define IR_WAVE_SCALARS_H

#include "ir/wave/linear.h"

struct loaded_descriptor {
    block_id logical; /* where it was last loaded */
    variable_id variable;
};

struct projector {
    struct linear linear;
    const struct function *f; /* the whole function */
    const struct route *route;
    uint32_t mask_words;
    block_id block; /* the linear block at hand */
    const bool *escaping;
    /* Of each scalar value: itself; for a phi, what its edges bring; and for a mask that escapes
     * its loop, each lane's last bit. NONE until needed. */
    variable_id *held, *brought, *kept;
    struct interner descriptor_keys;
    ARRAY(struct loaded_descriptor) descriptors;
};

/* The value for a reader in the logical block: a scalar, or an immediate for a vector. */
struct operand scalar_operand(struct projector *p, struct operand operand, block_id reader);

/* Adds an `op` that writes `variable`, unless that is NONE. */
struct wave_instruction *add_action(struct projector *p, enum wave_action action,
                                    variable_id variable, struct operands operands);

/* The instruction with its scalar operands and results, under another opcode if it has to be. */
instruction_id add_scalar_part(struct projector *p, instruction_id i, bool opaque);

/* The block's phis and instructions, without its terminator. */
void add_scalar_code(struct projector *p, block_id logical);

/* Gives the scalar phis of `join` their operands. With `others_wait`, lanes may have come before.
 */
void bring_phi_operands(struct projector *p, block_id from, block_id join, bool others_wait);

static inline struct draft_value mask_like(const struct projector *p)
{
    return (struct draft_value){.width = (uint16_t)p->mask_words};
}

#endif
