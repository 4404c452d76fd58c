/* Splits a function by register file, and interleaves the parts again. */
#include "ir/wave/project.h"

/* Whether the scalar unit computes it. Comparing into a lane mask is the vector unit's work. */
static bool is_scalar_arithmetic(const struct function *f, instruction_id i,
                                 const struct target *target)
{
    if (!result_count(f, i) || touches_file(f, i, REGISTER_VECTOR) ||
        needs_vector_unit(f, i, target))
        return false;
    return !is_mask(f, f->instructions[i].first_result) || f->attributes[i].bits == 1;
}

static enum opcode_class timed_as(const struct function *f, instruction_id i,
                                  const struct target *target)
{
    enum opcode opcode = (enum opcode)f->instructions[i].opcode;
    enum opcode_class class = class_of(opcode, &f->attributes[i]);
    bool scalar =
        result_count(f, i) && file_of(f, f->instructions[i].first_result) == REGISTER_SCALAR;
    switch (class) {
    case CLASS_UNIFORM:
        return scalar ? CLASS_UNIFORM : CLASS_MEMORY;
    case CLASS_MEMORY: /* The scalar cache does not see what the lanes write. */
        return scalar && !instruction_effects(f, i) ? CLASS_UNIFORM : CLASS_MEMORY;
    case CLASS_FREE: /* as it is between the files, where it is no longer a rearrangement */
        return CLASS_MOVE;
    case CLASS_MOVE:
    case CLASS_INTEGER:
    case CLASS_FLOAT:
    case CLASS_CONVERT:
        return is_scalar_arithmetic(f, i, target) ? CLASS_SCALAR : class;
    case CLASS_SPECIAL: /* A division by a constant is a multiplication and a few shifts. */
        return opcode >= OP_SDIV && opcode <= OP_UREM &&
                       operands_of(f, i).items[1].kind == OPERAND_VALUE
                   ? CLASS_DIVIDE
                   : class;
    default:
        return class;
    }
}

static enum opcode_class action_timed_as(const struct function *scalar,
                                         struct wave_instruction each)
{
    if (each.action == WAVE_DESCRIPTOR)
        return CLASS_UNIFORM;
    instruction_id i = each.in[REGISTER_SCALAR];
    if (scalar->instructions[i].opcode == OP_JMP) /* Mostly the next block follows. */
        return CLASS_FREE;
    return i == scalar->blocks[scalar->instructions[i].block].terminator ? CLASS_BRANCH
                                                                         : CLASS_SCALAR;
}

static void interleave(struct arena *arena, struct wave *wave, const instruction_id *vector_part,
                       const struct wave_instruction *meanings, const struct target *target)
{
    const struct function *f = wave->whole, *scalar = wave->files[REGISTER_SCALAR];
    wave->first_in_block = arena_raw(arena, uint32_t, scalar->block_count + 1);
    wave->scalar_place = arena_ids(arena, scalar->instruction_count);
    for_each_block (block, scalar) {
        block_id logical = wave->logical_block[block];
        instruction_id next = logical == NONE ? NONE : f->blocks[logical].first_non_phi;
        wave->first_in_block[block] = wave->program.count;
        for_each_non_phi (i, scalar, block) {
            struct wave_instruction each = meanings[i];
            each.opcode_class = action_timed_as(scalar, each);
            if (each.whole != NONE) {
                for (; next < each.whole; next++)
                    array_push(
                        arena, &wave->program,
                        (struct wave_instruction){.whole = next,
                                                  .in = {vector_part[next], NONE},
                                                  .opcode_class = timed_as(f, next, target)});
                each.in[REGISTER_VECTOR] = vector_part[next++];
                if (each.whole != f->blocks[logical].terminator)
                    each.opcode_class = timed_as(f, each.whole, target);
            }
            wave->scalar_place[i] = wave->program.count;
            array_push(arena, &wave->program, each);
        }
    }
    wave->first_in_block[scalar->block_count] = wave->program.count;
}

static struct function *classify(const struct function *f, const struct target *target,
                                 struct error *error)
{
    struct arena scratch = {};
    struct route route;
    const uint8_t *classes = find_route(&scratch, f, &route, error)
                                 ? choose_classes(&scratch, f, &route, target, error)
                                 : nullptr;
    struct function *whole = classes ? apply_classes(f, &route, classes) : nullptr;
    arena_free(&scratch);
    return whole;
}

struct wave *wave_new(struct arena *arena, const struct function *f, const struct target *target,
                      struct error *error)
{
    struct wave *wave = arena_new(arena, struct wave, 1);
    wave->whole = classify(f, target, error);
    if (!wave->whole)
        return nullptr;
    if (!find_route(arena, wave->whole, &wave->route, error))
        abort_for_bug(error);
    const instruction_id *vector_part = project_vectors(arena, wave);
    interleave(arena, wave, vector_part, project_scalars(arena, wave, target), target);
    return wave;
}

void wave_free(struct wave *wave)
{
    if (!wave)
        return;
    function_free(wave->whole);
    for (enum register_class file = 0; file < REGISTER_CLASS_COUNT; file++)
        function_free(wave->files[file]);
}
