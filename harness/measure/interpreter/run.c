#include "harness/measure/interpreter/run.h"

#include "ir/evaluate.h"

#include <math.h>
#include <string.h>

/* After this many drawn branches for each block of the function, a run heads for its end. */
constexpr int DRAWS_PER_BLOCK = 8;

struct lane lane_new(struct arena *arena, const struct bytecode *bytecode,
                     const struct seeding *seeding, uint64_t seed)
{
    return (struct lane){
        .arena = arena,
        .bytecode = bytecode,
        .start = start_new(arena, seeding, seed),
        .words = arena_copy(arena, bytecode->words.items, bytecode->words.count * sizeof(uint32_t)),
        .copying = arena_raw(arena, uint32_t, bytecode->widest_copy),
        .history = seed,
    };
}

struct lane lane_of_wave(struct arena *arena, const struct bytecode *bytecode,
                         const struct seeding *seeding, uint64_t seed, uint32_t number)
{
    struct lane lane = lane_new(arena, bytecode, seeding, seed);
    lane.number = number;
    lane.history += (uint64_t)number << 40;
    return lane;
}

uint64_t lane_hash_operand(const struct lane *lane, uint64_t hash, struct place operand)
{
    for (uint32_t w = 0; w < operand.words; w++)
        hash = hash_with(hash, lane->words[operand.first + w]);
    return hash;
}

static uint64_t hash_operands(const struct lane *lane, const struct action *action, uint64_t hash)
{
    const struct place *operands = operand_places(lane->bytecode, action);
    for (uint32_t o = 0; o < action->operand_count; o++)
        hash = lane_hash_operand(lane, hash, operands[o]);
    return hash_with(hash, action->opcode);
}

static const struct attributes *attributes_of(const struct lane *lane, const struct action *action)
{
    return &lane->bytecode->function->attributes[action->instruction];
}

static void add_event(struct lane *lane, const struct action *action, uint64_t at, uint64_t value)
{
    struct event event = {action->instruction, 0, at, value, hash_with(at, value)};
    array_push(lane->arena, &lane->events, event);
}

static inline void compute(struct lane *lane, const struct action *action)
{
    const struct place *operands = operand_places(lane->bytecode, action);
    uint64_t x[MAX_EVALUATED_OPERANDS] = {};
    for (uint32_t o = 0; o < action->operand_count; o++)
        x[o] = place_read(lane->words, operands[o]);
    place_write(lane->words, operands[action->operand_count],
                evaluate(action->opcode, attributes_of(lane, action), x));
}

static void copy(struct lane *lane, const struct action *action)
{
    const struct place *place = operand_places(lane->bytecode, action);
    uint32_t read = 0, written = 0;
    for (uint32_t o = 0; o < action->operand_count; o++, place++)
        for (uint32_t w = 0; w < place->words; w++)
            lane->copying[read++] = lane->words[place->first + w];
    for (uint32_t r = 0; r < action->result_count; r++, place++)
        for (uint32_t w = 0; w < place->words; w++)
            lane->words[place->first + w] = written < read ? lane->copying[written++] : 0;
}

/* An `op` is never moved, so it may depend on all before it. That tells apart those without
 * operands, and the trips of a loop. Any other result is a small integer, so that loops end. */
static void run_meaningless(struct lane *lane, const struct action *action)
{
    bool opaque = action->opcode == OP_OPAQUE;
    uint64_t hash = hash_operands(lane, action, opaque ? lane->history : lane->start.seed);
    if (opaque)
        lane->history = hash;
    if (opaque || instruction_effects(lane->bytecode->function, action->instruction) &
                      (EFFECT_WRITES | EFFECT_BARRIER))
        add_event(lane, action, 0, hash);
    const struct place *results = result_places(lane->bytecode, action);
    const struct function *f = lane->bytecode->function;
    const struct value *values = f->values + f->instructions[action->instruction].first_result;
    for (uint32_t r = 0; r < action->result_count; r++) {
        bool small = !opaque || values[r].register_class == VALUE_MASK;
        for (uint32_t w = 0; w < results[r].words; w++) {
            hash = hash_with(hash, w);
            lane->words[results[r].first + w] = (uint32_t)(small ? hash % 2 : hash);
        }
    }
}

static uint64_t identity_of(enum operation operation, uint32_t bits)
{
    switch (operation) {
    case OPERATION_IMUL:
        return 1;
    case OPERATION_SMIN:
        return low_bits(bits - 1);
    case OPERATION_SMAX:
        return ~low_bits(bits - 1);
    case OPERATION_UMIN:
    case OPERATION_AND:
        return UINT64_MAX;
    case OPERATION_FMUL:
        return float_to_bits(1, bits);
    case OPERATION_FMIN:
        return float_to_bits(INFINITY, bits);
    case OPERATION_FMAX:
        return float_to_bits(-INFINITY, bits);
    default:
        return 0;
    }
}

