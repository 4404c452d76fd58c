/* The model follows Appel and George (PLDI 2001) and Colombet, Brandner and Darte (CASES 2011),
 * with a variable for each stretch and not for each point. Two variables share a node wherever some
 * optimum makes them equal. */
#include "strategies/optimum/model.h"

#include "strategies/optimum/bridges.h"
#include "strategies/optimum/granule.h"
#include "strategies/optimum/stretches.h"

#include <math.h>

/* Where a value is at one end of a block. `unstored` is NONE if storing it is never of use. */
struct place {
    node_id in_register, unstored;
    /* Making `unstored` 0 costs no more than a store in this block, unless NONE. */
    block_id cheapest;
};

/* What is known of a value in the block being built. */
struct local {
    struct place entry;
    node_id unstored, leaves_in_register;
    uint32_t first_need;   /* in `needs` */
    bool crossed, crosses; /* the bridge to this block, and the one from it */
    bool idle;             /* it passes under a bridge in a block where nothing would push it out */
};

/* A node of the next join that wants the value in a register at this block's end. */
struct need {
    node_id node;
    uint32_t next;
};

struct builder {
    const struct request *request;
    const struct function *f;
    struct arena *arena;
    struct model *model;
    const uint32_t *home_slot;
    struct scanner scan;
    struct bridges bridges;
    double ceiling;
    struct place *entries, *exits; /* beside the live-in and live-out lists */
    struct local *locals;          /* of each value */
    ARRAY(struct need) needs;
    block_id block;
    bool has_room; /* the block is one of the model's rooms, so every stretch needs its own node */
    double last_price;
};

static node_id new_node(struct builder *b, value_id value)
{
    array_push(b->arena, &b->model->nodes,
               (struct node){.width = width_of(b->f, value), .slot = b->home_slot[value]});
    return b->model->nodes.count - 1;
}

/* `cost` is due where `to` is 1 and `from` is 0. */
static void imply(struct builder *b, node_id from, node_id to, double cost)
{
    if (from == to)
        return;
    b->model->nodes.items[to].cost += cost;
    b->model->nodes.items[from].cost -= cost;
    if (to != ALWAYS)
        array_push(b->arena, &b->model->implications, (struct implication){from, to, cost});
}

/* A node that crosses a bridge has its further rows right after those that it has. */
static void occupy(struct builder *b, node_id id, const struct stretch *stretch)
{
    struct node *node = &b->model->nodes.items[id];
    if (node->first_row == node->end_row)
        node->first_row = stretch->first_row;
    node->end_row = stretch->end_row;
}

static double edit_cost(struct builder *b, value_id value, double price)
{
    double cost = b->f->blocks[b->block].frequency * width_of(b->f, value) * price;
    if (cost >= b->ceiling)
        return b->ceiling;
    if (cost != b->last_price)
        b->model->granule = common_granule(b->model->granule, cost);
    return b->last_price = cost;
}

static bool is_remat(const struct builder *b, value_id value)
{
    return can_remat(b->f, value, b->request->remat);
}

static double reload_price(const struct builder *b, value_id value)
{
    const struct prices *prices = &b->request->prices;
    return is_remat(b, value) ? MIN(remat_price(b->f, prices, value), prices->load) : prices->load;
}

/* What a remat costs beyond the cheapest way to reload the value. */
static double remat_premium(const struct builder *b, value_id value)
{
    if (!is_remat(b, value))
        return 0;
    return remat_price(b->f, &b->request->prices, value) - reload_price(b, value);
}

static bool may_be_stored(const struct builder *b, value_id value)
{
    return !is_remat(b, value) || b->scan.stored_late[value];
}

static struct surcharge *add_surcharge(struct builder *b, double price, node_id plus,
                                       node_id other_plus, node_id minus, node_id other_minus)
{
    struct model *m = b->model;
    uint32_t first = m->subtrahends.count;
    array_push(b->arena, &m->subtrahends, minus);
    array_push(b->arena, &m->subtrahends, other_minus);
    array_push(b->arena, &m->surcharges,
               (struct surcharge){price, {plus, other_plus}, first, first + 2, NONE, 0});
    return &array_last(&m->surcharges);
}

