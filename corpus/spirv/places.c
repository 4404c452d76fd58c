/* Variables and access chains: a pointer becomes a memory, and arithmetic on an address in it. */
#include "corpus/spirv/lowering.h"

/* OpenGL's uniforms outside blocks have no descriptor, and are given a set that no module uses. */
constexpr int LOOSE_UNIFORM_SET = 65535;

static bool is_same_in_all_lanes(uint32_t built_in)
{
    switch (built_in) {
    case SpvBuiltInNumWorkgroups:
    case SpvBuiltInWorkgroupSize:
    case SpvBuiltInWorkgroupId:
    case SpvBuiltInSubgroupSize:
    case SpvBuiltInNumSubgroups:
    case SpvBuiltInSubgroupId:
    case SpvBuiltInBaseVertex:
    case SpvBuiltInBaseInstance:
    case SpvBuiltInDrawIndex:
    case SpvBuiltInViewIndex:
    case SpvBuiltInDeviceIndex:
    case SpvBuiltInLaunchSizeKHR:
        return true;
    default:
        return false;
    }
}

static void name_built_in(struct lowering *l, struct place *place, uint32_t built_in)
{
    const struct grammar_row *row = grammar_built_in(built_in);
    place->memory.name =
        draft_text(l->b.draft, row ? row->name : arena_printf(&l->arena, "BuiltIn%u", built_in));
    if (place->memory.space == SPACE_INPUT && is_same_in_all_lanes(built_in))
        place->memory.access = ACCESS_UNIFORM;
    place->layout = LAYOUT_WORDS;
    place->address = immediate_operand(0);
}

struct operand load_built_in(struct lowering *l, SpvBuiltIn built_in, uint32_t component)
{
    struct place place = {.memory = {.space = SPACE_INPUT, .offset = 4 * component}};
    name_built_in(l, &place, built_in);
    return build_access(l, OP_LOAD, &place, 1, &place.address, 1);
}

static unsigned address_bits(const struct place *place)
{
    return place->memory.space == SPACE_GLOBAL ? 64 : 32;
}

static void advance(struct lowering *l, struct place *place, struct operand index,
                    unsigned index_bits, uint32_t stride)
{
    unsigned bits = address_bits(place);
    index = convert(l, OP_S2S, index, index_bits, bits);
    struct operand step = build_binary(&l->b, OP_IMUL, bits, index, immediate_operand(stride));
    place->address = build_binary(&l->b, OP_IADD, bits, place->address, step);
}

/* The decorations that a variable and a member of a struct can both have. */
static void decorate(struct lowering *l, struct place *place, uint32_t id, uint32_t member)
{
    const struct module *m = &l->module;
    enum space space = place->memory.space;
    if (space == SPACE_INPUT || space == SPACE_OUTPUT) {
        uint32_t location = decoration(m, id, member, SpvDecorationLocation, NONE);
        uint32_t component = decoration(m, id, member, SpvDecorationComponent, 0);
        if (location != NONE)
            place->address = immediate_operand((uint32_t)(16 * location + 4 * component));
        place->memory.binding += decoration(m, id, member, SpvDecorationIndex, 0);
        if (is_decorated(m, id, member, SpvDecorationBuiltIn))
            name_built_in(l, place, decoration(m, id, member, SpvDecorationBuiltIn, 0));
    } else if (is_decorated(m, id, member, SpvDecorationVolatile)) {
        place->memory.access = ACCESS_VOLATILE;
    } else if (is_decorated(m, id, member, SpvDecorationNonWritable) &&
               !is_decorated(m, id, member, SpvDecorationCoherent) &&
               !is_decorated(m, id, member, SpvDecorationAliased) &&
               (space == SPACE_STORAGE || space == SPACE_IMAGE)) {
        place->memory.access = ACCESS_READONLY;
    }
}

static void enter_member(struct lowering *l, struct place *place, struct operand index)
{
    const struct type *type = place->type;
    if (!is_immediate(index) || index.bits >= type->length)
        refuse(l, "the struct has no such member");
    uint32_t m = (uint32_t)index.bits;
    advance(l, place, immediate_operand(1), 32, type->members[m].offset[place->layout]);
    place->type = type->members[m].type;
    if (place->layout == LAYOUT_DECORATED) {
        place->matrix_stride = decoration(&l->module, type->id, m, SpvDecorationMatrixStride, 0);
        place->row_major = is_decorated(&l->module, type->id, m, SpvDecorationRowMajor);
    }
    decorate(l, place, type->id, m);
}

