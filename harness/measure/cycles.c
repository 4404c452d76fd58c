#include "harness/measure/cycles.h"

/* One wave going through one block at a time. The clock runs on from block to block, so that what
 * earlier blocks wrote is always ready. */
struct scoreboard {
    const struct target *target;
    struct cycle_estimate estimate;
    double frequency;
    double now, drained; /* the next issue, and when all results are in */
};

/* What the scoreboard knows of one register file. */
struct file {
    struct scoreboard *board;
    const struct allocation *allocation;
    const struct function *f;
    const struct machine *machine;
    const struct wave *wave; /* only for scalars */
    enum opcode_class stack_class, move_class;
    double *ready;  /* of each value */
    double *filled; /* of each edit that is a fill: when its words arrive */
    /* The fills that leave their place, each listed under the instruction that it goes ahead of. */
    struct id_lists early_fills;
    uint32_t *issued_before; /* of each edit: that instruction, or NONE */
    uint32_t next_edit;
};

/* What an instruction waits for, and how large it is. */
struct needs {
    double operands_ready;
    uint32_t widest_operand, written;
};

/* Returns when the results arrive. */
static double issue(struct scoreboard *board, enum opcode_class class, uint32_t words,
                    double operands_ready)
{
    const struct timing *timing = &board->target->timings[class];
    double cycles = timing->issue + timing->per_word * words;
    if (cycles == 0)
        return MAX(board->now, operands_ready) + timing->latency;
    board->now = MAX(board->now, operands_ready) + cycles;
    board->estimate.busy[timing->unit] += board->frequency * cycles;
    return board->now + timing->latency;
}

static double awaited(struct scoreboard *board, double arrival)
{
    board->drained = MAX(board->drained, arrival);
    return arrival;
}

/* A fill goes ahead of each instruction that has room for it, but stays behind its value's spill.
 */
static void hoist_fills(struct arena *arena, struct file *file)
{
    const struct function *f = file->f;
    const struct plan *plan = file->allocation->plan;
    uint32_t *pressure = arena_copy(arena, file->allocation->residency->pressure,
                                    f->instruction_count * sizeof *pressure);
    instruction_id *stored_before = arena_new(arena, instruction_id, f->value_count);
    file->issued_before = arena_ids(arena, plan->edits.count);
    for (uint32_t e = 0; e < plan->edits.count; e++) {
        struct edit edit = plan->edits.items[e];
        if (edit.kind == EDIT_SPILL)
            stored_before[edit.value] = edit.before;
        if (edit.kind != EDIT_FILL)
            continue;
        instruction_id top = f->blocks[f->instructions[edit.before].block].first_non_phi;
        instruction_id earliest = MAX(top, stored_before[edit.value]), at = edit.before;
        uint32_t width = width_of(f, edit.value);
        while (at > earliest && pressure[at - 1] + width <= file->allocation->regs)
            pressure[--at] += width;
        if (at < edit.before)
            file->issued_before[e] = at;
    }
    file->early_fills = id_lists_group(arena, f->instruction_count, file->issued_before, nullptr,
                                       plan->edits.count);
}

static enum opcode_class class_at(const struct function *f, instruction_id i)
{
    return class_of((enum opcode)f->instructions[i].opcode, &f->attributes[i]);
}

static void issue_fill(struct file *file, uint32_t e)
{
    uint32_t words = data_words(file->f, file->allocation->plan->edits.items[e].value);
    file->filled[e] = awaited(file->board, issue(file->board, file->stack_class, words, 0));
}

static void issue_edit(struct file *file, uint32_t e)
{
    const struct function *f = file->f;
    struct edit edit = file->allocation->plan->edits.items[e];
    uint32_t words = data_words(f, edit.value);
    double *ready = &file->ready[edit.value];
    if (edit.kind == EDIT_SPILL) {
        issue(file->board, file->stack_class, words, *ready);
    } else if (edit.kind == EDIT_REMAT) {
        instruction_id i = f->values[edit.value].definition;
        const struct wave *wave = file->wave;
        enum opcode_class class =
            wave ? wave->program.items[wave->scalar_place[i]].opcode_class : class_at(f, i);
        *ready = awaited(file->board, issue(file->board, class, words, 0));
    } else {
        if (file->issued_before[e] == NONE)
            issue_fill(file, e);
        *ready = file->filled[e];
    }
}

