#include "harness/measure/cycles.h"

/* One wave going through one block at a time. The clock runs on from block to block, so that what
 * earlier blocks wrote is always ready. */
struct scoreboard {
    const struct allocation *allocation;
    const struct function *f;
    const struct machine *machine;
    const struct target *target;
    struct cycle_estimate estimate;
    double frequency;
    double now, drained; /* the next issue, and when all results are in */
    double *ready;       /* of each value */
    double *filled;      /* of each edit that is a fill: when its words arrive */
    /* The fills that leave their place, each listed under the instruction that it goes ahead of. */
    struct id_lists early_fills;
    uint32_t *issued_before; /* of each edit: that instruction, or NONE */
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
static void hoist_fills(struct arena *arena, struct scoreboard *board)
{
    const struct function *f = board->f;
    const struct plan *plan = board->allocation->plan;
    uint32_t *pressure = arena_copy(arena, board->allocation->residency->pressure,
                                    f->instruction_count * sizeof *pressure);
    instruction_id *stored_before = arena_new(arena, instruction_id, f->value_count);
    board->issued_before = arena_ids(arena, plan->edits.count);
    for (uint32_t e = 0; e < plan->edits.count; e++) {
        struct edit edit = plan->edits.items[e];
        if (edit.kind == EDIT_SPILL)
            stored_before[edit.value] = edit.before;
        if (edit.kind != EDIT_FILL)
            continue;
        instruction_id top = f->blocks[f->instructions[edit.before].block].first_non_phi;
        instruction_id earliest = MAX(top, stored_before[edit.value]), at = edit.before;
        uint32_t width = width_of(f, edit.value);
        while (at > earliest && pressure[at - 1] + width <= board->allocation->regs)
            pressure[--at] += width;
        if (at < edit.before)
            board->issued_before[e] = at;
    }
    board->early_fills =
        id_lists_group(arena, f->instruction_count, board->issued_before, NULL, plan->edits.count);
}

static enum opcode_class class_at(const struct function *f, instruction_id i)
{
    return class_of((enum opcode)f->instructions[i].opcode, &f->attributes[i]);
}

static void issue_fill(struct scoreboard *board, uint32_t e)
{
    uint32_t words = data_words(board->f, board->allocation->plan->edits.items[e].value);
    board->filled[e] = awaited(board, issue(board, CLASS_SCRATCH, words, 0));
}

static void issue_edit(struct scoreboard *board, uint32_t e)
{
    const struct function *f = board->f;
    struct edit edit = board->allocation->plan->edits.items[e];
    uint32_t words = data_words(f, edit.value);
    double *ready = &board->ready[edit.value];
    if (edit.kind == EDIT_SPILL) {
        issue(board, CLASS_SCRATCH, words, *ready);
    } else if (edit.kind == EDIT_REMAT) {
        enum opcode_class class = class_at(f, f->values[edit.value].definition);
        *ready = awaited(board, issue(board, class, words, 0));
    } else {
        if (board->issued_before[e] == NONE)
            issue_fill(board, e);
        *ready = board->filled[e];
    }
}

/* All of an edge's slot copies load, and then all store. */
static void issue_slot_copies(struct scoreboard *board, block_id block, block_id join)
{
    const struct function *f = board->f;
    double loaded = 0;
    for (int storing = 0; storing < 2; storing++)
        for_each_phi (phi, f, join) {
            if (!is_slot_copy(board->allocation, phi, block))
                continue;
            double done = issue(board, CLASS_SCRATCH, data_words(f, phi_result(f, phi)),
                                storing ? loaded : 0);
            loaded = storing ? loaded : done;
        }
}

/* What assignment added to the plan. */
static void issue_steps(struct scoreboard *board, instruction_id i)
{
    for_each_step (step, board->machine, i) {
        if (step->kind == STEP_MOVE || step->kind == STEP_SWAP)
            awaited(board, issue(board, CLASS_MOVE, step->kind == STEP_SWAP ? 2 : 1, 0));
        if (step->cause != CAUSE_BORROW)
            continue;
        double done = issue(board, CLASS_SCRATCH, step->words, 0);
        if (step->kind == STEP_FILL)
            awaited(board, done);
    }
}

static void issue_instruction(struct scoreboard *board, instruction_id i)
{
    const struct function *f = board->f;
    double operands_ready = 0;
    uint32_t widest_operand = 0, written = 0;
    for_each_id (value, uses_of(f, i)) {
        operands_ready = MAX(operands_ready, board->ready[value]);
        widest_operand = MAX(widest_operand, data_words(f, value));
    }
    for_each_result (value, f, i)
        written += data_words(f, value);

    enum opcode_class class = class_at(f, i);
    uint32_t words = written ? written : widest_operand;
    if (is_rearrangement(f, i)) {
        words = board->machine ? misplaced_words(board->machine, i) : 0;
        class = words ? CLASS_MOVE : CLASS_FREE;
    }
    double done = issue(board, class, words, operands_ready);
    for_each_result (value, f, i)
        board->ready[value] = awaited(board, done);
}

struct cycle_estimate estimate_cycles(const struct allocation *allocation,
                                      const struct machine *machine, const struct target *target)
{
    const struct function *f = allocation->function;
    const struct plan *plan = allocation->plan;
    struct arena arena = {0};
    struct scoreboard board = {.allocation = allocation,
                               .f = f,
                               .machine = machine,
                               .target = target,
                               .ready = arena_new(&arena, double, f->value_count),
                               .filled = arena_raw(&arena, double, plan->edits.count)};
    hoist_fills(&arena, &board);

    uint32_t e = 0;
    for_each_block (b, f) {
        double start = board.now;
        board.frequency = f->blocks[b].frequency;
        for_each_non_phi (i, f, b) {
            for (; e < plan->edits.count && plan->edits.items[e].before == i; e++)
                issue_edit(&board, e);
            for_each_id (fill, id_lists_at(&board.early_fills, i))
                issue_fill(&board, fill);
            if (i == f->blocks[b].terminator && join_after(f, b) != NONE)
                issue_slot_copies(&board, b, join_after(f, b));
            if (machine)
                issue_steps(&board, i);
            issue_instruction(&board, i);
        }
        board.now = MAX(board.now, board.drained);
        board.estimate.latency += board.frequency * (board.now - start);
    }
    arena_free(&arena);

    struct cycle_estimate estimate = board.estimate;
    uint32_t regs_used = machine ? machine->regs_used : allocation->residency->peak;
    estimate.occupancy = target_occupancy(target, f, regs_used);
    for (uint32_t unit = 0; unit < target->unit_count; unit++)
        if (estimate.busy[unit] > estimate.busy[estimate.busiest_unit])
            estimate.busiest_unit = unit;
    estimate.cycles =
        MAX(estimate.busy[estimate.busiest_unit], estimate.latency / estimate.occupancy.waves);
    return estimate;
}
