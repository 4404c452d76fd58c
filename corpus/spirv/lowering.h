/* What the parts of the importer share. The module is never trusted: each accessor checks its
 * bounds, and `refuse` leaves the whole import at once, as all memory is in arenas. */
#ifndef CORPUS_SPIRV_LOWERING_H
#define CORPUS_SPIRV_LOWERING_H

#include "corpus/spirv/grammar.h"
#include "corpus/spirv/module.h"
#include "ir/passes/builder.h"

#include <setjmp.h>

constexpr int MAX_TYPE_DEPTH = 64;
constexpr int MAX_SCALARS = 1 << 16;        /* in one SPIR-V value */
constexpr int MAX_LOWERED = 2000000;        /* instructions before clean-up */
constexpr int MAX_WORK = 8 * MAX_LOWERED;   /* scalars made, copied or visited */
constexpr int MAX_COMPONENTS = 16;          /* of a vector */
constexpr int MAX_VARIABLE_BYTES = 1 << 24; /* shared or private */

/* How the parts of a type are placed in memory. */
enum layout {
    LAYOUT_DECORATED, /* as the module says */
    LAYOUT_PACKED,    /* shared memory: each scalar aligned to its size */
    LAYOUT_WORDS,     /* each scalar in whole words */
    LAYOUT_LOCATIONS, /* inputs and outputs: each vector starts a location */
    LAYOUT_COUNT
};

enum type_kind {
    TYPE_SCALAR,
    TYPE_VECTOR,
    TYPE_MATRIX,
    TYPE_ARRAY,
    TYPE_STRUCT,
    TYPE_POINTER,
    TYPE_HANDLE
};

struct member {
    const struct type *type;
    uint32_t first_scalar, offset[LAYOUT_COUNT];
};

/* Counts and sizes saturate. A pointer that is a buffer device address is one scalar of 64 bits;
 * other pointers and handles have none. */
struct type {
    enum type_kind kind;
    uint32_t id, depth;
    unsigned bits; /* of a scalar, or of those in a vector, matrix or array */
    bool is_float;
    uint32_t length, scalars;
    const struct type *element;
    const struct member *members;
    uint32_t size[LAYOUT_COUNT], packed_alignment;
    uint32_t storage_class, pointee_id; /* of a pointer */
};

/* Where a pointer points, or which image or sampler a handle names. */
struct place {
    const struct type *type;
    struct attributes memory;
    enum layout layout;
    struct operand address, index;
    bool indexed;      /* `index` selects a descriptor or a vertex */
    bool awaits_index; /* `type` is an array of descriptors or vertices */
    bool row_major;
    uint32_t matrix_stride;
    uint32_t component_stride;   /* in a column of a row-major matrix, else 0 */
    const struct operand *texel; /* the coordinates, for an atomic on an image */
    uint32_t texel_count;
};

/* What an id stands for. */
struct entity {
    const struct type *type; /* of a value; or the type that the id declares */
    struct operand *scalars; /* of a value, depth first */
    const struct place *place;
    const char *text; /* of a string, or an instruction set's name */
    block_id block;   /* of a label, else 0 */
};

struct pending_phi {
    struct spirv_instruction source;
    const struct type *type;
    instruction_id first; /* one for each scalar follows */
};

struct lowering {
    struct arena arena;
    struct module module;
    struct entity **entities;
    struct builder b;
    uint32_t model; /* the entry point's SpvExecutionModel */
    uint64_t work;

    struct spirv_instruction in; /* being lowered */
    struct entity *result;       /* its result, with the scalars to fill, or nullptr */
    unsigned bits;               /* the size at which unary, binary and ternary work */
    enum unroll unroll;          /* for the terminator of the current block */

    ARRAY(struct pending_phi) phis;
    id_array private_words; /* of each variable; NONE where it must stay in memory */
    id_array private_bytes, shared_bytes;
    uint32_t loose_uniforms;

    struct error *error;
    jmp_buf refused;
};

PRINTF_LIKE(2) [[noreturn]] void refuse(struct lowering *l, const char *format, ...);
void spend(struct lowering *l, uint64_t work);

