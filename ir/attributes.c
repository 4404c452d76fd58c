#include "ir/attributes.h"

unsigned effects_of(enum opcode opcode, const struct attributes *attributes)
{
    (void)attributes;
    return opcode_table[opcode].effects;
}

enum opcode_class class_of(enum opcode opcode, const struct attributes *attributes)
{
    (void)attributes;
    return opcode_table[opcode].opcode_class;
}