static bool is_cheaper_earlier(const struct builder *b, const struct local *local)
{
    return local->entry.cheapest != NONE &&
           b->f->blocks[local->entry.cheapest].frequency <= b->f->blocks[b->block].frequency;
}

/* The node for "not stored by the block's end". The store itself comes as early as it can. */
static node_id unstored_node(struct builder *b, value_id value)
{
    struct local *local = &b->locals[value];
    if (local->unstored != NONE || !may_be_stored(b, value))
        return local->unstored;
    bool defined_here = defining_block(b->f, value) == b->block;
    if (!defined_here && !is_remat(b, value) &&
        (b->scan.stores_move_up || is_cheaper_earlier(b, local)))
        return local->unstored = local->entry.unstored;
    local->unstored = new_node(b, value);
    imply(b, local->unstored, local->entry.unstored, edit_cost(b, value, b->request->prices.store));
    instruction_id before =
        defined_here ? after_definition(b->f, value) : b->f->blocks[b->block].first_non_phi;
    if (defined_here || !is_remat(b, value))
        array_push(b->arena, &b->model->stores,
                   (struct site){before, value, local->entry.unstored, local->unstored, NONE});
    return local->unstored;
}

/* The reload sites from `first_reload` on are those of the value's entering stretch. */
static void add_late_store(struct builder *b, const struct stretch *stretch, uint32_t first_reload)
{
    struct model *m = b->model;
    value_id value = stretch->value;
    struct place entry = b->locals[value].entry;
    node_id unstored = unstored_node(b, value);
    struct late_store late = {
        .store = {b->f->blocks[b->block].first_non_phi, value, entry.unstored, unstored, NONE},
        .in_register = entry.in_register,
        .first_reload = first_reload,
        .end_reload = m->reloads.count,
        .roomy_gap = b->scan.roomy_gap,
        .room = b->has_room ? m->rooms.count : NONE,
        .extra_cost = edit_cost(b, value, remat_premium(b, value)),
    };
    if (late.extra_cost > 0)
        add_surcharge(b, late.extra_cost, entry.unstored, NONE, unstored, entry.in_register);
    if (stretch->kind != STRETCH_TO_USE) {
        struct surcharge *alone = add_surcharge(b, edit_cost(b, value, reload_price(b, value)),
                                                entry.unstored, NONE, unstored, entry.in_register);
        for (uint32_t i = first_reload; i < m->reloads.count; i++)
            array_push(b->arena, &m->subtrahends, m->reloads.items[i].when);
        alone->end_minus = m->subtrahends.count;
        alone->room = late.room;
        alone->width = width_of(b->f, value);
        late.extra_cost += alone->price;
    }
    array_push(b->arena, &m->late_stores, late);
}

/* Where a fill is cheaper than a remat, the difference is due unless the value is stored. */
static void charge_premium(struct builder *b, value_id value, node_id wanted, node_id held)
{
    double premium = edit_cost(b, value, remat_premium(b, value));
    node_id unstored = unstored_node(b, value);
    if (wanted != ALWAYS) {
        add_surcharge(b, premium, wanted, unstored, held, ALWAYS);
        return;
    }
    node_id either = new_node(b, value);
    imply(b, unstored, either, 0);
    imply(b, held, either, premium);
}

static void add_reload_site(struct builder *b, const struct stretch *stretch, node_id when,
                            node_id held)
{
    value_id value = stretch->value;
    node_id unstored = !is_remat(b, value)           ? NONE
                       : remat_premium(b, value) > 0 ? unstored_node(b, value)
                                                     : ALWAYS;
    array_push(b->arena, &b->model->reloads,
               (struct site){stretch->last_gap, value, when, held, unstored});
}

