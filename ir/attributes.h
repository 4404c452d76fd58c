/* What an instruction says beyond its opcode and operands, and what a function says of itself.
 * Each is listed once; `.sir` reads and prints them from these lists, and leaves out zeros. */
#ifndef IR_ATTRIBUTES_H
#define IR_ATTRIBUTES_H

#include "ir/opcode.h"

#include <stdbool.h>

/* X(name, words, meaning). `words` is NULL for a number, else the names of 0, 1, ... between
 * spaces, or TEXT_ATTRIBUTE for a text, held as an index into the function's `texts`. */
#define TEXT_ATTRIBUTE "*"

/* clang-format off */
#define INSTRUCTION_ATTRIBUTES(X) \
    X(bits, NULL, "the size of the operands: 8, 16 or 64; 32 if left out") \
    X(name, TEXT_ATTRIBUTE, "what an opaque instruction stands for") \
    X(early, NULL, "1 if no result may overlap an operand") \
    X(fixed, NULL, "1 plus the first register of the results or, without results, of the operands, which lie side by side") \
    X(file, TEXT_ATTRIBUTE, "the source file") \
    X(line, NULL, "the source line")

#define FUNCTION_ATTRIBUTES(X) \
    X(stage, TEXT_ATTRIBUTE, "the shader stage") \
    X(workgroup_x, NULL, "the workgroup's size") \
    X(workgroup_y, NULL, "the workgroup's size") \
    X(workgroup_z, NULL, "the workgroup's size") \
    X(shared_bytes, NULL, "the workgroup's shared memory") \
    X(private_bytes, NULL, "local arrays that stay in memory") \
    X(defaulted, TEXT_ATTRIBUTE, "the specialization constants that nobody set")
/* clang-format on */

#define ATTRIBUTE_FIELD(name, ...) uint32_t name;

struct attributes {
    INSTRUCTION_ATTRIBUTES(ATTRIBUTE_FIELD)
};

struct function_attributes {
    FUNCTION_ATTRIBUTES(ATTRIBUTE_FIELD)
};

/* The opcode's effects and class as the attributes refine them: a load from memory that nothing
 * writes has no effect. */
unsigned effects_of(enum opcode opcode, const struct attributes *attributes);
enum opcode_class class_of(enum opcode opcode, const struct attributes *attributes);

#endif
