/* Follows the choice of register classes in Mesa's ACO. One departure: a uniform boolean takes one
 * scalar register, where ACO often keeps a lane mask for it. */
#include "ir/wave/classes.h"

static enum opcode opcode_at(const struct function *f, instruction_id i)
{
    return (enum opcode)f->instructions[i].opcode;
}

bool needs_vector_unit(const struct function *f, instruction_id i, const struct target *target)
{
    const struct opcode_info *info = &opcode_table[opcode_at(f, i)];
    bool floating = info->flags & OPCODE_FLOAT_OPERANDS || info->opcode_class == CLASS_FLOAT ||
                    info->opcode_class == CLASS_CONVERT;
    return floating && !target->scalar_floats;
}

bool reads_vector_only(const struct function *f, instruction_id i, uint32_t n)
{
    const struct opcode_info *info = &opcode_table[opcode_at(f, i)];
    uint32_t space = f->attributes[i].space;
    if (f->attributes[i].fixed && !result_count(f, i))
        return true;
    if (info->opcode_class != CLASS_MEMORY && info->opcode_class != CLASS_TEXTURE)
        return false;
    if (n == 0)
        return info->opcode_class == CLASS_TEXTURE || space == SPACE_SHARED;
    return n == 1 && info->effects & EFFECT_WRITES;
}

/* Whether its results are scalar only if its operands are. A load, a texel or a reduction can take
 * its result from the first lane instead. */
static bool follows_operands(const struct function *f, instruction_id i)
{
    const struct opcode_info *info = &opcode_table[opcode_at(f, i)];
    return info->flags & OPCODE_ARITHMETIC || info->opcode_class == CLASS_FREE ||
           opcode_at(f, i) == OP_COPY;
}

static bool makes_boolean(const struct function *f, value_id value)
{
    instruction_id i = f->values[value].definition;
    enum opcode opcode = opcode_at(f, i);
    if (width_of(f, value) != 1 || f->values[value].register_class == VALUE_VECTOR ||
        f->attributes[i].fixed)
        return false;
    if (opcode_table[opcode].flags & OPCODE_ARITHMETIC)
        return result_bits(opcode, &f->attributes[i]) == 1;
    if (opcode == OP_COPY && uses_of(f, i).count && is_mask(f, uses_of(f, i).items[0]))
        return true;
    return opcode == OP_ELECT || ((opcode == OP_OPAQUE || opcode == OP_COPY) && is_mask(f, value));
}

static bool is_zero_or_one(const struct function *f, value_id value)
{
    instruction_id i = f->values[value].definition;
    return opcode_at(f, i) == OP_CONST && operands_of(f, i).items[0].bits <= 1 &&
           f->values[value].register_class != VALUE_VECTOR;
}

static bool is_phi_result(const struct function *f, value_id value)
{
    return is_phi(f, f->values[value].definition);
}

static bool tests_first_operand(const struct function *f, instruction_id i)
{
    return (opcode_at(f, i) == OP_BR || opcode_at(f, i) == OP_SELECT ||
            f->attributes[i].bits == 1) &&
           operands_of(f, i).count && operands_of(f, i).items[0].kind == OPERAND_VALUE;
}

/* Values have no types. A web of phis is boolean if only booleans, zeros and ones go into it, and
 * it is seen to be used as one. */
static const bool *find_booleans(struct arena *arena, const struct function *f)
{
    value_id *web = arena_raw(arena, value_id, f->value_count);
    bool *boolean = arena_new(arena, bool, f->value_count);
    bool *seen = arena_new(arena, bool, f->value_count);
    bool *spoilt = arena_new(arena, bool, f->value_count);
    for (value_id value = 0; value < f->value_count; value++) {
        web[value] = value;
        boolean[value] = makes_boolean(f, value);
    }
    for (instruction_id i = 0; i < f->instruction_count; i++)
        for_each_id (value, uses_of(f, i))
            if (is_phi(f, i) && is_phi_result(f, value))
                web[union_find_root(web, value)] = union_find_root(web, phi_result(f, i));
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        if (!is_phi(f, i)) {
            if (tests_first_operand(f, i))
                seen[union_find_root(web, operands_of(f, i).items[0].id)] = true;
            continue;
        }
        value_id result = phi_result(f, i), root = union_find_root(web, result);
        seen[root] |= is_mask(f, result);
        spoilt[root] |=
            width_of(f, result) != 1 || f->values[result].register_class == VALUE_VECTOR;
        for_each_id (value, uses_of(f, i)) {
            seen[root] |= boolean[value];
            spoilt[root] |=
                !boolean[value] && !is_phi_result(f, value) && !is_zero_or_one(f, value);
        }
    }
    for (value_id value = 0; value < f->value_count; value++)
        if (is_phi_result(f, value))
            boolean[value] =
                seen[union_find_root(web, value)] && !spoilt[union_find_root(web, value)];
    return boolean;
}

