/* The linear graph. Each stop has a block for its code and, if lanes may wait for it, a guard ahead
 * of that, which makes their saved mask the execution mask and skips the code if it is empty. */
#include "ir/wave/scalars.h"

#include <string.h>

/* An operand of a terminator that will name a block which is not made yet. */
struct jump {
    block_id from;
    uint32_t operand;
    double frequency;
};

typedef ARRAY(struct jump) jump_array;

struct weaver {
    struct projector p;
    struct arena *arena;
    struct interner names;
    /* Of each stop. */
    jump_array *jumps;
    variable_id *saved_mask;
    block_id *code;
};

static struct draft_block *draft_block_at(const struct weaver *w, block_id block)
{
    return &w->p.linear.draft->blocks.items[block];
}

static double frequency_here(const struct weaver *w)
{
    return draft_block_at(w, w->p.block)->frequency;
}

/* With a suffix, the name is one that the whole function does not have. */
static void start_block(struct weaver *w, block_id logical, const char *suffix, double frequency)
{
    struct linear *linear = &w->p.linear;
    const char *name = arena_printf(w->arena, "%s%s",
                                    logical == NONE ? "wave" : block_name(w->p.f, logical), suffix);
    while (*suffix && interner_find(&w->names, name, strlen(name)) != NONE)
        name = arena_printf(w->arena, "%s_", name);
    intern(&w->names, name, strlen(name));
    w->p.block = draft_block(linear->draft);
    *draft_block_at(w, w->p.block) = (struct draft_block){.frequency = frequency, .name = name};
    array_push(w->arena, &linear->blocks,
               (struct linear_block){.logical = *suffix ? NONE : logical});
}

static void link_jump(struct weaver *w, block_id from, uint32_t operand, block_id to)
{
    struct linear *linear = &w->p.linear;
    instruction_id terminator = array_last(&draft_block_at(w, from)->instructions);
    linear->draft->instructions.items[terminator].operands[operand] = block_operand(to);
    array_push(w->arena, &linear->blocks.items[to].predecessors, from);
}

static void follow(struct weaver *w, block_id from, uint32_t operand, block_id logical,
                   const char *suffix, double frequency)
{
    start_block(w, logical, suffix, frequency);
    link_jump(w, from, operand, w->p.block);
}

/* `whole` is the instruction that the jump stands for, or NONE. */
static void add_jump(struct weaver *w, instruction_id whole)
{
    struct operand target = block_operand(NONE);
    instruction_id i =
        linear_add(&w->p.linear, w->p.block, OP_JMP, (struct ids){}, (struct operands){&target, 1});
    w->p.linear.meanings.items[i].whole = whole;
}

/* Ends the block with a jump to the first of the stops. */
static void go_on(struct weaver *w, id_array stops, instruction_id whole)
{
    add_jump(w, whole);
    w->p.linear.blocks.items[w->p.block].bound_for = stops;
    array_push(w->arena, &w->jumps[stops.items[0]],
               (struct jump){w->p.block, 0, frequency_here(w)});
}

static bool waits_at(const struct stop *here, stop_id stop)
{
    return is_among(here->waiting, stop);
}

static struct operand lanes_waiting(struct weaver *w, const struct stop *here, stop_id stop)
{
    return waits_at(here, stop)
               ? value_operand(linear_read(&w->p.linear, w->saved_mask[stop], w->p.block))
               : immediate_operand(0);
}

/* All running lanes are bound for `target`. */
static void send_lanes(struct weaver *w, const struct stop *here, stop_id target,
                       instruction_id whole)
{
    if (w->saved_mask[target] != NONE) {
        struct operand old = lanes_waiting(w, here, target);
        add_action(&w->p, WAVE_PARK, w->saved_mask[target], (struct operands){&old, 1});
    }
    go_on(w, with_stop(w->arena, here->waiting, target), whole);
}

