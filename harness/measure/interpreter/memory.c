/* Loads, stores, atomics and images. An image is a memory that is addressed by a hash of the
 * coordinates, so a texel that was stored is loaded again. */
#include "harness/measure/interpreter/run.h"

#include "ir/evaluate.h"
#include "ir/passes/tables.h"

constexpr int IMAGE_SIZE = 64;
constexpr int DEFAULT_BUFFER_BYTES = 256;

struct cursor {
    struct lane *lane;
    instruction_id instruction;
    const struct attributes *attributes;
    uint64_t memory, address;
    uint32_t descriptor, bytes; /* of an element */
    uint32_t skipped;           /* a bit for each element from here on that is left out */
};

uint32_t lane_word(const struct lane *lane, struct word_address at)
{
    const uint32_t *word =
        lane->written.count ? hash_table_find(&lane->written, word_hash(at)) : nullptr;
    return word ? *word : initial_word(&lane->start, at);
}

static uint64_t read_element(const struct cursor *c)
{
    uint64_t element = 0;
    for (uint64_t done = 0; done < c->bytes; done += 4 - (c->address + done) % 4) {
        uint64_t address = c->address + done;
        struct word_address at = {c->memory, c->descriptor, address / 4};
        uint32_t word = c->attributes->space == SPACE_CONSTANT
                            ? constant_word(c->lane->bytecode->function, at.word)
                            : lane_word(c->lane, at);
        element |= (uint64_t)(word >> address % 4 * 8) << 8 * done;
    }
    return element & low_bits(8 * c->bytes);
}

static void write_element(const struct cursor *c, uint64_t element)
{
    struct lane *lane = c->lane;
    bool private = c->attributes->space == SPACE_PRIVATE;
    if (lane->discarded && !private)
        return;
    element &= low_bits(8 * c->bytes);
    uint64_t fingerprint = hash_with(hash_with(c->memory + c->descriptor, c->address), element);
    for (uint64_t done = 0; done < c->bytes; done += 4 - (c->address + done) % 4) {
        uint64_t address = c->address + done, shift = address % 4 * 8;
        struct word_address at = {c->memory, c->descriptor, address / 4};
        uint32_t *word = hash_table_find(&lane->written, word_hash(at));
        if (!word)
            word = hash_table_add(lane->arena, &lane->written, word_hash(at),
                                  initial_word(&lane->start, at));
        uint32_t mask = (uint32_t)(low_bits(8 * (c->bytes - done)) << shift);
        fingerprint = hash_with(fingerprint, *word & mask);
        *word = (*word & ~mask) | ((uint32_t)(element >> 8 * done << shift) & mask);
    }
    struct event event = {c->instruction, c->descriptor, c->address, element, fingerprint};
    if (!private)
        array_push(lane->arena, &lane->events, event);
}

static uint32_t element_words(const struct cursor *c)
{
    return c->bytes == 8 ? 2 : 1;
}

/* The element that starts at word `w` of a value. */
static struct place element_in(const struct cursor *c, struct place value, uint32_t w)
{
    uint32_t words = MIN(element_words(c), value.words - w);
    return (struct place){value.first + w, (uint16_t)words, false};
}

static void load(struct cursor *c, struct place result)
{
    for (uint32_t w = 0; w < result.words; c->address += c->bytes, c->skipped >>= 1) {
        if (c->skipped & 1)
            continue;
        place_write(c->lane->words, element_in(c, result, w), read_element(c));
        w += element_words(c);
    }
}

static void store(struct cursor *c, struct place data)
{
    for (uint32_t w = 0; w < data.words; w += element_words(c), c->address += c->bytes)
        write_element(c, place_read(c->lane->words, element_in(c, data, w)));
}

static void atomic(const struct cursor *c, struct place data, struct place result)
{
    uint32_t *words = c->lane->words;
    enum operation operation = c->attributes->operation;
    uint64_t x[MAX_EVALUATED_OPERANDS] = {read_element(c),
                                          place_read(words, element_in(c, data, 0))};
    if (can_evaluate(operation_opcode(operation)))
        write_element(c, evaluate(operation_opcode(operation), c->attributes, x));
    else if (operation != OPERATION_COMPARE_EXCHANGE)
        write_element(c, x[1]);
    else if (data.words > element_words(c))
        write_element(c, x[0] == place_read(words, element_in(c, data, element_words(c))) ? x[1]
                                                                                          : x[0]);
    place_write(words, result, x[0]);
}

static void aim(struct cursor *c, const struct action *action, const struct place *operands)
{
    const struct lane *lane = c->lane;
    if (action->opcode == OP_INTERPOLATE || opcode_table[action->opcode].flags & OPCODE_ADDRESSES) {
        c->address = place_read(lane->words, operands[0]) + c->attributes->offset;
        c->address &= low_bits(c->attributes->space == SPACE_GLOBAL ? 64 : 32);
    } else {
        uint64_t texel = lane_hash_operand(lane, c->attributes->sampler, operands[0]);
        c->address = (texel >> 16) * TEXEL_BYTES;
        c->skipped = c->attributes->offset;
    }
}

void lane_access(struct lane *lane, const struct action *action)
{
    const struct bytecode *bytecode = lane->bytecode;
    const struct attributes *attributes = &bytecode->function->attributes[action->instruction];
    const struct place *operands = operand_places(bytecode, action);
    const struct place *result = result_places(bytecode, action);
    struct cursor c = {.lane = lane,
                       .instruction = action->instruction,
                       .attributes = attributes,
                       .memory = bytecode->memories[action->instruction],
                       .bytes = element_bytes(attributes)};
    if (action->opcode == OP_BUFFER_SIZE) {
        place_write(lane->words, *result,
                    memory_size(lane->start.seeding, c.memory, DEFAULT_BUFFER_BYTES));
        return;
    }
    if (action->opcode == OP_IMAGE_QUERY) {
        for (uint32_t w = 0; w < result->words; w++)
            lane->words[result->first + w] = IMAGE_SIZE;
        return;
    }
    bool writes = opcode_table[action->opcode].effects & EFFECT_WRITES;
    uint32_t needed = writes ? 2 : 1;
    if (action->operand_count < needed) {
        /* A text may leave out the address. */
        if (action->result_count)
            place_write(lane->words, *result, 0);
        return;
    }
    if (action->operand_count > needed)
        c.descriptor = lane->words[operands[needed].first];
    if (attributes->space == SPACE_INPUT && attributes->access != ACCESS_UNIFORM)
        c.descriptor += lane->number << 16;
    aim(&c, action, operands);
    if (!writes)
        load(&c, *result);
    else if (action->result_count)
        atomic(&c, operands[1], *result);
    else
        store(&c, operands[1]);
}