static uint32_t element_stride(struct lowering *l, struct place *place)
{
    const struct type *type = place->type;
    uint32_t size = type->element->size[place->layout];
    if (type->kind == TYPE_VECTOR && place->layout == LAYOUT_LOCATIONS)
        return type->element->size[LAYOUT_WORDS];
    if (place->layout != LAYOUT_DECORATED)
        return size;
    if (type->kind == TYPE_ARRAY)
        return decoration(&l->module, type->id, NONE, SpvDecorationArrayStride, size);
    if (type->kind == TYPE_VECTOR)
        return place->component_stride ? place->component_stride : size;
    if (!place->row_major)
        return place->matrix_stride ? place->matrix_stride : size;
    place->component_stride = place->matrix_stride;
    return type->bits / 8;
}

struct place place_of_part(struct lowering *l, struct place place, struct operand index,
                           unsigned index_bits)
{
    const struct type *type = place.type;
    if (type->kind == TYPE_STRUCT) {
        enter_member(l, &place, index);
        return place;
    }
    if (!type->element)
        refuse(l, "it indexes what has no parts");
    if (place.awaits_index) {
        struct operand rows =
            build_binary(&l->b, OP_IMUL, 32, place.index, immediate_operand(type->length));
        place.index =
            build_binary(&l->b, OP_IADD, 32, rows, convert(l, OP_U2U, index, index_bits, 32));
        place.indexed = true;
        place.awaits_index = type->element->kind == TYPE_ARRAY &&
                             place.memory.space != SPACE_INPUT &&
                             place.memory.space != SPACE_OUTPUT;
    } else {
        advance(l, &place, index, index_bits, element_stride(l, &place));
    }
    place.type = type->element;
    return place;
}

struct place place_of(struct lowering *l, uint32_t id)
{
    const struct entity *value = value_of(l, id);
    if (value->place)
        return *value->place;
    if (value->type->kind != TYPE_POINTER || value->type->scalars != 1)
        refuse(l, "it cannot tell what id %u points to", id);
    return (struct place){.type = type_of(l, value->type->pointee_id),
                          .memory.space = SPACE_GLOBAL,
                          .address = value->scalars[0]};
}

void set_result_place(struct lowering *l, struct place place)
{
    l->result->place = arena_copy(&l->arena, &place, sizeof place);
    if (l->result->type->scalars > 0)
        set_result(l, 0, place.address);
}

static void add_variable(struct lowering *l, struct place *place, enum space space,
                         enum layout layout)
{
    uint32_t bytes = place->type->size[layout];
    if (bytes > MAX_VARIABLE_BYTES)
        refuse(l, "a variable has more than %d bytes", MAX_VARIABLE_BYTES);
    id_array *sizes = space == SPACE_SHARED ? &l->shared_bytes : &l->private_bytes;
    place->memory = (struct attributes){.space = space, .binding = sizes->count};
    place->layout = layout;
    array_push(&l->arena, sizes, bytes);
    if (space == SPACE_PRIVATE)
        array_push(&l->arena, &l->private_words, bytes / 4);
}

/* Blocks in shared memory all start at its beginning. */
static void add_shared_variable(struct lowering *l, struct place *place)
{
    bool block = is_decorated(&l->module, place->type->id, NONE, SpvDecorationBlock);
    add_variable(l, place, SPACE_SHARED, block ? LAYOUT_DECORATED : LAYOUT_PACKED);
    if (block) {
        place->memory.binding = 0;
        l->shared_bytes.items[0] = MAX(l->shared_bytes.items[0], array_last(&l->shared_bytes));
    }
}

static void add_interface(struct lowering *l, struct place *place, uint32_t id, bool input)
{
    bool per_vertex = l->model == SpvExecutionModelTessellationControl;
    if (input)
        per_vertex |= l->model == SpvExecutionModelTessellationEvaluation ||
                      l->model == SpvExecutionModelGeometry;
    else
        per_vertex |= l->model == SpvExecutionModelMeshNV || l->model == SpvExecutionModelMeshEXT;
    place->memory.space = input ? SPACE_INPUT : SPACE_OUTPUT;
    place->layout = LAYOUT_LOCATIONS;
    place->awaits_index = per_vertex && place->type->kind == TYPE_ARRAY &&
                          !is_decorated(&l->module, id, NONE, SpvDecorationPatch);
}

