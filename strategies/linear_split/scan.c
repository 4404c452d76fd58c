/* The scan. Only one piece of a value is ever in play, so the paper's lists of pieces become a
 * state for each value, and the position at which that state next changes. */
#include "strategies/linear_split/split.h"

#include "strategies/common/register_runs.h"

#include <assert.h>

enum state { UNHANDLED, ACTIVE, INACTIVE, HANDLED };

struct lifetime {
    uint32_t state; /* enum state */
    uint32_t width, reg;
    uint32_t until; /* where it is split, to leave the register to an inactive interval */
    uint32_t range; /* index in `bounds` of the first range that had not ended when last asked */
    uint32_t use;   /* likewise in `uses` */
    uint32_t span;  /* its last, or NONE */
    uint32_t due;   /* the position of its next event, or NONE */
};

struct event {
    value_id value;
    uint32_t next; /* at the same position */
};

struct scan {
    const struct request *request;
    const struct intervals *intervals;
    struct lifetime *values;
    span_array spans;
    uint32_t position;

    ARRAY(struct event) events;
    uint32_t *first_event;   /* of each position */
    ARRAY(uint64_t) current; /* the values that ask for a register at this position */
    id_array resumed;

    uint64_t *taken;    /* the registers of active intervals */
    value_id *active;   /* of each taken register */
    uint32_t *next_use; /* of each taken register; stale once it lies behind the position */
    id_array *inactive; /* of each register */
};

static void schedule(struct scan *s, value_id value, enum state state, uint32_t position)
{
    s->values[value].state = state;
    s->values[value].due = position;
    array_push(s->request->arena, &s->events, (struct event){value, s->first_event[position]});
    s->first_event[position] = s->events.count - 1;
}

/* The value's first range from index `*at` on that ends after `position`, or one of NONE. */
static struct range range_after(const struct scan *s, value_id value, uint32_t position,
                                uint32_t *at)
{
    const struct id_lists *bounds = &s->intervals->bounds;
    for (; *at < bounds->start[value + 1]; *at += 2)
        if (bounds->items[*at + 1] > position)
            return (struct range){bounds->items[*at], bounds->items[*at + 1]};
    return (struct range){NONE, NONE};
}

static struct range present_range(struct scan *s, value_id value)
{
    return range_after(s, value, s->position, &s->values[value].range);
}

/* The position of the value's first use from here on, or NONE. */
static uint32_t next_use(struct scan *s, value_id value, bool needs_register)
{
    const struct id_lists *uses = &s->intervals->uses;
    uint32_t end = uses->start[value + 1], *passed = &s->values[value].use;
    while (*passed < end && uses->items[*passed] / 2 < s->position)
        ++*passed;
    for (uint32_t at = *passed; at < end; at++)
        if (!needs_register || !(uses->items[at] & USE_OPTIONAL))
            return uses->items[at] / 2;
    return NONE;
}

/* The first position ahead, and below `limit`, at which both are live; else `limit`. */
static uint32_t next_intersection(const struct scan *s, value_id a, value_id b, uint32_t limit)
{
    uint32_t in_a = s->values[a].range, in_b = s->values[b].range, position = s->position;
    while (position < limit) {
        uint32_t from =
            MAX(range_after(s, a, position, &in_a).from, range_after(s, b, position, &in_b).from);
        if (from <= position)
            return position;
        position = from;
    }
    return limit;
}

/* The optimal split position after `earliest` and up to `latest`: the last block boundary at the
 * least loop depth, or `latest` within one block. */
static uint32_t split_position(const struct scan *s, uint32_t earliest, uint32_t latest)
{
    const struct intervals *intervals = s->intervals;
    uint32_t first = intervals->place_at[earliest / 2], last = intervals->place_at[latest / 2];
    if (first == last)
        return latest;
    uint32_t best = last;
    while (intervals->shallower[best] != NONE && intervals->shallower[best] >= first)
        best = intervals->shallower[best];
    return intervals->entry[best == last ? last : best + 1];
}

static void activate(struct scan *s, value_id value)
{
    struct lifetime *life = &s->values[value];
    for (uint32_t reg = life->reg; reg < life->reg + life->width; reg++) {
        bitset_add(s->taken, reg);
        s->active[reg] = value;
        s->next_use[reg] = 0;
    }
    schedule(s, value, ACTIVE, MIN(present_range(s, value).to, life->until));
}

static void deactivate(struct scan *s, value_id value)
{
    struct lifetime *life = &s->values[value];
    run_remove(s->taken, life->reg, life->width);
    s->spans.items[life->span].range.to = s->position;
}

static void assign(struct scan *s, value_id value, uint32_t reg, uint32_t until)
{
    struct lifetime *life = &s->values[value];
    life->reg = reg;
    life->until = until;
    if (life->span == NONE || s->spans.items[life->span].range.to != s->position) {
        life->span = s->spans.count;
        array_push(s->request->arena, &s->spans, (struct span){value, {s->position, s->position}});
    }
    activate(s, value);
}

