#include "ir/wave/scalars.h"

#include <string.h>

static struct draft_value like_value(const struct projector *p, value_id value)
{
    return is_mask(p->f, value) ? mask_like(p)
                                : (struct draft_value){.width = p->f->values[value].width,
                                                       .padding = p->f->values[value].padding};
}

static const char *name_of(struct projector *p, value_id value)
{
    return arena_string(p->linear.arena, value_name(p->f, value));
}

static variable_id variable_in(struct projector *p, variable_id *table, value_id value)
{
    if (table[value] == NONE) {
        struct draft_value like = like_value(p, value);
        like.name = name_of(p, value);
        table[value] =
            linear_variable(&p->linear, table == p->brought ? SCOPE_ENTERING : SCOPE_BELOW,
                            defining_block(p->f, value), like);
    }
    return table[value];
}

struct operand scalar_operand(struct projector *p, struct operand operand, block_id reader)
{
    if (operand.kind != OPERAND_VALUE)
        return operand;
    if (file_of(p->f, operand.id) == REGISTER_VECTOR)
        return foreign_operand(p->linear.draft, p->f, operand.id);
    variable_id *table = escapes_to(p->route, p->f, operand.id, reader) ? p->kept : p->held;
    return value_operand(linear_read(&p->linear, variable_in(p, table, operand.id), p->block));
}

struct wave_instruction *add_action(struct projector *p, enum wave_action action,
                                    variable_id variable, struct operands operands)
{
    static const char *const names[] = {[WAVE_PARK] = "park_lanes",
                                        [WAVE_BRANCH] = "branch_lanes",
                                        [WAVE_MERGE] = "merge_lanes",
                                        [WAVE_MERGE_UNIFORM] = "merge_lanes",
                                        [WAVE_RESUME] = "resume_lanes"};
    struct linear *linear = &p->linear;
    value_id result = variable == NONE ? NONE : linear_value(linear, variable);
    instruction_id i =
        linear_add(linear, p->block, OP_OPAQUE, (struct ids){&result, variable != NONE}, operands);
    linear->draft->instructions.items[i].attributes.name = draft_text(linear->draft, names[action]);
    if (variable != NONE)
        linear_write(linear, variable, p->block, result);
    linear->meanings.items[i].action = action;
    return &linear->meanings.items[i];
}

static void merge_lanes(struct projector *p, variable_id into, value_id boolean, block_id reader,
                        bool keeps_others)
{
    struct operand operands[] = {scalar_operand(p, value_operand(boolean), reader),
                                 keeps_others
                                     ? value_operand(linear_read(&p->linear, into, p->block))
                                     : immediate_operand(0)};
    add_action(p, is_mask(p->f, boolean) ? WAVE_MERGE : WAVE_MERGE_UNIFORM, into,
               (struct operands){operands, 2});
}

static void keep_escaping(struct projector *p, instruction_id i)
{
    for_each_result (value, p->f, i)
        if (p->escaping[value] && is_mask(p->f, value))
            merge_lanes(p, variable_in(p, p->kept, value), value, defining_block(p->f, value),
                        true);
}

/* A descriptor is loaded at its first use and serves all that this dominates. One that is chosen
 * from an array is loaded for each use. */
static struct operand descriptor_for(struct projector *p, instruction_id i, uint32_t words,
                                     bool is_sampler)
{
    const struct function *f = p->f;
    struct linear *linear = &p->linear;
    const struct attributes *a = &f->attributes[i];
    const struct opcode_info *info = &opcode_table[f->instructions[i].opcode];
    uint32_t index_at = f->instructions[i].opcode == OP_BUFFER_SIZE ? 0
                        : info->effects & EFFECT_WRITES             ? 2
                                                                    : 1;
    struct operand index = operands_of(f, i).count > index_at ? operands_of(f, i).items[index_at]
                                                              : immediate_operand(0);
    uint32_t binding = is_sampler && a->sampler ? (a->sampler - 1) % 65536 : a->binding;
    uint32_t set = is_sampler && a->sampler ? (a->sampler - 1) / 65536 : a->set;
    const char *kind = is_sampler ? "sampler" : "descriptor";
    const char *name = arena_printf(linear->arena, "%s.%u.%u", kind, set, binding);
    const char *key = arena_printf(linear->arena, "%s %u %u %u", name, words,
                                   index.kind == OPERAND_VALUE ? i : NONE, (uint32_t)index.bits);
    uint32_t row = intern(&p->descriptor_keys, key, strlen(key));
    if (row == p->descriptors.count)
        array_push(linear->arena, &p->descriptors, (struct loaded_descriptor){NONE, NONE});
    struct loaded_descriptor *loaded = &p->descriptors.items[row];
    block_id logical = f->instructions[i].block;
    if (loaded->logical == NONE || !dominates(p->route->dominators, loaded->logical, logical)) {
        *loaded = (struct loaded_descriptor){
            logical, linear_variable(linear, SCOPE_BELOW, logical,
                                     (struct draft_value){.width = (uint16_t)words, .name = name})};
        value_id value = linear_value(linear, loaded->variable);
        instruction_id load =
            linear_add(linear, p->block, index.kind == OPERAND_VALUE ? OP_OPAQUE : OP_LOAD,
                       (struct ids){&value, 1}, (struct operands){});
        linear->draft->instructions.items[load].attributes =
            (struct attributes){.space = SPACE_UNIFORM,
                                .set = set,
                                .binding = binding,
                                .name = draft_text(linear->draft, kind)};
        linear->meanings.items[load].action = WAVE_DESCRIPTOR;
        linear_write(linear, loaded->variable, p->block, value);
    }
    return value_operand(linear_read(linear, loaded->variable, p->block));
}

