/* Constant folding: walks in reverse post-order, over the edges that constant branches leave. */
#include "ir/analysis/loops.h"
#include "ir/passes/builder.h"
#include "ir/passes/clean_up.h"

/* The limits keep the time linear. What they cut short stays correct, but less folded. */
constexpr int MAX_ROUNDS = 8;
constexpr int MAX_ADDRESS_DEPTH = 6;

struct folder {
    const struct function *f;
    struct builder b;
    bool *reached;
    bool again; /* a loop's phi went after its readers had been seen */
};

static struct draft_instruction *instruction_at(struct folder *s, instruction_id i)
{
    return &s->b.draft->instructions.items[i];
}

static uint32_t width_in_draft(struct folder *s, value_id value)
{
    return s->b.draft->values.items[value].width;
}

static bool fits(struct folder *s, value_id value, struct operand operand)
{
    uint32_t width = width_in_draft(s, value);
    return is_immediate(operand) ? width <= 2 : width == width_in_draft(s, operand.id);
}

static bool replace(struct folder *s, value_id value, struct operand operand)
{
    if (!fits(s, value, operand))
        return false;
    value_id replacement = in_register(&s->b, operand, width_in_draft(s, value)).id;
    s->b.draft->values.items[value].replacement = replacement;
    return true;
}

/* Each of these returns whether the instruction can go. */

static bool fold_arithmetic(struct folder *s, instruction_id i)
{
    struct draft_instruction *instruction = instruction_at(s, i);
    struct attributes *sizes = &instruction->attributes;
    struct expression e = {
        instruction->opcode, operand_bits(sizes), sizes->to ? sizes->to : 32, {{}}};
    for (uint32_t o = 0; o < instruction->operand_count; o++)
        e.operands[o] = instruction->operands[o];
    simplify(&s->b, &e);
    if (e.opcode == OP_COPY)
        return replace(s, instruction->results[0], e.operands[0]);
    instruction->opcode = e.opcode;
    for (uint32_t o = 0; o < instruction->operand_count; o++)
        instruction->operands[o] = e.operands[o];
    return false;
}

/* An operand from a block that is still to come counts, unless the walk is `done`. */
static bool fold_phi(struct folder *s, instruction_id i, bool done)
{
    const struct function *f = s->f;
    block_id block = f->instructions[i].block;
    value_id result = phi_result(f, i), only = NONE;
    for_each_id (from, predecessors_of(f, block)) {
        if (!s->reached[from] && (done || f->order_index[from] < f->order_index[block]))
            continue;
        value_id operand = draft_resolve(s->b.draft, phi_operand(f, i, from));
        if (operand != result && only != NONE && operand != only)
            return false;
        only = operand == result ? only : operand;
    }
    return only != NONE && replace(s, result, value_operand(only));
}

static bool fold_split(struct folder *s, instruction_id i)
{
    const struct draft_instruction split = *instruction_at(s, i);
    struct operand whole = known(&s->b, split.operands[0]);
    if (is_immediate(whole) && split.result_count == 2 && words_written(s->f, i) == 2) {
        replace(s, split.results[0], immediate_operand(whole.bits & UINT32_MAX));
        return replace(s, split.results[1], immediate_operand(whole.bits >> 32));
    }
    const struct draft_instruction *collect = defined_by(&s->b, whole, OP_COLLECT);
    if (!collect || collect->operand_count != split.result_count)
        return false;
    const struct operand *parts = collect->operands;
    for (uint32_t p = 0; p < split.result_count; p++)
        if (is_immediate(parts[p]) || !fits(s, split.results[p], parts[p]))
            return false;
    for (uint32_t p = 0; p < split.result_count; p++)
        replace(s, split.results[p], parts[p]);
    return true;
}

static bool fold_collect(struct folder *s, instruction_id i)
{
    const struct draft_instruction collect = *instruction_at(s, i);
    if (collect.operand_count == 0)
        return false;
    const struct draft_instruction *split = defined_by(&s->b, collect.operands[0], OP_SPLIT);
    if (!split || split->result_count != collect.operand_count)
        return false;
    for (uint32_t p = 0; p < collect.operand_count; p++)
        if (is_immediate(collect.operands[p]) ||
            draft_resolve(s->b.draft, collect.operands[p].id) != split->results[p])
            return false;
    return replace(s, collect.results[0], split->operands[0]);
}

struct sum {
    struct operand base;
    uint64_t constant;
};

/* Separates the constant term of an address, and builds the rest. */
static struct sum separate(struct builder *b, struct operand address, unsigned bits, unsigned depth)
{
    address = known(b, address);
    if (is_immediate(address))
        return (struct sum){immediate_operand(0), address.bits};
    static const enum opcode linear[] = {OP_IADD, OP_IMUL, OP_SHL};
    const struct draft_instruction *definition = nullptr;
    for (size_t o = 0; o < COUNT_OF(linear) && !definition; o++)
        definition = defined_by(b, address, linear[o]);
    struct sum unchanged = {address, 0};
    if (!definition || depth == 0 || operand_bits(&definition->attributes) != bits)
        return unchanged;
    enum opcode opcode = definition->opcode;
    struct operand second = definition->operands[1];
    if (opcode != OP_IADD && !is_immediate(second))
        return unchanged;
    struct sum x = separate(b, definition->operands[0], bits, depth - 1);
    struct sum y = opcode == OP_IADD ? separate(b, second, bits, depth - 1)
                                     : (struct sum){second, second.bits};
    uint64_t constant =
        build_binary(b, opcode, bits, immediate_operand(x.constant), immediate_operand(y.constant))
            .bits;
    return constant ? (struct sum){build_binary(b, opcode, bits, x.base, y.base), constant}
                    : unchanged;
}