/* `at` counts the current instruction's words, as the specification's tables do. */
uint32_t word(struct lowering *l, uint32_t at);
NEVER_NULL struct entity *entity_of(struct lowering *l, uint32_t id);
NEVER_NULL const struct type *type_of(struct lowering *l, uint32_t id);
NEVER_NULL const struct entity *value_of(struct lowering *l, uint32_t id);
NEVER_NULL const struct entity *argument(struct lowering *l, uint32_t at);
NEVER_NULL struct entity *new_value(struct lowering *l, const struct type *type);
block_id block_of(struct lowering *l, uint32_t id);

/* Scalar `i` of a value. A lone scalar stands for any. */
struct operand scalar(struct lowering *l, const struct entity *value, uint32_t i);
struct operand argument_scalar(struct lowering *l, uint32_t at, uint32_t i);
uint32_t constant_argument(struct lowering *l, uint32_t at);
void set_result(struct lowering *l, uint32_t i, struct operand operand);
/* Refuses a value that is not as wide as a number of this size, and cuts an immediate to it. */
struct operand sized(struct lowering *l, struct operand operand, unsigned bits);

struct operand compute(struct lowering *l, struct expression e);
struct operand convert(struct lowering *l, enum opcode opcode, struct operand x, unsigned from,
                       unsigned to);
struct operand unary(struct lowering *l, enum opcode opcode, struct operand x);
struct operand binary(struct lowering *l, enum opcode opcode, struct operand x, struct operand y);
struct operand ternary(struct lowering *l, enum opcode opcode, struct operand x, struct operand y,
                       struct operand z);
struct operand real(struct lowering *l, double number);
struct operand integer(struct lowering *l, int64_t number);
struct operand logical(struct lowering *l, enum opcode opcode, struct operand x, struct operand y);
struct operand negation(struct lowering *l, struct operand boolean);
struct operand quotient(struct lowering *l, struct operand x, struct operand y);

/* arithmetic.c: one opcode on each component, with the operands from word `first` on. */
void lower_direct(struct lowering *l, enum opcode opcode, uint32_t first);

/* types.c */
bool lower_type(struct lowering *l);
/* The size of the type's scalar `i`. */
unsigned scalar_bits(const struct type *type, uint32_t i);
/* The type of a composite's part; adds the scalars that come before it to `first`. */
NEVER_NULL const struct type *part_of(struct lowering *l, const struct type *type, uint32_t index,
                                      uint32_t *first);

/* places.c */
struct place place_of(struct lowering *l, uint32_t id);
struct place place_of_part(struct lowering *l, struct place place, struct operand index,
                           unsigned index_bits);
void set_result_place(struct lowering *l, struct place place);
struct operand load_built_in(struct lowering *l, SpvBuiltIn built_in, uint32_t component);

/* memory.c */
void store_value(struct lowering *l, struct place place, const struct entity *value);
void load_value(struct lowering *l, struct place place, struct entity *value);
/* Builds an instruction on the place's memory, with its index after the operands. */
struct operand build_access(struct lowering *l, enum opcode opcode, const struct place *place,
                            uint32_t width, const struct operand *operands, uint32_t count);

/* matrix.c: the sum of x[i * x_step] * y[i * y_step], in multiply-adds. */
struct operand dot(struct lowering *l, const struct operand *x, uint32_t x_step,
                   const struct operand *y, uint32_t y_step, uint32_t count);
void lower_determinant(struct lowering *l, const struct entity *matrix, bool invert);

/* Each lowers the current instruction if it is of its kind, and says whether it was. */
bool lower_arithmetic(struct lowering *l);
bool lower_composite(struct lowering *l);
bool lower_matrix(struct lowering *l);
bool lower_bits(struct lowering *l);
bool lower_pointer(struct lowering *l);
bool lower_memory(struct lowering *l);
bool lower_control(struct lowering *l);
bool lower_image(struct lowering *l);
bool lower_subgroup(struct lowering *l);
bool lower_glsl(struct lowering *l);
bool lower_packing(struct lowering *l, uint32_t glsl_instruction);
/* elementary.c: sets `result` if the instruction is one of its functions of x and y. */
bool elementary_function(struct lowering *l, uint32_t glsl_instruction, struct operand x,
                         struct operand y, struct operand *result);
void lower_foreign(struct lowering *l, const struct grammar_row *row);

/* control.c: gives the phis their operands, once all blocks have been lowered. */
void complete_phis(struct lowering *l);

#endif
