/* Divergence analysis. Everything is uniform until shown otherwise. Values pass divergence on to
 * their readers at once; sweeps over the stops find where lanes wait, and so which phis merge lanes
 * and which loops they leave at different trips, until a sweep changes nothing. */
#include "ir/wave/route.h"

struct analysis {
    struct arena *arena;
    const struct function *f;
    struct route *route;
    struct id_lists users;
    bool *loop_diverges;
    id_array work;
    bool changed, new_branch;
    stop_id crowded; /* the first stop that passes MAX_WAITING, or NONE */
};

static uint32_t place_among(id_array rising, stop_id stop)
{
    uint32_t low = 0;
    for (uint32_t high = rising.count; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (rising.items[middle] < stop)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool is_among(id_array rising, stop_id stop)
{
    uint32_t at = place_among(rising, stop);
    return at < rising.count && rising.items[at] == stop;
}

bool add_stop_to(struct arena *arena, id_array *rising, stop_id stop)
{
    uint32_t at = place_among(*rising, stop);
    if (at < rising->count && rising->items[at] == stop)
        return false;
    array_push(arena, rising, stop);
    for (uint32_t n = rising->count - 1; n > at; n--)
        rising->items[n] = rising->items[n - 1];
    rising->items[at] = stop;
    return true;
}

id_array with_stop(struct arena *arena, id_array rising, stop_id stop)
{
    id_array copy = {};
    array_reserve(arena, &copy, rising.count + 1);
    for_each_id (each, rising)
        array_push(arena, &copy, each);
    add_stop_to(arena, &copy, stop);
    return copy;
}

/* Whether the results may differ between lanes that give the same operands. */
static bool is_source(const struct function *f, instruction_id i)
{
    const struct attributes *attributes = &f->attributes[i];
    const struct opcode_info *info = &opcode_table[f->instructions[i].opcode];
    switch (f->instructions[i].opcode) {
    case OP_LOAD:
        return attributes->space == SPACE_PRIVATE || attributes->space == SPACE_OUTPUT ||
               (attributes->space == SPACE_INPUT && attributes->access != ACCESS_UNIFORM);
    case OP_OPAQUE:
    case OP_FOREIGN:
    case OP_ATOMIC:
    case OP_IMAGE_ATOMIC:
    case OP_INTERPOLATE:
        return true;
    default:
        return info->opcode_class == CLASS_SUBGROUP;
    }
}

/* A stated class is believed where the instruction's meaning leaves the matter open. */
static bool stays_uniform(const struct function *f, instruction_id i, value_id result)
{
    return opcode_table[f->instructions[i].opcode].flags & OPCODE_UNIFORM ||
           (f->values[result].register_class == VALUE_SCALAR && is_source(f, i));
}

static void taint(struct analysis *a, instruction_id i)
{
    const struct function *f = a->f;
    block_id block = f->instructions[i].block;
    if (i == f->blocks[block].terminator && successors_of(f, block).count > 1) {
        a->new_branch |= !a->route->divergent_branch[block];
        a->changed |= !a->route->divergent_branch[block];
        a->route->divergent_branch[block] = true;
    }
    for_each_result (value, f, i) {
        if (!a->route->divergent[value] && !stays_uniform(f, i, value)) {
            a->route->divergent[value] = true;
            array_push(a->arena, &a->work, value);
        }
    }
}

static void spread(struct analysis *a)
{
    while (a->work.count) {
        struct ids users = id_lists_at(&a->users, array_pop(&a->work));
        for_each_id (user, users)
            taint(a, user);
    }
}

/* A phi outside the loop has its predecessors outside too, as normal form splits the exits. */
static void taint_escapes(struct analysis *a, loop_id loop)
{
    const struct function *f = a->f;
    a->loop_diverges[loop] = true;
    for_each_id (block, loop_blocks(a->route->loops, loop))
        for (value_id value = f->instructions[f->blocks[block].first].first_result;
             value < f->instructions[f->blocks[block].terminator].first_result; value++)
            for_each_id (user, id_lists_at(&a->users, value))
                if (f->values[value].remat == REMAT_NEVER &&
                    !loop_contains(a->route->loops, loop, f->instructions[user].block))
                    taint(a, user);
}

static void raise_flag(struct analysis *a, bool *flag)
{
    a->changed |= !*flag;
    *flag = true;
}

/* The wave comes to `next` while lanes may wait at the other `stops`. */
static void arrive(struct analysis *a, stop_id next, id_array stops)
{
    if (a->route->stops.items[next].waiting.count > MAX_WAITING) {
        a->crowded = MIN(a->crowded, next);
        return;
    }
    for_each_id (stop, stops) {
        if (stop != next) {
            raise_flag(a, &a->route->stops.items[stop].guarded);
            a->changed |= add_stop_to(a->arena, &a->route->stops.items[next].waiting, stop);
        }
    }
}

/* All running lanes go to `target`. */
static void follow_edge(struct analysis *a, id_array waiting, stop_id target)
{
    struct stop *stop = &a->route->stops.items[target];
    if (!stop->merges && is_among(waiting, target)) {
        raise_flag(a, &stop->merges);
        if (stop->block != NONE)
            for_each_phi (phi, a->f, stop->block)
                taint(a, phi);
    }
    stop_id next = waiting.count ? MIN(waiting.items[0], target) : target;
    arrive(a, next, waiting);
    arrive(a, next, (id_array){&target, 1, 1});
}

/* The loops that go on while the lanes of this break are out of them. */
static void leave_by_break(struct analysis *a, block_id block, id_array waiting)
{
    const struct loops *loops = a->route->loops;
    for (loop_id loop = loops->innermost[predecessors_of(a->f, block).items[0]];
         loop != loops->innermost[block]; loop = loops->items[loop].parent)
        if (waiting.count && waiting.items[0] <= a->route->repeat_stop[loop] &&
            !a->loop_diverges[loop])
            taint_escapes(a, loop);
}

static void leave_block(struct analysis *a, block_id block, id_array waiting)
{
    struct route *route = a->route;
    struct ids successors = successors_of(a->f, block);
    if (is_break(route, a->f, block))
        leave_by_break(a, block, waiting);
    if (!successors.count)
        follow_edge(a, waiting, end_stop(route));
    if (!route->divergent_branch[block]) {
        for_each_id (to, successors)
            follow_edge(a, waiting, edge_stop(route, block, to));
        return;
    }
    stop_id next = stop_after(route, a->f, block);
    raise_flag(a, &route->stops.items[next].guarded);
    arrive(a, next, waiting);
    for_each_id (to, successors)
        arrive(a, next, (id_array){&route->block_stop[to], 1, 1});
}

static void repeat_loop(struct analysis *a, block_id header, id_array waiting)
{
    const struct route *route = a->route;
    loop_id loop = loop_headed_by(route->loops, header);
    arrive(a, route->block_stop[header], waiting);
    for_each_id (stop, waiting) {
        block_id block = route->stops.items[stop].block;
        if (block != NONE && !a->loop_diverges[loop] && predecessors_of(a->f, block).count == 1 &&
            loop_contains(route->loops, loop, predecessors_of(a->f, block).items[0]))
            taint_escapes(a, loop);
    }
}

static void sweep(struct analysis *a)
{
    for (stop_id at = 0; at < end_stop(a->route) && a->crowded == NONE; at++) {
        struct stop stop = a->route->stops.items[at];
        if (stop.guarded && stop.waiting.count)
            arrive(a, stop.waiting.items[0], stop.waiting);
        if (stop.repeats)
            repeat_loop(a, stop.block, stop.waiting);
        else
            leave_block(a, stop.block, stop.waiting);
        spread(a);
    }
}

/* Forgets all but the divergent branches. A sweep that took one for uniform has lanes wait where
 * none do, so this is repeated until no further branch diverges. */
static void analyse(struct analysis *a)
{
    const struct function *f = a->f;
    struct route *route = a->route;
    route->divergent = arena_new(a->arena, bool, f->value_count);
    a->loop_diverges = arena_new(a->arena, bool, route->loops->count);
    for (struct stop *stop = route->stops.items; stop <= &array_last(&route->stops); stop++) {
        stop->guarded = stop->merges = false;
        stop->waiting.count = 0;
    }
    for (instruction_id i = 0; i < f->instruction_count; i++)
        if (is_source(f, i) || f->attributes[i].linear)
            taint(a, i);
    spread(a);
    a->new_branch = false;
    do {
        a->changed = false;
        sweep(a);
    } while (a->changed);
}

stop_id stop_after(const struct route *route, const struct function *f, block_id block)
{
    id_array waiting = route->stops.items[route->block_stop[block]].waiting;
    stop_id next = waiting.count ? waiting.items[0] : end_stop(route);
    for_each_id (to, successors_of(f, block))
        next = MIN(next, edge_stop(route, block, to));
    return next;
}

static bool check_stated(const struct route *route, const struct function *f,
                         const block_id *stated, struct error *error)
{
    for_each_block (block, f) {
        block_id next = route->stops.items[stop_after(route, f, block)].block;
        if (stated[block] != NONE && stated[block] != next)
            return fail(error,
                        "@%s states a linear edge to @%s, but a wave goes from there to %s%s",
                        block_name(f, block), block_name(f, stated[block]), next == NONE ? "" : "@",
                        next == NONE ? "its end" : block_name(f, next));
    }
    return true;
}

bool find_route(struct arena *arena, const struct function *f, struct route *route,
                struct error *error)
{
    const struct loops *loops = find_loops(arena, f);
    *route = (struct route){.loops = loops,
                            .dominators = find_dominators(arena, f),
                            .divergent_branch = arena_new(arena, bool, f->block_count),
                            .divergent_loop = arena_raw(arena, loop_id, f->block_count)};
    const block_id *stated;
    if (!order_stops(arena, f, route, &stated, error))
        return false;
    struct analysis a = {
        .arena = arena, .f = f, .route = route, .users = find_users(arena, f), .crowded = NONE};
    do
        analyse(&a);
    while (a.new_branch && a.crowded == NONE);
    if (a.crowded != NONE)
        return fail(error, "at @%s, lanes wait for more than the limit of %d other blocks",
                    block_name(f, route->stops.items[a.crowded].block), MAX_WAITING);

    for_each_block (block, f) {
        loop_id loop = loops->innermost[block];
        while (loop != NONE && !a.loop_diverges[loop])
            loop = loops->items[loop].parent;
        route->divergent_loop[block] = loop;
    }
    return check_stated(route, f, stated, error);
}

const bool *find_escaping(struct arena *arena, const struct route *route, const struct function *f)
{
    bool *escaping = arena_new(arena, bool, f->value_count);
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        struct operands operands = operands_of(f, i);
        for (uint32_t n = 0; n < operands.count; n++)
            if (operands.items[n].kind == OPERAND_VALUE)
                escaping[operands.items[n].id] |=
                    escapes_to(route, f, operands.items[n].id, reading_block(f, i, n));
    }
    return escaping;
}
