#include "strategies/optimum/merge.h"

#include <string.h>

/* The forest holds the members and, after them, the rows. */
struct incumbent incumbent_new(struct arena *arena, const struct webs *w)
{
    uint32_t rows = w->model->rows.count;
    struct incumbent best = {
        .webs = w,
        .chosen = arena_new(arena, bool, w->member_count),
        .cost = w->constant,
        .over = arena_raw(arena, int32_t, rows + 1),
        .change = arena_raw(arena, int32_t, 2 * (rows + 1)),
        .differing = arena_raw(arena, uint32_t, w->member_count),
        .parent = arena_raw(arena, uint32_t, w->member_count + rows),
        .contested_before = arena_raw(arena, uint32_t, rows + 1),
        .run_of = arena_raw(arena, uint32_t, rows + 1),
        .difference = arena_raw(arena, int64_t, w->member_count + rows),
    };
    webs_overload(w, best.chosen, best.over);
    return best;
}

static void add_to_rows(int32_t *change, const struct member *member, int32_t sign)
{
    change[member->first_row] += sign * (int32_t)member->width;
    change[member->end_row] -= sign * (int32_t)member->width;
}

static void unite(struct incumbent *best, uint32_t a, uint32_t b)
{
    a = union_find_root(best->parent, a);
    b = union_find_root(best->parent, b);
    if (a == b)
        return;
    best->parent[a] = b;
    best->difference[b] = MIN(best->difference[a] + best->difference[b], 2 * FORBIDDEN);
}

/* `i` differs, and has an implication with `linked`. One that `other` breaks bars the group. */
static void follow(struct incumbent *best, const bool *other, uint32_t i, uint32_t linked,
                   bool is_implied)
{
    if (other[i] != other[linked] && other[linked] == is_implied)
        best->difference[union_find_root(best->parent, i)] = FORBIDDEN;
    if (linked < i && other[linked] != best->chosen[linked])
        unite(best, i, linked);
}

/* `from` implies `to`, and one of them is folded into the other. */
static void follow_fold(struct incumbent *best, const bool *other, uint32_t from, uint32_t to)
{
    if (MAX(from, to) >= best->webs->member_count)
        return;
    if (other[from] != best->chosen[from])
        follow(best, other, from, to, false);
    if (other[to] != best->chosen[to])
        follow(best, other, to, from, true);
}

/* Makes each differing member a group, joined to those that it has implications with. */
static uint32_t group_members(struct incumbent *best, const bool *other)
{
    const struct webs *w = best->webs;
    uint32_t count = 0;
    for (const struct web *web = w->items; web < w->items + w->count; web++) {
        if (memcmp(other + web->first, best->chosen + web->first, web->end - web->first) == 0)
            continue;
        for (uint32_t i = web->first; i < web->end; i++) {
            union neighbours next = w->neighbours[i];
            if (other[i] != best->chosen[i]) {
                best->differing[count++] = best->parent[i] = i;
                best->difference[i] = other[i] ? w->dearest[i] : -w->dearest[i];
            }
            if (i >= web->first_folded) {
                follow_fold(best, other, next.below, i);
                follow_fold(best, other, i, next.above);
            } else if (other[i] != best->chosen[i]) {
                for (uint32_t l = next.first_link; l < next.end_link; l++)
                    follow(best, other, i, w->links[l].other, w->links[l].arc & 1);
            }
        }
    }
    return count;
}

/* Numbers the contested rows. One that `other` overfills by itself bars its group. */
static void find_contested(struct incumbent *best, const bool *other, uint32_t count)
{
    const struct webs *w = best->webs;
    uint32_t rows = w->model->rows.count, contested = 0;
    int32_t *gained = best->change, *lost = best->change + rows + 1;
    memset(best->change, 0, sizeof *best->change * 2 * (rows + 1));
    for (uint32_t d = 0; d < count; d++)
        add_to_rows(other[best->differing[d]] ? gained : lost, &w->members[best->differing[d]], 1);
    int32_t gain = 0, loss = 0;
    for (uint32_t row = 0; row < rows; row++) {
        gain += gained[row];
        loss += lost[row];
        best->contested_before[row] = contested;
        if (best->over[row] + gain <= 0)
            continue;
        uint32_t id = w->member_count + contested;
        best->parent[id] = id;
        best->difference[id] = best->over[row] + gain - loss > 0 ? FORBIDDEN : 0;
        best->run_of[contested] = contested;
        contested++;
    }
    best->contested_before[rows] = contested;
}

/* `run_of` leads from a contested row to the last of the neighbours already joined to it. */
static void join_rows(struct incumbent *best, uint32_t i)
{
    const struct webs *w = best->webs;
    uint32_t first = best->contested_before[w->members[i].first_row];
    uint32_t end = best->contested_before[w->members[i].end_row];
    if (first == end)
        return;
    unite(best, i, w->member_count + first);
    for (uint32_t row = first; (row = union_find_root(best->run_of, row)) + 1 < end;) {
        best->run_of[row] = row + 1;
        unite(best, w->member_count + row + 1, i);
    }
}

void incumbent_merge(struct incumbent *best, const bool *other)
{
    const struct webs *w = best->webs;
    uint32_t count = group_members(best, other), rows = w->model->rows.count;
    find_contested(best, other, count);
    for (uint32_t d = 0; d < count; d++)
        join_rows(best, best->differing[d]);
    memset(best->change, 0, sizeof *best->change * (rows + 1));
    for (uint32_t d = 0; d < count; d++) {
        uint32_t i = best->differing[d];
        if (best->difference[union_find_root(best->parent, i)] > 0)
            continue;
        best->chosen[i] = other[i];
        best->cost += other[i] ? w->dearest[i] : -w->dearest[i];
        add_to_rows(best->change, &w->members[i], other[i] ? 1 : -1);
    }
    int32_t change = 0;
    for (uint32_t row = 0; row < rows; row++)
        best->over[row] += change += best->change[row];
}

void incumbent_replace(struct incumbent *best, const bool *other)
{
    const struct webs *w = best->webs;
    int64_t cost = w->constant;
    for (uint32_t i = 0; i < w->member_count; i++)
        cost += other[i] ? w->dearest[i] : 0;
    if (cost > best->cost)
        return;
    best->cost = cost;
    memcpy(best->chosen, other, w->member_count);
    webs_overload(w, other, best->over);
}