/* Whether the opcode would say more than is true of the instruction's scalar part. */
static bool is_partial(const struct function *f, instruction_id i)
{
    bool masks = false;
    for_each_id (value, uses_of(f, i))
        masks |= is_mask(f, value);
    for_each_result (value, f, i)
        masks |= is_mask(f, value);
    bool arithmetic = opcode_table[f->instructions[i].opcode].flags & OPCODE_ARITHMETIC;
    return touches_file(f, i, REGISTER_VECTOR) || (masks && !(arithmetic && uses_of(f, i).count));
}

instruction_id add_scalar_part(struct projector *p, instruction_id i, bool opaque)
{
    const struct function *f = p->f;
    struct linear *linear = &p->linear;
    struct operands all = operands_of(f, i);
    struct operand *operands = arena_raw(linear->arena, struct operand, all.count + 2);
    uint32_t count = 0;
    for (; count < all.count; count++)
        operands[count] = scalar_operand(p, all.items[count], f->instructions[i].block);
    struct descriptors descriptors = descriptors_of(f, i);
    if (descriptors.resource)
        operands[count++] = descriptor_for(p, i, descriptors.resource, false);
    if (descriptors.sampler)
        operands[count++] = descriptor_for(p, i, descriptors.sampler, true);

    id_array results = {};
    for_each_result (value, f, i) {
        if (file_of(f, value) == REGISTER_VECTOR)
            continue;
        value_id result = linear_value(linear, variable_in(p, p->held, value));
        linear->draft->values.items[result].name = name_of(p, value);
        linear_write(linear, p->held[value], p->block, result);
        array_push(linear->arena, &results, result);
    }
    instruction_id added =
        linear_add(linear, p->block, (enum opcode)f->instructions[i].opcode,
                   (struct ids){results.items, results.count}, (struct operands){operands, count});
    struct draft_instruction *instruction = &linear->draft->instructions.items[added];
    instruction->attributes = f->attributes[i];
    instruction->attributes.fixed = instruction->attributes.linear = 0;
    if (opaque)
        make_opaque(linear->draft, instruction);
    linear->meanings.items[added].whole = i;
    return added;
}

void add_scalar_code(struct projector *p, block_id logical)
{
    const struct function *f = p->f;
    for_each_phi (phi, f, logical) {
        value_id value = phi_result(f, phi);
        if (file_of(f, value) == REGISTER_VECTOR)
            continue;
        value_id brought = linear_read(&p->linear, variable_in(p, p->brought, value), p->block);
        linear_write(&p->linear, variable_in(p, p->held, value), p->block, brought);
        keep_escaping(p, phi);
    }
    for (instruction_id i = f->blocks[logical].first_non_phi; i < f->blocks[logical].terminator;
         i++) {
        if (touches_file(f, i, REGISTER_SCALAR) || descriptors_of(f, i).resource)
            add_scalar_part(p, i, is_partial(f, i));
        keep_escaping(p, i);
    }
}

void bring_phi_operands(struct projector *p, block_id from, block_id join, bool others_wait)
{
    const struct function *f = p->f;
    for_each_phi (phi, f, join) {
        value_id result = phi_result(f, phi), operand = phi_operand(f, phi, from);
        if (file_of(f, result) == REGISTER_VECTOR)
            continue;
        variable_id brought = variable_in(p, p->brought, result);
        if (is_mask(f, result) && (others_wait || !is_mask(f, operand)))
            merge_lanes(p, brought, operand, from, others_wait);
        else
            linear_write(&p->linear, brought, p->block,
                         scalar_operand(p, value_operand(operand), from).id);
    }
}
