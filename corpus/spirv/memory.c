/* Loads, stores and atomics. A composite is accessed a vector at a time. */
#include "corpus/spirv/lowering.h"

struct operand build_access(struct lowering *l, enum opcode opcode, const struct place *place,
                            uint32_t width, const struct operand *operands, uint32_t count)
{
    struct operand all[3];
    for (uint32_t o = 0; o < count; o++)
        all[o] = operands[o];
    if (place->indexed)
        all[count++] = place->index;
    spend(l, 1);
    return build(&l->b, opcode, place->memory, width, all, count);
}

/* Whether a vector's components lie side by side, as the elements of one access. Inputs are
 * interpolated one by one. */
static bool is_one_access(const struct place *place)
{
    const struct type *type = place->type;
    if (type->kind != TYPE_VECTOR)
        return type->kind == TYPE_SCALAR || type->kind == TYPE_POINTER;
    if (place->memory.space == SPACE_PRIVATE)
        return type->bits < 64;
    return !place->component_stride && place->memory.space != SPACE_INPUT &&
           (type->bits >= 32 || place->layout == LAYOUT_DECORATED ||
            place->layout == LAYOUT_PACKED);
}

/* A boolean in memory is a word, and private memory is all words. */
static void size_elements(struct place *place)
{
    unsigned bits = place->type->bits;
    place->memory.bits =
        bits == 1 || place->memory.space == SPACE_PRIVATE ? 0 : size_attribute(bits);
}

static void load_vector(struct lowering *l, struct place place, struct operand *scalars)
{
    const struct type *type = place.type;
    uint32_t width = words_for(type->bits);
    size_elements(&place);
    struct operand whole =
        build_access(l, OP_LOAD, &place, type->scalars * width, &place.address, 1);
    build_split(&l->b, whole, scalars, type->scalars, width);
    for (uint32_t i = 0;
         type->bits == 1 && place.memory.space != SPACE_PRIVATE && i < type->scalars; i++)
        scalars[i] = build_binary(&l->b, OP_INE, 32, scalars[i], immediate_operand(0));
}

static void store_vector(struct lowering *l, struct place place, struct operand *scalars)
{
    const struct type *type = place.type;
    struct operand parts[MAX_COMPONENTS];
    for (uint32_t i = 0; i < type->scalars; i++) {
        parts[i] = sized(l, scalars[i], type->bits);
        if (type->bits == 1 && place.memory.space != SPACE_PRIVATE)
            parts[i] = convert(l, OP_U2U, parts[i], 1, 32);
    }
    size_elements(&place);
    struct operand data = build_collect(&l->b, parts, type->scalars, words_for(type->bits));
    build_access(l, OP_STORE, &place, 0, (struct operand[]){place.address, data}, 2);
}

typedef void vector_access(struct lowering *l, struct place place, struct operand *scalars);

static void for_each_vector(struct lowering *l, struct place place, struct operand *scalars,
                            vector_access *access)
{
    spend(l, 1);
    if (place.type->scalars == 0)
        return;
    if (is_one_access(&place)) {
        access(l, place, scalars);
        return;
    }
    for (uint32_t i = 0; i < place.type->length; i++) {
        struct place part = place_of_part(l, place, immediate_operand(i), 32);
        for_each_vector(l, part, scalars, access);
        scalars += part.type->scalars;
    }
}

static void check_shape(struct lowering *l, const struct place *place, const struct entity *value)
{
    if (value->type->scalars != place->type->scalars)
        refuse(l, "the value does not have the pointer's type");
    if (place->type->scalars == 0 && place->type->kind != TYPE_STRUCT)
        refuse(l, "a pointer or an image kept in a variable is not supported");
}

void store_value(struct lowering *l, struct place place, const struct entity *value)
{
    check_shape(l, &place, value);
    for_each_vector(l, place, value->scalars, store_vector);
}

void load_value(struct lowering *l, struct place place, struct entity *value)
{
    check_shape(l, &place, value);
    for_each_vector(l, place, value->scalars, load_vector);
    for (uint32_t i = 0; i < value->type->scalars; i++)
        sized(l, value->scalars[i], scalar_bits(value->type, i));
}

static struct place accessed_place(struct lowering *l, uint32_t at, uint32_t mask_at)
{
    struct place place = place_of(l, word(l, at));
    if (mask_at < l->in.count && word(l, mask_at) & SpvMemoryAccessVolatileMask &&
        place.memory.space != SPACE_INPUT)
        place.memory.access = ACCESS_VOLATILE;
    return place;
}

static void lower_load(struct lowering *l)
{
    struct place place = accessed_place(l, 3, 4);
    if (place.type->kind == TYPE_HANDLE && place.memory.space == SPACE_UNIFORM) {
        place.memory.space = SPACE_IMAGE;
        place.index = place.address;
        place.indexed = true;
    }
    if (place.memory.space == SPACE_IMAGE)
        set_result_place(l, place);
    else
        load_value(l, place, l->result);
}