/* All of an edge's slot copies load, and then all store. */
static void issue_slot_copies(struct file *file, block_id block, block_id join)
{
    const struct function *f = file->f;
    double loaded = 0;
    for (int storing = 0; storing < 2; storing++)
        for_each_phi (phi, f, join) {
            if (!is_slot_copy(file->allocation, phi, block))
                continue;
            double done = issue(file->board, file->stack_class, data_words(f, phi_result(f, phi)),
                                storing ? loaded : 0);
            loaded = storing ? loaded : done;
        }
}

/* What assignment added to the plan. */
static void issue_steps(struct file *file, instruction_id i)
{
    for_each_step (step, file->machine, i) {
        if (step->kind == STEP_MOVE || step->kind == STEP_SWAP)
            awaited(file->board,
                    issue(file->board, file->move_class, step->kind == STEP_SWAP ? 2 : 1, 0));
        if (step->cause != CAUSE_BORROW)
            continue;
        double done = issue(file->board, file->stack_class, step->words, 0);
        if (step->kind == STEP_FILL)
            awaited(file->board, done);
    }
}

/* Issues all that the plan and assignment put ahead of the instruction, and adds it to `needs`. */
static inline void prepare(struct file *file, instruction_id i, struct needs *needs)
{
    const struct function *f = file->f;
    const struct plan *plan = file->allocation->plan;
    for (; file->next_edit < plan->edits.count && plan->edits.items[file->next_edit].before == i;
         file->next_edit++)
        issue_edit(file, file->next_edit);
    for_each_id (fill, id_lists_at(&file->early_fills, i))
        issue_fill(file, fill);
    block_id block = f->instructions[i].block;
    if (f->instructions[i].opcode == OP_JMP && join_after(f, block) != NONE)
        issue_slot_copies(file, block, join_after(f, block));
    if (file->machine)
        issue_steps(file, i);

    for_each_id (value, uses_of(f, i)) {
        needs->operands_ready = MAX(needs->operands_ready, file->ready[value]);
        needs->widest_operand = MAX(needs->widest_operand, data_words(f, value));
    }
    for_each_result (value, f, i)
        needs->written += data_words(f, value);
}

/* `i` is the instruction's part in the file of its results. */
static inline double issue_instruction(struct file *file, instruction_id i, enum opcode_class class,
                                       struct needs needs)
{
    uint32_t words = needs.written ? needs.written : needs.widest_operand;
    if (is_rearrangement(file->f, i)) {
        words = file->machine ? misplaced_words(file->machine, i) : 0;
        class = words ? file->move_class : CLASS_FREE;
    }
    return issue(file->board, class, words, needs.operands_ready);
}

static inline void deliver(struct file *file, instruction_id i, double done)
{
    for_each_result (value, file->f, i)
        file->ready[value] = awaited(file->board, done);
}

static struct file file_new(struct arena *arena, struct scoreboard *board,
                            const struct allocation *allocation, const struct machine *machine)
{
    struct file file = {.board = board,
                        .allocation = allocation,
                        .f = allocation->function,
                        .machine = machine,
                        .stack_class = CLASS_SCRATCH,
                        .move_class = CLASS_MOVE,
                        .ready = arena_new(arena, double, allocation->function->value_count),
                        .filled = arena_raw(arena, double, allocation->plan->edits.count)};
    hoist_fills(arena, &file);
    return file;
}

static void end_block(struct scoreboard *board, double start)
{
    board->now = MAX(board->now, board->drained);
    board->estimate.latency += board->frequency * (board->now - start);
}

