#include "strategies/optimum/market.h"

#include <math.h>
#include <string.h>

/* Rows are summed four at a time, in lanes that are the same on every machine. */
enum { LANES = 4 };
typedef float lanes __attribute__((vector_size(4 * LANES), aligned(4), may_alias));
typedef int32_t lane_mask __attribute__((vector_size(4 * LANES)));

static const lane_mask FIRST_LANES[LANES] = {{0}, {-1}, {-1, -1}, {-1, -1, -1}};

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
    lanes sum = {0};
    for (; row + LANES <= member->end_row; row += LANES)
        sum += marginal_prices(m, row, extra);
    sum += keep(marginal_prices(m, row, extra), FIRST_LANES[member->end_row - row]);
    float total = width * ((sum[0] + sum[2]) + (sum[1] + sum[3]));
    return (int64_t)MIN(total, (float)(FORBIDDEN / 2));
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

static void take_cut(struct market *m, const struct web *web)
{
    for (uint32_t i = web->first; i < web->end; i++)
        if (m->chosen[i] != m->cutter.chosen[i])
            flip(m, i);
}

static void respond(struct market *m, const struct web *web)
{
    const struct webs *w = m->webs;
    for (uint32_t i = web->first; i < web->end; i++) {
        const struct member *member = &w->members[i];
        m->cutter.cost[i] = w->dearest[i] - 1;
        if (member->first_row < member->end_row)
            m->cutter.cost[i] += rent(m, member, m->chosen[i]);
    }
    cut_web(&m->cutter, &m->soft_flow, web);
    take_cut(m, web);
}

void market_sweep(struct market *m, float step)
{
    const struct webs *w = m->webs;
    uint32_t rows = w->model->rows.count;
    float a = 1, b = 10, c = 0.7f, d = 0.2f;
    for (uint32_t row = 0; row < rows; row++)
        m->stiffness[row] = step * (a * m->scale[row] + b * m->price[row]);
    for (uint32_t web = 0; web < w->count; web++)
        respond(m, &w->items[web]);
    for (uint32_t row = 0; row < rows; row++) {
        float price = m->price[row] + c * m->stiffness[row] * m->over[row];
        m->price[row] = MIN(MAX(price, 0), (float)FORBIDDEN);
        m->mean_price[row] += d * (m->price[row] - m->mean_price[row]);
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

/* Where the web's members overfill a row together, some that have just come in are forbidden. */
static void settle_web(struct market *m, const struct web *web, int64_t *cost)
{
    const struct webs *w = m->webs;
    for (uint32_t i = web->first; i < web->end; i++) {
        float most = m->chosen[i] ? 0 : -(float)w->members[i].width;
        cost[i - web->first] = is_within(m, &w->members[i], most) ? w->dearest[i] - 1 : FORBIDDEN;
    }
    for (bool fits = false; !fits;) {
        memcpy(m->cutter.cost + web->first, cost, sizeof *cost * (web->end - web->first));
        cut_web(&m->cutter, &m->hard_flow, web);
        for (uint32_t i = web->first; i < web->end; i++)
            if (m->chosen[i] && !m->cutter.chosen[i])
                flip(m, i);
        fits = true;
        for (uint32_t i = web->first; i < web->end; i++) {
            if (m->chosen[i] || !m->cutter.chosen[i])
                continue;
            if (is_within(m, &w->members[i], -(float)w->members[i].width)) {
                flip(m, i);
            } else {
                cost[i - web->first] = FORBIDDEN;
                fits = false;
            }
        }
    }
}

void market_settle(struct market *m)
{
    struct arena scratch = {0};
    int64_t *cost = arena_raw(&scratch, int64_t, m->webs->largest);
    for (uint32_t web = 0; web < m->webs->count; web++)
        settle_web(m, &m->webs->items[web], cost);
    arena_free(&scratch);
}

void market_adopt(struct market *m, const bool *chosen)
{
    for (uint32_t i = 0; i < m->webs->member_count; i++)
        if (m->chosen[i] != chosen[i])
            flip(m, i);
}

struct market market_new(struct arena *arena, const struct webs *w)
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
        .mean_price = arena_new(arena, double, rows),
        .overfull_before = arena_new(arena, uint32_t, rows + 1),
    };
    for (uint32_t row = 0; row < rows; row++) {
        m.over[row] = (float)-model->rows.items[row].capacity;
        double frequency = model->function->blocks[model->rows.items[row].block].frequency;
        m.scale[row] = (float)MIN(0.1 * sqrt(MAX(frequency, 1e-6)) / w->unit, (double)FORBIDDEN);
    }
    return m;
}
