/* An instruction's meaning comes from the one-lane interpreter: its operands are brought from the
 * registers to the words that the lane has for their values, and its results taken back. Nothing
 * else passes through those words. */
#include "harness/measure/interpreter/lockstep.h"

#include <string.h>

constexpr int DESCRIPTOR_MARK = 0x5ca1ab00;

struct hardware {
    const struct wave_code *code;
    const struct wave *wave;
    const struct function *f, *scalar;
    struct wave_run *run;
    const struct action **actions; /* of each whole instruction */
    instruction_id *whole_of;      /* of each vector instruction */
    const bool *divergent;         /* of each whole value */
    /* The registers, then the stack. */
    uint32_t *scalars, *vectors[MAX_LOCKSTEP_LANES];
    uint64_t bits[MAX_LOCKSTEP_LANES]; /* of each lane, spread over the words of a mask */
    uint64_t exec, everyone;
    block_id targets[MAX_LOCKSTEP_LANES]; /* of each lane, at its last branch */
    enum wave_ending ending;
};

#define for_each_running(lane, h)                                    \
    for (uint32_t lane = 0; (lane) < (h)->run->lane_count; (lane)++) \
        if ((h)->exec & (h)->bits[lane])

static uint32_t first_running(const struct hardware *h)
{
    for_each_running (lane, h)
        return lane;
    return 0;
}

static const struct machine *machine_of(const struct hardware *h, enum register_class file)
{
    return h->code->machines[file];
}

/* The registers of the scalar instruction's operand `n`, which is a value. */
static struct place scalar_place(const struct hardware *h, instruction_id i, uint32_t n)
{
    value_id value = operands_of(h->scalar, i).items[n].id;
    return (struct place){operand_register(machine_of(h, REGISTER_SCALAR), i, value),
                          (uint16_t)data_words(h->scalar, value), false};
}

static struct place scalar_result(const struct hardware *h, value_id value, uint32_t remat_to)
{
    uint32_t first =
        remat_to != NONE ? remat_to : machine_of(h, REGISTER_SCALAR)->result_register[value];
    return (struct place){first, (uint16_t)data_words(h->scalar, value), false};
}

static uint64_t read_mask(const struct hardware *h, instruction_id i, uint32_t n)
{
    return operands_of(h->scalar, i).items[n].kind == OPERAND_VALUE
               ? place_read(h->scalars, scalar_place(h, i, n))
               : 0;
}

static void copy_words(uint32_t *to, const uint32_t *from, uint32_t words)
{
    memmove(to, from, words * sizeof *to);
}

static void bring_operands(const struct hardware *h, const struct wave_instruction *each,
                           uint32_t lane)
{
    const struct lane *state = &h->run->lanes[lane];
    const struct place *place = operand_places(state->bytecode, h->actions[each->whole]);
    struct operands operands = operands_of(h->f, each->whole);
    /* A block comes before a value only in a phi. */
    for (uint32_t n = 0; n < operands.count; n++) {
        value_id value = operands.items[n].id;
        if (operands.items[n].kind != OPERAND_VALUE)
            continue;
        uint32_t *to = state->words + place[n].first;
        if (file_of(h->f, value) == REGISTER_VECTOR) {
            uint32_t first =
                operand_register(machine_of(h, REGISTER_VECTOR), each->in[REGISTER_VECTOR],
                                 h->wave->vector_value[value]);
            copy_words(to, h->vectors[lane] + first, place[n].words);
        } else if (is_mask(h->f, value)) {
            *to = (read_mask(h, each->in[REGISTER_SCALAR], n) & h->bits[lane]) != 0;
        } else {
            copy_words(to, h->scalars + scalar_place(h, each->in[REGISTER_SCALAR], n).first,
                       place[n].words);
        }
    }
}

