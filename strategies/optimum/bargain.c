#include "strategies/optimum/bargain.h"

#include "strategies/optimum/shares.h"

#include <string.h>

/* Fitted, like the steps in market.c. A stake is the member's rent and so many times its rows'
 * scale. */
constexpr double FIRST_URGENCY = 0.05;
constexpr double URGENCY_GROWTH = 1.25;
constexpr double WORTH_STEP = 2;
constexpr double STAKE_PER_SCALE = 2;

/* A packing gives up after this much work for each member. */
constexpr int VISITS_PER_PACKING = 100;

struct bargain bargain_new(struct arena *arena, struct market *market, struct flow *flow)
{
    const struct webs *w = market->webs;
    return (struct bargain){
        .market = market,
        .flow = flow,
        .packer = packer_new(arena, w),
        .packed = arena_raw(arena, bool, w->member_count),
        .prices = arena_raw(arena, double, w->model->rows.count),
        .offer = arena_raw(arena, int64_t, w->member_count),
        .worth = arena_new(arena, double, w->member_count),
        .stake = arena_new(arena, double, w->member_count),
    };
}

static void pack_offers(struct bargain *b)
{
    uint64_t most_work = (uint64_t)VISITS_PER_PACKING * b->market->webs->member_count;
    b->market->cutter.work += pack(b->packer, b->offer, b->packed, b->prices, most_work);
}

void bargain_pack(struct bargain *b, const bool *chosen)
{
    const struct webs *w = b->market->webs;
    memcpy(b->packed, chosen, w->member_count);
    memcpy(b->prices, b->market->mean_price, sizeof(double) * w->model->rows.count);
    share_gains(&b->market->cutter, b->offer);
    pack_offers(b);
}

/* A web of two members is one stretch and its store. Its worth is exact, so nothing is at stake. */
void bargain_open(struct bargain *b)
{
    const struct market *m = b->market;
    const struct webs *w = m->webs;
    share_gains(&m->cutter, b->offer);
    for (const struct web *web = w->items; web < w->items + w->count; web++)
        for (uint32_t i = web->first; i < web->end; i++) {
            const struct member *member = &w->members[i];
            if (member->first_row == member->end_row)
                continue;
            b->worth[i] = (double)-b->offer[i];
            if (web->end - web->first > 2)
                b->stake[i] = (double)m->cutter.rent[i] +
                              STAKE_PER_SCALE * m->scale[member->first_row] * member->width;
        }
    b->urgency = FIRST_URGENCY;
}

/* What it adds to the cost of choosing the member that the other side has or has not. */
static double penalty(const struct bargain *b, uint32_t i, bool other_side)
{
    return b->urgency * b->stake[i] * (other_side ? -1 : 1);
}

static int64_t to_units(double cost)
{
    return (int64_t)MIN(MAX(cost, (double)-FORBIDDEN), (double)FORBIDDEN);
}

bool bargain_step(struct bargain *b)
{
    struct cutter *cutter = &b->market->cutter;
    uint32_t count = cutter->webs->member_count;
    for (uint32_t i = 0; i < count; i++)
        cutter->rent[i] = to_units(MAX(b->worth[i] + penalty(b, i, b->packed[i]), 0));
    cut_at_rents(cutter, b->flow);
    bool differs = false;
    for (uint32_t i = 0; i < count; i++) {
        bool cut = cutter->chosen[i], at_stake = b->stake[i] > 0;
        differs |= at_stake & (cut != b->packed[i]);
        b->worth[i] += WORTH_STEP * b->urgency * b->stake[i] * (cut - b->packed[i]);
        b->offer[i] = to_units(penalty(b, i, cut) - b->worth[i]);
        b->packed[i] = at_stake || b->worth[i] == 0 ? cut : b->packed[i];
    }
    pack_offers(b);
    b->urgency *= URGENCY_GROWTH;
    return differs;
}
