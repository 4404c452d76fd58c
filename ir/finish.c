/* Numbers a draft in text order and derives the function's tables from it. */
#include "ir/finish.h"

#include "util/text.h"

#include <string.h>

struct numbering {
    struct draft *draft;
    struct function *f;
    struct origins origins;
    block_id *new_block;
    value_id *new_value;
    uint32_t operand_count;
};

static void allocate(struct numbering *n, id_array layout)
{
    struct function *f = n->f;
    struct arena *arena = &f->arena;
    f->block_count = layout.count;
    for_each_id (block, layout) {
        for_each_id (i, n->draft->blocks.items[block].instructions) {
            f->instruction_count++;
            f->value_count += n->draft->instructions.items[i].result_count;
            n->operand_count += n->draft->instructions.items[i].operand_count;
        }
    }
    f->blocks = arena_new(arena, struct block, f->block_count);
    f->instructions = arena_new(arena, struct instruction, f->instruction_count + 1);
    f->values = arena_raw(arena, struct value, f->value_count);
    f->uses = arena_raw(arena, value_id, n->operand_count);
    f->operands = arena_raw(arena, struct operand, n->operand_count);
    f->attributes = arena_raw(arena, struct attributes, f->instruction_count);
    f->value_names = arena_new(arena, const char *, f->value_count);
    n->origins =
        (struct origins){arena_copy(arena, layout.items, layout.count * sizeof(block_id)),
                         arena_ids(arena, f->instruction_count), arena_ids(arena, f->value_count)};
    n->new_block = arena_ids(&n->draft->arena, n->draft->blocks.count);
    n->new_value = arena_ids(&n->draft->arena, n->draft->values.count);
}

static enum remat_level remat_level_of(const struct draft_instruction *instruction)
{
    if (instruction->result_count != 1 || instruction->attributes.fixed ||
        effects_of(instruction->opcode, &instruction->attributes))
        return REMAT_NEVER;
    for (uint32_t at = 0; at < instruction->operand_count; at++)
        if (instruction->operands[at].kind != OPERAND_IMMEDIATE)
            return REMAT_NEVER;
    return instruction->opcode == OP_CONST ? REMAT_CONST : REMAT_CHEAP;
}

static void number_definitions(struct numbering *n)
{
    struct function *f = n->f;
    instruction_id i = 0;
    value_id v = 0;
    for_each_block (b, f) {
        const struct draft_block *from = &n->draft->blocks.items[n->origins.blocks[b]];
        n->new_block[n->origins.blocks[b]] = b;
        f->blocks[b] = (struct block){i,
                                      i,
                                      i + from->instructions.count - 1,
                                      0,
                                      from->frequency,
                                      from->frequency_given,
                                      from->name ? arena_string(&f->arena, from->name) : nullptr};
        for_each_id (old, from->instructions) {
            const struct draft_instruction *instruction = &n->draft->instructions.items[old];
            bool phi = instruction->opcode == OP_PHI;
            f->blocks[b].first_non_phi += phi;
            f->instructions[i] = (struct instruction){
                (uint16_t)instruction->opcode, !phi && instruction->attributes.early, b, v, 0, 0};
            f->attributes[i] = instruction->attributes;
            n->origins.instructions[i] = old;
            for (uint32_t at = 0; at < instruction->result_count; at++, v++) {
                const struct draft_value *value = &n->draft->values.items[instruction->results[at]];
                f->values[v] =
                    (struct value){i, value->width, value->padding,
                                   (uint8_t)remat_level_of(instruction), value->register_class};
                f->value_names[v] = value->name ? arena_string(&f->arena, value->name) : nullptr;
                n->origins.values[v] = instruction->results[at];
                n->new_value[instruction->results[at]] = v;
            }
            i++;
        }
    }
    f->instructions[i].first_result = v;
}

static bool number_operands(struct numbering *n, struct error *error)
{
    struct function *f = n->f;
    uint32_t count = 0;
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        const struct draft_instruction *instruction =
            &n->draft->instructions.items[n->origins.instructions[i]];
        f->instructions[i].first_operand = count;
        for (uint32_t at = 0; at < instruction->operand_count; at++) {
            struct operand operand = instruction->operands[at];
            if (operand.kind == OPERAND_BLOCK) {
                operand.id = n->new_block[operand.id];
            } else if (operand.kind == OPERAND_VALUE) {
                value_id old = draft_resolve(n->draft, operand.id);
                operand.id = n->new_value[old];
                if (operand.id == NONE)
                    return fail_at(error, n->draft->path, instruction->text_line,
                                   "%s is used, but no reachable block defines it",
                                   draft_value_label(n->draft, old));
            }
            f->operands[count++] = operand;
        }
    }
    f->instructions[f->instruction_count].first_operand = count;
    return true;
}

static void link_blocks(struct function *f, struct arena *scratch)
{
    id_array sources = {}, targets = {};
    for_each_block (block, f) {
        struct operands operands = operands_of(f, f->blocks[block].terminator);
        for (uint32_t at = 0; at < operands.count; at++) {
            if (operands.items[at].kind == OPERAND_BLOCK) {
                array_push(scratch, &sources, block);
                array_push(scratch, &targets, operands.items[at].id);
            }
        }
    }
    f->successors =
        id_lists_group(&f->arena, f->block_count, sources.items, targets.items, sources.count);
    f->predecessors =
        id_lists_group(&f->arena, f->block_count, targets.items, sources.items, sources.count);
    for_each_block (block, f) {
        struct ids predecessors = predecessors_of(f, block);
        for (uint32_t at = 0; at < predecessors.count; at++)
            f->blocks[predecessors.items[at]].predecessor_index = at;
    }
}