/* The invocation is alone in its subgroup. Another lane's value is this one's, changed in its last
 * bits by a hash of the operands, so that it keeps its type and size. */
static uint64_t across_lanes(const struct lane *lane, const struct action *action)
{
    const struct attributes *attributes = attributes_of(lane, action);
    if (action->opcode == OP_ELECT)
        return 1;
    uint64_t a = place_read(lane->words, *operand_places(lane->bytecode, action));
    uint32_t bits = operand_bits(attributes);
    switch (action->opcode) {
    case OP_BALLOT:
        return (uint64_t)(a != 0) << lane->start.subgroup_lane % 64;
    case OP_SCAN_BEFORE:
        return identity_of(attributes->operation, bits) & low_bits(bits);
    case OP_DDX:
    case OP_DDY:
        return float_to_bits((double)(hash_operands(lane, action, 0) >> 48) * 0x1p-20, bits);
    case OP_BROADCAST:
    case OP_SHUFFLE:
    case OP_SHUFFLE_XOR:
        return bits == 1 ? a : (a + hash_operands(lane, action, 0) % 4) & low_bits(bits);
    default:
        return a;
    }
}

void lane_execute(struct lane *lane, const struct action *action)
{
    enum opcode opcode = action->opcode;
    if (action->arithmetic)
        compute(lane, action);
    else if (opcode == OP_COPY)
        copy(lane, action);
    else if (accesses_memory(opcode))
        lane_access(lane, action);
    else if (opcode_table[opcode].opcode_class == CLASS_SUBGROUP)
        place_write(lane->words, *result_places(lane->bytecode, action),
                    across_lanes(lane, action));
    else if (opcode != OP_BARRIER && opcode != OP_FENCE)
        run_meaningless(lane, action);
    lane->discarded |= opcode == OP_DISCARD;
}

/* The result of an `op` is no boolean, and is as good as never zero. */
bool branch_is_drawn(const struct bytecode *bytecode, struct operand selector)
{
    if (!bytecode->exit_distance || selector.kind != OPERAND_VALUE)
        return false;
    const struct function *f = bytecode->function;
    instruction_id i = f->values[selector.id].definition;
    while (f->instructions[i].opcode == OP_COPY && uses_of(f, i).count)
        i = f->values[uses_of(f, i).items[0]].definition;
    return !(opcode_table[f->instructions[i].opcode].flags & OPCODE_COMPARES) &&
           f->attributes[i].bits != 1;
}

static block_id draw_successor(struct lane *lane, const struct action *action)
{
    const struct function *f = lane->bytecode->function;
    const uint32_t *distance = lane->bytecode->exit_distance;
    struct ids next = successors_of(f, f->instructions[action->instruction].block);
    struct place selector = *operand_places(lane->bytecode, action);
    lane->history = lane_hash_operand(lane, lane->history, selector);
    block_id chosen = next.items[lane->history % next.count];
    if (++lane->drawn_branches > DRAWS_PER_BLOCK * f->block_count)
        for_each_id (b, next)
            chosen = distance[b] < distance[chosen] ? b : chosen;
    return chosen;
}

block_id lane_branch(struct lane *lane, const struct action *action)
{
    const struct bytecode *bytecode = lane->bytecode;
    const struct place *places = operand_places(bytecode, action);
    struct operands operands = operands_of(bytecode->function, action->instruction);
    if (action->opcode == OP_JMP)
        return operands.items[0].id;
    if (action->opcode == OP_RET) {
        for (uint32_t o = 0, word = 0; o < action->operand_count; o++)
            for (uint32_t w = 0; w < places[o].words; w++, word++)
                add_event(lane, action, 4 * word, lane->words[places[o].first + w]);
        return NONE;
    }
    if (branch_is_drawn(bytecode, operands.items[0]))
        return draw_successor(lane, action);
    uint64_t selector = place_read(lane->words, places[0]);
    if (action->opcode == OP_BR)
        return operands.items[selector ? 1 : 2].id;
    uint64_t mask = low_bits(places[0].words > 1 ? 64 : operand_bits(attributes_of(lane, action)));
    for (uint32_t o = 2; o + 1 < operands.count; o += 2)
        if (!((operands.items[o].bits ^ selector) & mask))
            return operands.items[o + 1].id;
    return operands.items[1].id;
}

bool lane_run(struct lane *lane, uint64_t step_limit, double *block_counts)
{
    const struct bytecode *bytecode = lane->bytecode;
    for (block_id b = 0; b != NONE;) {
        if (!lane_take_steps(lane, b, step_limit))
            return false;
        if (block_counts)
            block_counts[b]++;
        const struct action *action = &bytecode->actions.items[bytecode->first_action[b]];
        for (;; action++) {
            if (action->arithmetic)
                compute(lane, action);
            else if (opcode_table[action->opcode].flags & OPCODE_TERMINATOR)
                break;
            else
                lane_execute(lane, action);
        }
        b = lane_branch(lane, action);
    }
    return true;
}