/* An inactive value gives up its claim on its registers. */
static void drop_claim(struct scan *s, value_id value)
{
    struct lifetime *life = &s->values[value];
    for (uint32_t reg = life->reg; reg < life->reg + life->width; reg++) {
        id_array *claims = &s->inactive[reg];
        uint32_t at = claims->count - 1;
        while (claims->items[at] != value)
            at--;
        claims->items[at] = array_last(claims);
        claims->count--;
    }
    life->state = UNHANDLED;
}

static void ask_now(struct scan *s, value_id value)
{
    s->values[value].state = UNHANDLED;
    s->values[value].due = NONE;
    array_push(s->request->arena, &s->current, value);
}

/* An active value is at the end of a range, or where it was split. */
static void leave(struct scan *s, value_id value)
{
    struct lifetime *life = &s->values[value];
    deactivate(s, value);
    uint32_t from = present_range(s, value).from;
    if (from == NONE) {
        life->state = HANDLED;
    } else if (from <= s->position) {
        ask_now(s, value);
    } else if (from >= life->until) {
        schedule(s, value, UNHANDLED, from);
    } else {
        for (uint32_t reg = life->reg; reg < life->reg + life->width; reg++)
            array_push(s->request->arena, &s->inactive[reg], value);
        schedule(s, value, INACTIVE, from);
    }
}

/* The value is in memory from here to the best place before its next use in a register. */
static void spill_until_use(struct scan *s, value_id value)
{
    uint32_t use = next_use(s, value, true), at = s->values[value].range;
    if (use == NONE) {
        s->values[value].state = HANDLED;
        s->values[value].due = NONE;
        return;
    }
    uint32_t reload = split_position(s, s->position, use);
    schedule(s, value, UNHANDLED, MAX(reload, range_after(s, value, reload, &at).from));
}

/* Splits an active value at the best place since its last use. A piece without a use goes whole. */
static void evict(struct scan *s, value_id value)
{
    struct lifetime *life = &s->values[value];
    const struct id_lists *uses = &s->intervals->uses;
    deactivate(s, value);
    spill_until_use(s, value);
    struct range *held = &s->spans.items[life->span].range;
    bool used = life->use > uses->start[value] && uses->items[life->use - 1] / 2 >= held->from;
    held->to = used ? split_position(s, uses->items[life->use - 1] / 2, s->position) : held->from;
}

/* In SSA form, no inactive interval meets one that starts at its definition. */
static bool at_definition(const struct scan *s, value_id value)
{
    return s->intervals->bounds.items[s->intervals->bounds.start[value]] == s->position;
}

static uint32_t free_until(const struct scan *s, value_id value, uint32_t first)
{
    uint32_t until = NONE;
    for (uint32_t reg = first; reg < first + s->values[value].width; reg++)
        for_each_id (other, s->inactive[reg])
            until = next_intersection(s, value, other, until);
    return until;
}

static bool try_allocate_free(struct scan *s, value_id value)
{
    uint32_t width = s->values[value].width, best = NONE, longest = 0;
    for (uint32_t from = 0; longest != NONE;) {
        uint32_t first = find_free_run(s->request, s->taken, width, from);
        if (first == NONE)
            break;
        uint32_t until = at_definition(s, value) ? NONE : free_until(s, value, first);
        if (until > longest) {
            longest = until;
            best = first;
        }
        from = first + 1;
    }
    if (best != NONE)
        assign(s, value, best, longest == NONE ? NONE : split_position(s, s->position, longest));
    return best != NONE;
}

/* The next use of the active interval in the register, and then its value's number, inverted. */
static inline uint64_t active_rank(struct scan *s, uint32_t reg)
{
    if (!bitset_has(s->taken, reg))
        return UINT64_MAX;
    if (s->next_use[reg] < s->position)
        s->next_use[reg] = next_use(s, s->active[reg], false);
    return sort_key(s->next_use[reg], ~s->active[reg]);
}

/* Lowers `rank` to the next use of the run's inactive intervals that meet the value. */
static uint64_t inactive_rank(struct scan *s, value_id value, uint32_t first, uint64_t rank)
{
    for (uint32_t reg = first; reg < first + s->values[value].width; reg++)
        for_each_id (other, s->inactive[reg]) {
            uint64_t its = sort_key(next_use(s, other, false), ~other);
            if (its < rank && next_intersection(s, value, other, NONE) != NONE)
                rank = its;
        }
    return rank;
}

