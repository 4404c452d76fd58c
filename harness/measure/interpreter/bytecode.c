#include "harness/measure/interpreter/bytecode.h"

#include "harness/measure/interpreter/hash.h"
#include "harness/measure/interpreter/inputs.h"
#include "harness/measure/machine.h"
#include "ir/evaluate.h"

struct decoder {
    struct arena *arena;
    const struct function *f;
    const struct machine *machine; /* or nullptr */
    struct bytecode bytecode;
    /* Each value's first word; in allocated code, where the present instruction reads it. */
    uint32_t *home;
};

/* Words that nothing has written hold noise, so that reading one shows. */
static void add_words(struct decoder *d, uint32_t count)
{
    id_array *words = &d->bytecode.words;
    for (uint32_t end = words->count + count, at = words->count; at < end; at++)
        array_push(d->arena, words, (uint32_t)hash_with(0, at));
}

static void add_place(struct decoder *d, uint32_t first, uint32_t words)
{
    array_push(d->arena, &d->bytecode.places, (struct place){first, (uint16_t)words, false});
}

static void add_immediate(struct decoder *d, uint64_t bits, bool wide)
{
    id_array *words = &d->bytecode.words;
    array_push(d->arena, &d->bytecode.places, (struct place){words->count, wide ? 2 : 1, true});
    array_push(d->arena, words, (uint32_t)bits);
    array_push(d->arena, words, (uint32_t)(bits >> 32));
}

/* Makes an action of the places from `first_place` on. */
static void add_action(struct decoder *d, enum opcode opcode, instruction_id i,
                       uint32_t first_place, uint32_t results)
{
    struct bytecode *bytecode = &d->bytecode;
    uint32_t operands = bytecode->places.count - first_place - results, words = 0;
    for (uint32_t p = first_place; opcode == OP_COPY && p < bytecode->places.count; p++)
        words += bytecode->places.items[p].words;
    bytecode->widest_copy = MAX(bytecode->widest_copy, words);
    struct action action = {(uint16_t)opcode, can_evaluate(opcode), i, first_place, operands,
                            results};
    array_push(d->arena, &bytecode->actions, action);
}

static uint64_t memory_of(const struct function *f, instruction_id i)
{
    const struct attributes *a = &f->attributes[i];
    bool named = a->space == SPACE_INPUT || a->space == SPACE_OUTPUT;
    return memory_key(a->space, a->set, a->binding, named ? f->texts[a->name] : "");
}

/* `remat_to` is the register that takes the result in place of its own, or NONE. */
static void decode_instruction(struct decoder *d, instruction_id i, uint32_t remat_to)
{
    const struct function *f = d->f;
    enum opcode opcode = f->instructions[i].opcode;
    uint32_t first_place = d->bytecode.places.count, use = f->instructions[i].first_use;
    for (; d->machine && use < f->instructions[i + 1].first_use; use++)
        d->home[f->uses[use]] = d->machine->use_register[use];
    struct operands operands = operands_of(f, i);
    bool wide = f->attributes[i].bits == 64 || opcode == OP_CONST || opcode == OP_COPY;
    for (const struct operand *o = operands.items; o < operands.items + operands.count; o++) {
        if (o->kind == OPERAND_VALUE)
            add_place(d, d->home[o->id], data_words(f, o->id));
        else if (o->kind == OPERAND_IMMEDIATE)
            add_immediate(d, o->bits, wide);
    }
    for_each_result (v, f, i) {
        uint32_t first = d->machine ? d->machine->result_register[v] : d->home[v];
        add_place(d, remat_to != NONE ? remat_to : first, data_words(f, v));
    }
    if (opcode == OP_CONST || is_rearrangement(f, i))
        opcode = OP_COPY;
    else if (!can_evaluate(opcode))
        d->bytecode.memories[i] = memory_of(f, i);
    add_action(d, opcode, i, first_place, result_count(f, i));
}