static void add_resource(struct lowering *l, struct place *place, uint32_t id,
                         uint32_t storage_class)
{
    const struct module *m = &l->module;
    const struct type *inner = place->type;
    while (inner->kind == TYPE_ARRAY)
        inner = inner->element;
    if (storage_class == SpvStorageClassUniformConstant && inner->kind != TYPE_HANDLE) {
        place->memory = (struct attributes){
            .space = SPACE_UNIFORM, .set = LOOSE_UNIFORM_SET, .binding = l->loose_uniforms++};
        place->layout = LAYOUT_WORDS;
        return;
    }
    place->memory.set = decoration(m, id, NONE, SpvDecorationDescriptorSet, 0);
    place->memory.binding = decoration(m, id, NONE, SpvDecorationBinding, 0);
    place->address = immediate_operand(decoration(m, id, NONE, SpvDecorationOffset, 0));
    place->awaits_index = inner != place->type && storage_class != SpvStorageClassAtomicCounter;
    if (inner->kind == TYPE_HANDLE)
        place->memory.space = SPACE_IMAGE;
    else if (storage_class == SpvStorageClassUniform &&
             !is_decorated(m, inner->id, NONE, SpvDecorationBufferBlock))
        place->memory.space = SPACE_UNIFORM;
}

static void lower_variable(struct lowering *l)
{
    uint32_t id = word(l, 2), storage_class = word(l, 3);
    struct place place = {.type = type_of(l, l->result->type->pointee_id),
                          .address = immediate_operand(0),
                          .index = immediate_operand(0)};
    switch (storage_class) {
    case SpvStorageClassFunction:
    case SpvStorageClassPrivate:
        add_variable(l, &place, SPACE_PRIVATE, LAYOUT_WORDS);
        break;
    case SpvStorageClassWorkgroup:
    case SpvStorageClassTaskPayloadWorkgroupEXT:
        add_shared_variable(l, &place);
        break;
    case SpvStorageClassInput:
    case SpvStorageClassOutput:
        add_interface(l, &place, id, storage_class == SpvStorageClassInput);
        break;
    case SpvStorageClassPushConstant:
        place.memory.space = SPACE_PUSH;
        break;
    case SpvStorageClassUniformConstant:
    case SpvStorageClassUniform:
    case SpvStorageClassStorageBuffer:
    case SpvStorageClassShaderRecordBufferKHR:
    case SpvStorageClassAtomicCounter:
        add_resource(l, &place, id, storage_class);
        break;
    default: /* what ray tracing stages hand to each other */
        add_variable(l, &place, SPACE_PRIVATE, LAYOUT_WORDS);
        array_last(&l->private_words) = NONE;
    }
    decorate(l, &place, id, NONE);
    set_result_place(l, place);
    if (l->in.count > 4)
        store_value(l, place, argument(l, 4));
}

static void lower_access_chain(struct lowering *l, bool offsets_base)
{
    struct place place = place_of(l, word(l, 3));
    for (uint32_t at = 4; at < l->in.count; at++) {
        struct operand index = argument_scalar(l, at, 0);
        unsigned bits = scalar_bits(argument(l, at)->type, 0);
        if (offsets_base && at == 4)
            advance(l, &place, index, bits,
                    decoration(&l->module, argument(l, 3)->type->id, NONE, SpvDecorationArrayStride,
                               place.type->size[place.layout]));
        else
            place = place_of_part(l, place, index, bits);
    }
    set_result_place(l, place);
}

static void lower_array_length(struct lowering *l)
{
    struct place array =
        place_of_part(l, place_of(l, word(l, 3)), immediate_operand(word(l, 4)), 32);
    if (array.type->kind != TYPE_ARRAY || array.memory.space != SPACE_STORAGE)
        refuse(l, "the member is not an array in a buffer");
    l->bits = 32;
    struct operand size = build_access(l, OP_BUFFER_SIZE, &array, 1, nullptr, 0);
    struct operand bytes = binary(l, OP_ISUB, size, array.address);
    set_result(l, 0, binary(l, OP_UDIV, bytes, immediate_operand(element_stride(l, &array))));
}

bool lower_pointer(struct lowering *l)
{
    switch (l->in.opcode) {
    case SpvOpVariable:
        lower_variable(l);
        return true;
    case SpvOpAccessChain:
    case SpvOpInBoundsAccessChain:
        lower_access_chain(l, false);
        return true;
    case SpvOpPtrAccessChain:
    case SpvOpInBoundsPtrAccessChain:
        lower_access_chain(l, true);
        return true;
    case SpvOpArrayLength:
        lower_array_length(l);
        return true;
    default:
        return false;
    }
}