/* The run whose first use is furthest off, with that use. */
static uint32_t furthest_used_run(struct scan *s, value_id value, uint32_t *use)
{
    uint32_t width = s->values[value].width, step = run_step(s->request, width), best = 0;
    bool meets_inactive = !at_definition(s, value);
    uint64_t furthest = 0;
    for (uint32_t first = 0; first + width <= s->request->regs; first += step) {
        uint64_t rank = active_rank(s, first);
        for (uint32_t reg = first + 1; reg < first + width && rank > furthest; reg++) {
            uint64_t its = active_rank(s, reg);
            rank = MIN(rank, its);
        }
        if (rank > furthest && meets_inactive)
            rank = inactive_rank(s, value, first, rank);
        if (rank > furthest) {
            furthest = rank;
            best = first;
        }
    }
    *use = (uint32_t)(furthest >> 32);
    return best;
}

/* Takes the run from its active intervals, and splits the inactive ones that meet the value at the
 * end of their holes. */
static void take_run(struct scan *s, value_id value, uint32_t first)
{
    for (uint32_t reg = first; reg < first + s->values[value].width; reg++) {
        if (bitset_has(s->taken, reg))
            evict(s, s->active[reg]);
        for (uint32_t at = at_definition(s, value) ? 0 : s->inactive[reg].count; at-- > 0;)
            if (next_intersection(s, value, s->inactive[reg].items[at], NONE) != NONE)
                drop_claim(s, s->inactive[reg].items[at]);
    }
    assign(s, value, first, NONE);
}

/* Every run holds a value that is needed here. Splits all active intervals, and packs those that
 * are needed from register 0, widest first, which fits because k is feasible. */
static void repack(struct scan *s, value_id value)
{
    uint64_t *needed = arena_raw(s->request->arena, uint64_t, s->request->regs + 1);
    uint32_t count = 0, first = 0;
    needed[count++] = sort_key(~s->values[value].width, value);
    for (uint32_t reg = 0; reg < s->request->regs; reg++) {
        if (!bitset_has(s->taken, reg))
            continue;
        value_id other = s->active[reg];
        deactivate(s, other);
        if (next_use(s, other, true) == s->position)
            needed[count++] = sort_key(~s->values[other].width, other);
        else
            ask_now(s, other);
    }
    sort_keys(needed, count);
    for (uint32_t at = 0; at < count; at++) {
        take_run(s, (value_id)needed[at], first);
        first += s->values[(value_id)needed[at]].width;
    }
    assert(first <= s->request->regs);
}

static void allocate_blocked(struct scan *s, value_id value)
{
    uint32_t own_use = next_use(s, value, true), their_use = 0;
    uint32_t first = own_use == NONE ? NONE : furthest_used_run(s, value, &their_use);
    if (their_use > own_use)
        take_run(s, value, first);
    else if (own_use > s->position)
        spill_until_use(s, value);
    else
        repack(s, value);
}

static void scan_position(struct scan *s)
{
    s->current.count = s->resumed.count = 0;
    for (uint32_t at = s->first_event[s->position]; at != NONE; at = s->events.items[at].next) {
        value_id value = s->events.items[at].value;
        struct lifetime *life = &s->values[value];
        if (life->due != s->position)
            continue;
        life->due = NONE;
        if (life->state == ACTIVE)
            leave(s, value);
        else if (life->state == INACTIVE)
            array_push(s->request->arena, &s->resumed, value);
        else
            ask_now(s, value);
    }
    for_each_id (value, s->resumed) {
        drop_claim(s, value);
        activate(s, value);
    }
    if (s->current.count > 1)
        sort_keys(s->current.items, s->current.count);
    for (uint32_t at = 0; at < s->current.count; at++)
        if (!try_allocate_free(s, (value_id)s->current.items[at]))
            allocate_blocked(s, (value_id)s->current.items[at]);
}

span_array scan_intervals(const struct request *request, const struct intervals *intervals)
{
    struct arena *arena = request->arena;
    const struct function *f = request->function;
    struct scan s = {
        .request = request,
        .intervals = intervals,
        .values = arena_raw(arena, struct lifetime, f->value_count),
        .first_event = arena_ids(arena, intervals->position_count + 1),
        .taken = bitset_new(arena, request->regs),
        .active = arena_raw(arena, value_id, request->regs),
        .next_use = arena_raw(arena, uint32_t, request->regs),
        .inactive = arena_new(arena, id_array, request->regs),
    };
    s.events.capacity = 3 * f->value_count;
    s.events.items = arena_raw(arena, struct event, s.events.capacity);
    array_reserve(arena, &s.spans, f->value_count + f->value_count / 2);
    for (value_id value = 0; value < f->value_count; value++) {
        uint32_t range = intervals->bounds.start[value];
        s.values[value] = (struct lifetime){.width = width_of(f, value),
                                            .range = range,
                                            .use = intervals->uses.start[value],
                                            .span = NONE};
        schedule(&s, value, UNHANDLED, intervals->bounds.items[range]);
    }
    for (s.position = 0; s.position <= intervals->position_count; s.position++)
        if (s.first_event[s.position] != NONE)
            scan_position(&s);
    return s.spans;
}
