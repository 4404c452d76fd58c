/* Appends instructions to a draft, simplifying arithmetic on the way. A number is an operand: a
 * value or an immediate. Constants that need a register are shared, and stand in the entry block
 * until place_constants moves them. */
#ifndef IR_PASSES_BUILDER_H
#define IR_PASSES_BUILDER_H

#include "ir/draft.h"
#include "ir/evaluate.h"

struct builder {
    struct draft *draft;
    block_id block;      /* where instructions go */
    uint32_t file, line; /* what they are stamped with */
    id_array definitions;
    struct interner constant_keys;
    id_array constants; /* the instruction of each key */
};

struct builder builder_on(struct draft *draft);
/* Puts the constants into the entry block. Call it once, before the draft is finished. */
void builder_finish(struct builder *b);
/* Empties the block and makes it the current one. Returns what it held, for builder_keep. */
id_array builder_reopen(struct builder *b, block_id block);
void builder_keep(struct builder *b, instruction_id i);

static inline uint32_t words_for(unsigned bits)
{
    return bits == 64 ? 2 : 1;
}

static inline uint64_t all_ones(unsigned bits)
{
    return bits >= 64 ? UINT64_MAX : (UINT64_C(1) << bits) - 1;
}

/* For the attributes `bits` and `to`, which leave 32 out. */
static inline uint32_t size_attribute(unsigned bits)
{
    return bits == 32 ? 0 : bits;
}

static inline bool is_immediate(struct operand operand)
{
    return operand.kind == OPERAND_IMMEDIATE;
}

static inline bool same_operand(struct operand a, struct operand b)
{
    return a.kind == b.kind && (is_immediate(a) ? a.bits == b.bits : a.id == b.id);
}

/* The instruction that defines a value if it has this opcode, else nullptr. The pointer lasts until
 * the next instruction is built. */
const struct draft_instruction *defined_by(struct builder *b, struct operand operand,
                                           enum opcode opcode);
/* What an operand stands for now: its replacement, and an immediate if that is a constant. */
struct operand known(struct builder *b, struct operand operand);
/* The operand as a value; an immediate becomes a constant of this width. */
struct operand in_register(struct builder *b, struct operand operand, uint32_t width);

instruction_id build_with_results(struct builder *b, enum opcode opcode,
                                  struct attributes attributes, struct ids results,
                                  const struct operand *operands, uint32_t operand_count);
/* An instruction with one result, or with none where `width` is 0. */
struct operand build(struct builder *b, enum opcode opcode, struct attributes attributes,
                     uint32_t width, const struct operand *operands, uint32_t operand_count);
/* A wide value from `count` numbers of `width` words each, and the reverse. */
struct operand build_collect(struct builder *b, const struct operand *parts, uint32_t count,
                             uint32_t width);
void build_split(struct builder *b, struct operand whole, struct operand *parts, uint32_t count,
                 uint32_t width);

/* Calls `visit` on each value operand of `f`, of which the draft is a fresh copy, while building
 * just before the read. A phi reads before the jump of its predecessor. */
typedef void read_visitor(void *context, struct operand *operand);
void visit_reads(struct builder *b, const struct function *f, read_visitor *visit, void *context);

/* An arithmetic instruction before it is built. */
struct expression {
    enum opcode opcode;
    unsigned bits, to; /* 32 is written out here */
    struct operand operands[MAX_EVALUATED_OPERANDS];
};

/* Applies exact identities. An expression that comes down to one operand becomes its OP_COPY. */
void simplify(struct builder *b, struct expression *e);
struct operand build_expression(struct builder *b, struct expression e);

static inline struct operand build_binary(struct builder *b, enum opcode opcode, unsigned bits,
                                          struct operand x, struct operand y)
{
    return build_expression(b, (struct expression){opcode, bits, 32, {x, y}});
}

#endif
