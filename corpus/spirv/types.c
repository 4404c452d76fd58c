/* Types: how many scalars each has, and where they lie in each layout. */
#include "corpus/spirv/lowering.h"

static uint32_t saturate(uint64_t number)
{
    return (uint32_t)MIN(number, UINT32_MAX);
}

static uint32_t round_up(uint32_t number, uint32_t unit)
{
    return saturate(((uint64_t)number + unit - 1) / unit * unit);
}

static void make_scalar(struct lowering *l, struct type *type, unsigned bits)
{
    if (bits != 1 && bits != 8 && bits != 16 && bits != 32 && bits != 64)
        refuse(l, "numbers of %u bits are not supported", bits);
    type->bits = bits;
    type->scalars = 1;
    type->packed_alignment = bits == 1 ? 4 : bits / 8;
    type->size[LAYOUT_DECORATED] = type->size[LAYOUT_PACKED] = type->packed_alignment;
    type->size[LAYOUT_WORDS] = 4 * words_for(bits);
    type->size[LAYOUT_LOCATIONS] = 16;
}

static void make_sequence(struct lowering *l, struct type *type, enum type_kind kind,
                          uint32_t length)
{
    const struct type *element = type_of(l, word(l, 2));
    enum type_kind wanted = kind == TYPE_VECTOR ? TYPE_SCALAR : TYPE_VECTOR;
    if (kind != TYPE_ARRAY && (element->kind != wanted || length < 2 || length > MAX_COMPONENTS))
        refuse(l, "it has the wrong kind or number of parts");
    type->kind = kind;
    type->element = element;
    type->length = length;
    type->depth = element->depth + 1;
    type->bits = element->bits;
    type->is_float = element->is_float;
    type->scalars = saturate((uint64_t)length * element->scalars);
    type->packed_alignment = element->packed_alignment;
    for (int layout = 0; layout < LAYOUT_COUNT; layout++)
        type->size[layout] = saturate((uint64_t)length * element->size[layout]);
    uint32_t stride = decoration(&l->module, type->id, NONE, SpvDecorationArrayStride, 0);
    if (stride)
        type->size[LAYOUT_DECORATED] = saturate((uint64_t)length * stride);
    if (kind == TYPE_VECTOR)
        type->size[LAYOUT_LOCATIONS] = round_up(type->size[LAYOUT_WORDS], 16);
}

static void make_struct(struct lowering *l, struct type *type)
{
    type->kind = TYPE_STRUCT;
    type->length = l->in.count - 2;
    struct member *members = arena_new(&l->arena, struct member, type->length);
    uint32_t *size = type->size;
    for (uint32_t m = 0; m < type->length; m++) {
        const struct type *part = type_of(l, word(l, 2 + m));
        members[m] = (struct member){.type = part, .first_scalar = type->scalars};
        size[LAYOUT_PACKED] = round_up(size[LAYOUT_PACKED], part->packed_alignment);
        size[LAYOUT_DECORATED] =
            decoration(&l->module, type->id, m, SpvDecorationOffset, size[LAYOUT_DECORATED]);
        for (int layout = 0; layout < LAYOUT_COUNT; layout++) {
            members[m].offset[layout] = size[layout];
            size[layout] = saturate((uint64_t)size[layout] + part->size[layout]);
        }
        type->scalars = saturate((uint64_t)type->scalars + part->scalars);
        type->depth = MAX(type->depth, part->depth + 1);
        type->packed_alignment = MAX(type->packed_alignment, part->packed_alignment);
    }
    size[LAYOUT_PACKED] = round_up(size[LAYOUT_PACKED], type->packed_alignment);
    type->members = members;
}

static void make_pointer(struct lowering *l, struct type *type)
{
    type->kind = TYPE_POINTER;
    type->storage_class = word(l, 2);
    type->pointee_id = l->in.opcode == SpvOpTypePointer ? word(l, 3) : 0;
    if (type->storage_class == SpvStorageClassPhysicalStorageBuffer)
        make_scalar(l, type, 64);
}

static bool make_type(struct lowering *l, struct type *type)
{
    switch (l->in.opcode) {
    case SpvOpTypeBool:
    case SpvOpTypeInt:
    case SpvOpTypeFloat:
        type->kind = TYPE_SCALAR;
        type->is_float = l->in.opcode == SpvOpTypeFloat;
        make_scalar(l, type, l->in.opcode == SpvOpTypeBool ? 1 : word(l, 2));
        return true;
    case SpvOpTypeVector:
    case SpvOpTypeMatrix:
        make_sequence(l, type, l->in.opcode == SpvOpTypeVector ? TYPE_VECTOR : TYPE_MATRIX,
                      word(l, 3));
        return true;
    case SpvOpTypeArray:
    case SpvOpTypeRuntimeArray:
        make_sequence(l, type, TYPE_ARRAY,
                      l->in.opcode == SpvOpTypeArray ? constant_argument(l, 3) : 0);
        return true;
    case SpvOpTypeStruct:
        make_struct(l, type);
        return true;
    case SpvOpTypePointer:
    case SpvOpTypeForwardPointer:
        make_pointer(l, type);
        return true;
    case SpvOpTypeImage:
    case SpvOpTypeSampledImage:
    case SpvOpTypeSampler:
    case SpvOpTypeAccelerationStructureKHR:
    case SpvOpTypeRayQueryKHR:
        /* As a member of an OpenGL uniform, a handle is told from its neighbours by its address. */
        type->size[LAYOUT_WORDS] = 4;
        return true;
    case SpvOpTypeVoid:
    case SpvOpTypeFunction:
        return true;
    default:
        return false;
    }
}

bool lower_type(struct lowering *l)
{
    if (l->in.count < 2)
        return false;
    struct type type = {.kind = TYPE_HANDLE, .id = l->in.words[1], .packed_alignment = 1};
    if (!make_type(l, &type))
        return false;
    if (type.depth > MAX_TYPE_DEPTH)
        refuse(l, "types nest more than %d deep", MAX_TYPE_DEPTH);
    *entity_of(l, type.id) = (struct entity){.type = arena_copy(&l->arena, &type, sizeof type)};
    return true;
}

unsigned scalar_bits(const struct type *type, uint32_t i)
{
    while (!type->bits) {
        if (type->kind == TYPE_ARRAY) {
            type = type->element;
            i %= type->scalars;
            continue;
        }
        uint32_t low = 0, high = type->length;
        while (high - low > 1) {
            uint32_t middle = (low + high) / 2;
            *(type->members[middle].first_scalar <= i ? &low : &high) = middle;
        }
        i -= type->members[low].first_scalar;
        type = type->members[low].type;
    }
    return type->bits;
}

const struct type *part_of(struct lowering *l, const struct type *type, uint32_t index,
                           uint32_t *first)
{
    if (index >= type->length)
        refuse(l, "index %u is past the end of its composite", index);
    if (type->kind == TYPE_STRUCT) {
        *first += type->members[index].first_scalar;
        return type->members[index].type;
    }
    *first += index * type->element->scalars;
    return type->element;
}