static void check_descriptors(struct hardware *h, const struct wave_instruction *each)
{
    instruction_id i = each->in[REGISTER_SCALAR];
    for (uint32_t n = operands_of(h->f, each->whole).count;
         i != NONE && n < operands_of(h->scalar, i).count; n++) {
        struct place place = scalar_place(h, i, n);
        for (uint32_t word = 0; word < place.words; word++)
            if (h->scalars[place.first + word] != DESCRIPTOR_MARK + word)
                h->ending = WAVE_LOST_DESCRIPTOR;
    }
}

static void notice_coupling(struct hardware *h, instruction_id i, value_id result,
                            struct place place)
{
    if (h->divergent[result] || !instruction_effects(h->f, i))
        return;
    const uint32_t *first = h->run->lanes[first_running(h)].words + place.first;
    for_each_running (lane, h)
        if (memcmp(first, h->run->lanes[lane].words + place.first, place.words * sizeof *first) !=
            0)
            h->ending = WAVE_COUPLED;
}

/* As a comparison does, this leaves zeros for the lanes that do not run. */
static uint64_t gather_mask(const struct hardware *h, struct place place)
{
    uint64_t mask = 0;
    for_each_running (lane, h)
        mask |= h->run->lanes[lane].words[place.first] ? h->bits[lane] : 0;
    return mask;
}

/* `remat_to` is the register that takes the result in place of its own, or NONE. */
static void compute(struct hardware *h, const struct wave_instruction *each, uint32_t remat_to)
{
    struct lane *lanes = h->run->lanes;
    const struct action *action = h->actions[each->whole];
    for_each_running (lane, h) {
        bring_operands(h, each, lane);
        lane_execute(&lanes[lane], action);
    }
    const struct place *place = result_places(lanes->bytecode, action);
    instruction_id part = each->in[REGISTER_SCALAR];
    value_id scalar = part == NONE ? NONE : h->scalar->instructions[part].first_result;
    for_each_result (value, h->f, each->whole) {
        notice_coupling(h, each->whole, value, *place);
        if (is_mask(h->f, value)) {
            place_write(h->scalars, scalar_result(h, scalar++, remat_to), gather_mask(h, *place));
        } else if (file_of(h->f, value) == REGISTER_SCALAR) {
            copy_words(h->scalars + scalar_result(h, scalar++, remat_to).first,
                       lanes[first_running(h)].words + place->first, place->words);
        } else {
            const uint16_t *registers = machine_of(h, REGISTER_VECTOR)->result_register;
            uint32_t first = remat_to != NONE ? remat_to : registers[h->wave->vector_value[value]];
            for_each_running (lane, h)
                copy_words(h->vectors[lane] + first, lanes[lane].words + place->first,
                           place->words);
        }
        place++;
    }
}

/* A zero or a descriptor. */
static void make_constant(struct hardware *h, const struct wave_instruction *each,
                          uint32_t remat_to)
{
    value_id value = h->scalar->instructions[each->in[REGISTER_SCALAR]].first_result;
    struct place place = scalar_result(h, value, remat_to);
    for (uint32_t word = 0; word < place.words; word++)
        h->scalars[place.first + word] = each->action == WAVE_ZERO ? 0 : DESCRIPTOR_MARK + word;
}

static void move_words(uint32_t *words, const struct machine *machine, const struct step *step)
{
    uint32_t *to = words + step->to + (step->kind == STEP_SPILL ? machine->regs_used : 0);
    uint32_t *from = words + step->from + (step->kind == STEP_FILL ? machine->regs_used : 0);
    uint32_t displaced = *to;
    copy_words(to, from, step->words);
    if (step->kind == STEP_SWAP)
        *from = displaced;
}

