#include "harness/reduce/shrink.h"

#include "ir/draft.h"
#include "util/bitset.h"

struct shrinking {
    const struct function *f;
    struct draft *draft; /* with the ids of `f` */
    uint64_t *removed;   /* instructions */
    block_id *merged_into;
};

static bool is_terminator(const struct function *f, instruction_id i)
{
    return f->blocks[f->instructions[i].block].terminator == i;
}

/* An opaque instruction may have any operands and results. */
static void make_opaque(struct shrinking *s, instruction_id i)
{
    struct draft_instruction *instruction = &s->draft->instructions.items[i];
    if (is_phi(s->f, i) || is_terminator(s->f, i))
        return;
    instruction->opcode = OP_OPAQUE;
    instruction->attributes = (struct attributes){};
    uint32_t kept = 0;
    for (uint32_t at = 0; at < instruction->operand_count; at++)
        if (instruction->operands[at].kind == OPERAND_VALUE)
            instruction->operands[kept++] = instruction->operands[at];
    instruction->operand_count = kept;
}

static void remove_instruction(struct shrinking *s, instruction_id i)
{
    if (!is_terminator(s->f, i))
        bitset_add(s->removed, i);
}

static void drop_operand(struct shrinking *s, instruction_id i, bool last)
{
    struct draft_instruction *instruction = &s->draft->instructions.items[i];
    if (is_phi(s->f, i) || (is_terminator(s->f, i) && instruction->opcode != OP_RET) ||
        !instruction->operand_count)
        return;
    make_opaque(s, i);
    if (instruction->operand_count) {
        instruction->operands += !last;
        instruction->operand_count--;
    }
}

static void drop_first_operand(struct shrinking *s, instruction_id i)
{
    drop_operand(s, i, false);
}

static void drop_last_operand(struct shrinking *s, instruction_id i)
{
    drop_operand(s, i, true);
}

/* It goes on reading its first operand, where that is allowed. */
static void unmake_phi(struct shrinking *s, instruction_id i)
{
    struct draft_instruction *instruction = &s->draft->instructions.items[i];
    if (!is_phi(s->f, i))
        return;
    instruction->opcode = OP_OPAQUE;
    instruction->attributes = (struct attributes){};
    instruction->operands++;
    instruction->operand_count = 1;
}

static void jump_to_successor(struct shrinking *s, block_id block, bool last)
{
    struct ids next = successors_of(s->f, block);
    struct draft_instruction *terminator =
        &s->draft->instructions.items[s->f->blocks[block].terminator];
    if (next.count < 2)
        return;
    terminator->opcode = OP_JMP;
    terminator->operands[0] = block_operand(next.items[last ? next.count - 1 : 0]);
    terminator->operand_count = 1;
}

static void take_first_branch(struct shrinking *s, block_id block)
{
    jump_to_successor(s, block, false);
}

static void take_last_branch(struct shrinking *s, block_id block)
{
    jump_to_successor(s, block, true);
}

/* `place` is in reverse post-order, so the predecessor has been dealt with. */
static void merge_with_predecessor(struct shrinking *s, uint32_t place)
{
    block_id block = s->f->order[place];
    struct ids from = predecessors_of(s->f, block);
    if (from.count != 1 || successors_of(s->f, from.items[0]).count != 1)
        return;
    struct draft *draft = s->draft;
    block_id into = s->merged_into[block] = s->merged_into[from.items[0]];
    id_array *list = &draft->blocks.items[into].instructions;
    list->count--;
    for_each_id (i, draft->blocks.items[block].instructions)
        array_push(&draft->arena, list, i);
    /* What is left of the block is unreachable, but has to end. */
    draft->blocks.items[block].instructions.count = 0;
    draft_add(draft, block, OP_RET, nullptr, 0, nullptr, 0);
}

/* A phi or terminator as an opaque instruction that reads those of its values that come earlier in
 * reverse post-order. */
static void keep_only_reads(struct shrinking *s, instruction_id i)
{
    const struct function *f = s->f;
    struct draft_instruction *instruction = &s->draft->instructions.items[i];
    uint32_t place = f->order_index[f->instructions[i].block] + !is_phi(f, i);
    instruction->opcode = OP_OPAQUE;
    instruction->attributes = (struct attributes){};
    instruction->operand_count = 0;
    for_each_id (value, uses_of(f, i))
        if (f->order_index[defining_block(f, value)] < place)
            instruction->operands[instruction->operand_count++] = value_operand(value);
}