static bool check_stated(const struct function *f, const struct route *route, value_id value,
                         bool boolean, struct error *error)
{
    const char *fault = nullptr;
    if (file_of(f, value) == REGISTER_SCALAR && f->attributes[f->values[value].definition].fixed)
        fault = "a fixed register is a vector register";
    else if (f->values[value].register_class == VALUE_SCALAR && route->divergent[value])
        fault = "its lanes may differ";
    else if (is_mask(f, value) && !boolean)
        fault = "it is no boolean of one word";
    return !fault ||
           fail(error, "in @%s: %%%s has class=%s, but %s", block_name(f, defining_block(f, value)),
                value_name(f, value), is_mask(f, value) ? "mask" : "scalar", fault);
}

/* A constant that only vector registers take is made there. */
static void keep_constants_vector(struct arena *arena, const struct function *f, uint8_t *classes)
{
    bool *read_as_scalar = arena_new(arena, bool, f->value_count);
    bool *read = arena_new(arena, bool, f->value_count);
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        struct operands operands = operands_of(f, i);
        for (uint32_t n = 0; n < operands.count; n++) {
            if (operands.items[n].kind != OPERAND_VALUE)
                continue;
            read[operands.items[n].id] = true;
            read_as_scalar[operands.items[n].id] |= is_phi(f, i)
                                                        ? classes[phi_result(f, i)] >= VALUE_SCALAR
                                                        : !reads_vector_only(f, i, n);
        }
    }
    for (value_id value = 0; value < f->value_count; value++)
        if (f->values[value].remat == REMAT_CONST && !f->values[value].register_class &&
            read[value] && !read_as_scalar[value])
            classes[value] = VALUE_VECTOR;
}

const uint8_t *choose_classes(struct arena *arena, const struct function *f,
                              const struct route *route, const struct target *target,
                              struct error *error)
{
    const bool *boolean = find_booleans(arena, f), *escaping = find_escaping(arena, route, f);
    uint8_t *classes = arena_raw(arena, uint8_t, f->value_count);
    id_array vectors = {};
    for (value_id value = 0; value < f->value_count; value++) {
        instruction_id i = f->values[value].definition;
        if (!check_stated(f, route, value, boolean[value], error))
            return nullptr;
        if (f->values[value].register_class)
            classes[value] = f->values[value].register_class;
        else if (boolean[value])
            classes[value] = route->divergent[value] || escaping[value] ? VALUE_MASK : VALUE_SCALAR;
        else if (route->divergent[value] || f->attributes[i].fixed ||
                 needs_vector_unit(f, i, target))
            classes[value] = VALUE_UNSAID;
        else
            classes[value] = VALUE_SCALAR;
        if (classes[value] < VALUE_SCALAR)
            array_push(arena, &vectors, value);
    }
    struct id_lists users = find_users(arena, f);
    while (vectors.count) {
        struct ids readers = id_lists_at(&users, array_pop(&vectors));
        for_each_id (i, readers)
            for_each_result (value, f, i)
                if (classes[value] == VALUE_SCALAR && follows_operands(f, i) && !boolean[value] &&
                    !f->values[value].register_class) {
                    classes[value] = VALUE_UNSAID;
                    array_push(arena, &vectors, value);
                }
    }
    keep_constants_vector(arena, f, classes);
    return classes;
}
