#include "strategies/optimum/shares.h"

/* Of a member, with all that is folded into it. */
struct hub {
    double slack; /* its cost after the cut, rent included, and what it has been handed */
    double lack;  /* the positive costs that were folded into it */
    double rows;
};

static void gather(const struct cutter *c, const struct web *web, struct hub *hubs)
{
    const struct webs *w = c->webs;
    for (uint32_t i = web->first; i < web->end; i++)
        hubs[i] = (struct hub){.rows = w->members[i].end_row - w->members[i].first_row};
    for (uint32_t i = web->end; i-- > web->first_folded;) {
        hubs[w->neighbours[i].below].lack += (double)MAX(c->cost[i], 0);
        hubs[w->neighbours[i].below].rows += hubs[i].rows;
        hubs[w->neighbours[i].above].rows += hubs[i].rows;
    }
}

static double part_by_length(const struct hub *hub, const struct hub *folded)
{
    return hub->rows > 0 ? hub->slack * folded->rows / hub->rows : 0;
}

/* A loss goes back to those whose rents caused it. A gain goes to all by length, but to one that
 * implies the hub no more than it gave. */
static void scatter(const struct cutter *c, const struct web *web, struct hub *hubs,
                    int64_t *shares)
{
    const struct webs *w = c->webs;
    for (uint32_t i = web->first; i < web->end; i++) {
        double cost = (double)c->cost[i], from_below = 0, from_above = 0;
        union neighbours next = w->neighbours[i];
        if (i < web->first_folded) {
            hubs[i].slack = cost;
            shares[i] = c->cost[i] - c->rent[i];
            continue;
        }
        if (next.below != webs_never(w)) {
            const struct hub *hub = &hubs[next.below];
            from_below = hub->slack <= 0 ? part_by_length(hub, &hubs[i])
                                         : MAX(cost, 0) * hub->slack / MAX(hub->lack, hub->slack);
            shares[next.below] -= (int64_t)from_below;
        }
        if (next.above == webs_always(w)) {
            from_above = MIN(cost, 0);
        } else {
            from_above = MAX(MIN(part_by_length(&hubs[next.above], &hubs[i]), 0), MIN(cost, 0));
            shares[next.above] -= (int64_t)from_above;
        }
        hubs[i].slack = from_below + from_above;
        shares[i] = (int64_t)hubs[i].slack - c->rent[i];
    }
}

void share_gains(const struct cutter *cutter, int64_t *shares)
{
    const struct webs *w = cutter->webs;
    struct arena scratch = {};
    struct hub *hubs = arena_new(&scratch, struct hub, w->member_count + WEBS_EXTRA);
    for (const struct web *web = w->items; web < w->items + w->count; web++) {
        gather(cutter, web, hubs);
        scatter(cutter, web, hubs, shares);
    }
    arena_free(&scratch);
}