/* The value is reloaded at the stretch's end if it is `wanted` there and was not `held`. */
static void add_reload(struct builder *b, const struct stretch *stretch, node_id wanted,
                       node_id held)
{
    if (wanted == held)
        return;
    value_id value = stretch->value;
    imply(b, held, wanted, edit_cost(b, value, reload_price(b, value)));
    if (remat_premium(b, value) > 0)
        charge_premium(b, value, wanted, held);
    uint32_t need = stretch->kind == STRETCH_TO_END ? b->locals[value].first_need : NONE;
    if (need == NONE)
        add_reload_site(b, stretch, wanted, held);
    for (; need != NONE; need = b->needs.items[need].next)
        add_reload_site(b, stretch, b->needs.items[need].node, held);
}

/* The node for "in a register at the terminator", after a STRETCH_TO_END. */
static node_id departure_node(struct builder *b, value_id value)
{
    uint32_t need = b->locals[value].first_need;
    if (need != NONE && b->needs.items[need].next == NONE)
        return b->needs.items[need].node;
    node_id node = new_node(b, value);
    for (; need != NONE; need = b->needs.items[need].next)
        imply(b, b->needs.items[need].node, node, 0);
    return node;
}

/* Whether the stretch crosses the bridge from this block. */
static bool goes_on(const struct local *local, const struct stretch *stretch)
{
    return local->crosses && stretch->kind != STRETCH_TO_USE;
}

/* A stretch that meets no row is held whenever both its ends allow it. */
static node_id held_node(struct builder *b, const struct stretch *stretch, node_id wanted)
{
    const struct local *local = &b->locals[stretch->value];
    node_id start = stretch->entering ? local->entry.in_register : ALWAYS;
    bool free = stretch->first_row == stretch->end_row && !b->has_room && !goes_on(local, stretch);
    if (stretch->entering &&
        (local->crossed || (predecessors_of(b->f, b->block).count > 1 &&
                            enters_held(&b->scan, b->block, stretch->value)))) {
        occupy(b, start, stretch);
        return start;
    }
    if (free && (wanted == ALWAYS || start == ALWAYS))
        return wanted == ALWAYS ? start : wanted;
    node_id held = new_node(b, stretch->value);
    occupy(b, held, stretch);
    if (start != wanted)
        imply(b, held, start, 0);
    return held;
}

static void add_stretch(struct builder *b, const struct stretch *stretch)
{
    value_id value = stretch->value;
    struct local *local = &b->locals[value];
    if (local->idle)
        return;
    if (stretch->kind == STRETCH_ARRIVAL || stretch->kind == STRETCH_DEPARTURE) {
        occupy(b,
               stretch->kind == STRETCH_ARRIVAL ? local->entry.in_register
                                                : local->leaves_in_register,
               stretch);
        return;
    }
    bool through = stretch->kind == STRETCH_THROUGH || goes_on(local, stretch);
    node_id wanted =
        stretch->kind == STRETCH_TO_END && !through ? departure_node(b, value) : ALWAYS;
    node_id held = held_node(b, stretch, wanted);
    if (through)
        wanted = held;
    local->leaves_in_register = wanted;
    if (held != ALWAYS && !is_remat(b, value) &&
        (held != local->entry.in_register || unstored_node(b, value) != local->entry.unstored))
        imply(b, unstored_node(b, value), held, 0);
    uint32_t first_reload = b->model->reloads.count;
    add_reload(b, stretch, wanted, held);
    if (stretch->entering && b->scan.stored_late[value])
        add_late_store(b, stretch, first_reload);
    if (b->has_room)
        array_push(
            b->arena, &b->model->spans,
            (struct span){held, width_of(b->f, value), stretch->first_gap, stretch->last_gap});
}

static bool crosses_bridge(const struct builder *b, uint32_t live_in_at)
{
    return b->bridges.crosses[live_in_at] &&
           !b->scan.stored_late[b->scan.liveness->live_in.items[live_in_at]];
}

/* Where the value is stored or not at the end of this block, and in a register or not. */
static struct place place_at_end(struct builder *b, value_id value, node_id in_register)
{
    const struct local *local = &b->locals[value];
    return (struct place){in_register, unstored_node(b, value),
                          is_cheaper_earlier(b, local) ? local->entry.cheapest : b->block};
}

/* Every block that leads to a join refers to the nodes of its entry, so these are made first. The
 * end of a bridge has them made in the block at its start, and shares that block's: a store may as
 * well come before a region as on every path through it. What crosses is left to `cross_bridge`. */
