/* The vector function, and what both projections share. */
#include "ir/wave/project.h"

#include "ir/passes/lower.h"

#include <string.h>

constexpr int BUFFER_WORDS = 4;
constexpr int IMAGE_WORDS = 8;
constexpr int SAMPLER_WORDS = 4;

bool touches_file(const struct function *f, instruction_id i, enum register_class file)
{
    for_each_id (value, uses_of(f, i))
        if (file_of(f, value) == file)
            return true;
    for_each_result (value, f, i)
        if (file_of(f, value) == file)
            return true;
    return false;
}

struct descriptors descriptors_of(const struct function *f, instruction_id i)
{
    enum opcode opcode = (enum opcode)f->instructions[i].opcode;
    const struct attributes *attributes = &f->attributes[i];
    if (opcode_table[opcode].opcode_class == CLASS_TEXTURE) {
        const char *name = f->texts[attributes->name];
        bool filters = opcode == OP_SAMPLE || (opcode == OP_TEXTURE && !strstr(name, "Fetch"));
        return (struct descriptors){IMAGE_WORDS, filters ? SAMPLER_WORDS : 0};
    }
    bool addresses = opcode_table[opcode].flags & OPCODE_ADDRESSES || opcode == OP_BUFFER_SIZE;
    bool buffer = attributes->space == SPACE_STORAGE || attributes->space == SPACE_UNIFORM;
    return (struct descriptors){addresses && buffer ? BUFFER_WORDS : 0, 0};
}

struct operand foreign_operand(struct draft *draft, const struct function *f, value_id value)
{
    const char *text =
        arena_printf(&draft->arena, "%c.%s", file_of(f, value) == REGISTER_SCALAR ? 's' : 'v',
                     value_name(f, value));
    return (struct operand){OPERAND_IMMEDIATE, draft_text(draft, text), 0};
}

void make_opaque(struct draft *draft, struct draft_instruction *instruction)
{
    if (instruction->opcode != OP_OPAQUE)
        instruction->attributes.name = draft_text(draft, opcode_table[instruction->opcode].name);
    instruction->opcode = OP_OPAQUE;
}

static void project(struct draft *draft, const struct function *f, instruction_id i)
{
    struct draft_instruction *instruction = &draft->instructions.items[i];
    ARRAY(struct operand) operands = {};
    bool own = false, foreign = descriptors_of(f, i).resource > 0;
    for (uint32_t n = 0; n < instruction->operand_count; n++) {
        struct operand operand = instruction->operands[n];
        uint32_t copies = 1;
        if (operand.kind == OPERAND_VALUE && file_of(f, operand.id) == REGISTER_SCALAR) {
            /* In a `collect`, an immediate stands for one word. */
            copies = instruction->opcode == OP_COLLECT ? data_words(f, operand.id) : 1;
            operand = foreign_operand(draft, f, operand.id);
            foreign = true;
        }
        own |= operand.kind == OPERAND_VALUE;
        while (copies--)
            array_push(&draft->arena, &operands, operand);
    }
    instruction->operands = operands.items;
    instruction->operand_count = operands.count;
    instruction->result_count = 0;
    for_each_result (value, f, i)
        if (file_of(f, value) == REGISTER_VECTOR)
            instruction->results[instruction->result_count++] = value;
    /* What reads only scalars would pass for something that a remat can repeat anywhere. */
    if (instruction->result_count < result_count(f, i) ||
        (instruction->result_count && foreign && !own))
        make_opaque(draft, instruction);
}

const instruction_id *project_vectors(struct arena *arena, struct wave *wave)
{
    const struct function *f = wave->whole;
    struct draft *draft = draft_from(f);
    for (value_id value = 0; value < f->value_count; value++) {
        draft->values.items[value].register_class = VALUE_UNSAID;
        draft->values.items[value].name = arena_string(&draft->arena, value_name(f, value));
    }
    for_each_block (block, f) {
        id_array *listed = &draft->blocks.items[block].instructions;
        listed->count = 0;
        for_each_instruction (i, f, block) {
            bool scalar = touches_file(f, i, REGISTER_SCALAR);
            if (is_phi(f, i) ? scalar
                             : scalar && !touches_file(f, i, REGISTER_VECTOR) &&
                                   i != f->blocks[block].terminator)
                continue;
            if (scalar || descriptors_of(f, i).resource)
                project(draft, f, i);
            draft->instructions.items[i].attributes.linear = 0;
            listed->items[listed->count++] = i;
        }
    }
    struct origins origins;
    const struct function *vector = wave->files[REGISTER_VECTOR] =
        draft_finish_pass(draft, &origins);
    instruction_id *projected = arena_ids(arena, f->instruction_count);
    wave->vector_value = arena_ids(arena, f->value_count);
    for (instruction_id i = 0; i < vector->instruction_count; i++)
        projected[origins.instructions[i]] = i;
    for (value_id value = 0; value < vector->value_count; value++)
        wave->vector_value[origins.values[value]] = value;
    return projected;
}