static void lower_copy(struct lowering *l)
{
    struct place source = accessed_place(l, 2, 3);
    struct entity *value = new_value(l, source.type);
    load_value(l, source, value);
    store_value(l, accessed_place(l, 1, 3), value);
}

static enum operation atomic_operation(uint32_t opcode)
{
    static const struct {
        SpvOp opcode;
        enum operation operation;
    } atomics[] = {
        {SpvOpAtomicExchange, OPERATION_EXCHANGE},
        {SpvOpAtomicCompareExchange, OPERATION_COMPARE_EXCHANGE},
        {SpvOpAtomicIIncrement, OPERATION_IADD},
        {SpvOpAtomicIDecrement, OPERATION_IADD},
        {SpvOpAtomicIAdd, OPERATION_IADD},
        {SpvOpAtomicISub, OPERATION_IADD},
        {SpvOpAtomicSMin, OPERATION_SMIN},
        {SpvOpAtomicUMin, OPERATION_UMIN},
        {SpvOpAtomicSMax, OPERATION_SMAX},
        {SpvOpAtomicUMax, OPERATION_UMAX},
        {SpvOpAtomicAnd, OPERATION_AND},
        {SpvOpAtomicOr, OPERATION_OR},
        {SpvOpAtomicXor, OPERATION_XOR},
        {SpvOpAtomicFAddEXT, OPERATION_FADD},
        {SpvOpAtomicFMinEXT, OPERATION_FMIN},
        {SpvOpAtomicFMaxEXT, OPERATION_FMAX},
    };
    for (size_t a = 0; a < COUNT_OF(atomics); a++)
        if (atomics[a].opcode == opcode)
            return atomics[a].operation;
    return OPERATION_NONE;
}

/* An access to one number, in a buffer or in an image. `data` is nullptr for a load. */
static void access_atomically(struct lowering *l, struct place place, enum opcode opcode,
                              const struct operand *data)
{
    if (place.type->kind != TYPE_SCALAR || place.memory.space == SPACE_PRIVATE)
        refuse(l, "it does not point to a number that other invocations see");
    place.memory.bits = size_attribute(place.type->bits);
    place.memory.access = opcode == OP_ATOMIC ? ACCESS_PLAIN : ACCESS_VOLATILE;
    struct operand operands[] = {place.address, data ? *data : place.address};
    if (place.texel) {
        operands[0] = build_collect(&l->b, place.texel, place.texel_count, 1);
        opcode = opcode == OP_ATOMIC ? OP_IMAGE_ATOMIC : data ? OP_IMAGE_STORE : OP_IMAGE_LOAD;
    }
    uint32_t width = l->result ? words_for(place.type->bits) : 0;
    struct operand old = build_access(l, opcode, &place, width, operands, data ? 2 : 1);
    if (l->result)
        set_result(l, 0, old);
}

static void lower_atomic(struct lowering *l, enum operation operation)
{
    struct place place = place_of(l, word(l, 3));
    place.memory.operation = operation;
    l->bits = place.type->bits;
    struct operand parts[2];
    uint32_t count = 0, opcode = l->in.opcode;
    if (opcode == SpvOpAtomicIIncrement || opcode == SpvOpAtomicIDecrement)
        parts[count++] = integer(l, opcode == SpvOpAtomicIIncrement ? 1 : -1);
    else if (opcode == SpvOpAtomicISub)
        parts[count++] = binary(l, OP_ISUB, integer(l, 0), argument_scalar(l, 6, 0));
    else if (operation == OPERATION_COMPARE_EXCHANGE)
        for (; count < 2; count++)
            parts[count] = sized(l, argument_scalar(l, 7 + count, 0), l->bits);
    else
        parts[count++] = argument_scalar(l, 6, 0);
    struct operand data = build_collect(&l->b, parts, count, words_for(l->bits));
    access_atomically(l, place, OP_ATOMIC, &data);
}

bool lower_memory(struct lowering *l)
{
    switch (l->in.opcode) {
    case SpvOpLoad:
        lower_load(l);
        return true;
    case SpvOpStore:
        store_value(l, accessed_place(l, 1, 3), argument(l, 2));
        return true;
    case SpvOpCopyMemory:
        lower_copy(l);
        return true;
    case SpvOpAtomicLoad:
        access_atomically(l, place_of(l, word(l, 3)), OP_LOAD, nullptr);
        return true;
    case SpvOpAtomicStore: {
        struct operand data =
            in_register(&l->b, argument_scalar(l, 4, 0), words_for(argument(l, 4)->type->bits));
        access_atomically(l, place_of(l, word(l, 1)), OP_STORE, &data);
        return true;
    }
    default:
        if (atomic_operation(l->in.opcode) == OPERATION_NONE)
            return false;
        lower_atomic(l, atomic_operation(l->in.opcode));
        return true;
    }
}