static void add_join_entry(struct builder *b, block_id join)
{
    const struct id_lists *lists = &b->scan.liveness->live_in;
    for_each_phi (phi, b->f, join)
        b->model->register_phi[phi_result(b->f, phi)] = new_node(b, phi_result(b->f, phi));
    for (uint32_t at = lists->start[join]; at < lists->start[join + 1]; at++) {
        value_id value = lists->items[at];
        if (is_phi_of(b->f, value, join))
            continue;
        bool crosses = crosses_bridge(b, at), remat = is_remat(b, value);
        struct place entry = {crosses ? NONE : new_node(b, value), NONE, NONE};
        if (b->bridges.previous[join] != NONE && !remat)
            entry = place_at_end(b, value, entry.in_register);
        else if (may_be_stored(b, value))
            entry.unstored = new_node(b, value);
        if (!crosses && !remat)
            imply(b, entry.unstored, entry.in_register, 0);
        b->entries[at] = entry;
    }
}

static void start_bridge(struct builder *b, block_id next)
{
    const struct id_lists *lists = &b->scan.liveness->live_in;
    for (uint32_t at = lists->start[next]; at < lists->start[next + 1]; at++)
        b->locals[lists->items[at]].crosses = crosses_bridge(b, at);
    if (predecessors_of(b->f, next).count > 1)
        add_join_entry(b, next);
}

static void cross_bridge(struct builder *b, block_id next)
{
    const struct id_lists *lists = &b->scan.liveness->live_in;
    for (uint32_t at = lists->start[next]; at < lists->start[next + 1]; at++)
        if (crosses_bridge(b, at))
            b->entries[at].in_register = b->locals[lists->items[at]].leaves_in_register;
}

static void start_local(struct builder *b, value_id value, struct place entry)
{
    b->locals[value] = (struct local){entry, NONE, ALWAYS, NONE, false, false, false};
}

static void start_locals(struct builder *b)
{
    const struct liveness *liveness = b->scan.liveness;
    struct ids predecessors = predecessors_of(b->f, b->block);
    uint32_t at = liveness->live_in.start[b->block];
    uint32_t from = predecessors.count == 1 ? liveness->live_out.start[predecessors.items[0]] : 0;
    for_each_id (value, live_in(liveness, b->block)) {
        while (predecessors.count == 1 && liveness->live_out.items[from] != value)
            from++;
        start_local(b, value, predecessors.count == 1 ? b->exits[from] : b->entries[at]);
        b->locals[value].crossed = crosses_bridge(b, at++);
    }
    for_each_instruction (i, b->f, b->block)
        for_each_result (value, b->f, i) {
            node_id node = is_phi(b->f, i) ? b->model->register_phi[value] : ALWAYS;
            start_local(b, value, (struct place){node, node, NONE});
        }
}

/* `value` leaves the block and takes the place `entry` in the join. */
static void add_edge(struct builder *b, value_id value, struct place entry)
{
    array_push(b->arena, &b->needs, (struct need){entry.in_register, b->locals[value].first_need});
    b->locals[value].first_need = b->needs.count - 1;
    if (entry.unstored != NONE && entry.unstored != b->locals[value].entry.unstored)
        imply(b, unstored_node(b, value), entry.unstored, 0);
}

static void add_edges(struct builder *b, block_id join, bool is_tight)
{
    const struct id_lists *lists = &b->scan.liveness->live_in;
    const struct prices *prices = &b->request->prices;
    b->needs.count = 0;
    for (uint32_t at = lists->start[join]; at < lists->start[join + 1]; at++) {
        struct local *local = &b->locals[lists->items[at]];
        if (is_phi_of(b->f, lists->items[at], join) || local->crosses)
            continue;
        local->idle = !is_tight && crosses_bridge(b, at) &&
                      local->entry.in_register == b->entries[at].in_register;
        if (local->idle)
            local->unstored = local->entry.unstored;
        else
            add_edge(b, lists->items[at], b->entries[at]);
    }
    for_each_phi (phi, b->f, join) {
        value_id result = phi_result(b->f, phi), operand = phi_operand(b->f, phi, b->block);
        node_id node = b->model->register_phi[result];
        add_edge(b, operand, (struct place){node, node, NONE});
        if (b->home_slot[result] != b->home_slot[operand])
            imply(b, node, ALWAYS, edit_cost(b, result, prices->store + prices->load));
    }
}

