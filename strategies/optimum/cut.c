#include "strategies/optimum/cut.h"

#include <math.h>

/* A member in the tree of one search. */
struct reached {
    uint32_t member, parent; /* the parent is a place in the queue */
    uint32_t arc;            /* the parent's link to it */
    int64_t request;
};

/* In `seen`, above the number of any search. */
#define CHOSEN UINT32_MAX

/* With each implication carrying its own cost, most members start with nothing to give or take. */
struct flow flow_new(struct arena *arena, const struct webs *w)
{
    struct flow flow = {arena_copy(arena, w->arc_cost, sizeof(int64_t) * w->arc_count),
                        arena_new(arena, int64_t, w->member_count)};
    for (const struct web *web = w->items; web < w->items + w->count; web++)
        for (uint32_t i = web->first; i < web->first_folded; i++)
            for (uint32_t l = w->neighbours[i].first_link; l < w->neighbours[i].end_link; l++) {
                int64_t amount = flow.on_arc[w->links[l].arc >> 1];
                flow.balance[i] += w->links[l].arc & 1 ? amount : -amount;
            }
    return flow;
}

struct cutter cutter_new(struct arena *arena, const struct webs *webs)
{
    struct cutter cutter = {
        .webs = webs,
        .cost = arena_new(arena, int64_t, webs->member_count + WEBS_EXTRA),
        .prices_before = arena_new(arena, int64_t, webs->model->rows.count + 1),
        .rent = arena_raw(arena, int64_t, webs->member_count),
        .chosen = arena_new(arena, bool, webs->member_count + WEBS_EXTRA),
        .queue = arena_raw(arena, struct reached, webs->largest),
        .seen = arena_new(arena, uint32_t, webs->member_count),
    };
    cutter.chosen[webs_always(webs)] = true;
    return cutter;
}

/* How much more can go along a link: any amount with its implication, and against it what flows. */
static int64_t residual(const struct flow *flow, uint32_t arc)
{
    return arc & 1 ? flow->on_arc[arc >> 1] : INT64_MAX;
}

/* Breadth-first from `source`, until the deficits reached could take all the surplus reached.
 * During a cut, `cost` is what a member can still take: negative for a surplus. */
static uint32_t search(struct cutter *c, const struct flow *flow, uint32_t source, bool *found)
{
    const struct webs *w = c->webs;
    int64_t left = -c->cost[source];
    uint32_t count = 1, stamp = ++c->search;
    c->queue[0] = (struct reached){source, 0, 0, 0};
    c->seen[source] = stamp;
    *found = false;
    for (uint32_t at = 0; at < count && left > 0; at++) {
        uint32_t member = c->queue[at].member;
        for (uint32_t l = w->neighbours[member].first_link;
             l < w->neighbours[member].end_link && left > 0; l++) {
            struct link link = w->links[l];
            if (c->seen[link.other] >= stamp || residual(flow, link.arc) == 0)
                continue;
            c->seen[link.other] = stamp;
            c->queue[count++] = (struct reached){link.other, at, link.arc, 0};
            left -= c->cost[link.other];
            *found |= c->cost[link.other] > 0;
        }
    }
    c->work += count;
    return count;
}

/* From a member's parent in the tree to the member; the other way if negative. */
static void send(struct cutter *c, struct flow *flow, const struct reached *child, int64_t amount)
{
    uint32_t parent = c->queue[child->parent].member;
    flow->on_arc[child->arc >> 1] += child->arc & 1 ? -amount : amount;
    flow->balance[parent] -= amount;
    flow->balance[child->member] += amount;
    c->cost[parent] += amount;
    c->cost[child->member] -= amount;
}

/* From the leaves up, each branch of the tree passes on what it has to spare or asks for what it
 * lacks. The requests are then met from the top down. One search thus serves a whole chain. */