/* All blocks as one, for a fault that needs no control flow. */
static void straighten(struct shrinking *s, uint32_t)
{
    const struct function *f = s->f;
    struct draft *draft = s->draft;
    id_array line = {};
    if (f->block_count == 1)
        return;
    for_each_id (block, ((struct ids){f->order, f->block_count})) {
        for_each_instruction (i, f, block) {
            if (is_phi(f, i) || is_terminator(f, i))
                keep_only_reads(s, i);
            array_push(&draft->arena, &line, i);
        }
    }
    draft->blocks.count = 1;
    draft->blocks.items[0].instructions = line;
    draft_add(draft, 0, OP_RET, nullptr, 0, nullptr, 0);
}

static void forget_frequencies(struct shrinking *s, uint32_t)
{
    for_each_block (block, s->f)
        s->draft->blocks.items[block].frequency_given = false;
}

enum places { OF_FUNCTION, OF_BLOCKS, OF_INSTRUCTIONS };

static const struct way {
    enum places places;
    void (*apply)(struct shrinking *s, uint32_t place);
} ways[SHRINK_WAYS] = {
    {OF_INSTRUCTIONS, remove_instruction},
    {OF_BLOCKS, take_last_branch},
    {OF_BLOCKS, take_first_branch},
    {OF_BLOCKS, merge_with_predecessor},
    {OF_INSTRUCTIONS, drop_last_operand},
    {OF_INSTRUCTIONS, drop_first_operand},
    {OF_INSTRUCTIONS, make_opaque},
    {OF_INSTRUCTIONS, unmake_phi},
    {OF_FUNCTION, straighten},
    {OF_FUNCTION, forget_frequencies},
};

uint32_t shrink_places(const struct function *f, uint32_t way)
{
    const uint32_t counts[] = {1, f->block_count, f->instruction_count};
    return counts[ways[way].places];
}

static bool is_gone(const struct shrinking *s, value_id value)
{
    return bitset_has(s->removed, s->f->values[value].definition);
}

/* A phi cannot do without an operand, so it goes with it. */
static void remove_orphaned_phis(struct shrinking *s)
{
    for (bool changed = true; changed;) {
        changed = false;
        for (instruction_id i = 0; i < s->f->instruction_count; i++) {
            if (!is_phi(s->f, i) || bitset_has(s->removed, i))
                continue;
            for_each_id (value, uses_of(s->f, i))
                if (is_gone(s, value))
                    bitset_add(s->removed, i);
            changed = changed || bitset_has(s->removed, i);
        }
    }
}

static void repair_operands(struct shrinking *s, instruction_id i)
{
    struct draft_instruction *instruction = &s->draft->instructions.items[i];
    bool lost_one = false;
    for (uint32_t at = 0; at < instruction->operand_count; at++) {
        struct operand *operand = &instruction->operands[at];
        if (operand->kind == OPERAND_BLOCK && is_phi(s->f, i))
            operand->id = s->merged_into[operand->id];
        if (operand->kind == OPERAND_VALUE && is_gone(s, operand->id)) {
            *operand = immediate_operand(0);
            lost_one = true;
        }
    }
    if (lost_one)
        make_opaque(s, i);
}

/* Phis first. */
static void list_remaining(struct shrinking *s, id_array *list)
{
    id_array kept = {};
    for (int phis = 1; phis >= 0; phis--)
        for_each_id (i, *list)
            if (!bitset_has(s->removed, i) &&
                (s->draft->instructions.items[i].opcode == OP_PHI) == phis)
                array_push(&s->draft->arena, &kept, i);
    *list = kept;
}

struct function *shrink(const struct function *f, uint32_t way, uint32_t first, uint32_t end)
{
    struct draft *draft = draft_from(f);
    struct shrinking s = {f, draft,
                          bitset_new(&draft->arena, (size_t)f->instruction_count + f->block_count),
                          arena_ids(&draft->arena, f->block_count)};
    for_each_block (block, f)
        s.merged_into[block] = block;
    for (uint32_t place = first; place < end; place++)
        ways[way].apply(&s, place);
    remove_orphaned_phis(&s);
    for (instruction_id i = 0; i < f->instruction_count; i++)
        repair_operands(&s, i);
    for (block_id block = 0; block < draft->blocks.count; block++)
        list_remaining(&s, &draft->blocks.items[block].instructions);
    return draft_finish(draft, nullptr, &(struct error){{}});
}