static void order_blocks(struct function *f, struct arena *scratch)
{
    f->order = arena_raw(&f->arena, block_id, f->block_count);
    f->order_index = arena_raw(&f->arena, uint32_t, f->block_count);
    block_id *stack = arena_raw(scratch, block_id, f->block_count);
    uint32_t *searched = arena_ids(scratch, f->block_count); /* how many successors */
    searched[stack[0] = 0] = 0;
    for (uint32_t depth = 1, place = f->block_count; depth;) {
        block_id block = stack[depth - 1];
        struct ids next = successors_of(f, block);
        if (searched[block] == next.count) {
            f->order[f->order_index[block] = --place] = block;
            depth--;
            continue;
        }
        block_id successor = next.items[searched[block]++];
        if (searched[successor] == NONE)
            searched[stack[depth++] = successor] = 0;
    }
}

static void list_uses(struct function *f, struct arena *scratch)
{
    instruction_id *last_user = arena_ids(scratch, f->value_count);
    uint32_t count = 0;
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        struct operands operands = operands_of(f, i);
        f->instructions[i].first_use = count;
        if (is_phi(f, i)) {
            for (uint32_t at = 0; at < operands.count; at += 2)
                f->uses[count + f->blocks[operands.items[at].id].predecessor_index] =
                    operands.items[at + 1].id;
            count += operands.count / 2;
            continue;
        }
        for (const struct operand *operand = operands.items;
             operand < operands.items + operands.count; operand++) {
            if (operand->kind == OPERAND_VALUE && last_user[operand->id] != i) {
                last_user[operand->id] = i;
                f->uses[count++] = operand->id;
            }
        }
    }
    f->instructions[f->instruction_count].first_use = count;
}

/* `name`, with underscores added until no other has it. */
static const char *unused_name(struct function *f, struct interner *taken, const char *name)
{
    while (interner_find(taken, name, strlen(name)) != NONE)
        name = arena_printf(taken->arena, "%s_", name);
    return arena_string(&f->arena, name);
}

/* The number that stands for a missing name must not be another's name. */
static void keep_names_distinct(struct function *f, struct arena *scratch)
{
    struct interner blocks = {.arena = scratch}, values = {.arena = scratch};
    for_each_block (block, f)
        if (f->blocks[block].name)
            intern(&blocks, f->blocks[block].name, strlen(f->blocks[block].name));
    for (block_id block = 0; blocks.keys.count && block < f->block_count; block++)
        if (!f->blocks[block].name)
            f->blocks[block].name = unused_name(f, &blocks, block_name(f, block));

    bool unnamed = false;
    for (value_id value = 0; value < f->value_count; value++)
        unnamed = unnamed || !f->value_names[value];
    for (value_id value = 0; unnamed && value < f->value_count; value++)
        if (f->value_names[value])
            intern(&values, f->value_names[value], strlen(f->value_names[value]));
    for (value_id value = 0; values.keys.count && value < f->value_count; value++)
        if (!f->value_names[value])
            f->value_names[value] = unused_name(f, &values, value_name(f, value));
}

static void copy_texts(struct function *f, const struct draft *draft)
{
    f->name = arena_string(&f->arena, draft->name);
    f->about = draft->about;
    f->text_count = draft->texts.keys.count;
    f->texts = arena_raw(&f->arena, const char *, f->text_count);
    for (uint32_t text = 0; text < f->text_count; text++)
        f->texts[text] = arena_string(&f->arena, draft->texts.keys.items[text].bytes);
}

static void forget_added(uint32_t *origins, uint32_t count, uint32_t first_added)
{
    for (uint32_t at = 0; at < count; at++)
        if (origins[at] >= first_added)
            origins[at] = NONE;
}

static bool number(struct numbering *n, id_array layout, struct error *error)
{
    *n->f = (struct function){.arena = n->f->arena};
    n->operand_count = 0;
    allocate(n, layout);
    number_definitions(n);
    if (!number_operands(n, error))
        return false;
    link_blocks(n->f, &n->draft->arena);
    order_blocks(n->f, &n->draft->arena);
    list_uses(n->f, &n->draft->arena);
    return true;
}

static bool build(struct numbering *n, struct error *error)
{
    struct draft *draft = n->draft;
    struct function *f = n->f;
    uint32_t blocks = draft->blocks.count, instructions = draft->instructions.count;
    if (!validate_draft(draft, error))
        return false;
    id_array layout = normalise_draft(draft);
    if (!number(n, layout, error) || !validate_function(draft, f, &n->origins, error))
        return false;
    if (forward_lone_phis(draft, f, &n->origins) && !number(n, layout, error))
        return false;
    keep_names_distinct(f, &draft->arena);
    copy_texts(f, draft);
    forget_added(n->origins.blocks, f->block_count, blocks);
    forget_added(n->origins.instructions, f->instruction_count, instructions);
    return true;
}

struct function *draft_finish(struct draft *draft, struct origins *origins, struct error *error)
{
    struct arena arena = {};
    struct numbering n = {.draft = draft, .f = arena_new(&arena, struct function, 1)};
    n.f->arena = arena;
    bool ok = build(&n, error);
    draft_free(draft);
    if (!ok) {
        function_free(n.f);
        return nullptr;
    }
    if (origins)
        *origins = n.origins;
    return n.f;
}

struct function *draft_finish_pass(struct draft *draft, struct origins *origins)
{
    struct error error;
    struct function *f = draft_finish(draft, origins, &error);
    if (!f)
        abort_for_bug(&error);
    return f;
}
