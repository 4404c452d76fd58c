/* A shader as one SSA function: immutable, valid and in normal form. ir/draft.h makes one.
 *
 * Blocks, instructions and values are numbered in text order, so a block's instructions and an
 * instruction's results are runs of ids. Block 0 is the entry. A block is its phis, then its other
 * instructions, then one terminator.
 *
 * Normal form: every block is reachable, and no edge enters the entry. A block with several
 * predecessors is a join. Only joins have phis, and each predecessor of one ends in `jmp`. */
#ifndef IR_FUNCTION_H
#define IR_FUNCTION_H

#include "ir/attributes.h"
#include "util/array.h"

typedef uint32_t value_id, instruction_id, block_id;

constexpr int MAX_WIDTH = 256;
constexpr int MAX_INSTRUCTIONS = 4000000;
constexpr int MAX_REGS = 65535;
constexpr int MAX_LOOP_DEPTH = 250;

/* These keep every sum of frequencies finite: the most that one loop adds to an estimate, and the
 * most that an input may give. */
constexpr double MAX_FREQUENCY = 1e100;
constexpr double MAX_GIVEN_FREQUENCY = 1e150;

enum operand_kind { OPERAND_VALUE, OPERAND_IMMEDIATE, OPERAND_BLOCK };

/* A phi's operands are pairs of a block and a value, in the order in which they were written. */
struct operand {
    enum operand_kind kind;
    uint32_t id;   /* the value or block; for an immediate, its spelling in `texts`, or 0 */
    uint64_t bits; /* of an immediate */
};

struct instruction {
    uint16_t opcode;    /* enum opcode */
    bool early_clobber; /* its operands keep their registers while its results are written */
    block_id block;
    value_id first_result;
    uint32_t first_use, first_operand;
};

struct block {
    instruction_id first, first_non_phi, terminator;
    /* For a block with one successor: its place among that successor's predecessors. */
    uint32_t predecessor_index;
    double frequency;
    bool frequency_given; /* by the input or a profile, and not estimated */
    const char *name;     /* or nullptr */
};

/* In rising order of what may be computed again in place of a fill. */
enum remat_level { REMAT_NONE, REMAT_CONST, REMAT_CHEAP, REMAT_NEVER };

enum register_class { REGISTER_VECTOR, REGISTER_SCALAR, REGISTER_CLASS_COUNT };

/* Where a value lives on a target with two files. A mask has a bit for each lane, in scalar
 * registers. */
enum value_class { VALUE_UNSAID, VALUE_VECTOR, VALUE_SCALAR, VALUE_MASK };

struct value {
    instruction_id definition;
    uint16_t width;         /* the registers that it takes, of 32 bits each */
    uint16_t padding;       /* how many of those a target's alignment added */
    uint8_t remat;          /* the least enum remat_level that allows its remat */
    uint8_t register_class; /* enum value_class */
};

struct function {
    struct arena arena; /* holds all of this */
    const char *name;
    struct function_attributes about;

    uint32_t block_count, instruction_count, value_count;
    struct block *blocks;
    struct instruction *instructions; /* with one more at the end, which closes the last's runs */
    struct value *values;
    value_id *uses;
    struct id_lists predecessors; /* of each block, in text order */
    struct id_lists successors;   /* in the terminator's order */
    block_id *order;              /* the blocks in reverse post-order */
    uint32_t *order_index;        /* each block's place in `order` */

    /* What spilling does not look at. */
    struct operand *operands;
    struct attributes *attributes; /* of each instruction */
    const char **value_names;      /* nullptr where a value has none */
    const char **texts;            /* texts[0] is "" */
    uint32_t text_count;
};

void function_free(struct function *function); /* nullptr is fine */

/* The values that an instruction reads: each once, in the order of its operands. For a phi: one
 * for each predecessor, in the order of the predecessors. */
static inline struct ids uses_of(const struct function *f, instruction_id i)
{
    uint32_t first = f->instructions[i].first_use;
    return (struct ids){f->uses + first, f->instructions[i + 1].first_use - first};
}

struct operands {
    const struct operand *items;
    uint32_t count;
};

