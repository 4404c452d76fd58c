#include "ir/passes/clean_up.h"

static bool continues_predecessor(const struct function *f, block_id block)
{
    struct ids from = predecessors_of(f, block);
    return from.count == 1 && f->instructions[f->blocks[from.items[0]].terminator].opcode == OP_JMP;
}

struct function *merge_blocks(struct function *f)
{
    struct draft *draft = draft_from(f);
    block_id *head = arena_ids(&draft->arena, f->block_count);
    for (uint32_t at = 0; at < f->block_count; at++) {
        block_id block = f->order[at];
        head[block] = block;
        if (!continues_predecessor(f, block))
            continue;
        head[block] = head[predecessors_of(f, block).items[0]];
        id_array *list = &draft->blocks.items[head[block]].instructions;
        instruction_id jump = array_pop(list);
        draft->instructions.items[f->blocks[block].terminator].attributes.unroll =
            draft->instructions.items[jump].attributes.unroll;
        for_each_instruction (i, f, block)
            array_push(&draft->arena, list, i);
        /* Nothing leads to the block now, so normal form drops it. */
        draft->blocks.items[block].instructions.count = 0;
        draft_add(draft, block, OP_RET, nullptr, 0, nullptr, 0);
    }
    for_each_block (block, f)
        for_each_phi (i, f, block) {
            struct draft_instruction *phi = &draft->instructions.items[i];
            for (uint32_t o = 0; o < phi->operand_count; o += 2)
                phi->operands[o].id = head[phi->operands[o].id];
        }
    return replace_function(f, draft);
}