static void branch_divergently(struct weaver *w, const struct stop *here)
{
    const struct function *f = w->p.f;
    instruction_id whole = f->blocks[here->block].terminator;
    struct operand condition = scalar_operand(&w->p, operands_of(f, whole).items[0], here->block);
    id_array stops = with_stop(w->arena, here->waiting, stop_after(w->p.route, f, here->block));
    for_each_id (to, successors_of(f, here->block)) {
        stop_id stop = w->p.route->block_stop[to];
        struct operand operands[] = {condition, lanes_waiting(w, here, stop)};
        struct wave_instruction *action =
            add_action(&w->p, WAVE_BRANCH, w->saved_mask[stop], (struct operands){operands, 2});
        action->block = to;
        action->whole = whole;
        whole = NONE;
        add_stop_to(w->arena, &stops, stop);
    }
    go_on(w, stops, NONE);
}

static void branch_uniformly(struct weaver *w, const struct stop *here)
{
    const struct function *f = w->p.f;
    instruction_id whole = f->blocks[here->block].terminator;
    block_id from = w->p.block;
    add_scalar_part(&w->p, whole, false);
    struct operands operands = operands_of(f, whole);
    double all = 0, frequency = frequency_here(w);
    for_each_id (to, successors_of(f, here->block))
        all += f->blocks[to].frequency;
    for (uint32_t n = 0; n < operands.count; n++) {
        if (operands.items[n].kind != OPERAND_BLOCK)
            continue;
        block_id to = operands.items[n].id;
        stop_id stop = w->p.route->block_stop[to];
        double share = all > 0 ? frequency * (f->blocks[to].frequency / all) : 0;
        if (w->saved_mask[stop] == NONE) {
            array_push(w->arena, &w->jumps[stop], (struct jump){from, n, share});
        } else {
            follow(w, from, n, to, ".park", share);
            send_lanes(w, here, stop, NONE);
        }
    }
}

static void end_code(struct weaver *w, const struct stop *here)
{
    const struct function *f = w->p.f;
    const struct route *route = w->p.route;
    instruction_id whole = f->blocks[here->block].terminator;
    struct ids successors = successors_of(f, here->block);
    if (route->divergent_branch[here->block]) {
        branch_divergently(w, here);
    } else if (f->instructions[whole].opcode == OP_JMP) {
        stop_id target = edge_stop(route, here->block, successors.items[0]);
        bring_phi_operands(&w->p, here->block, successors.items[0], waits_at(here, target));
        send_lanes(w, here, target, whole);
    } else if (successors.count) {
        branch_uniformly(w, here);
    } else {
        bool last = stop_after(route, f, here->block) == end_stop(route);
        add_scalar_part(&w->p, whole, !last);
        if (!last)
            send_lanes(w, here, end_stop(route), NONE);
    }
}

static void arrive(struct weaver *w, stop_id at, const char *suffix, double frequency)
{
    start_block(w, w->p.route->stops.items[at].block, suffix, frequency);
    for (uint32_t n = 0; n < w->jumps[at].count; n++)
        link_jump(w, w->jumps[at].items[n].from, w->jumps[at].items[n].operand, w->p.block);
}

/* Leaves the block at hand with an edge to the stop's code still open, and returns its operand. */
static uint32_t add_guard(struct weaver *w, stop_id at, double arriving, double frequency)
{
    const struct stop *stop = &w->p.route->stops.items[at];
    struct linear *linear = &w->p.linear;
    arrive(w, at, stop->repeats ? ".repeat.guard" : ".guard", MAX(arriving, frequency));
    block_id guard = w->p.block;
    struct operand operands[] = {value_operand(linear_read(linear, w->saved_mask[at], guard)),
                                 block_operand(NONE), block_operand(NONE)};
    if (!stop->waiting.count) {
        add_action(&w->p, WAVE_RESUME, NONE, (struct operands){operands, 1});
        add_jump(w, NONE);
        return 0;
    }
    instruction_id test =
        linear_add(linear, guard, OP_BR, (struct ids){}, (struct operands){operands, 3});
    linear->meanings.items[test].action = WAVE_RESUME;
    follow(w, guard, 2, stop->block, ".skip", MAX(arriving - frequency, 0));
    go_on(w, stop->waiting, NONE);
    w->p.block = guard;
    if (stop->repeats || loop_headed_by(w->p.route->loops, stop->block) == NONE)
        return 1;
    follow(w, guard, 1, stop->block, ".enter", frequency);
    add_jump(w, NONE);
    return 0;
}

