#include "ir/attributes.h"

static bool is_never_written(const struct attributes *attributes)
{
    return attributes->access == ACCESS_READONLY || attributes->space == SPACE_UNIFORM ||
           attributes->space == SPACE_PUSH || attributes->space == SPACE_INPUT ||
           attributes->space == SPACE_CONSTANT;
}

unsigned effects_of(enum opcode opcode, const struct attributes *attributes)
{
    unsigned effects = opcode_table[opcode].effects;
    if (opcode == OP_FOREIGN)
        return attributes->access == ACCESS_READONLY ? 0 : effects;
    if (effects != EFFECT_READS)
        return effects;
    if (attributes->access == ACCESS_VOLATILE)
        return EFFECT_READS | EFFECT_WRITES;
    return is_never_written(attributes) ? 0 : effects;
}

enum opcode_class class_of(enum opcode opcode, const struct attributes *attributes)
{
    if (!(opcode_table[opcode].flags & OPCODE_ADDRESSES))
        return opcode_table[opcode].opcode_class;
    switch (attributes->space) {
    case SPACE_UNIFORM:
    case SPACE_PUSH:
        return CLASS_UNIFORM;
    case SPACE_SHARED:
        return CLASS_SHARED;
    case SPACE_PRIVATE:
        return CLASS_SCRATCH;
    case SPACE_INPUT: /* a built-in arrives in a register, and a varying is interpolated */
        return attributes->name ? CLASS_MOVE : CLASS_FLOAT;
    default:
        return CLASS_MEMORY;
    }
}

enum opcode operation_opcode(enum operation operation)
{
    static const enum opcode opcodes[] = {
        [OPERATION_NONE] = OP_COPY,     [OPERATION_IADD] = OP_IADD,
        [OPERATION_IMUL] = OP_IMUL,     [OPERATION_SMIN] = OP_SMIN,
        [OPERATION_SMAX] = OP_SMAX,     [OPERATION_UMIN] = OP_UMIN,
        [OPERATION_UMAX] = OP_UMAX,     [OPERATION_AND] = OP_AND,
        [OPERATION_OR] = OP_OR,         [OPERATION_XOR] = OP_XOR,
        [OPERATION_FADD] = OP_FADD,     [OPERATION_FMUL] = OP_FMUL,
        [OPERATION_FMIN] = OP_FMIN,     [OPERATION_FMAX] = OP_FMAX,
        [OPERATION_EXCHANGE] = OP_COPY, [OPERATION_COMPARE_EXCHANGE] = OP_COPY,
    };
    return opcodes[operation];
}

unsigned result_bits(enum opcode opcode, const struct attributes *attributes)
{
    unsigned flags = opcode_table[opcode].flags;
    if (flags & OPCODE_COMPARES)
        return 1;
    if (flags & OPCODE_CONVERTS)
        return attributes->to ? attributes->to : 32;
    return operand_bits(attributes);
}
