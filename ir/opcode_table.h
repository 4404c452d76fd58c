/* The rows of the opcode table; see struct opcode_info. */
#ifndef IR_OPCODE_TABLE_H
#define IR_OPCODE_TABLE_H

/* clang-format off */
#define OPCODES(X) \
    X(OPAQUE, "op", INTEGER, ANY_COUNT, ANY_COUNT, EFFECT_PINNED, 0, "any operands, any results; never removed or moved") \
    X(PHI, "phi", FREE, 1, ANY_COUNT, 0, 0, "the value paired with the block that control came from") \
    X(JMP, "jmp", BRANCH, 0, 1, EFFECT_PINNED, OPCODE_TERMINATOR, "go to the block") \
    X(BR, "br", BRANCH, 0, 3, EFFECT_PINNED, OPCODE_TERMINATOR, "go to the first block if the operand is not zero, else to the second") \
    X(SWITCH, "switch", BRANCH, 0, ANY_COUNT, EFFECT_PINNED, OPCODE_TERMINATOR, "selector, default block, then pairs of an immediate and a block") \
    X(RET, "ret", BRANCH, 0, ANY_COUNT, EFFECT_PINNED, OPCODE_TERMINATOR, "end the run; the operands are results of it") \
    X(CONST, "const", MOVE, 1, 1, 0, 0, "the immediate") \
    X(COPY, "copy", MOVE, 1, 1, 0, 0, "the operand") \
    X(COLLECT, "collect", FREE, 1, ANY_COUNT, 0, 0, "the operands' words, side by side") \
    X(SPLIT, "split", FREE, ANY_COUNT, 1, 0, 0, "the operand's words, dealt to the results in order") \
    X(IADD, "iadd", INTEGER, 1, 2, 0, OPCODE_COMMUTATIVE, "a + b, wrapping") \
    X(ISUB, "isub", INTEGER, 1, 2, 0, 0, "a - b, wrapping") \
    X(FADD, "fadd", FLOAT, 1, 2, 0, OPCODE_COMMUTATIVE | OPCODE_FLOAT_OPERANDS, "a + b") \
    X(FMUL, "fmul", FLOAT, 1, 2, 0, OPCODE_COMMUTATIVE | OPCODE_FLOAT_OPERANDS, "a * b")
/* clang-format on */

#endif
