/* A join's predecessors vote on the register of each value, by their frequencies. Each edge then
 * gets the copies that bring its values there. */
#include "harness/measure/assign/walk.h"

constexpr int BUSY_TRIPS = 5;

/* A weighted majority vote in one pass (Boyer and Moore). */
struct vote {
    uint32_t leader; /* a register, or NONE */
    double margin;
};

struct joins {
    struct edge_loads *loads; /* of each block that leads to a join */
    uint32_t *open_edges;     /* of each header: its back edges that are still to come */
    uint32_t *outer_claim;    /* beside the residency's `in`: what an outer loop wants, or NONE */
    struct vote *votes;       /* of each value that enters the join at hand, in their order */
    /* Of each value on the edge at hand: its register before the copies, and after the first. */
    uint16_t *source, *target;
    uint64_t *idle;
    id_array waiting; /* indices of votes */
};

struct joins *joins_new(struct walk *walk)
{
    const struct function *f = walk->f;
    struct arena *arena = walk->arena;
    struct joins joins = {.loads = arena_raw(arena, struct edge_loads, f->block_count),
                          .open_edges = arena_new(arena, uint32_t, f->block_count),
                          .outer_claim =
                              arena_raw(arena, uint32_t, walk->residency->in.start[f->block_count]),
                          .votes = arena_raw(arena, struct vote, walk->registers.count),
                          .source = arena_raw(arena, uint16_t, f->value_count),
                          .target = arena_raw(arena, uint16_t, f->value_count),
                          .idle = bitset_new(arena, walk->registers.count)};
    return arena_copy(arena, &joins, sizeof joins);
}

/* Such a phi's operand needs a register on the edge, and the join has none for it. */
static bool has_unread_register_phi(const struct walk *walk, block_id join)
{
    for_each_phi (phi, walk->f, join) {
        value_id value = phi_result(walk->f, phi);
        if (walk->residency->result_unread[value] &&
            !bitset_has(walk->allocation->plan->memory_phis, value))
            return true;
    }
    return false;
}

struct edge_loads find_edge_loads(struct walk *walk, block_id block, uint32_t first_edit)
{
    const struct plan *plan = walk->allocation->plan;
    struct edge_loads loads = {first_edit, first_edit};
    for (; loads.end < plan->edits.count &&
           plan->edits.items[loads.end].before == walk->f->blocks[block].terminator;
         loads.end++)
        if (plan->edits.items[loads.end].kind == EDIT_SPILL ||
            walk->residency->edit_frees[loads.end])
            loads.first = loads.end + 1;
    if (loads.first < loads.end &&
        (!walk->affinity || has_unread_register_phi(walk, join_after(walk->f, block))))
        loads.first = loads.end;
    return walk->joins->loads[block] = loads;
}

/* Gives each value that leaves `from` one of the places that the join has for it. Returns whether
 * some value has several. */
static bool choose_targets(struct walk *walk, block_id from, block_id join)
{
    const struct id_lists *in = &walk->residency->in;
    uint16_t *source = walk->joins->source, *target = walk->joins->target;
    bool shared = false;
    for_each_id (value, id_lists_at(&walk->residency->out, from))
        target[value] = UNPLACED;
    for (uint32_t at = in->start[join]; at < in->start[join + 1]; at++) {
        value_id operand = value_on_edge(walk->f, in->items[at], from, join);
        shared |= target[operand] != UNPLACED;
        if (target[operand] == UNPLACED || walk->entering[at] == source[operand])
            target[operand] = walk->entering[at];
    }
    return shared;
}

static void copy_slots(struct walk *walk, block_id from, block_id join)
{
    struct registers registers = walk->registers;
    registers.free = walk->joins->idle;
    free_all(&registers);
    for_each_id (value, id_lists_at(&walk->residency->out, from))
        if (walk->joins->target[value] != UNPLACED)
            remove_run(registers.free, walk->joins->target[value], width_of(walk->f, value));
    lower_slot_copies(&walk->stack, &registers, &walk->steps, from, join);
}

/* Slot copies must follow the loads, and a value that the join wants twice is doubled last, so that
 * they find as many free registers as they can. */