static void push(struct cutter *c, struct flow *flow, uint32_t count)
{
    for (struct reached *child = c->queue + count - 1; child > c->queue; child--) {
        int64_t lack = child->request + c->cost[child->member];
        child->request = MIN(MAX(lack, 0), residual(flow, child->arc));
        c->queue[child->parent].request += child->request;
        if (lack < 0)
            send(c, flow, child, -MIN(-lack, residual(flow, child->arc ^ 1)));
    }
    for (const struct reached *child = c->queue + 1; child < c->queue + count; child++) {
        int64_t amount = MIN(child->request, -c->cost[c->queue[child->parent].member]);
        if (amount > 0)
            send(c, flow, child, amount);
    }
}

/* A surplus that reaches no deficit is chosen with all that it reaches, which later searches skip.
 */
static void cut_core(struct cutter *c, struct flow *flow, const struct web *web)
{
    for (uint32_t i = web->first; i < web->first_folded; i++) {
        c->cost[i] -= flow->balance[i];
        c->seen[i] = 0;
    }
    c->search = 0;
    for (bool moved = true; moved;) {
        moved = false;
        for (uint32_t i = web->first; i < web->first_folded; i++)
            while (c->cost[i] < 0 && c->seen[i] != CHOSEN) {
                bool found;
                uint32_t count = search(c, flow, i, &found);
                if (found)
                    push(c, flow, count);
                for (uint32_t at = 0; !found && at < count; at++)
                    c->seen[c->queue[at].member] = CHOSEN;
                moved |= found;
            }
    }
    for (uint32_t i = web->first; i < web->first_folded; i++)
        c->chosen[i] = c->seen[i] == CHOSEN;
}

int64_t cut_web(struct cutter *c, struct flow *flow, const struct web *web)
{
    const union neighbours *neighbours = c->webs->neighbours;
    const uint32_t first = web->first, first_folded = web->first_folded, end = web->end;
    int64_t *cost = c->cost, *total = &cost[webs_always(c->webs)];
    bool *chosen = c->chosen;
    *total = 0;
    for (uint32_t i = end; i-- > first_folded;) {
        int64_t gain = MIN(cost[i], 0), below = cost[neighbours[i].below] + cost[i] - gain;
        cost[neighbours[i].below] = MIN(below, FORBIDDEN);
        cost[neighbours[i].above] += gain;
    }
    if (first_folded - first == 1)
        chosen[first] = cost[first] < 0;
    else
        cut_core(c, flow, web);
    for (uint32_t i = first; i < first_folded; i++)
        *total += MIN(cost[i], 0);
    for (uint32_t i = first_folded; i < end; i++)
        chosen[i] = chosen[neighbours[i].below] | (chosen[neighbours[i].above] & (cost[i] < 0));
    c->work += end - first;
    return *total;
}

int64_t find_rents(struct cutter *c, const double *prices)
{
    const struct webs *w = c->webs;
    const struct model *m = w->model;
    double sum = 0;
    for (uint32_t row = 0; row < m->rows.count; row++)
        sum += prices[row];
    double shrink = fmin(1, 0x1p60 / (sum * m->regs + 1)); /* keeps all sums within 63 bits */
    int64_t *before = c->prices_before, income = 0;
    for (uint32_t row = 0; row < m->rows.count; row++) {
        int64_t price = (int64_t)(prices[row] * shrink);
        before[row + 1] = before[row] + price;
        income += price * m->rows.items[row].capacity;
    }
    for (uint32_t i = 0; i < w->member_count; i++) {
        const struct member *member = &w->members[i];
        c->rent[i] = (before[member->end_row] - before[member->first_row]) * member->width;
    }
    return income;
}

int64_t cut_at_rents(struct cutter *c, struct flow *flow)
{
    const struct webs *w = c->webs;
    int64_t total = w->constant;
    for (uint32_t i = 0; i < w->member_count; i++)
        c->cost[i] = MIN(w->cost[i] + c->rent[i], FORBIDDEN);
    for (uint32_t web = 0; web < w->count; web++)
        total += cut_web(c, flow, &w->items[web]);
    return total;
}

double cut_bound(struct cutter *c, struct flow *flow, const double *prices)
{
    int64_t income = find_rents(c, prices);
    return (double)(cut_at_rents(c, flow) - income) * c->webs->unit;
}
