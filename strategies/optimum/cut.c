#include "strategies/optimum/cut.h"

#include <math.h>

/* A member in the tree of one search. */
struct reached {
    uint32_t member, parent; /* the parent is a place in the queue */
    uint32_t arc;            /* the parent's link to it */
    int64_t request;
    uint32_t level, next_link; /* for a blocking flow */
};

/* Searches from single surpluses may meet this many links for each member of a web before phases
 * take over. */
constexpr int MOST_VISITS = 16;
constexpr int SMALL_CORE = 16384;

/* In `seen`, above the number of any search. */
constexpr uint32_t CHOSEN = UINT32_MAX;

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
        .place = arena_new(arena, uint32_t, webs->member_count),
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
    c->queue[0] = (struct reached){.member = source};
    c->seen[source] = stamp;
    *found = false;
    for (uint32_t at = 0; at < count && left > 0; at++) {
        uint32_t member = c->queue[at].member;
        c->links_met += w->neighbours[member].end_link - w->neighbours[member].first_link;
        for (uint32_t l = w->neighbours[member].first_link;
             l < w->neighbours[member].end_link && left > 0; l++) {
            struct link link = w->links[l];
            if (c->seen[link.other] >= stamp || residual(flow, link.arc) == 0)
                continue;
            c->seen[link.other] = stamp;
            c->queue[count++] =
                (struct reached){.member = link.other, .parent = at, .arc = link.arc};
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

static void enqueue(struct cutter *c, uint32_t member, uint32_t level, uint32_t place)
{
    c->seen[member] = c->search;
    c->place[member] = place;
    c->queue[place] = (struct reached){
        .member = member, .level = level, .next_link = c->webs->neighbours[member].first_link};
}

/* Breadth-first from all surpluses, which come first in the queue. Returns whether a deficit was
 * reached. */
static bool find_levels(struct cutter *c, const struct flow *flow, const struct web *web,
                        uint32_t *sources)
{
    const struct webs *w = c->webs;
    uint32_t count = 0;
    bool found = false;
    c->search++;
    for (uint32_t i = web->first; i < web->first_folded; i++)
        if (c->cost[i] < 0 && c->seen[i] != CHOSEN)
            enqueue(c, i, 0, count++);
    *sources = count;
    for (uint32_t at = 0; at < count; at++) {
        uint32_t member = c->queue[at].member;
        found |= c->cost[member] > 0;
        for (uint32_t l = w->neighbours[member].first_link; l < w->neighbours[member].end_link; l++)
            if (c->seen[w->links[l].other] < c->search && residual(flow, w->links[l].arc) > 0)
                enqueue(c, w->links[l].other, c->queue[at].level + 1, count++);
    }
    c->work += count;
    return found;
}

/* Sends one surplus up the levels until it is gone or every way is blocked. */
static void drain(struct cutter *c, struct flow *flow, struct reached *source)
{
    const struct webs *w = c->webs;
    for (struct reached *at = source; c->cost[source->member] < 0;) {
        if (c->cost[at->member] > 0) {
            int64_t amount = MIN(c->cost[at->member], -c->cost[source->member]);
            for (const struct reached *on = at; on != source; on = c->queue + on->parent)
                amount = MIN(amount, residual(flow, on->arc));
            for (; at != source; at = c->queue + at->parent)
                send(c, flow, at, amount);
        } else if (at->next_link < w->neighbours[at->member].end_link) {
            struct link link = w->links[at->next_link];
            struct reached *next = c->queue + c->place[link.other];
            if (c->seen[link.other] != c->search || next->level != at->level + 1 ||
                residual(flow, link.arc) == 0) {
                at->next_link++;
                continue;
            }
            next->parent = (uint32_t)(at - c->queue);
            next->arc = link.arc;
            at = next;
        } else if (at == source) {
            return;
        } else {
            at = c->queue + at->parent;
            at->next_link++;
        }
    }
}

/* Dinic's phases. At a large switch many thin paths share one member, which a search from a single
 * surplus would cross again for each of them. */
static void flow_in_phases(struct cutter *c, struct flow *flow, const struct web *web)
{
    for (uint32_t sources; find_levels(c, flow, web, &sources);)
        for (uint32_t source = 0; source < sources; source++)
            drain(c, flow, c->queue + source);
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
    c->links_met = 0;
    uint64_t patience = (uint64_t)MOST_VISITS * MAX(web->first_folded - web->first, SMALL_CORE);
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
                if (found && c->links_met > patience)
                    flow_in_phases(c, flow, web);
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

/* Sets each member's `rent` from the rows' prices, and returns the price of all their capacity. */
static int64_t find_rents(struct cutter *c, const double *prices)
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
    /* A node's cost is a floating-point sum, whose last place is up to 8 units. An excess of one
     * unit would be enough for the bound to be rounded up by a whole granule. */
    constexpr int SUMMING_ERROR = 256;
    int64_t income = find_rents(c, prices);
    return (double)(cut_at_rents(c, flow) - income - SUMMING_ERROR) * c->webs->unit;
}