static void connect(struct walk *walk, block_id from, block_id join)
{
    const struct function *f = walk->f;
    const struct id_lists *in = &walk->residency->in;
    const uint16_t *source = walk->joins->source, *target = walk->joins->target;
    instruction_id jump = f->blocks[from].terminator;
    recall_end_of(walk, from, walk->joins->source);
    bool shared = choose_targets(walk, from, join);
    for_each_id (value, id_lists_at(&walk->residency->out, from))
        if (source[value] != target[value] && source[value] != UNPLACED &&
            target[value] != UNPLACED)
            parallel_copy_add(&walk->copy, target[value], source[value], data_words(f, value));
    parallel_copy_lower(&walk->copy, &walk->steps, jump, CAUSE_PHI, NONE);

    for (uint32_t e = walk->joins->loads[from].first; e < walk->joins->loads[from].end; e++)
        add_edit_step(walk, e, target[walk->allocation->plan->edits.items[e].value]);
    if (walk->stack.has_memory_phis)
        copy_slots(walk, from, join);
    for (uint32_t at = in->start[join]; shared && at < in->start[join + 1]; at++)
        parallel_copy_add(&walk->copy, walk->entering[at],
                          target[value_on_edge(f, in->items[at], from, join)],
                          data_words(f, in->items[at]));
    parallel_copy_lower(&walk->copy, &walk->steps, jump, CAUSE_PHI, NONE);
}

static void cast(struct vote *vote, uint32_t reg, double weight)
{
    if (vote->leader == reg) {
        vote->margin += weight;
    } else if (vote->leader == NONE || weight > vote->margin) {
        vote->leader = reg;
        vote->margin = weight - vote->margin;
    } else {
        vote->margin -= weight;
    }
}

static void hold_vote(struct walk *walk, block_id join)
{
    const struct function *f = walk->f;
    struct ids values = id_lists_at(&walk->residency->in, join);
    struct vote *votes = walk->joins->votes;
    double entries = 0;
    for (uint32_t n = 0; n < values.count; n++)
        votes[n] = (struct vote){NONE, 0};
    for_each_id (from, predecessors_of(f, join)) {
        if (!is_forward_edge(f, from, join))
            continue;
        recall_end_of(walk, from, walk->joins->source);
        entries += f->blocks[from].frequency;
        for (uint32_t n = 0; n < values.count; n++) {
            uint32_t reg = walk->joins->source[value_on_edge(f, values.items[n], from, join)];
            if (reg != UNPLACED)
                cast(&votes[n], reg, f->blocks[from].frequency);
        }
    }
    /* A value that has to be back in its register when a loop goes round would move later. */
    for (uint32_t n = 0; n < values.count; n++) {
        const struct range *web = current_web(walk->affinity, values.items[n]);
        if (web->open_loops)
            cast(&votes[n], web->claim, entries / 2);
    }
}

/* The places that a value tries at a join. All values try one before any tries the next, so that a
 * phi does not take the register of an operand that lives on beside it. */
enum choice { VOTED_AND_CLAIMED, VOTED, CLAIMED, ANY_FREE, CHOICE_COUNT };

static inline bool try_choice(struct walk *walk, value_id value, uint32_t voted, enum choice choice)
{
    if (choice == ANY_FREE)
        return try_place(walk, walk->affinity->current[value], value, NONE);
    uint32_t claim = current_web(walk->affinity, value)->claim;
    uint32_t reg = choice == CLAIMED ? claim : voted;
    if ((choice == VOTED_AND_CLAIMED && voted != claim) || !fits_at(&walk->registers, value, reg))
        return false;
    occupy(&walk->registers, value, reg);
    return true;
}

static void place_by_vote(struct walk *walk, block_id join)
{
    struct ids values = id_lists_at(&walk->residency->in, join);
    const struct vote *votes = walk->joins->votes;
    id_array *waiting = &walk->joins->waiting;
    hold_vote(walk, join);
    waiting->count = 0;
    for (uint32_t n = 0; n < values.count; n++)
        if (!try_choice(walk, values.items[n], votes[n].leader,
                        is_phi_of(walk->f, values.items[n], join) ? VOTED_AND_CLAIMED : VOTED))
            array_push(walk->arena, waiting, n);
    for (enum choice choice = VOTED; choice < CHOICE_COUNT; choice++) {
        uint32_t left = 0;
        for_each_id (n, *waiting)
            if (!try_choice(walk, values.items[n], votes[n].leader, choice))
                waiting->items[left++] = n;
        waiting->count = left;
    }
    for_each_id (n, *waiting)
        array_push(walk->arena, &walk->arriving, values.items[n]);
}

