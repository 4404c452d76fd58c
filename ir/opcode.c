#include "ir/opcode.h"

const struct opcode_info opcode_table[OPCODE_COUNT] = {
#define X(id, name, class, results, operands, effects, flags, meaning) \
    [OP_##id] = {name, CLASS_##class, results, operands, effects, flags, meaning},
    OPCODES(X)
#undef X
};

const char *const opcode_class_names[OPCODE_CLASS_COUNT] = {
#define X(id, name) name,
    OPCODE_CLASSES(X)
#undef X
};