static bool needs_room(const struct scanner *scan)
{
    for (uint32_t i = 0; scan->roomy_gap == NONE && i < scan->stretches.count; i++) {
        const struct stretch *stretch = &scan->stretches.items[i];
        if (stretch->kind == STRETCH_TO_END && stretch->entering &&
            scan->stored_late[stretch->value])
            return true;
    }
    return false;
}

static void add_block(struct builder *b, block_id block)
{
    struct model *m = b->model;
    const struct id_lists *out = &b->scan.liveness->live_out;
    block_id next = b->bridges.next[block];
    uint32_t first_row = m->rows.count;
    b->block = block;
    scan_block(&b->scan, block);
    b->has_room = needs_room(&b->scan);
    start_locals(b);
    if (next != NONE)
        start_bridge(b, next);
    if (join_after(b->f, block) != NONE)
        add_edges(b, join_after(b->f, block), b->has_room || m->rows.count > first_row);
    uint32_t first_span = m->spans.count;
    for (uint32_t i = 0; i < b->scan.stretches.count; i++)
        add_stretch(b, &b->scan.stretches.items[i]);
    if (b->has_room)
        array_push(b->arena, &m->rooms, (struct room){block, first_span, m->spans.count});
    for (uint32_t at = out->start[block]; at < out->start[block + 1]; at++) {
        value_id value = out->items[at];
        b->exits[at] = place_at_end(b, value, b->locals[value].leaves_in_register);
    }
    if (next != NONE)
        cross_bridge(b, next);
}

static void add_chain(struct builder *b, block_id first)
{
    b->scan.chain = first;
    for (block_id block = first; block != NONE; block = b->bridges.next[block])
        add_block(b, block);
}

/* A rematerialisable value is worth storing only for a memory phi, or where fills are cheaper. */
static const bool *find_stored_late(const struct builder *b)
{
    bool *stored_late = arena_new(b->arena, bool, b->f->value_count);
    for (value_id value = 0; value < b->f->value_count; value++)
        stored_late[value] = remat_premium(b, value) > 0;
    for_each_block (block, b->f)
        for_each_phi (phi, b->f, block)
            for_each_id (operand, uses_of(b->f, phi))
                stored_late[operand] = is_remat(b, operand);
    return stored_late;
}

struct model *model_build(const struct request *request, double ceiling)
{
    const struct function *f = request->function;
    struct arena *arena = request->arena;
    const struct liveness *liveness = get_liveness(request->analyses);
    struct model *m = arena_new(arena, struct model, 1);
    *m = (struct model){.function = f, .regs = request->regs, .granule = INFINITY};
    m->register_phi = arena_ids(arena, f->value_count);
    struct builder b = {.request = request, .f = f, .arena = arena, .model = m, .ceiling = ceiling};
    b.home_slot = get_home_slots(request->analyses);
    b.scan = (struct scanner){.model = m, .arena = arena, .liveness = liveness};
    b.scan.stored_late = find_stored_late(&b);
    scanner_start(&b.scan);
    b.entries = arena_new(arena, struct place, liveness->live_in.start[f->block_count]);
    b.exits = arena_raw(arena, struct place, liveness->live_out.start[f->block_count]);
    b.locals = arena_raw(arena, struct local, f->value_count);
    b.bridges = bridges_find(arena, f, liveness);
    array_push(arena, &m->nodes, (struct node){});
    for_each_block (block, f)
        if (predecessors_of(f, block).count > 1 && b.bridges.previous[block] == NONE)
            add_join_entry(&b, block);
    for (uint32_t i = 0; i < f->block_count; i++)
        if (b.bridges.previous[f->order[i]] == NONE)
            add_chain(&b, f->order[i]);
    if (isinf(m->granule))
        m->granule = 0;
    return m;
}
