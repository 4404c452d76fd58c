#include "strategies/optimum/market.h"

#include <math.h>
#include <string.h>

/* Fitted, like the steps in pricing.c; docs/strategies/priced.md says to what. */
constexpr float FIRST_SCALE = 0.1f;
constexpr float STIFFNESS_PER_PRICE = 8;
constexpr float MEAN_STEP = 0.3f;

/* Rows are summed four at a time, in lanes that are the same on every machine. */
constexpr int LANES = 4;
typedef float lanes [[gnu::vector_size(4 * LANES), gnu::aligned(4), gnu::may_alias]];
typedef int32_t lane_mask [[gnu::vector_size(4 * LANES)]];

static const lane_mask FIRST_LANES[LANES] = {{}, {-1}, {-1, -1}, {-1, -1, -1}};

static lanes lanes_at(const float *rows, uint32_t row)
{
    return *(const lanes *)(rows + row);
}

static lanes keep(lanes values, lane_mask mask)
{
    return (lanes)((lane_mask)values & mask);
}

static lanes marginal_prices(const struct market *m, uint32_t row, float extra)
{
    lanes price =
        lanes_at(m->price, row) + lanes_at(m->stiffness, row) * (lanes_at(m->over, row) + extra);
    return keep(price, price > 0);
}

/* What the member's rows charge for it, taken at half its width above the others' load. */
static int64_t rent(const struct market *m, const struct member *member, bool chosen)
{
    float width = (float)member->width, extra = chosen ? -width / 2 : width / 2;
    uint32_t row = member->first_row;
    lanes sum = {};
    for (; row + LANES <= member->end_row; row += LANES)
        sum += marginal_prices(m, row, extra);
    sum += keep(marginal_prices(m, row, extra), FIRST_LANES[member->end_row - row]);
    float total = width * ((sum[0] + sum[2]) + (sum[1] + sum[3]));
    return (int64_t)MIN(total, (float)FORBIDDEN / 2);
}

static void flip(struct market *m, uint32_t i)
{
    const struct member *member = &m->webs->members[i];
    m->chosen[i] = !m->chosen[i];
    float width = m->chosen[i] ? (float)member->width : -(float)member->width;
    uint32_t row = member->first_row;
    for (; row + LANES <= member->end_row; row += LANES)
        *(lanes *)(m->over + row) += width;
    for (; row < member->end_row; row++)
        m->over[row] += width;
}

/* The unit off breaks ties towards fewer edits. */
static int64_t cost_now(const struct market *m, uint32_t i)
{
    const struct member *member = &m->webs->members[i];
    int64_t cost = m->webs->dearest[i] - 1;
    return member->first_row == member->end_row ? cost : cost + rent(m, member, m->chosen[i]);
}

/* A cut does not see that the strands of one web compete for the same rows, so it would move them
 * all at once, too far. They move in turn, each only if the earlier ones have not spoilt its gain.
 */
static void move_strands(struct market *m, const struct web *web)
{
    memset(m->first_change, 0xff, sizeof *m->first_change * web->strands);
    for (uint32_t i = web->first; i < web->end; i++)
        if (m->chosen[i] != m->cutter.chosen[i]) {
            m->next_change[i] = m->first_change[m->webs->strand[i]];
            m->first_change[m->webs->strand[i]] = i;
        }
    for (uint32_t strand = 0; strand < web->strands; strand++) {
        double before = 0, now = 0;
        for (uint32_t i = m->first_change[strand]; i != NONE; i = m->next_change[i]) {
            before += (double)(m->chosen[i] ? -m->asked[i] : m->asked[i]);
            now += (double)(m->chosen[i] ? -cost_now(m, i) : cost_now(m, i));
        }
        for (uint32_t i = m->first_change[strand]; now <= MAX(before, 0) && i != NONE;
             i = m->next_change[i])
            flip(m, i);
    }
}

static void respond(struct market *m, const struct web *web)
{
    for (uint32_t i = web->first; i < web->end; i++)
        m->cutter.cost[i] = m->asked[i] = cost_now(m, i);
    cut_web(&m->cutter, &m->soft_flow, web);
    if (web->strands > 1) {
        move_strands(m, web);
        return;
    }
    for (uint32_t i = web->first; i < web->end; i++)
        if (m->chosen[i] != m->cutter.chosen[i])
            flip(m, i);
}

void market_sweep(struct market *m, float step)
{
    const struct webs *w = m->webs;
    for (uint32_t row = 0; row < w->model->rows.count; row++)
        m->stiffness[row] = step * (m->scale[row] + STIFFNESS_PER_PRICE * m->price[row]);
    for (uint32_t web = 0; web < w->count; web++)
        respond(m, &w->items[web]);
}

