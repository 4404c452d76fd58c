#include "strategies/optimum/shares.h"

/* Of a core member, and the leaves that it implies. */
struct hub {
    double gain; /* what it has to give */
    double lack; /* by how much their rents exceed their own gains */
    double rows;
};

/* A leaf that implies its neighbour gives it all that it has to spare. */
static void gather(const struct webs *w, const struct web *web, const int64_t *rent, int64_t *cost,
                   struct hub *hubs)
{
    for (uint32_t i = web->first_leaf; i < web->end; i++) {
        const struct member *leaf = &w->members[i];
        struct hub *hub = &hubs[leaf_neighbour(leaf) - web->first];
        int64_t lack = w->cost[i] + rent[i], given = leaf_is_implied(leaf) ? 0 : MAX(-lack, 0);
        cost[i] = w->cost[i] + given;
        cost[leaf_neighbour(leaf)] -= given;
        if (leaf_is_implied(leaf)) {
            hub->lack += (double)MAX(lack, 0);
            hub->rows += leaf->end_row - leaf->first_row;
        }
    }
    for (uint32_t i = web->first; i < web->first_leaf; i++)
        hubs[i - web->first].gain = (double)MAX(-cost[i] - rent[i], 0);
}

/* A hub's gain goes first to what its leaves lack, and the rest to them by length. */
static void scatter(const struct webs *w, const struct web *web, const int64_t *rent, int64_t *cost,
                    const struct hub *hubs)
{
    for (uint32_t i = web->first_leaf; i < web->end; i++) {
        const struct member *leaf = &w->members[i];
        const struct hub *hub = &hubs[leaf_neighbour(leaf) - web->first];
        if (!leaf_is_implied(leaf) || hub->rows == 0)
            continue;
        double lack = (double)MAX(cost[i] + rent[i], 0);
        double part = (leaf->end_row - leaf->first_row) / hub->rows;
        int64_t share = (int64_t)(hub->gain < hub->lack ? lack * hub->gain / hub->lack
                                                        : lack + (hub->gain - hub->lack) * part);
        cost[i] -= share;
        cost[leaf_neighbour(leaf)] += share;
    }
}

void share_gains(const struct webs *w, const struct flow *flow, const int64_t *rent, int64_t *cost)
{
    struct arena scratch = {0};
    struct hub *hubs = arena_raw(&scratch, struct hub, w->largest);
    for (const struct web *web = w->items; web < w->items + w->count; web++) {
        for (uint32_t i = web->first; i < web->first_leaf; i++) {
            cost[i] = w->cost[i] - flow->balance[i];
            hubs[i - web->first] = (struct hub){0};
        }
        gather(w, web, rent, cost, hubs);
        scatter(w, web, rent, cost, hubs);
    }
    arena_free(&scratch);
}

/* A web of two members is one stretch and its store, whose worth is exact. So is a leaf's own. */
void favour_shares(const struct webs *w, const bool *favoured, double factor, int64_t *cost)
{
    for (const struct web *web = w->items; web < w->items + w->count; web++)
        for (uint32_t i = web->first; web->end - web->first > 2 && i < web->end; i++) {
            int64_t own = i < web->first_leaf ? 0 : w->cost[i];
            if (favoured[i])
                cost[i] = own + (int64_t)(factor * (double)(cost[i] - own));
        }
}
