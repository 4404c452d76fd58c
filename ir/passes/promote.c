/* Private variables become values: a slot for each word, put into SSA form with dominance
 * frontiers (Cytron et al., 1991). A computed index becomes a chain of selects. */
#include "ir/passes/builder.h"
#include "ir/passes/clean_up.h"

/* Past this many steps in placing phis, the variables stay in memory. */
constexpr int MAX_STEPS = 4000000;
constexpr int MAX_STRIDE_DEPTH = 4;

struct slot_phi {
    uint32_t slot;
    instruction_id instruction;
};

struct overwritten {
    block_id block;
    uint32_t slot;
    struct operand before;
};

struct promoter {
    const struct function *f;
    struct arena *arena;
    struct builder b;
    const struct dominators *tree;
    struct ids words;
    bool *promoted; /* of each variable */
    struct interner slots;
    uint64_t steps;
    ARRAY(struct slot_phi) * phis; /* of each block */
    struct operand *current;       /* of each slot */
    ARRAY(struct overwritten) undo;
};

/* The variable that an instruction accesses, or NONE. */
static uint32_t variable_of(const struct promoter *p, instruction_id i)
{
    const struct attributes *memory = &p->f->attributes[i];
    return memory->space == SPACE_PRIVATE && memory->binding < p->words.count ? memory->binding
                                                                              : NONE;
}

static bool is_promoted(const struct promoter *p, instruction_id i)
{
    return variable_of(p, i) != NONE && p->promoted[variable_of(p, i)];
}

static bool choose_variables(struct promoter *p, bool indexed)
{
    const struct function *f = p->f;
    for (uint32_t v = 0; v < p->words.count; v++)
        p->promoted[v] = p->words.items[v] != NONE;
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        uint32_t v = variable_of(p, i), opcode = f->instructions[i].opcode;
        if (v != NONE && ((opcode != OP_LOAD && opcode != OP_STORE) ||
                          (!is_immediate(operands_of(f, i).items[0]) &&
                           (!indexed || p->words.items[v] > MAX_INDEXED_WORDS))))
            p->promoted[v] = false;
    }
    for (instruction_id i = 0; i < f->instruction_count; i++)
        if (is_promoted(p, i))
            return true;
    return false;
}

static uint32_t common_divisor(uint32_t a, uint32_t b)
{
    return b ? common_divisor(b, a % b) : a;
}

/* A number of bytes that divides the address, taking it that an index does not wrap. */
static uint32_t stride_of(struct builder *b, struct operand address, unsigned depth)
{
    const struct draft_instruction *sum = defined_by(b, address, OP_IADD);
    if (sum && depth > 0)
        return common_divisor(stride_of(b, sum->operands[0], depth - 1),
                              stride_of(b, sum->operands[1], depth - 1));
    const struct draft_instruction *product = defined_by(b, address, OP_IMUL);
    uint64_t factor = product && is_immediate(product->operands[1]) ? product->operands[1].bits : 0;
    return factor > 0 && factor <= 4 * MAX_INDEXED_WORDS && factor % 4 == 0 ? (uint32_t)factor : 4;
}

/* The words at which an access may start: from `first` in steps of `step`, and below `end`. */
struct reach {
    uint32_t first, step, end, width;
};

static struct reach reach_of(struct promoter *p, instruction_id i)
{
    const struct function *f = p->f;
    const struct operand *o = operands_of(f, i).items;
    uint32_t width =
        f->instructions[i].opcode == OP_LOAD ? words_written(f, i) : width_of(f, o[1].id);
    uint32_t words = p->words.items[variable_of(p, i)], offset = f->attributes[i].offset;
    uint32_t end = words >= width ? words - width + 1 : 0;
    if (is_immediate(o[0])) {
        uint32_t first = (offset + (uint32_t)o[0].bits) / 4;
        return (struct reach){first, 1, MIN(end, first + 1), width};
    }
    int64_t stride = stride_of(&p->b, o[0], MAX_STRIDE_DEPTH);
    int64_t first = ((int32_t)offset % stride + stride) % stride;
    return (struct reach){(uint32_t)first / 4, (uint32_t)stride / 4, end, width};
}

