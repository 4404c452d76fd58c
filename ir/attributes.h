/* What an instruction says beyond its opcode and operands, and what a function says of itself.
 * Each is listed once; `.sir` reads and prints them from these lists, and leaves out zeros. */
#ifndef IR_ATTRIBUTES_H
#define IR_ATTRIBUTES_H

#include "ir/opcode.h"

/* X(name, words, meaning). `words` is nullptr for a number, else the names of 0, 1, ... between
 * spaces, or TEXT_ATTRIBUTE for a text, held as an index into the function's `texts`. */
#define TEXT_ATTRIBUTE "*"

/* clang-format off */
#define INSTRUCTION_ATTRIBUTES(X) \
    X(bits, nullptr, "the size of the operands: 1, 8, 16 or 64; 32 if left out") \
    X(to, nullptr, "the size of a conversion's result; 32 if left out") \
    X(space, "storage uniform push shared private global input output image constant", "the kind of memory; a storage buffer if left out") \
    X(set, nullptr, "the descriptor set") \
    X(binding, nullptr, "the descriptor's binding, or the number of a shared or private variable") \
    X(sampler, nullptr, "for a sampler apart from its image, 1 plus its binding plus 65536 times its set") \
    X(offset, nullptr, "bytes added to the address, or the channels that an image instruction leaves out") \
    X(access, "plain readonly volatile uniform", "readonly: nothing writes it; volatile: each access counts; uniform: an input that is the same in all lanes") \
    X(operation, "none iadd imul smin smax umin umax and or xor fadd fmul fmin fmax exchange compare_exchange", "what an atomic or a reduction computes") \
    X(name, TEXT_ATTRIBUTE, "the SPIR-V name of a built-in, or of what the instruction stands for") \
    X(unroll, "unsaid always never", "on a loop header's terminator, during import: what its source asks for") \
    X(early, nullptr, "1 if no result may overlap an operand") \
    X(fixed, nullptr, "1 plus the first register of the results or, without results, of the operands, which lie side by side") \
    X(linear, TEXT_ATTRIBUTE, "on a terminator: the @block that a wave goes on to, whatever its lanes do") \
    X(file, TEXT_ATTRIBUTE, "the source file") \
    X(line, nullptr, "the source line")

#define FUNCTION_ATTRIBUTES(X) \
    X(stage, TEXT_ATTRIBUTE, "the shader stage") \
    X(workgroup_x, nullptr, "the workgroup's size") \
    X(workgroup_y, nullptr, "the workgroup's size") \
    X(workgroup_z, nullptr, "the workgroup's size") \
    X(shared_bytes, nullptr, "the workgroup's shared memory") \
    X(private_bytes, nullptr, "local arrays that stay in memory") \
    X(constants, TEXT_ATTRIBUTE, "the constant space: eight hexadecimal digits for each word") \
    X(defaulted, TEXT_ATTRIBUTE, "the specialization constants that nobody set")
/* clang-format on */

enum space {
    SPACE_STORAGE,
    SPACE_UNIFORM,
    SPACE_PUSH,
    SPACE_SHARED,
    SPACE_PRIVATE,
    SPACE_GLOBAL, /* reached by a buffer device address */
    /* A built-in has a `name`, and its components are 4 bytes apart. Any other input or output is
     * at 16 times its location plus 4 times its component. */
    SPACE_INPUT,
    SPACE_OUTPUT,
    SPACE_IMAGE,
    SPACE_CONSTANT, /* the function's `constants` */
};

enum access { ACCESS_PLAIN, ACCESS_READONLY, ACCESS_VOLATILE, ACCESS_UNIFORM };

enum unroll { UNROLL_UNSAID, UNROLL_ALWAYS, UNROLL_NEVER };

enum operation {
    OPERATION_NONE,
    OPERATION_IADD,
    OPERATION_IMUL,
    OPERATION_SMIN,
    OPERATION_SMAX,
    OPERATION_UMIN,
    OPERATION_UMAX,
    OPERATION_AND,
    OPERATION_OR,
    OPERATION_XOR,
    OPERATION_FADD,
    OPERATION_FMUL,
    OPERATION_FMIN,
    OPERATION_FMAX,
    OPERATION_EXCHANGE,
    /* The data is two elements: the first is stored if memory holds the second. */
    OPERATION_COMPARE_EXCHANGE,
};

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

/* The opcode that computes the operation; OP_COPY for none and for the exchanges. */
enum opcode operation_opcode(enum operation operation);

static inline unsigned operand_bits(const struct attributes *attributes)
{
    return attributes->bits ? attributes->bits : 32;
}

/* Of an arithmetic instruction. */
unsigned result_bits(enum opcode opcode, const struct attributes *attributes);

#endif