static void add_stop(struct weaver *w, stop_id at)
{
    const struct route *route = w->p.route;
    const struct stop *stop = &route->stops.items[at];
    double arriving = 0, own = w->p.f->blocks[stop->block].frequency;
    for (uint32_t n = 0; n < w->jumps[at].count; n++)
        arriving += w->jumps[at].items[n].frequency;
    const char *suffix = stop->repeats ? ".repeat" : "";
    double frequency = stop->repeats ? MIN(arriving, own) : own;
    if (stop->guarded) {
        bool heads = loop_headed_by(route->loops, stop->block) != NONE;
        uint32_t operand = add_guard(w, at, arriving, heads ? MIN(arriving, own) : own);
        follow(w, w->p.block, operand, stop->block, suffix, frequency);
    } else {
        arrive(w, at, suffix, frequency);
    }
    w->code[at] = w->p.block;
    if (stop->repeats) {
        add_jump(w, NONE);
        link_jump(w, w->p.block, 0, w->code[route->block_stop[stop->block]]);
    } else {
        add_scalar_code(&w->p, stop->block);
        end_code(w, stop);
    }
}

static struct weaver weaver_new(struct arena *arena, const struct wave *wave,
                                const struct target *target)
{
    const struct function *f = wave->whole;
    const struct route *route = &wave->route;
    struct draft *draft = draft_new(arena_printf(arena, "%s.scalar", f->name));
    for (uint32_t text = 1; text < f->text_count; text++)
        draft_text(draft, f->texts[text]);
    struct weaver w = {.p = {.linear = {.arena = arena,
                                        .whole = f,
                                        .stems.arena = arena,
                                        .route = route,
                                        .draft = draft},
                             .f = f,
                             .route = route,
                             .mask_words = mask_words_of(target),
                             .escaping = find_escaping(arena, route, f),
                             .held = arena_ids(arena, f->value_count),
                             .brought = arena_ids(arena, f->value_count),
                             .kept = arena_ids(arena, f->value_count),
                             .descriptor_keys.arena = arena},
                       .arena = arena,
                       .names.arena = arena,
                       .jumps = arena_new(arena, jump_array, route->stops.count),
                       .saved_mask = arena_ids(arena, route->stops.count),
                       .code = arena_ids(arena, route->stops.count)};
    for_each_block (block, f) {
        const char *name = arena_string(arena, block_name(f, block));
        intern(&w.names, name, strlen(name));
    }
    for (stop_id at = 0; at < end_stop(route); at++) {
        if (!route->stops.items[at].guarded)
            continue;
        struct draft_value mask = mask_like(&w.p);
        mask.name = arena_printf(arena, "to.%s", block_name(f, route->stops.items[at].block));
        w.saved_mask[at] = linear_variable(&w.p.linear, SCOPE_STOP, at, mask);
    }
    return w;
}

const struct wave_instruction *project_scalars(struct arena *arena, struct wave *wave,
                                               const struct target *target)
{
    struct arena scratch = {};
    struct weaver w = weaver_new(&scratch, wave, target);
    struct linear *linear = &w.p.linear;
    stop_id end = end_stop(&wave->route);
    for (stop_id at = 0; at < end; at++)
        add_stop(&w, at);
    if (w.jumps[end].count) {
        arrive(&w, end, ".end", 0);
        linear_add(linear, w.p.block, OP_RET, (struct ids){}, (struct operands){});
    }

    struct origins origins;
    const struct function *scalar = wave->files[REGISTER_SCALAR] = linear_finish(linear, &origins);
    struct wave_instruction *meanings =
        arena_raw(arena, struct wave_instruction, scalar->instruction_count);
    for (instruction_id i = 0; i < scalar->instruction_count; i++) {
        meanings[i] = linear->meanings.items[origins.instructions[i]];
        meanings[i].in[REGISTER_SCALAR] = i;
    }
    wave->logical_block = arena_raw(arena, block_id, scalar->block_count);
    for_each_block (block, scalar)
        wave->logical_block[block] = linear->blocks.items[origins.blocks[block]].logical;
    arena_free(&scratch);
    return meanings;
}
