#include "strategies/optimum/cut.h"

#include <math.h>

/* A member in the tree of one search. */
struct reached {
    uint32_t member, parent; /* the parent is a place in the queue */
    uint32_t arc;            /* the parent's link to it */
    int64_t amount;
};

struct flow flow_new(struct arena *arena, const struct webs *webs)
{
    return (struct flow){arena_new(arena, int64_t, webs->arc_count),
                         arena_new(arena, int64_t, webs->member_count)};
}

struct cutter cutter_new(struct arena *arena, const struct webs *webs)
{
    return (struct cutter){
        .webs = webs,
        .cost = arena_raw(arena, int64_t, webs->member_count),
        .chosen = arena_new(arena, bool, webs->member_count),
        .queue = arena_raw(arena, struct reached, webs->largest),
        .seen = arena_new(arena, uint32_t, webs->member_count),
    };
}

/* Breadth-first from `source`, until the deficits reached could take all its surplus. During a cut,
 * `cost` is what a member can still take: negative for a surplus. */
static uint32_t search(struct cutter *c, const struct flow *flow, uint32_t source, bool *found)
{
    const struct webs *w = c->webs;
    int64_t left = -c->cost[source];
    uint32_t count = 1, stamp = ++c->search;
    c->queue[0] = (struct reached){source, 0, 0, 0};
    c->seen[source] = stamp;
    for (uint32_t at = 0; at < count && left > 0; at++) {
        uint32_t member = c->queue[at].member;
        for (uint32_t l = w->members[member].link; l < w->link_end[member] && left > 0; l++) {
            struct link link = w->links[l];
            if (c->seen[link.other] == stamp || c->chosen[link.other] ||
                (link.arc & 1 && flow->on_arc[link.arc >> 1] == 0))
                continue;
            c->seen[link.other] = stamp;
            int64_t deficit = MAX(c->cost[link.other], 0);
            c->queue[count++] = (struct reached){link.other, at, link.arc, deficit};
            left -= deficit;
        }
    }
    *found = left < -c->cost[source];
    c->work += count;
    return count;
}

/* Adds up what each branch of the tree can take, then hands the surplus down. */
static void push(struct cutter *c, struct flow *flow, uint32_t count)
{
    struct reached *queue = c->queue;
    for (uint32_t at = count - 1; at > 0; at--) {
        if (queue[at].arc & 1)
            queue[at].amount = MIN(queue[at].amount, flow->on_arc[queue[at].arc >> 1]);
        queue[queue[at].parent].amount += queue[at].amount;
    }
    queue[0].amount = -c->cost[queue[0].member];
    for (uint32_t at = 1; at < count; at++) {
        struct reached *child = &queue[at], *parent = &queue[child->parent];
        int64_t amount = child->amount = MIN(child->amount, parent->amount);
        if (amount == 0)
            continue;
        parent->amount -= amount;
        child->amount -= MIN(amount, MAX(c->cost[child->member], 0));
        flow->on_arc[child->arc >> 1] += child->arc & 1 ? -amount : amount;
        flow->balance[parent->member] -= amount;
        flow->balance[child->member] += amount;
        c->cost[parent->member] += amount;
        c->cost[child->member] -= amount;
    }
}

static void drain(struct cutter *c, struct flow *flow, uint32_t source)
{
    while (c->cost[source] < 0 && !c->chosen[source]) {
        bool found;
        uint32_t count = search(c, flow, source, &found);
        if (found)
            push(c, flow, count);
        for (uint32_t at = 0; !found && at < count; at++)
            c->chosen[c->queue[at].member] = true;
    }
}

static int64_t fold_leaves(struct cutter *c, const struct web *web)
{
    int64_t total = 0;
    for (uint32_t i = web->first_leaf; i < web->end; i++) {
        const struct member *leaf = &c->webs->members[i];
        int64_t *neighbour = &c->cost[leaf_neighbour(leaf)], gain = MIN(c->cost[i], 0);
        total += leaf_is_implied(leaf) ? gain : 0;
        *neighbour =
            MIN(*neighbour + (leaf_is_implied(leaf) ? c->cost[i] - gain : gain), FORBIDDEN);
    }
    return total;
}

int64_t cut_web(struct cutter *c, struct flow *flow, const struct web *web)
{
    int64_t total = fold_leaves(c, web);
    if (web->first_leaf - web->first == 1) {
        c->chosen[web->first] = c->cost[web->first] < 0;
    } else {
        for (uint32_t i = web->first; i < web->first_leaf; i++) {
            c->cost[i] -= flow->balance[i];
            c->chosen[i] = false;
        }
        for (uint32_t i = web->first; i < web->first_leaf; i++)
            drain(c, flow, i);
    }
    for (uint32_t i = web->first; i < web->first_leaf; i++)
        total += MIN(c->cost[i], 0);
    for (uint32_t i = web->first_leaf; i < web->end; i++) {
        const struct member *leaf = &c->webs->members[i];
        bool neighbour = c->chosen[leaf_neighbour(leaf)], gains = c->cost[i] < 0;
        c->chosen[i] = leaf_is_implied(leaf) ? neighbour | gains : neighbour & gains;
    }
    c->work += web->end - web->first;
    return total;
}

double cut_bound(struct cutter *c, struct flow *flow, const double *prices)
{
    const struct webs *w = c->webs;
    const struct model *m = w->model;
    double sum = 0;
    for (uint32_t row = 0; row < m->rows.count; row++)
        sum += prices[row];
    double shrink = fmin(1, 0x1p61 / (sum * m->regs + 1)); /* keeps all sums within 63 bits */
    struct arena scratch = {0};
    int64_t *before = arena_new(&scratch, int64_t, m->rows.count + 1), total = w->constant;
    for (uint32_t row = 0; row < m->rows.count; row++) {
        int64_t price = (int64_t)(prices[row] * shrink);
        before[row + 1] = before[row] + price;
        total -= price * m->rows.items[row].capacity;
    }
    for (uint32_t i = 0; i < w->member_count; i++) {
        const struct member *member = &w->members[i];
        int64_t rent = (before[member->end_row] - before[member->first_row]) * member->width;
        c->cost[i] = MIN(w->cost[i] + rent, FORBIDDEN);
    }
    for (uint32_t web = 0; web < w->count; web++)
        total += cut_web(c, flow, &w->items[web]);
    arena_free(&scratch);
    return (double)total * w->unit;
}