void market_move_prices(struct market *m)
{
    for (uint32_t row = 0; row < m->webs->model->rows.count; row++) {
        float price = m->price[row] + m->stiffness[row] * m->over[row];
        m->price[row] = MIN(MAX(price, 0), (float)FORBIDDEN);
        m->mean_price[row] += MEAN_STEP * (m->price[row] - m->mean_price[row]);
    }
}

void market_meet_prices(struct market *m, const double *prices)
{
    for (uint32_t row = 0; row < m->webs->model->rows.count; row++) {
        m->price[row] = (m->price[row] + (float)prices[row]) / 2;
        m->mean_price[row] = (m->mean_price[row] + prices[row]) / 2;
    }
}

static bool holds_overfull_row(const struct market *m, const struct web *web)
{
    for (uint32_t i = web->first; i < web->end; i++) {
        const struct member *member = &m->webs->members[i];
        if (m->chosen[i] &&
            m->overfull_before[member->first_row] != m->overfull_before[member->end_row])
            return true;
    }
    return false;
}

bool market_repair(struct market *m)
{
    const struct webs *w = m->webs;
    uint32_t rows = w->model->rows.count;
    for (uint32_t row = 0; row < rows; row++) {
        m->stiffness[row] *= m->over[row] > 0 ? 2 : 1;
        m->overfull_before[row + 1] = m->overfull_before[row] + (m->over[row] > 0);
    }
    for (uint32_t web = 0; m->overfull_before[rows] && web < w->count; web++)
        if (holds_overfull_row(m, &w->items[web]))
            respond(m, &w->items[web]);
    return m->overfull_before[rows] > 0;
}

/* Whether none of the member's rows is more than `most` over. */
static bool is_within(const struct market *m, const struct member *member, float most)
{
    for (uint32_t row = member->first_row; row < member->end_row; row++)
        if (m->over[row] > most)
            return false;
    return true;
}

static bool has_room(const struct market *m, uint32_t i)
{
    return is_within(m, &m->webs->members[i], -(float)m->webs->members[i].width);
}

/* Where the web's members overfill a row together, those that come last are forbidden. */
static void settle_web(struct market *m, const struct web *web)
{
    const struct webs *w = m->webs;
    for (uint32_t i = web->first; i < web->end; i++) {
        if (m->chosen[i] && !is_within(m, &w->members[i], 0))
            flip(m, i);
        m->asked[i] = m->chosen[i] || has_room(m, i) ? w->dearest[i] - 1 : FORBIDDEN;
    }
    for (bool fits = false; !fits;) {
        for (uint32_t i = web->first; i < web->end; i++)
            m->cutter.cost[i] = m->asked[i];
        cut_web(&m->cutter, &m->hard_flow, web);
        for (uint32_t i = web->first; i < web->end; i++)
            if (m->chosen[i] && !m->cutter.chosen[i])
                flip(m, i);
        fits = true;
        for (uint32_t i = web->first; i < web->end; i++) {
            if (m->chosen[i] || !m->cutter.chosen[i])
                continue;
            if (has_room(m, i)) {
                flip(m, i);
            } else {
                m->asked[i] = FORBIDDEN;
                fits = false;
            }
        }
    }
}

void market_settle(struct market *m)
{
    for (uint32_t web = 0; web < m->webs->count; web++)
        settle_web(m, &m->webs->items[web]);
}

void market_adopt(struct market *m, const bool *chosen)
{
    for (uint32_t i = 0; i < m->webs->member_count; i++)
        if (m->chosen[i] != chosen[i])
            flip(m, i);
}

struct market market_new(struct arena *arena, const struct webs *w, double load_price,
                         double mean_edit)
{
    const struct model *model = w->model;
    uint32_t rows = model->rows.count;
    struct market m = {
        .webs = w,
        .cutter = cutter_new(arena, w),
        .soft_flow = flow_new(arena, w),
        .hard_flow = flow_new(arena, w),
        .chosen = arena_new(arena, bool, w->member_count),
        .price = arena_new(arena, float, rows + LANES),
        .stiffness = arena_new(arena, float, rows + LANES),
        .over = arena_new(arena, float, rows + LANES),
        .scale = arena_new(arena, float, rows),
        .asked = arena_raw(arena, int64_t, w->member_count),
        .first_change = arena_raw(arena, uint32_t, w->largest),
        .next_change = arena_raw(arena, uint32_t, w->member_count),
        .mean_price = arena_new(arena, double, rows),
        .overfull_before = arena_new(arena, uint32_t, rows + 1),
    };
    for (uint32_t row = 0; row < rows; row++) {
        m.over[row] = (float)-model->rows.items[row].capacity;
        double frequency = model->function->blocks[model->rows.items[row].block].frequency;
        double reload = fmax(frequency * load_price, 1e-3 * mean_edit);
        m.scale[row] = (float)fmin(FIRST_SCALE * sqrt(reload * mean_edit) / w->unit, 0x1p56);
    }
    return m;
}