static uint32_t slot_of(struct promoter *p, instruction_id i, uint32_t word)
{
    uint32_t key[] = {variable_of(p, i), word};
    return intern(&p->slots, key, sizeof key);
}

/* Numbers all slots, and lists the blocks that write each. */
static struct id_lists find_writers(struct promoter *p)
{
    id_array slots = {}, blocks = {};
    for (instruction_id i = 0; i < p->f->instruction_count && p->steps <= MAX_STEPS; i++) {
        struct reach reach = is_promoted(p, i) ? reach_of(p, i) : (struct reach){};
        for (uint32_t start = reach.first; start < reach.end; start += reach.step)
            for (uint32_t w = 0; w < reach.width; w++, p->steps++) {
                uint32_t slot = slot_of(p, i, start + w);
                array_push(p->arena, &slots,
                           p->f->instructions[i].opcode == OP_STORE ? slot : NONE);
                array_push(p->arena, &blocks, p->f->instructions[i].block);
            }
    }
    return id_lists_group(p->arena, p->slots.keys.count, slots.items, blocks.items, slots.count);
}

static struct id_lists find_frontiers(struct promoter *p)
{
    const block_id *parent = p->tree->parent;
    block_id *last_join = arena_ids(p->arena, p->f->block_count);
    id_array blocks = {}, joins = {};
    for_each_block (join, p->f)
        for_each_id (from, predecessors_of(p->f, join))
            for (block_id b = from;
                 b != parent[join] && last_join[b] != join && p->steps++ < MAX_STEPS;
                 b = parent[b]) {
                last_join[b] = join;
                array_push(p->arena, &blocks, b);
                array_push(p->arena, &joins, join);
            }
    return id_lists_group(p->arena, p->f->block_count, blocks.items, joins.items, blocks.count);
}

static void add_phi(struct promoter *p, block_id block, uint32_t slot)
{
    struct ids from = predecessors_of(p->f, block);
    struct operand *operands = arena_new(p->arena, struct operand, 2 * from.count);
    p->b.block = NONE;
    build(&p->b, OP_PHI, (struct attributes){}, 1, operands, 2 * from.count);
    array_push(p->arena, &p->phis[block],
               (struct slot_phi){slot, p->b.draft->instructions.count - 1});
    p->steps += 2 * from.count;
}

static bool place_phis(struct promoter *p)
{
    struct id_lists writers = find_writers(p), frontiers = find_frontiers(p);
    uint32_t *last_slot = arena_ids(p->arena, p->f->block_count);
    id_array work = {};
    for (uint32_t slot = 0; slot < p->slots.keys.count; slot++) {
        for_each_id (block, id_lists_at(&writers, slot))
            array_push(p->arena, &work, block);
        while (work.count > 0 && p->steps <= MAX_STEPS) {
            struct ids frontier = id_lists_at(&frontiers, array_pop(&work));
            p->steps += frontier.count;
            for_each_id (join, frontier)
                if (last_slot[join] != slot) {
                    last_slot[join] = slot;
                    add_phi(p, join, slot);
                    array_push(p->arena, &work, join);
                }
        }
    }
    return p->steps <= MAX_STEPS;
}

static void assign(struct promoter *p, uint32_t slot, struct operand value)
{
    array_push(p->arena, &p->undo, (struct overwritten){p->b.block, slot, p->current[slot]});
    p->current[slot] = value;
}

/* Whether the access starts at this word. Where the address is a multiple of an index, the index
 * is compared. */
static struct operand starts_at(struct promoter *p, instruction_id i, struct reach reach,
                                uint32_t word)
{
    struct operand address = operands_of(p->f, i).items[0];
    if (is_immediate(address))
        return immediate_operand(1);
    int32_t wanted = (int32_t)(4 * word - p->f->attributes[i].offset),
            stride = (int32_t)(4 * reach.step);
    const struct draft_instruction *product = defined_by(&p->b, address, OP_IMUL);
    if (product && same_operand(product->operands[1], immediate_operand((uint64_t)stride))) {
        address = product->operands[0];
        wanted /= stride;
    }
    return build_binary(&p->b, OP_IEQ, 32, address, immediate_operand((uint32_t)wanted));
}

