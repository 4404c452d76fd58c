/* Assignment on SSA (Hack, Grund and Goos, CC 2006): one walk in dominance order, in which each
 * range takes a free register when it starts. joins.c connects the blocks. */
#include "harness/measure/assign.h"

#include "harness/measure/assign/fixed.h"
#include "harness/measure/assign/walk.h"

static void note_placed(struct walk *walk, range_id range, value_id value)
{
    if (walk->affinity)
        range_placed(walk->affinity, range, value);
}

void place_by_moving(struct walk *walk, instruction_id before)
{
    struct arena arena = {};
    relocations moved = make_room(&arena, &walk->registers, walk->affinity,
                                  (struct ids){walk->arriving.items, walk->arriving.count},
                                  (struct ids){walk->dying.items, walk->dying.count});
    for (uint32_t n = 0; before != NONE && n < moved.count; n++) {
        value_id value = moved.items[n].value;
        parallel_copy_add(&walk->copy, walk->registers.place[value], moved.items[n].from,
                          data_words(walk->f, value));
    }
    parallel_copy_lower(&walk->copy, &walk->steps, before, CAUSE_ROOM, NONE);
    walk->arriving.count = walk->dying.count = 0;
    arena_free(&arena);
}

void add_edit_step(struct walk *walk, uint32_t e, uint32_t reg)
{
    struct edit edit = walk->allocation->plan->edits.items[e];
    uint32_t other = edit.kind == EDIT_REMAT ? edit.value : stack_offset(&walk->stack, edit.value);
    bool spills = edit.kind == EDIT_SPILL;
    array_push(walk->arena, &walk->steps,
               (struct step){edit.before, spills ? other : reg, spills ? reg : other,
                             (uint16_t)data_words(walk->f, edit.value), (uint8_t)edit.kind,
                             CAUSE_PLAN});
}

static void assign_edit(struct walk *walk, uint32_t e)
{
    struct edit edit = walk->allocation->plan->edits.items[e];
    if (edit.kind != EDIT_SPILL) {
        range_id range = walk->f->value_count + e;
        if (!try_place(walk, range, edit.value, NONE)) {
            array_push(walk->arena, &walk->arriving, edit.value);
            place_by_moving(walk, edit.before);
        }
        note_placed(walk, range, edit.value);
    }
    add_edit_step(walk, e, walk->registers.place[edit.value]);
    if (walk->residency->edit_frees[e])
        release(&walk->registers, edit.value);
}

/* Where the first result of a rearrangement finds a dying operand's words in place, or NONE. */
static uint32_t place_of_operands(const struct walk *walk, instruction_id i)
{
    const struct function *f = walk->f;
    struct operands operands = operands_of(f, i);
    uint32_t offset = 0;
    for (const struct operand *o = operands.items; o < operands.items + operands.count; o++) {
        bool is_value = o->kind == OPERAND_VALUE;
        if (is_value && walk->registers.place[o->id] >= offset) {
            uint32_t first = walk->registers.place[o->id] - offset;
            if (fits_at(&walk->registers, f->instructions[i].first_result, first) ||
                f->instructions[i].opcode == OP_SPLIT)
                return first;
        }
        offset += is_value ? data_words(f, o->id) : 1;
    }
    return NONE;
}

static void release_dying(struct walk *walk, instruction_id i)
{
    for_each_use (use, walk->f, i)
        if (walk->residency->last_read[use])
            release(&walk->registers, walk->f->uses[use]);
}

/* Takes back the results before `unplaced`, and places all of them together. */
static void place_results_by_moving(struct walk *walk, instruction_id i, value_id unplaced)
{
    const struct function *f = walk->f;
    for_each_result (value, f, i) {
        if (value < unplaced)
            release(&walk->registers, value);
        if (walk->affinity)
            walk->affinity->current[value] = value;
        array_push(walk->arena, &walk->arriving, value);
    }
    for_each_use (use, f, i)
        if (walk->residency->last_read[use] && !f->instructions[i].early_clobber)
            array_push(walk->arena, &walk->dying, f->uses[use]);
    place_by_moving(walk, i);
}

static void place_results(struct walk *walk, instruction_id i)
{
    const struct function *f = walk->f;
    uint32_t hint = is_rearrangement(f, i) ? place_of_operands(walk, i) : NONE;
    for_each_result (value, f, i) {
        if (!try_place(walk, value, value, hint)) {
            place_results_by_moving(walk, i, value);
            return;
        }
        hint += hint == NONE ? 0 : data_words(f, value);
    }
}

static void assign_instruction(struct walk *walk, instruction_id i)
{
    const struct function *f = walk->f;
    struct registers *registers = &walk->registers;
    bool early = f->instructions[i].early_clobber;
    if (!early)
        release_dying(walk, i);
    place_results(walk, i);
    if (early)
        release_dying(walk, i);
    for_each_use (use, f, i)
        walk->machine.use_register[use] = registers->place[f->uses[use]];
    for_each_result (value, f, i) {
        walk->machine.result_register[value] = registers->place[value];
        note_placed(walk, value, value);
    }
    if (f->attributes[i].fixed)
        meet_fixed_registers(&walk->machine, registers, &walk->copy, &walk->steps, i);
    for_each_result (value, f, i)
        if (walk->residency->result_unread[value])
            release(registers, value);
}

