#include "harness/peers/narrow.h"

#include "ir/draft.h"

struct narrowing {
    const struct function *f;
    struct draft *draft;
    value_id *first_word; /* of each value; its other words are the ids that follow */
    id_array results;
    ARRAY(struct operand) operands;
};

static void make_words(struct narrowing *n, value_id value)
{
    const struct function *f = n->f;
    n->first_word[value] = width_of(f, value) == 1 ? value : n->draft->values.count;
    if (width_of(f, value) == 1)
        return;
    for (uint32_t word = 0; word < width_of(f, value); word++) {
        value_id made = draft_value(n->draft, 1);
        n->draft->values.items[made].register_class = f->values[value].register_class;
    }
}

static void push_words(struct narrowing *n, value_id value)
{
    for (uint32_t word = 0; word < width_of(n->f, value); word++)
        array_push(&n->draft->arena, &n->operands, value_operand(n->first_word[value] + word));
}

static instruction_id emit(struct narrowing *n, instruction_id original, enum opcode opcode)
{
    instruction_id made =
        draft_add(n->draft, n->f->instructions[original].block, opcode, n->results.items,
                  n->results.count, n->operands.items, n->operands.count);
    n->results.count = n->operands.count = 0;
    return made;
}

static void narrow_phi(struct narrowing *n, instruction_id phi)
{
    struct arena *arena = &n->draft->arena;
    value_id result = phi_result(n->f, phi);
    struct operands operands = operands_of(n->f, phi);
    for (uint32_t word = 0; word < width_of(n->f, result); word++) {
        array_push(arena, &n->results, n->first_word[result] + word);
        for (uint32_t at = 0; at < operands.count; at++) {
            struct operand operand = operands.items[at];
            if (operand.kind == OPERAND_VALUE)
                operand.id = n->first_word[operand.id] + word;
            array_push(arena, &n->operands, operand);
        }
        emit(n, phi, OP_PHI);
    }
}

/* A branch tests one word, so an instruction ahead of it makes that word from the wide value. */
static void narrow_branch(struct narrowing *n, instruction_id i)
{
    value_id condition = draft_value(n->draft, 1);
    for_each_id (value, uses_of(n->f, i))
        push_words(n, value);
    array_push(&n->draft->arena, &n->results, condition);
    emit(n, i, OP_OPAQUE);
    struct draft_instruction *branch = &n->draft->instructions.items[i];
    branch->operands[0] = value_operand(condition);
    array_push(&n->draft->arena, &n->draft->blocks.items[n->f->instructions[i].block].instructions,
               i);
}

static void narrow_other(struct narrowing *n, instruction_id i)
{
    const struct function *f = n->f;
    for_each_id (value, uses_of(f, i))
        push_words(n, value);
    for_each_result (value, f, i)
        for (uint32_t word = 0; word < width_of(f, value); word++)
            array_push(&n->draft->arena, &n->results, n->first_word[value] + word);
    instruction_id made = emit(n, i, f->instructions[i].opcode == OP_RET ? OP_RET : OP_OPAQUE);
    n->draft->instructions.items[made].attributes = (struct attributes){
        .early = f->instructions[i].early_clobber,
        .file = f->attributes[i].file,
        .line = f->attributes[i].line,
    };
}

struct function *narrow_values(const struct function *f)
{
    struct narrowing n = {.f = f, .draft = draft_from(f)};
    n.first_word = arena_raw(&n.draft->arena, value_id, f->value_count);
    for (value_id value = 0; value < f->value_count; value++)
        make_words(&n, value);
    for_each_block (block, f) {
        n.draft->blocks.items[block].instructions.count = 0;
        for_each_instruction (i, f, block) {
            n.draft->instructions.items[i].attributes.fixed = 0;
            bool wide = words_written(f, i) > result_count(f, i) ||
                        (!is_phi(f, i) && words_read(f, i) > uses_of(f, i).count);
            if (!wide)
                array_push(&n.draft->arena, &n.draft->blocks.items[block].instructions, i);
            else if (is_phi(f, i))
                narrow_phi(&n, i);
            else if (i == f->blocks[block].terminator && f->instructions[i].opcode != OP_RET)
                narrow_branch(&n, i);
            else
                narrow_other(&n, i);
        }
    }
    return draft_finish_pass(n.draft, nullptr);
}