/* Without affinities, all but the phis stay where the hottest predecessor has them. */
static void place_plainly(struct walk *walk, block_id join)
{
    const struct function *f = walk->f;
    block_id hottest = NONE;
    for_each_id (from, predecessors_of(f, join))
        if (is_forward_edge(f, from, join) &&
            (hottest == NONE || f->blocks[from].frequency > f->blocks[hottest].frequency))
            hottest = from;
    recall_end_of(walk, hottest, walk->joins->source);
    struct ids values = id_lists_at(&walk->residency->in, join);
    for_each_id (value, values)
        if (!is_phi_of(f, value, join))
            occupy(&walk->registers, value, walk->joins->source[value]);
    for_each_id (value, values)
        if (is_phi_of(f, value, join) && !try_place(walk, value, value, NONE))
            array_push(walk->arena, &walk->arriving, value);
}

/* The back edges have to come back to the header's registers, whatever was wanted so far. */
static void open_loop(struct walk *walk, block_id header)
{
    const struct id_lists *in = &walk->residency->in;
    for (uint32_t at = in->start[header]; at < in->start[header + 1]; at++) {
        struct range *web = current_web(walk->affinity, in->items[at]);
        walk->joins->outer_claim[at] = web->open_loops++ ? web->claim : NONE;
        claim_register(walk->affinity, web->web, in->items[at], walk->entering[at]);
    }
}

void close_loop(struct walk *walk, block_id block, block_id header)
{
    const struct id_lists *in = &walk->residency->in;
    connect(walk, block, header);
    if (--walk->joins->open_edges[header] || !walk->affinity)
        return;
    for (uint32_t at = in->start[header]; at < in->start[header + 1]; at++) {
        struct range *web = web_at(walk->affinity, walk->affinity->webs.entering[at]);
        web->open_loops--;
        if (walk->joins->outer_claim[at] != NONE)
            claim_register(walk->affinity, web->web, in->items[at], walk->joins->outer_claim[at]);
    }
}

/* When the last back edge leaves, if the join heads a loop of several trips; else 0. */
static uint32_t end_of_busy_loop(const struct walk *walk, block_id join)
{
    const struct function *f = walk->f;
    uint32_t end = 0;
    double entries = 0;
    for_each_id (from, predecessors_of(f, join)) {
        if (is_forward_edge(f, from, join))
            entries += f->blocks[from].frequency;
        else
            end = MAX(end, walk->affinity->webs.block_end[from]);
    }
    return f->blocks[join].frequency >= BUSY_TRIPS * entries ? end : 0;
}

/* A word in the way of a wide value in a loop would be moved out and back on every trip. */
static void clear_the_way(struct walk *walk, block_id join)
{
    struct affinity *affinity = walk->affinity;
    struct registers *registers = &walk->registers;
    uint32_t loop_end = affinity->bookings.all.count ? end_of_busy_loop(walk, join) : 0;
    if (!loop_end)
        return;
    for_each_id (value, id_lists_at(&walk->residency->in, join)) {
        uint32_t end = MIN(loop_end, affinity->webs.ranges[affinity->current[value]].end);
        if (width_of(walk->f, value) > 1 ||
            booked_at(&affinity->bookings, registers->place[value], affinity->now) >= end)
            continue;
        for_each_candidate (reg, registers, registers->free) {
            if (booked_at(&affinity->bookings, reg, affinity->now) >= end) {
                release(registers, value);
                occupy(registers, value, reg);
                break;
            }
        }
    }
}

void enter_join(struct walk *walk, block_id join)
{
    const struct function *f = walk->f;
    const struct id_lists *in = &walk->residency->in;
    if (walk->affinity)
        place_by_vote(walk, join);
    else
        place_plainly(walk, join);
    if (walk->arriving.count)
        place_by_moving(walk, NONE);
    if (walk->affinity)
        clear_the_way(walk, join);
    for (uint32_t at = in->start[join]; at < in->start[join + 1]; at++) {
        value_id value = in->items[at];
        walk->entering[at] = walk->registers.place[value];
        if (!is_phi_of(f, value, join))
            continue;
        walk->machine.result_register[value] = walk->entering[at];
        if (walk->affinity)
            range_placed(walk->affinity, value, value);
    }
    for_each_id (from, predecessors_of(f, join)) {
        if (is_forward_edge(f, from, join))
            connect(walk, from, join);
        else
            walk->joins->open_edges[join]++;
    }
    if (walk->affinity && walk->joins->open_edges[join])
        open_loop(walk, join);
}