static void enter_block(struct walk *walk, block_id block, block_id previous)
{
    struct ids from = predecessors_of(walk->f, block);
    free_all(&walk->registers);
    if (walk->affinity)
        block_entered(walk->affinity, &walk->residency->in, block, previous);
    if (from.count > 1) {
        enter_join(walk, block);
        return;
    }
    if (from.count && from.items[0] != previous)
        recall_end_of(walk, from.items[0], walk->registers.place);
    for_each_id (value, id_lists_at(&walk->residency->in, block))
        occupy(&walk->registers, value, walk->registers.place[value]);
}

static void leave_block(struct walk *walk, block_id block)
{
    const struct id_lists *out = &walk->residency->out;
    for (uint32_t at = out->start[block], end = out->start[block + 1]; at < end; at++)
        walk->leaving[at] = walk->registers.place[out->items[at]];
    block_id join = join_after(walk->f, block);
    if (join != NONE && !is_forward_edge(walk->f, block, join))
        close_loop(walk, block, join);
}

static void assign_block(struct walk *walk, block_id block)
{
    const struct function *f = walk->f;
    const struct plan *plan = walk->allocation->plan;
    uint32_t e = plan_first_edit(plan, f->blocks[block].first);
    bool joins = join_after(f, block) != NONE;
    for (instruction_id i = f->blocks[block].first_non_phi;
         i < f->blocks[block].terminator + !joins; i++) {
        for (; e < plan->edits.count && plan->edits.items[e].before == i; e++)
            assign_edit(walk, e);
        assign_instruction(walk, i);
    }
    if (!joins)
        return;
    struct edge_loads loads = find_edge_loads(walk, block, e);
    for (; e < loads.first; e++)
        assign_edit(walk, e);
    for (; e < loads.end; e++) {
        walk->registers.place[plan->edits.items[e].value] = UNPLACED;
        range_passed(walk->affinity, f->value_count + e);
    }
}

/* A stable counting sort into text order. */
static void sort_steps(struct arena *arena, struct machine *machine, const step_array *steps)
{
    uint32_t count = machine->function->instruction_count;
    uint32_t *first = machine->first_step = arena_new(arena, uint32_t, count + 1);
    machine->steps = arena_raw(arena, struct step, steps->count);
    machine->step_count = steps->count;
    for (uint32_t n = 0; n < steps->count; n++)
        first[steps->items[n].before]++;
    for (instruction_id i = 0; i < count; i++)
        first[i + 1] += first[i];
    for (uint32_t n = steps->count; n-- > 0;)
        machine->steps[--first[steps->items[n].before]] = steps->items[n];
}

/* The registers that must be used, and a few spare ones that cost no wave. */
static struct registers registers_for(struct arena *arena, const struct allocation *allocation,
                                      const struct register_file *file, id_array fixed)
{
    const struct function *f = allocation->function;
    uint32_t needed = allocation->residency->peak;
    for_each_id (i, fixed)
        needed = MAX(needed, fixed_registers_end(f, i));
    uint32_t same_waves = MAX(needed, occupancy_step_of(file, needed).regs);
    uint32_t count = MIN(needed + MAX(needed / 8, 2), MIN(same_waves, allocation->regs));
    return (struct registers){.f = f,
                              .aligned = file->aligned,
                              .count = count,
                              .used = needed,
                              .free = bitset_new(arena, count),
                              .owner = arena_raw(arena, value_id, count),
                              .place = arena_raw(arena, uint16_t, f->value_count)};
}

struct machine assign_registers(struct arena *arena, const struct allocation *allocation,
                                const struct register_file *file, enum affinities affinities)
{
    const struct function *f = allocation->function;
    const struct residency *residency = allocation->residency;
    struct arena scratch = {};
    id_array fixed = {};
    for (instruction_id i = 0; i < f->instruction_count; i++)
        if (f->attributes[i].fixed)
            array_push(&scratch, &fixed, i);
    const block_id *order = walk_order(&scratch, f);
    uint32_t use_count = f->instructions[f->instruction_count].first_use;
    struct walk walk = {
        .arena = &scratch,
        .allocation = allocation,
        .f = f,
        .residency = residency,
        .machine = {.function = f,
                    .use_register = arena_new(arena, uint16_t, use_count),
                    .result_register = arena_new(arena, uint16_t, f->value_count)},
        .registers = registers_for(&scratch, allocation, file, fixed),
        .stack = lay_out_stack(&scratch, allocation, order),
        .entering = arena_raw(&scratch, uint16_t, residency->in.start[f->block_count]),
        .leaving = arena_raw(&scratch, uint16_t, residency->out.start[f->block_count])};
    walk.joins = joins_new(&walk);
    walk.copy = parallel_copy_new(&scratch, walk.registers.count);
    array_reserve(&scratch, &walk.steps, allocation->plan->edits.count + f->block_count);

    struct affinity affinity;
    if (affinities == WITH_AFFINITIES) {
        affinity = affinity_new(&scratch, allocation, &walk.registers, order);
        walk.affinity = &affinity;
        for_each_id (i, fixed)
            claim_fixed_registers(&affinity, i);
    }
    for (uint32_t n = 0; n < f->block_count; n++) {
        enter_block(&walk, order[n], n ? order[n - 1] : NONE);
        assign_block(&walk, order[n]);
        leave_block(&walk, order[n]);
    }
    walk.machine.regs_used = MAX(walk.registers.used, walk.stack.regs_used);
    walk.machine.stack_words = walk.stack.words;
    sort_steps(arena, &walk.machine, &walk.steps);
    arena_free(&scratch);
    return walk.machine; /* NOLINT(*.StackAddressEscape): only `walk` points at `affinity` */
}
