/* The opcode table: each opcode's name, unit, effects and meaning, listed once. */
#ifndef IR_OPCODE_H
#define IR_OPCODE_H

#include <stdint.h>

/* The classes of opcodes that a target gives a unit, issue cycles and a latency. */
#define OPCODE_CLASSES(X)   \
    X(FREE, "free")         \
    X(MOVE, "move")         \
    X(INTEGER, "integer")   \
    X(FLOAT, "float")       \
    X(CONVERT, "convert")   \
    X(SPECIAL, "special")   \
    X(MEMORY, "memory")     \
    X(SHARED, "shared")     \
    X(UNIFORM, "uniform")   \
    X(SCRATCH, "scratch")   \
    X(TEXTURE, "texture")   \
    X(SUBGROUP, "subgroup") \
    X(BRANCH, "branch")     \
    X(SCALAR, "scalar")     \
    X(LANE, "lane")         \
    X(DIVIDE, "divide")

enum opcode_class {
#define X(id, name) CLASS_##id,
    OPCODE_CLASSES(X)
#undef X
        OPCODE_CLASS_COUNT
};

enum effect {
    EFFECT_READS = 1,      /* reads memory that may be written during the run */
    EFFECT_WRITES = 2,     /* is seen from outside, so it is never removed */
    EFFECT_BARRIER = 4,    /* is never removed, and no instruction with any effect passes it */
    EFFECT_CONVERGENT = 8, /* depends on which lanes run it: derivatives, subgroup operations */
    EFFECT_PINNED = 16,    /* is never removed or moved, and no block is reordered across it */
};

enum opcode_flag {
    OPCODE_TERMINATOR = 1,
    OPCODE_FLOAT_OPERANDS = 2, /* a decimal immediate is a float of the instruction's size */
    OPCODE_COMMUTATIVE = 4,    /* in its first two operands */
    OPCODE_ARITHMETIC = 8,     /* its one result follows from its operands alone */
    OPCODE_COMPARES = 16,      /* its result is a boolean */
    OPCODE_CONVERTS = 32,      /* its result has `to` bits */
    OPCODE_ADDRESSES = 64,     /* its first operand is an address */
    OPCODE_UNIFORM = 128,      /* its result is the same in all lanes, whatever its operands */
};

#include "ir/opcode_table.h"

enum opcode {
#define X(id, ...) OP_##id,
    OPCODES(X)
#undef X
        OPCODE_COUNT
};

constexpr int ANY_COUNT = -1;

struct opcode_info {
    const char *name;
    enum opcode_class opcode_class;
    int results, operands; /* how many, or ANY_COUNT */
    unsigned effects, flags;
    const char *meaning;
};

extern const struct opcode_info opcode_table[OPCODE_COUNT];
extern const char *const opcode_class_names[OPCODE_CLASS_COUNT];

#endif