/* These pay no heed to the execution mask. */
static void run_scalar_steps(struct hardware *h, instruction_id i)
{
    const struct machine *machine = machine_of(h, REGISTER_SCALAR);
    for_each_step (step, machine, i) {
        if (step->kind != STEP_REMAT) {
            move_words(h->scalars, machine, step);
            continue;
        }
        const struct wave_instruction *definition =
            &h->wave->program
                 .items[h->wave->scalar_place[h->scalar->values[step->from].definition]];
        uint64_t exec = h->exec;
        h->exec = h->bits[0];
        if (definition->whole == NONE)
            make_constant(h, definition, step->to);
        else
            compute(h, definition, step->to);
        h->exec = exec;
    }
}

static void run_vector_steps(struct hardware *h, instruction_id i)
{
    const struct machine *machine = machine_of(h, REGISTER_VECTOR);
    for_each_step (step, machine, i) {
        if (step->kind == STEP_REMAT) {
            instruction_id part = machine->function->values[step->from].definition;
            compute(h, &(struct wave_instruction){.whole = h->whole_of[part], .in = {part, NONE}},
                    step->to);
            continue;
        }
        for_each_running (lane, h)
            move_words(h->vectors[lane], machine, step);
    }
}

static void decide(struct hardware *h, const struct wave_instruction *each)
{
    const struct bytecode *bytecode = h->run->lanes->bytecode;
    struct operands operands = operands_of(h->f, each->whole);
    for_each_running (lane, h) {
        bring_operands(h, each, lane);
        h->targets[lane] = lane_branch(&h->run->lanes[lane], h->actions[each->whole]);
        if (each->action == WAVE_PLAIN && h->targets[lane] != h->targets[first_running(h)] &&
            branch_is_drawn(bytecode, operands.items[0]))
            h->ending = WAVE_COUPLED;
    }
}

static void act_on_masks(struct hardware *h, const struct wave_instruction *each)
{
    instruction_id i = each->in[REGISTER_SCALAR];
    uint64_t mask = 0;
    switch (each->action) {
    case WAVE_PLAIN:
        return;
    case WAVE_ZERO:
    case WAVE_DESCRIPTOR:
        make_constant(h, each, NONE);
        return;
    case WAVE_RESUME:
        h->exec = read_mask(h, i, 0);
        return;
    case WAVE_PARK:
        mask = read_mask(h, i, 0) | h->exec;
        break;
    case WAVE_BRANCH:
        mask = read_mask(h, i, 1);
        for_each_running (lane, h)
            mask |= h->targets[lane] == each->block ? h->bits[lane] : 0;
        break;
    case WAVE_MERGE_UNIFORM:
        mask = (read_mask(h, i, 0) ? h->exec : 0) | (read_mask(h, i, 1) & ~h->exec);
        break;
    case WAVE_MERGE:
        mask = (read_mask(h, i, 0) & h->exec) | (read_mask(h, i, 1) & ~h->exec);
    }
    place_write(h->scalars, scalar_result(h, h->scalar->instructions[i].first_result, NONE), mask);
}

static void run_instruction(struct hardware *h, const struct wave_instruction *each)
{
    if (each->in[REGISTER_SCALAR] != NONE)
        run_scalar_steps(h, each->in[REGISTER_SCALAR]);
    if (each->in[REGISTER_VECTOR] != NONE)
        run_vector_steps(h, each->in[REGISTER_VECTOR]);
    if (each->whole != NONE &&
        opcode_table[h->f->instructions[each->whole].opcode].flags & OPCODE_TERMINATOR) {
        decide(h, each);
    } else if (each->whole != NONE) {
        check_descriptors(h, each);
        compute(h, each, NONE);
    }
    act_on_masks(h, each);
}

/* NONE where the run ends. */
static block_id next_block(const struct hardware *h, block_id block)
{
    const struct wave_instruction *last =
        &h->wave->program.items[h->wave->first_in_block[block + 1] - 1];
    struct ids next = successors_of(h->scalar, block);
    if (next.count < 2)
        return next.count ? next.items[0] : NONE;
    if (last->action == WAVE_RESUME)
        return next.items[h->exec ? 0 : 1];
    struct ids logical = successors_of(h->f, h->wave->logical_block[block]);
    uint32_t n = 0;
    while (n + 1 < next.count && logical.items[n] != h->targets[first_running(h)])
        n++;
    return next.items[n];
}