static inline struct operands operands_of(const struct function *f, instruction_id i)
{
    uint32_t first = f->instructions[i].first_operand;
    return (struct operands){f->operands + first, f->instructions[i + 1].first_operand - first};
}

static inline uint32_t result_count(const struct function *f, instruction_id i)
{
    return f->instructions[i + 1].first_result - f->instructions[i].first_result;
}

static inline struct ids predecessors_of(const struct function *f, block_id block)
{
    return id_lists_at(&f->predecessors, block);
}

static inline struct ids successors_of(const struct function *f, block_id block)
{
    return id_lists_at(&f->successors, block);
}

static inline uint32_t width_of(const struct function *f, value_id value)
{
    return f->values[value].width;
}

static inline block_id defining_block(const struct function *f, value_id value)
{
    return f->instructions[f->values[value].definition].block;
}

static inline bool is_phi(const struct function *f, instruction_id i)
{
    return f->instructions[i].opcode == OP_PHI;
}

static inline bool is_phi_of(const struct function *f, value_id value, block_id block)
{
    instruction_id definition = f->values[value].definition;
    return definition >= f->blocks[block].first && definition < f->blocks[block].first_non_phi;
}

static inline value_id phi_result(const struct function *f, instruction_id phi)
{
    return f->instructions[phi].first_result;
}

/* What the phi reads at the end of its block's predecessor `from`. */
static inline value_id phi_operand(const struct function *f, instruction_id phi, block_id from)
{
    return f->uses[f->instructions[phi].first_use + f->blocks[from].predecessor_index];
}

/* The name under which `value`, live into `block`, leaves the predecessor `from`. */
static inline value_id value_on_edge(const struct function *f, value_id value, block_id from,
                                     block_id block)
{
    return is_phi_of(f, value, block) ? phi_operand(f, f->values[value].definition, from) : value;
}

/* The join that `block` jumps to, or NONE. */
static inline block_id join_after(const struct function *f, block_id block)
{
    struct ids next = successors_of(f, block);
    return next.count == 1 && predecessors_of(f, next.items[0]).count > 1 ? next.items[0] : NONE;
}

static inline bool can_remat(const struct function *f, value_id value, enum remat_level level)
{
    return f->values[value].remat <= level;
}

static inline unsigned instruction_effects(const struct function *f, instruction_id i)
{
    return effects_of((enum opcode)f->instructions[i].opcode, &f->attributes[i]);
}

/* Of each value: the instructions that read it, in text order; a phi once for each edge. */
struct id_lists find_users(struct arena *arena, const struct function *f);

/* Sums of widths. */
uint32_t words_read(const struct function *f, instruction_id i);
uint32_t words_written(const struct function *f, instruction_id i);

/* The least k at which the function is feasible, and an instruction that needs it. `neediest` may
 * be nullptr. */
uint32_t least_regs(const struct function *f, instruction_id *neediest);

/* The name as printed, without its `%` or `@`. One that was never named gets a number. */
struct name {
    char text[24];
};
const char *value_name_in(const struct function *f, value_id value, struct name *space);
const char *block_name_in(const struct function *f, block_id block, struct name *space);
/* These last until the end of the calling block. */
#define value_name(f, value) value_name_in(f, value, &(struct name){{}})
#define block_name(f, block) block_name_in(f, block, &(struct name){{}})

#define for_each_block(b, f) for (block_id b = 0; (b) < (f)->block_count; (b)++)
#define for_each_instruction(i, f, b) \
    for (instruction_id i = (f)->blocks[b].first; (i) <= (f)->blocks[b].terminator; (i)++)
#define for_each_phi(i, f, b) \
    for (instruction_id i = (f)->blocks[b].first; (i) < (f)->blocks[b].first_non_phi; (i)++)
/* Includes the terminator. */
#define for_each_non_phi(i, f, b) \
    for (instruction_id i = (f)->blocks[b].first_non_phi; (i) <= (f)->blocks[b].terminator; (i)++)
#define for_each_result(v, f, i)                         \
    for (value_id v = (f)->instructions[i].first_result; \
         (v) < (f)->instructions[(i) + 1].first_result; (v)++)

#endif
