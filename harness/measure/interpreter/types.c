/* Loads carry no type, but a seed has to give small integers to what counts and indexes, and
 * ordinary floats to what computes. So the type is read off the uses. */
#include "harness/measure/interpreter/seeding.h"

#include "ir/evaluate.h"

enum use { USED_AS_FLOAT = 1, USED_AS_INTEGER = 2 };

/* Each pass carries uses over one more back edge. */
constexpr int PASSES = 3;

static void mark(uint8_t *uses, struct place place, uint8_t use)
{
    for (uint32_t w = 0; w < place.words; w++)
        uses[place.first + w] |= use;
}

static void mark_copy(uint8_t *uses, const struct bytecode *bytecode, const struct action *action)
{
    const struct place *from = operand_places(bytecode, action),
                       *to = result_places(bytecode, action);
    const struct place *from_end = to, *to_end = to + action->result_count;
    for (uint32_t read = 0, written = 0; from < from_end && to < to_end;) {
        uses[from->first + read] |= uses[to->first + written];
        if (++read == from->words)
            from++, read = 0;
        if (++written == to->words)
            to++, written = 0;
    }
}

static void mark_operands(uint8_t *uses, const struct bytecode *bytecode,
                          const struct action *action)
{
    const struct place *operands = operand_places(bytecode, action);
    unsigned flags = opcode_table[action->opcode].flags;
    if (action->opcode == OP_COPY) {
        mark_copy(uses, bytecode, action);
    } else if (action->opcode == OP_SELECT) {
        mark(uses, operands[0], USED_AS_INTEGER);
        for (int o = 1; o <= 2; o++)
            mark(uses, operands[o], uses[operands[3].first]);
    } else if (action->arithmetic) {
        for (uint32_t o = 0; o < action->operand_count; o++)
            mark(uses, operands[o],
                 flags & OPCODE_FLOAT_OPERANDS ? USED_AS_FLOAT : USED_AS_INTEGER);
    } else if (action->operand_count && flags & (OPCODE_ADDRESSES | OPCODE_TERMINATOR)) {
        mark(uses, operands[0], USED_AS_INTEGER);
    } else if (action->operand_count && action->result_count &&
               opcode_table[action->opcode].opcode_class == CLASS_SUBGROUP) {
        mark(uses, operands[0], uses[result_places(bytecode, action)->first]);
    }
}

/* What is stored in shared or private memory is used as what is loaded from there. */
static void mark_through_memory(struct arena *arena, struct hash_table *memories, uint8_t *uses,
                                const struct bytecode *bytecode, const struct action *action)
{
    enum space space = bytecode->function->attributes[action->instruction].space;
    if (space != SPACE_SHARED && space != SPACE_PRIVATE)
        return;
    uint64_t memory = bytecode->memories[action->instruction];
    uint32_t *use = hash_table_find(memories, memory);
    use = use ? use : hash_table_add(arena, memories, memory, 0);
    const struct place *result = result_places(bytecode, action);
    for (uint32_t w = 0; action->opcode == OP_LOAD && w < result->words; w++)
        *use |= uses[result->first + w];
    if (action->opcode == OP_STORE && action->operand_count > 1)
        mark(uses, operand_places(bytecode, action)[1], (uint8_t)*use);
}

static enum element_type type_for(uint8_t use, uint32_t bytes)
{
    if (bytes == 1)
        return ELEMENT_U8;
    if (use & USED_AS_INTEGER)
        return bytes == 2 ? ELEMENT_U16 : bytes == 8 ? ELEMENT_U64 : ELEMENT_U32;
    return bytes == 2 ? ELEMENT_F16 : bytes == 8 ? ELEMENT_F64 : ELEMENT_F32;
}

/* Integers win: one read as a float is merely tiny, but a float read as a count never ends. Among
 * them the widest wins, so that it stays small. */
static void note_type(struct arena *arena, struct hash_table *types, uint64_t key,
                      enum element_type type)
{
    uint32_t *known = hash_table_find(types, key);
    if (!known)
        hash_table_add(arena, types, key, type);
    else if (!element_table[type].is_float &&
             (element_table[*known].is_float ||
              element_table[type].bytes > element_table[*known].bytes))
        *known = type;
}

static void note_read(struct arena *arena, struct hash_table *types,
                      const struct bytecode *bytecode, const struct action *action,
                      const uint8_t *uses)
{
    const struct attributes *attributes = &bytecode->function->attributes[action->instruction];
    struct place address = *operand_places(bytecode, action),
                 result = *result_places(bytecode, action);
    bool addressed = opcode_table[action->opcode].flags & OPCODE_ADDRESSES;
    uint32_t bytes = element_bytes(attributes);
    uint64_t memory = bytecode->memories[action->instruction];
    uint64_t first = place_read(bytecode->words.items, address) + attributes->offset;
    for (uint32_t w = 0; w < result.words; w++) {
        uint8_t use = action->opcode == OP_ATOMIC ? USED_AS_INTEGER : uses[result.first + w];
        struct word_address at = {memory, 0, (first + w * MIN(bytes, 4)) / 4};
        if (use)
            note_type(arena, types, addressed && address.immediate ? word_hash(at) : memory,
                      type_for(use, bytes));
    }
}

struct seeding seeding_new(struct arena *arena, const struct bytecode *bytecode,
                           const struct inputs *inputs)
{
    const struct function_attributes *about = &bytecode->function->about;
    struct seeding seeding = {.inputs = *inputs,
                              .workgroup = {MAX(about->workgroup_x, 1), MAX(about->workgroup_y, 1),
                                            MAX(about->workgroup_z, 1)}};
    struct arena scratch = {};
    uint8_t *uses = arena_new(&scratch, uint8_t, bytecode->words.count);
    struct hash_table memories = {};
    for (int pass = 0; pass < PASSES; pass++) {
        for (uint32_t a = bytecode->actions.count; a-- > 0;) {
            mark_operands(uses, bytecode, &bytecode->actions.items[a]);
            mark_through_memory(&scratch, &memories, uses, bytecode, &bytecode->actions.items[a]);
        }
    }
    for (uint32_t a = 0; a < bytecode->actions.count; a++) {
        const struct action *action = &bytecode->actions.items[a];
        enum opcode_class unit = opcode_table[action->opcode].opcode_class;
        if (action->operand_count && action->result_count && action->opcode != OP_IMAGE_QUERY &&
            (unit == CLASS_MEMORY || unit == CLASS_TEXTURE))
            note_read(arena, &seeding.types, bytecode, action, uses);
    }
    arena_free(&scratch);
    return seeding;
}
