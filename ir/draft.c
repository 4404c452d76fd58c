#include "ir/draft.h"

#include <stdlib.h>
#include <string.h>

struct draft *draft_new(const char *name)
{
    struct arena arena = {};
    struct draft *draft = arena_new(&arena, struct draft, 1);
    draft->arena = arena;
    draft->name = arena_string(&draft->arena, name);
    draft->texts.arena = &draft->arena;
    draft_text(draft, "");
    return draft;
}

void draft_free(struct draft *draft)
{
    if (!draft)
        return;
    struct arena arena = draft->arena;
    arena_free(&arena);
}

block_id draft_block(struct draft *draft)
{
    array_push(&draft->arena, &draft->blocks, (struct draft_block){});
    return draft->blocks.count - 1;
}

value_id draft_value(struct draft *draft, uint32_t width)
{
    /* A width that does not fit stays one that the validator refuses. */
    struct draft_value value = {.width = (uint16_t)MIN(width, UINT16_MAX), .replacement = NONE};
    array_push(&draft->arena, &draft->values, value);
    return draft->values.count - 1;
}

uint32_t draft_text(struct draft *draft, const char *text)
{
    return intern(&draft->texts, text, strlen(text));
}

instruction_id draft_add(struct draft *draft, block_id block, enum opcode opcode,
                         const value_id *results, uint32_t result_count,
                         const struct operand *operands, uint32_t operand_count)
{
    struct arena *arena = &draft->arena;
    struct draft_instruction instruction = {
        .opcode = opcode,
        .result_count = result_count,
        .operand_count = operand_count,
        .results = arena_copy(arena, results, result_count * sizeof *results),
        .operands = arena_copy(arena, operands, operand_count * sizeof *operands),
    };
    instruction_id id = draft->instructions.count;
    array_push(arena, &draft->instructions, instruction);
    if (block != NONE)
        array_push(arena, &draft->blocks.items[block].instructions, id);
    return id;
}

value_id draft_resolve(struct draft *draft, value_id value)
{
    struct draft_value *values = draft->values.items;
    value_id last = value;
    while (values[last].replacement != NONE)
        last = values[last].replacement;
    for (value_id next; value != last; value = next) {
        next = values[value].replacement;
        values[value].replacement = last;
    }
    return last;
}

struct draft *draft_from(const struct function *f)
{
    struct draft *draft = draft_new(f->name);
    struct arena *arena = &draft->arena;
    draft->about = f->about;
    for (uint32_t text = 1; text < f->text_count; text++)
        draft_text(draft, f->texts[text]);

    value_id *results = arena_raw(arena, value_id, f->value_count);
    array_reserve(arena, &draft->values, f->value_count);
    for (value_id v = 0; v < f->value_count; v++) {
        const struct value *value = &f->values[v];
        results[v] = v;
        array_push(arena, &draft->values,
                   (struct draft_value){value->width, value->padding, value->register_class, NONE,
                                        f->value_names[v]});
    }

    uint32_t operand_count = f->instructions[f->instruction_count].first_operand;
    struct operand *operands = arena_copy(arena, f->operands, operand_count * sizeof *operands);
    instruction_id *listed = arena_raw(arena, instruction_id, f->instruction_count);
    array_reserve(arena, &draft->instructions, f->instruction_count);
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        const struct instruction *from = &f->instructions[i];
        listed[i] = i;
        array_push(arena, &draft->instructions,
                   (struct draft_instruction){(enum opcode)from->opcode, result_count(f, i),
                                              operands_of(f, i).count, 0,
                                              results + from->first_result,
                                              operands + from->first_operand, f->attributes[i]});
    }

    array_reserve(arena, &draft->blocks, f->block_count);
    for_each_block (b, f) {
        const struct block *block = &f->blocks[b];
        uint32_t count = block->terminator + 1 - block->first;
        array_push(arena, &draft->blocks,
                   (struct draft_block){{listed + block->first, count, count},
                                        block->frequency,
                                        block->frequency_given,
                                        0,
                                        block->name});
    }
    return draft;
}