static uint32_t regs_used(const struct file *file)
{
    return file->machine ? file->machine->regs_used : file->allocation->residency->peak;
}

static struct cycle_estimate conclude(const struct scoreboard *board, struct occupancy occupancy)
{
    struct cycle_estimate estimate = board->estimate;
    estimate.occupancy = occupancy;
    for (uint32_t unit = 0; unit < board->target->unit_count; unit++)
        if (estimate.busy[unit] > estimate.busy[estimate.busiest_unit])
            estimate.busiest_unit = unit;
    estimate.cycles = MAX(estimate.busy[estimate.busiest_unit], estimate.latency / occupancy.waves);
    return estimate;
}

struct cycle_estimate estimate_cycles(const struct allocation *allocation,
                                      const struct machine *machine, const struct target *target)
{
    const struct function *f = allocation->function;
    struct arena arena = {};
    struct scoreboard board = {.target = target};
    struct file file = file_new(&arena, &board, allocation, machine);
    for_each_block (b, f) {
        double start = board.now;
        board.frequency = f->blocks[b].frequency;
        for_each_non_phi (i, f, b) {
            struct needs needs = {};
            prepare(&file, i, &needs);
            deliver(&file, i, issue_instruction(&file, i, class_at(f, i), needs));
        }
        end_block(&board, start);
    }
    arena_free(&arena);
    return conclude(&board, target_occupancy(target, f, regs_used(&file)));
}

static void issue_parts(struct file *files, const struct wave_instruction *each)
{
    struct needs needs[REGISTER_CLASS_COUNT] = {{}};
    for (enum register_class file = 0; file < REGISTER_CLASS_COUNT; file++)
        if (each->in[file] != NONE)
            prepare(&files[file], each->in[file], &needs[file]);
    /* Its size is that of its data, and not of a descriptor or a mask that it reads. */
    bool scalar = each->in[REGISTER_VECTOR] == NONE ||
                  (needs[REGISTER_SCALAR].written && !needs[REGISTER_VECTOR].widest_operand);
    enum register_class main = scalar ? REGISTER_SCALAR : REGISTER_VECTOR;
    needs[main].operands_ready =
        MAX(needs[REGISTER_VECTOR].operands_ready, needs[REGISTER_SCALAR].operands_ready);
    double done = issue_instruction(&files[main], each->in[main], each->opcode_class, needs[main]);
    for (enum register_class file = 0; file < REGISTER_CLASS_COUNT; file++)
        if (each->in[file] != NONE)
            deliver(&files[file], each->in[file], done);
}

struct cycle_estimate estimate_wave_cycles(const struct wave_code *code,
                                           const struct target *target)
{
    const struct wave *wave = code->wave;
    struct arena arena = {};
    struct scoreboard board = {.target = target};
    struct file files[REGISTER_CLASS_COUNT];
    for (enum register_class file = 0; file < REGISTER_CLASS_COUNT; file++)
        files[file] = file_new(&arena, &board, code->allocations[file], code->machines[file]);
    struct file *vectors = &files[REGISTER_VECTOR], *scalars = &files[REGISTER_SCALAR];
    scalars->wave = wave;
    scalars->stack_class = CLASS_LANE;
    scalars->move_class = CLASS_SCALAR;
    for_each_block (b, scalars->f) {
        double start = board.now;
        board.frequency = scalars->f->blocks[b].frequency;
        if (wave->logical_block[b] != NONE)
            vectors->next_edit = plan_first_edit(vectors->allocation->plan,
                                                 vectors->f->blocks[wave->logical_block[b]].first);
        for (uint32_t n = wave->first_in_block[b]; n < wave->first_in_block[b + 1]; n++)
            issue_parts(files, &wave->program.items[n]);
        end_block(&board, start);
    }
    arena_free(&arena);
    return conclude(&board,
                    two_file_occupancy(target, wave->whole, regs_used(vectors) + code->lane_regs,
                                       regs_used(scalars)));
}