static struct operand select_word(struct promoter *p, struct operand condition, struct operand x,
                                  struct operand y)
{
    return build_expression(&p->b, (struct expression){OP_SELECT, 32, 32, {condition, x, y}});
}

/* Out of bounds, a load gives an element or zero, and a store does nothing. */
static void rewrite_access(struct promoter *p, instruction_id i)
{
    struct reach reach = reach_of(p, i);
    bool loads = p->f->instructions[i].opcode == OP_LOAD;
    struct operand data[MAX_WIDTH];
    for (uint32_t w = 0; w < reach.width; w++)
        data[w] = immediate_operand(0);
    if (!loads)
        build_split(&p->b, operands_of(p->f, i).items[1], data, reach.width, 1);
    for (uint32_t start = reach.first; start < reach.end; start += reach.step) {
        struct operand here =
            loads && start == reach.first ? immediate_operand(1) : starts_at(p, i, reach, start);
        for (uint32_t w = 0; w < reach.width; w++) {
            uint32_t slot = slot_of(p, i, start + w);
            if (loads)
                data[w] = select_word(p, here, p->current[slot], data[w]);
            else
                assign(p, slot, select_word(p, here, data[w], p->current[slot]));
        }
    }
    if (loads) {
        value_id loaded = build_collect(&p->b, data, reach.width, 1).id;
        p->b.draft->values.items[p->f->instructions[i].first_result].replacement = loaded;
    }
}

static void rewrite_block(struct promoter *p, block_id block)
{
    const struct function *f = p->f;
    while (p->undo.count > 0 && !dominates(p->tree, array_last(&p->undo).block, block)) {
        struct overwritten last = array_pop(&p->undo);
        p->current[last.slot] = last.before;
    }
    builder_reopen(&p->b, block);
    for (uint32_t at = 0; at < p->phis[block].count; at++) {
        struct slot_phi phi = p->phis[block].items[at];
        builder_keep(&p->b, phi.instruction);
        assign(p, phi.slot,
               value_operand(p->b.draft->instructions.items[phi.instruction].results[0]));
    }
    for_each_instruction (i, f, block) {
        p->b.file = f->attributes[i].file;
        p->b.line = f->attributes[i].line;
        if (is_promoted(p, i))
            rewrite_access(p, i);
        else
            builder_keep(&p->b, i);
    }
    block_id join = join_after(f, block);
    for (uint32_t at = 0; join != NONE && at < p->phis[join].count; at++) {
        struct slot_phi phi = p->phis[join].items[at];
        struct operand value = in_register(&p->b, p->current[phi.slot], 1);
        struct operand *pair = p->b.draft->instructions.items[phi.instruction].operands +
                               2 * f->blocks[block].predecessor_index;
        pair[0] = block_operand(block);
        pair[1] = value;
    }
}

struct function *promote_variables(struct function *f, struct ids words, bool indexed,
                                   bool *promoted)
{
    struct arena arena = {};
    struct promoter p = {.f = f, .arena = &arena, .words = words, .slots.arena = &arena};
    p.promoted = arena_new(&arena, bool, words.count);
    if (choose_variables(&p, indexed)) {
        p.b = builder_on(draft_from(f));
        p.tree = find_dominators(&arena, f);
        p.phis = arena_zeroed(&arena, f->block_count * sizeof *p.phis);
        if (place_phis(&p)) {
            p.current = arena_raw(&arena, struct operand, p.slots.keys.count);
            for (uint32_t slot = 0; slot < p.slots.keys.count; slot++)
                p.current[slot] = immediate_operand(0);
            struct ids order = dominator_preorder(&arena, f, p.tree);
            for_each_id (block, order)
                rewrite_block(&p, block);
            builder_finish(&p.b);
            f = replace_function(f, p.b.draft);
            *promoted = true;
        } else {
            draft_free(p.b.draft);
        }
    }
    arena_free(&arena);
    return f;
}
