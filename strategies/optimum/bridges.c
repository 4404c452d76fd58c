#include "strategies/optimum/bridges.h"

/* Frequencies that are worked out in floating point are conserved to about this share. */
constexpr double ROUNDING = 1e-13;

/* All paths from a block end at `join`, by so many of its edges, but for those through `exit`. */
struct funnel {
    block_id join; /* NONE if they do not */
    uint32_t edges;
    block_id exit; /* NONE, or the join is a loop's header and the block's chain leads here */
};

static const struct funnel NO_FUNNEL = {NONE, 0, NONE};

struct finder {
    const struct function *f;
    const struct id_lists *live_in;
    struct bridges bridges;
    struct funnel *funnels; /* of each block */
    uint32_t *position;     /* of each block, in reverse post-order */
    block_id *header;       /* of each exit that a bridge leads to, or NONE */

    /* A clock ticks at each terminator. */
    uint32_t now;
    uint32_t *referenced; /* when each value last was */
    uint32_t *left;       /* when each block was */
};

static double total_frequency(const struct function *f, struct ids blocks)
{
    double sum = 0;
    for_each_id (block, blocks)
        sum += f->blocks[block].frequency;
    return sum;
}

bool runs_as_often(const struct function *f, block_id block, struct ids others)
{
    return total_frequency(f, others) <= f->blocks[block].frequency * (1 + ROUNDING);
}

static bool is_conserved(const struct function *f, block_id block, struct ids others)
{
    return runs_as_often(f, block, others) &&
           f->blocks[block].frequency <= total_frequency(f, others) * (1 + ROUNDING);
}

static void add_bridge(struct finder *s, block_id from, block_id to)
{
    s->bridges.next[from] = to;
    s->bridges.previous[to] = from;
}

/* Of the funnels of the successors, the one that goes back to the nearest header, else any. */
static block_id common_join(const struct finder *s, block_id block)
{
    block_id join = NONE;
    for_each_id (successor, successors_of(s->f, block)) {
        block_id other = s->funnels[successor].join;
        if (other == NONE || s->funnels[successor].exit != NONE)
            continue;
        if (join == NONE || s->position[join] > s->position[block] ||
            (s->position[other] <= s->position[block] && s->position[other] > s->position[join]))
            join = other;
    }
    return join;
}

/* For a block whose successors have no other predecessor. */
static struct funnel unite_funnels(const struct finder *s, block_id block)
{
    struct funnel funnel = {common_join(s, block), 0, NONE};
    if (funnel.join == NONE || !is_conserved(s->f, block, successors_of(s->f, block)))
        return NO_FUNNEL;
    for_each_id (successor, successors_of(s->f, block)) {
        if (s->funnels[successor].join == funnel.join && s->funnels[successor].exit == NONE)
            funnel.edges += s->funnels[successor].edges;
        else if (funnel.exit == NONE && s->position[funnel.join] <= s->position[block])
            funnel.exit = successor;
        else
            return NO_FUNNEL;
    }
    return funnel;
}

static struct funnel pass_fork(struct finder *s, block_id fork)
{
    struct funnel funnel = unite_funnels(s, fork);
    if (funnel.join == NONE || funnel.edges < predecessors_of(s->f, funnel.join).count)
        return funnel;
    if (!is_conserved(s->f, funnel.join, predecessors_of(s->f, funnel.join)))
        return NO_FUNNEL;
    add_bridge(s, fork, funnel.join);
    return s->funnels[funnel.join];
}

static struct funnel pass_jump(struct finder *s, block_id block, block_id join)
{
    struct funnel loop = s->position[join] > s->position[block] ? s->funnels[join] : NO_FUNNEL;
    struct ids predecessors = predecessors_of(s->f, join);
    if (loop.join != join || loop.exit == NONE || loop.edges + 1 != predecessors.count ||
        !is_conserved(s->f, join, predecessors) ||
        !is_conserved(s->f, block, (struct ids){&loop.exit, 1}))
        return (struct funnel){join, 1, NONE};
    add_bridge(s, block, join);
    add_bridge(s, predecessors_of(s->f, loop.exit).items[0], loop.exit);
    s->header[loop.exit] = join;
    return s->funnels[loop.exit];
}

static void mark_crossings(struct finder *s, block_id block, block_id start)
{
    for (uint32_t at = s->live_in->start[block]; at < s->live_in->start[block + 1]; at++)
        s->bridges.crosses[at] = s->referenced[s->live_in->items[at]] < s->left[start];
}

/* What crosses to a loop's header is only known at its exit. */
static void visit(struct finder *s, block_id block)
{
    const struct function *f = s->f;
    block_id previous = s->bridges.previous[block], header = s->header[block];
    for_each_phi (phi, f, block)
        s->referenced[phi_result(f, phi)] = s->now;
    if (header != NONE)
        mark_crossings(s, header, previous = s->bridges.previous[header]);
    if (previous != NONE)
        mark_crossings(s, block, previous);
    for_each_non_phi (i, f, block) {
        if (i == f->blocks[block].terminator)
            s->left[block] = ++s->now;
        for_each_id (value, uses_of(f, i))
            s->referenced[value] = s->now;
        for_each_result (value, f, i)
            s->referenced[value] = s->now;
    }
    if (join_after(f, block) != NONE)
        for_each_phi (phi, f, join_after(f, block))
            s->referenced[phi_operand(f, phi, block)] = s->now;
}

/* Visits all of a bridge's region, and nothing else, between its ends. */
static void visit_all(struct arena *arena, struct finder *s)
{
    block_id *stack = arena_raw(arena, block_id, s->f->block_count);
    for_each_block (first, s->f) {
        uint32_t count = 0;
        if (predecessors_of(s->f, first).count != 1 && s->bridges.previous[first] == NONE)
            stack[count++] = first;
        while (count) {
            block_id block = stack[--count], next = s->bridges.next[block];
            visit(s, block);
            if (next != NONE)
                stack[count++] = next;
            for_each_id (successor, successors_of(s->f, block))
                if (successor != next && predecessors_of(s->f, successor).count == 1)
                    stack[count++] = successor;
        }
    }
}

struct bridges bridges_find(struct arena *arena, const struct function *f,
                            const struct liveness *liveness)
{
    struct finder s = {
        .f = f,
        .live_in = &liveness->live_in,
        .bridges = {arena_ids(arena, f->block_count), arena_ids(arena, f->block_count),
                    arena_new(arena, bool, liveness->live_in.start[f->block_count])},
        .funnels = arena_raw(arena, struct funnel, f->block_count),
        .position = arena_raw(arena, uint32_t, f->block_count),
        .header = arena_ids(arena, f->block_count),
        .referenced = arena_new(arena, uint32_t, f->value_count),
        .left = arena_raw(arena, uint32_t, f->block_count),
    };
    for (uint32_t i = 0; i < f->block_count; i++)
        s.position[f->order[i]] = i;
    for (uint32_t i = f->block_count; i-- > 0;) {
        block_id block = f->order[i], join = join_after(f, block);
        s.funnels[block] = join == NONE ? pass_fork(&s, block) : pass_jump(&s, block, join);
    }
    visit_all(arena, &s);
    return s.bridges;
}