static void count_block(struct hardware *h, block_id block)
{
    struct wave_run *run = h->run;
    block_id logical = h->wave->logical_block[block];
    if (run->block_counts[REGISTER_SCALAR])
        run->block_counts[REGISTER_SCALAR][block]++;
    if (logical == NONE)
        return;
    if (run->block_counts[REGISTER_VECTOR])
        run->block_counts[REGISTER_VECTOR][logical]++;
    run->partial_blocks += h->exec != h->everyone;
    for_each_running (lane, h)
        if (!lane_take_steps(&run->lanes[lane], logical, run->step_limit))
            h->ending = WAVE_OVER_LIMIT;
}

/* Words that nothing has written hold noise, so that reading one shows. */
static uint32_t *noisy_words(struct arena *arena, const struct machine *machine, uint32_t salt)
{
    uint32_t count = machine->regs_used + machine->stack_words;
    uint32_t *words = arena_raw(arena, uint32_t, count);
    for (uint32_t at = 0; at < count; at++)
        words[at] = (uint32_t)hash_with(salt, at);
    return words;
}

static void set_up(struct arena *arena, struct hardware *h)
{
    const struct bytecode *bytecode = h->run->lanes->bytecode;
    h->actions = arena_new(arena, const struct action *, h->f->instruction_count);
    /* The copies of an edge's phis come before the `jmp` whose id they bear. */
    for (uint32_t n = 0; n < bytecode->actions.count; n++)
        h->actions[bytecode->actions.items[n].instruction] = &bytecode->actions.items[n];
    h->whole_of = arena_ids(arena, h->wave->files[REGISTER_VECTOR]->instruction_count);
    for (uint32_t n = 0; n < h->wave->program.count; n++)
        if (h->wave->program.items[n].in[REGISTER_VECTOR] != NONE)
            h->whole_of[h->wave->program.items[n].in[REGISTER_VECTOR]] =
                h->wave->program.items[n].whole;
    h->scalars = noisy_words(arena, machine_of(h, REGISTER_SCALAR), NONE);
    uint32_t spacing = MIN(h->code->lanes, MAX_LOCKSTEP_LANES) / h->run->lane_count;
    for (uint32_t lane = 0; lane < h->run->lane_count; lane++) {
        h->vectors[lane] = noisy_words(arena, machine_of(h, REGISTER_VECTOR), lane);
        h->everyone |= h->bits[lane] = UINT64_C(1) << (lane * spacing);
    }
    h->exec = h->everyone;
}

enum wave_ending wave_run(const struct wave_code *code, struct wave_run *run)
{
    const struct wave *wave = code->wave;
    struct arena arena = {};
    struct hardware h = {.code = code,
                         .wave = wave,
                         .f = wave->whole,
                         .scalar = wave->files[REGISTER_SCALAR],
                         .divergent = wave->route.divergent,
                         .run = run};
    set_up(&arena, &h);
    /* Code that has lost its masks could go round with no lane running. */
    uint32_t idle_blocks = 0;
    for (block_id block = 0; block != NONE && h.ending == WAVE_ENDED;
         block = next_block(&h, block)) {
        count_block(&h, block);
        idle_blocks =
            wave->logical_block[block] != NONE && h.exec & h.everyone ? 0 : idle_blocks + 1;
        if (idle_blocks > 2 * h.scalar->block_count)
            h.ending = WAVE_OVER_LIMIT;
        for (uint32_t n = wave->first_in_block[block];
             n < wave->first_in_block[block + 1] && h.ending == WAVE_ENDED; n++)
            run_instruction(&h, &wave->program.items[n]);
    }
    arena_free(&arena);
    return h.ending;
}
