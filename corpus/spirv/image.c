/* Image instructions. All their arguments go into one wide value, as on GPUs. */
#include "corpus/spirv/lowering.h"

constexpr int MAX_ARGUMENT_WORDS = 32;

struct image_row {
    SpvOp spirv;
    enum opcode opcode;
    uint32_t arguments; /* between the image and the mask of image operands */
};

static const struct image_row rows[] = {
    {SpvOpImageSampleImplicitLod, OP_SAMPLE, 1},
    {SpvOpImageSampleExplicitLod, OP_TEXTURE, 1},
    {SpvOpImageSampleDrefImplicitLod, OP_SAMPLE, 2},
    {SpvOpImageSampleDrefExplicitLod, OP_TEXTURE, 2},
    {SpvOpImageSampleProjImplicitLod, OP_SAMPLE, 1},
    {SpvOpImageSampleProjExplicitLod, OP_TEXTURE, 1},
    {SpvOpImageSampleProjDrefImplicitLod, OP_SAMPLE, 2},
    {SpvOpImageSampleProjDrefExplicitLod, OP_TEXTURE, 2},
    {SpvOpImageFetch, OP_TEXTURE, 1},
    {SpvOpImageGather, OP_TEXTURE, 2},
    {SpvOpImageDrefGather, OP_TEXTURE, 2},
    {SpvOpImageRead, OP_IMAGE_LOAD, 1},
    {SpvOpImageWrite, OP_IMAGE_STORE, 2},
    {SpvOpImageQuerySizeLod, OP_IMAGE_QUERY, 1},
    {SpvOpImageQuerySize, OP_IMAGE_QUERY, 0},
    {SpvOpImageQueryLod, OP_SAMPLE, 1},
    {SpvOpImageQueryLevels, OP_IMAGE_QUERY, 0},
    {SpvOpImageQuerySamples, OP_IMAGE_QUERY, 0},
};

/* By their bits in the mask, which is also their order. */
static const struct {
    const char *name;
    uint32_t ids;
    bool encoded; /* in the instruction itself, where it is constant */
} image_operands[] = {
    {"bias", 1, false},  {"lod", 1, false},    {"grad", 2, false},   {"offset", 1, true},
    {"offset", 1, true}, {"offsets", 1, true}, {"sample", 1, false}, {"min_lod", 1, false},
};

struct arguments {
    struct operand words[MAX_ARGUMENT_WORDS];
    uint32_t count;
    struct buffer name;
};

static bool is_constant(const struct entity *value)
{
    for (uint32_t i = 0; i < value->type->scalars; i++)
        if (!is_immediate(value->scalars[i]))
            return false;
    return true;
}

static void add_argument(struct lowering *l, struct arguments *all, uint32_t at, bool encoded)
{
    const struct entity *value = argument(l, at);
    if (value->type->scalars > MAX_ARGUMENT_WORDS - all->count)
        refuse(l, "its arguments have more than %d components", MAX_ARGUMENT_WORDS);
    encoded = encoded && is_constant(value);
    for (uint32_t i = 0; i < value->type->scalars; i++)
        if (encoded)
            buffer_printf(&all->name, "_%x", (uint32_t)value->scalars[i].bits);
        else
            all->words[all->count++] =
                convert(l, OP_U2U, value->scalars[i], scalar_bits(value->type, i), 32);
}

static void add_image_operands(struct lowering *l, struct arguments *all, uint32_t at)
{
    uint32_t mask = at < l->in.count ? word(l, at++) : 0;
    for (uint32_t bit = 0; bit < COUNT_OF(image_operands); bit++) {
        if (!(mask >> bit & 1))
            continue;
        buffer_printf(&all->name, ".%s", image_operands[bit].name);
        bool level_zero = bit == SpvImageOperandsLodShift &&
                          same_operand(argument_scalar(l, at, 0), immediate_operand(0));
        for (uint32_t id = 0; id < image_operands[bit].ids; id++)
            add_argument(l, all, at++, image_operands[bit].encoded || level_zero);
    }
}

static struct place image_place(struct lowering *l, uint32_t at)
{
    struct place place = place_of(l, word(l, at));
    if (place.memory.space != SPACE_IMAGE)
        refuse(l, "id %u is not an image or a sampler", word(l, at));
    return place;
}

static void lower_image_access(struct lowering *l, const struct image_row *row)
{
    bool writes = row->opcode == OP_IMAGE_STORE;
    uint32_t at = writes ? 1 : 3;
    struct place place = image_place(l, at);
    const struct entity *texel = writes ? argument(l, 3) : l->result;
    uint32_t channels = texel->type->scalars, width = words_for(texel->type->bits);
    if (channels == 0 || channels > 4 || !texel->type->bits)
        refuse(l, "a texel is not 1 to 4 numbers");

    struct arguments all = {.name.arena = &l->arena};
    buffer_puts(&all.name, grammar_instruction(row->spirv)->name);
    for (uint32_t a = 1; a <= row->arguments - writes; a++)
        add_argument(l, &all, at + a, row->spirv == SpvOpImageGather && a == 2);
    add_image_operands(l, &all, at + 1 + row->arguments);
    place.memory.name = draft_text(l->b.draft, buffer_bytes(&all.name).data);
    place.memory.bits = size_attribute(texel->type->bits);

    struct operand operands[2] = {all.count ? build_collect(&l->b, all.words, all.count, 1)
                                            : immediate_operand(0)};
    if (writes) {
        operands[1] = build_collect(&l->b, texel->scalars, channels, width);
        build_access(l, row->opcode, &place, 0, operands, 2);
    } else {
        build_split(&l->b, build_access(l, row->opcode, &place, channels * width, operands, 1),
                    texel->scalars, channels, width);
    }
}

static void lower_sampled_image(struct lowering *l)
{
    struct place image = image_place(l, 3), sampler = image_place(l, 4);
    image.memory.sampler = 1 + sampler.memory.binding + 65536 * sampler.memory.set;
    /* One operand stands for both indices. */
    if (sampler.indexed) {
        struct operand upper =
            build_binary(&l->b, OP_SHL, 32, sampler.index, immediate_operand(16));
        image.index = build_binary(&l->b, OP_IADD, 32, image.index, upper);
        image.indexed = true;
    }
    set_result_place(l, image);
}

static void lower_texel_pointer(struct lowering *l)
{
    struct place place = image_place(l, 3);
    struct arguments all = {.name.arena = &l->arena};
    add_argument(l, &all, 4, false);
    if (all.count == 0)
        refuse(l, "it has no coordinates");
    if (!same_operand(argument_scalar(l, 5, 0), immediate_operand(0)))
        add_argument(l, &all, 5, false);
    place.type = type_of(l, l->result->type->pointee_id);
    place.texel = arena_copy(&l->arena, all.words, sizeof all.words);
    place.texel_count = all.count;
    set_result_place(l, place);
}

bool lower_image(struct lowering *l)
{
    for (size_t r = 0; r < COUNT_OF(rows); r++)
        if (rows[r].spirv == l->in.opcode) {
            lower_image_access(l, &rows[r]);
            return true;
        }
    switch (l->in.opcode) {
    case SpvOpSampledImage:
        lower_sampled_image(l);
        return true;
    case SpvOpImage: {
        struct place image = image_place(l, 3);
        image.memory.sampler = 0;
        set_result_place(l, image);
        return true;
    }
    case SpvOpImageTexelPointer:
        lower_texel_pointer(l);
        return true;
    default:
        return false;
    }
}