static void fold_address(struct folder *s, instruction_id i)
{
    struct draft_instruction access = *instruction_at(s, i);
    if (access.operand_count == 0 || s->b.draft->instructions.count > MAX_INSTRUCTIONS)
        return;
    bool global = access.attributes.space == SPACE_GLOBAL;
    s->b.file = access.attributes.file;
    s->b.line = access.attributes.line;
    struct sum address = separate(&s->b, access.operands[0], global ? 64 : 32, MAX_ADDRESS_DEPTH);
    if (!global || address.constant <= UINT32_MAX - access.attributes.offset) {
        access.operands[0] = address.base;
        instruction_at(s, i)->attributes.offset += (uint32_t)address.constant;
    }
}

/* The place of a descriptor's index or a lane's number, which is encoded where it is constant. */
static uint32_t selector_operand(enum opcode opcode)
{
    const struct opcode_info *info = &opcode_table[opcode];
    if (info->flags & OPCODE_ADDRESSES || info->opcode_class == CLASS_TEXTURE)
        return info->effects & EFFECT_WRITES ? 2 : 1;
    if (info->opcode_class == CLASS_SUBGROUP)
        return 1;
    return opcode == OP_BUFFER_SIZE ? 0 : NONE;
}

static void fold_branch(struct folder *s, struct draft_instruction *branch)
{
    struct operand *o = branch->operands, selector = known(&s->b, o[0]), target = o[1];
    if (!is_immediate(selector))
        return;
    if (branch->opcode == OP_BR && selector.bits == 0)
        target = o[2];
    for (uint32_t at = 2; branch->opcode == OP_SWITCH && at < branch->operand_count; at += 2)
        if (o[at].bits == selector.bits) {
            target = o[at + 1];
            break;
        }
    branch->opcode = OP_JMP;
    branch->operand_count = 1;
    o[0] = target;
}

static bool fold_instruction(struct folder *s, instruction_id i)
{
    struct draft_instruction *instruction = instruction_at(s, i);
    unsigned flags = opcode_table[instruction->opcode].flags;
    if (flags & OPCODE_ARITHMETIC)
        return fold_arithmetic(s, i);
    uint32_t selector = selector_operand(instruction->opcode);
    if (selector < instruction->operand_count)
        instruction->operands[selector] = known(&s->b, instruction->operands[selector]);
    switch (instruction->opcode) {
    case OP_PHI:
        return fold_phi(s, i, false);
    case OP_CONST:
    case OP_COPY:
        return replace(s, instruction->results[0], instruction->operands[0]);
    case OP_SPLIT:
        return fold_split(s, i);
    case OP_COLLECT:
        return fold_collect(s, i);
    case OP_BR:
    case OP_SWITCH:
        fold_branch(s, instruction);
        return false;
    default:
        if (flags & OPCODE_ADDRESSES)
            fold_address(s, i);
        return false;
    }
}

static void fold_block(struct folder *s, block_id block)
{
    id_array instructions = builder_reopen(&s->b, block);
    for_each_id (i, instructions)
        if (!fold_instruction(s, i))
            builder_keep(&s->b, i);
    const struct draft_instruction *last = instruction_at(s, s->f->blocks[block].terminator);
    for (uint32_t o = 0; o < last->operand_count; o++)
        if (last->operands[o].kind == OPERAND_BLOCK)
            s->reached[last->operands[o].id] = true;
}

/* Inner loops come first, as their phis are what keeps those of outer loops from being trivial. */
static void fold_loop_phis(struct folder *s)
{
    for (uint32_t at = s->f->block_count; at-- > 0;) {
        block_id block = s->f->order[at];
        if (!s->reached[block] || s->f->blocks[block].first_non_phi == s->f->blocks[block].first)
            continue;
        id_array instructions = builder_reopen(&s->b, block);
        for_each_id (i, instructions)
            if (instruction_at(s, i)->opcode == OP_PHI && fold_phi(s, i, true))
                s->again = true;
            else
                builder_keep(&s->b, i);
    }
}

/* Marks the blocks that a cycle with several entries may reach behind the walk's back. */
static void assume_irreducible_reached(struct folder *s, struct arena *arena)
{
    const struct loops *loops = find_loops(arena, s->f);
    for (loop_id loop = 0; loop < loops->count; loop++)
        s->reached[loops->items[loop].header] |= loops->items[loop].irreducible;
}

struct function *fold_constants(struct function *f)
{
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        struct draft *draft = draft_from(f);
        struct folder s = {f, builder_on(draft), arena_new(&draft->arena, bool, f->block_count),
                           false};
        s.reached[0] = true;
        assume_irreducible_reached(&s, &draft->arena);
        for (uint32_t at = 0; at < f->block_count; at++)
            if (s.reached[f->order[at]])
                fold_block(&s, f->order[at]);
        fold_loop_phis(&s);
        builder_finish(&s.b);
        f = replace_function(f, draft);
        if (!s.again)
            break;
    }
    return f;
}