static void decode_phis(struct decoder *d, block_id from)
{
    const struct function *f = d->f;
    block_id join = join_after(f, from);
    if (join == NONE)
        return;
    uint32_t first_place = d->bytecode.places.count;
    for_each_phi (phi, f, join)
        add_place(d, d->home[phi_operand(f, phi, from)], data_words(f, phi_result(f, phi)));
    uint32_t phis = d->bytecode.places.count - first_place;
    for_each_phi (phi, f, join)
        add_place(d, d->home[phi_result(f, phi)], data_words(f, phi_result(f, phi)));
    if (phis)
        add_action(d, OP_COPY, f->blocks[from].terminator, first_place, phis);
}

static void decode_step(struct decoder *d, const struct step *step)
{
    if (step->kind == STEP_REMAT) {
        decode_instruction(d, d->f->values[step->from].definition, step->to);
        return;
    }
    uint32_t first_place = d->bytecode.places.count, stack = d->machine->regs_used;
    add_place(d, step->from + (step->kind == STEP_FILL ? stack : 0), step->words);
    add_place(d, step->to + (step->kind == STEP_SPILL ? stack : 0), step->words);
    if (step->kind == STEP_SWAP) {
        add_place(d, step->to, 1);
        add_place(d, step->from, 1);
    }
    add_action(d, OP_COPY, step->before, first_place, step->kind == STEP_SWAP ? 2 : 1);
}

static uint32_t *find_exit_distances(struct arena *arena, const struct function *f)
{
    uint32_t *distance = arena_ids(arena, f->block_count);
    id_array queue = {};
    for_each_block (b, f) {
        if (!successors_of(f, b).count) {
            distance[b] = 0;
            array_push(arena, &queue, b);
        }
    }
    for (uint32_t next = 0; next < queue.count; next++) {
        block_id b = queue.items[next];
        for_each_id (from, predecessors_of(f, b)) {
            if (distance[from] == NONE) {
                distance[from] = distance[b] + 1;
                array_push(arena, &queue, from);
            }
        }
    }
    return distance;
}

static struct bytecode decode(struct decoder *d)
{
    const struct function *f = d->f;
    struct bytecode *bytecode = &d->bytecode;
    bytecode->function = f;
    bytecode->first_action = arena_raw(d->arena, uint32_t, f->block_count);
    bytecode->memories = arena_new(d->arena, uint64_t, f->instruction_count);
    array_reserve(d->arena, &bytecode->actions, f->instruction_count);
    array_reserve(d->arena, &bytecode->places, 4 * f->instruction_count);
    bool opaque = false;
    for_each_block (b, f) {
        bytecode->first_action[b] = bytecode->actions.count;
        for_each_non_phi (i, f, b) {
            if (d->machine) {
                for_each_step (step, d->machine, i)
                    decode_step(d, step);
            } else if (i == f->blocks[b].terminator) {
                decode_phis(d, b);
            }
            decode_instruction(d, i, NONE);
            opaque |= f->instructions[i].opcode == OP_OPAQUE;
        }
    }
    bytecode->exit_distance = opaque ? find_exit_distances(d->arena, f) : nullptr;
    return *bytecode;
}

struct bytecode bytecode_from_function(struct arena *arena, const struct function *f)
{
    struct decoder d = {.arena = arena, .f = f, .home = arena_ids(arena, f->value_count)};
    for (value_id v = 0; v < f->value_count; v++) {
        d.home[v] = d.bytecode.words.count;
        add_words(&d, data_words(f, v));
    }
    return decode(&d);
}

struct bytecode bytecode_from_machine(struct arena *arena, const struct machine *machine)
{
    const struct function *f = machine->function;
    struct decoder d = {
        .arena = arena, .f = f, .machine = machine, .home = arena_ids(arena, f->value_count)};
    add_words(&d, machine->regs_used + machine->stack_words);
    return decode(&d);
}
