/* A back end makes a constant where it is needed, and does not keep one alive across blocks. */
#include "ir/passes/builder.h"
#include "ir/passes/clean_up.h"

struct placer {
    const struct function *f;
    struct builder b;
    block_id *copied_in; /* of each constant: the last block that got a copy of it */
    value_id *copy;
};

static void read_local_copy(void *placer, struct operand *operand)
{
    struct placer *p = placer;
    value_id value = operand->id;
    instruction_id definition = p->f->values[value].definition;
    if (p->f->instructions[definition].opcode != OP_CONST)
        return;
    if (p->copied_in[value] != p->b.block) {
        p->copied_in[value] = p->b.block;
        p->copy[value] = build(&p->b, OP_CONST, p->f->attributes[definition], width_of(p->f, value),
                               operands_of(p->f, definition).items, 1)
                             .id;
    }
    operand->id = p->copy[value];
}

struct function *place_constants(struct function *f)
{
    struct draft *draft = draft_from(f);
    struct placer p = {f, builder_on(draft), arena_ids(&draft->arena, f->value_count),
                       arena_ids(&draft->arena, f->value_count)};
    visit_reads(&p.b, f, read_local_copy, &p);
    for_each_block (block, f) {
        id_array instructions = builder_reopen(&p.b, block);
        for_each_id (i, instructions)
            if (i >= f->instruction_count || f->instructions[i].opcode != OP_CONST)
                builder_keep(&p.b, i);
    }
    return replace_function(f, draft);
}
