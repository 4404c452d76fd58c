#include "harness/measure/interpreter/seeding.h"

#include "ir/evaluate.h"

/* A seeded integer is never 0, which as a stride or divisor would keep a loop from ending. */
constexpr int LEAST_SEEDED = 1;
constexpr int MOST_SEEDED = 8;
constexpr int DEFAULT_SUBGROUP_SIZE = 32;

static uint64_t draw_float(double low, double high, uint32_t bits, uint64_t hash)
{
    double share = (double)(hash >> 11) * 0x1p-53;
    return float_to_bits(low * (1 - share) + high * share, bits);
}

static uint64_t draw_element(const struct element *element, uint64_t hash)
{
    uint32_t bits = 8 * element_table[element->type].bytes;
    if (element->low == element->high)
        return element->low;
    if (element_table[element->type].is_float)
        return draw_float(float_from_bits(element->low, bits), float_from_bits(element->high, bits),
                          bits, hash);
    uint64_t choices = element->high - element->low + 1;
    return element->low + (choices ? hash % choices : hash);
}

static uint64_t draw_seeded(enum element_type type, uint64_t hash)
{
    return element_table[type].is_float ? draw_float(0, 1, 8 * element_table[type].bytes, hash)
                                        : LEAST_SEEDED + hash % (MOST_SEEDED - LEAST_SEEDED + 1);
}

static uint64_t hash_at(const struct start *start, struct word_address at, uint64_t byte)
{
    return hash_with(at.memory + at.descriptor + (start->seed << 32), byte);
}

static uint32_t seeded_word(const struct start *start, struct word_address at)
{
    const uint32_t *builtin = hash_table_find(&start->builtins, word_hash(at));
    if (builtin)
        return *builtin;
    const struct hash_table *types = &start->seeding->types;
    const uint32_t *known =
        hash_table_find(types, word_hash((struct word_address){at.memory, 0, at.word}));
    known = known ? known : hash_table_find(types, at.memory);
    enum element_type type = known ? *known : ELEMENT_F32;
    uint32_t bytes = element_table[type].bytes, word = 0;
    if (bytes == 8)
        return (uint32_t)(draw_seeded(type, hash_at(start, at, at.word / 2)) >> at.word % 2 * 32);
    for (uint32_t byte = 0; byte < 4; byte += bytes)
        word |= (uint32_t)draw_seeded(type, hash_at(start, at, 4 * at.word + byte)) << 8 * byte;
    return word;
}

static const struct element *element_at(const struct supply *supply, uint64_t offset)
{
    uint32_t low = 0, high = supply->elements.count;
    while (high - low > 1) {
        uint32_t middle = (low + high) / 2;
        *(supply->elements.items[middle].offset <= offset ? &low : &high) = middle;
    }
    return &supply->elements.items[low];
}

/* Puts the supply's bytes into those of `*word` that `*known` does not mask yet. */
static void read_supply(const struct start *start, const struct supply *supply,
                        struct word_address at, uint32_t *word, uint32_t *known)
{
    for (uint64_t byte = 0, length = 1; byte < 4; byte += length) {
        uint64_t address = 4 * at.word + byte, offset = address - supply->start, pattern;
        length = 1;
        if (address < supply->start || (!supply->repeats && offset >= supply->size))
            continue;
        if (supply->data) {
            pattern = (uint8_t)supply->data[offset];
        } else {
            offset %= supply->size;
            const struct element *element = element_at(supply, offset);
            uint64_t inside = offset - element->offset;
            pattern = draw_element(element, hash_at(start, at, address - inside)) >> 8 * inside;
            length = element_table[element->type].bytes - inside;
        }
        uint32_t fresh = (uint32_t)(low_bits(8 * length) << 8 * byte) & ~*known;
        *word |= (uint32_t)(pattern << 8 * byte) & fresh;
        *known |= fresh;
    }
}

/* Returns the mask of the bits that were supplied. */
static uint32_t supplied_word(const struct start *start, struct word_address at, uint32_t *word)
{
    const struct inputs *inputs = &start->seeding->inputs;
    uint32_t known = 0;
    *word = 0;
    for (uint32_t s = inputs->supplies.count; s-- > 0 && known != UINT32_MAX;)
        if (inputs->supplies.items[s].memory == at.memory)
            read_supply(start, &inputs->supplies.items[s], at, word, &known);
    return known;
}

uint32_t initial_word(const struct start *start, struct word_address at)
{
    uint32_t word, known = supplied_word(start, at, &word);
    return known == UINT32_MAX ? word : word | (seeded_word(start, at) & ~known);
}

uint64_t memory_size(const struct seeding *seeding, uint64_t memory, uint64_t otherwise)
{
    for (uint32_t s = seeding->inputs.sizes.count; s-- > 0;)
        if (seeding->inputs.sizes.items[s].memory == memory)
            return seeding->inputs.sizes.items[s].bytes;
    return otherwise;
}

/* Gives a built-in's component a default, and returns what a run will read there. */
static uint32_t settle(struct arena *arena, struct start *start, const char *name,
                       uint32_t component, uint32_t otherwise)
{
    struct word_address at = {memory_key(SPACE_INPUT, 0, 0, name), 0, component};
    hash_table_add(arena, &start->builtins, word_hash(at), otherwise);
    return initial_word(start, at);
}

/* Every fourth seed runs the first invocation, which often has work of its own. The others run any
 * invocation of the workgroup, unless all sizes are seeded, and so too small for most. */
static uint32_t choose_invocation(const struct start *start, uint32_t invocations)
{
    if (start->seed % 4 == 1)
        return 0;
    uint32_t choices = start->seeding->inputs.supplies.count ? invocations : MIN(invocations, 2);
    return (uint32_t)(hash_with(start->seed, 0) % choices);
}

struct start start_new(struct arena *arena, const struct seeding *seeding, uint64_t seed)
{
    struct start start = {.seeding = seeding, .seed = seed};
    const uint32_t *size = seeding->workgroup;
    uint32_t invocations = MAX(size[0] * size[1] * size[2], 1);
    uint32_t index =
        settle(arena, &start, "LocalInvocationIndex", 0, choose_invocation(&start, invocations));
    for (uint32_t axis = 0, rest = index; axis < 3; rest /= size[axis++]) {
        uint32_t group = settle(arena, &start, "WorkgroupId", axis, 0), local = rest % size[axis];
        settle(arena, &start, "NumWorkgroups", axis, group + 1);
        settle(arena, &start, "LocalInvocationId", axis, local);
        settle(arena, &start, "GlobalInvocationId", axis, group * size[axis] + local);
    }
    uint32_t lanes = settle(arena, &start, "SubgroupSize", 0, DEFAULT_SUBGROUP_SIZE);
    lanes = MAX(lanes, 1);
    start.subgroup_lane = settle(arena, &start, "SubgroupLocalInvocationId", 0, index % lanes);
    settle(arena, &start, "SubgroupId", 0, index / lanes);
    settle(arena, &start, "NumSubgroups", 0, (invocations - 1) / lanes + 1);
    settle(arena, &start, "HelperInvocation", 0, 0);
    return start;
}
