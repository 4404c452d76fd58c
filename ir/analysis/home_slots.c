/* In SSA two values interfere exactly where their live ranges overlap, if an unread result is taken
 * to live for a moment. So each class keeps its ranges, hashed by class and block, and a merge
 * tests and moves those of the smaller class. */
#include "ir/analysis/home_slots.h"

#include <stdlib.h>

/* Instruction i reads at 2i and writes at 2i + 1. `end` is exclusive. */
struct range {
    uint32_t start, end;
    block_id block;
    value_id owner; /* the class's root */
    uint32_t next_in_bucket;
};

/* A value at a phi. The second group of fields holds only in a class's root. */
struct member {
    uint32_t first_range, end_range; /* in the order of their blocks */
    value_id next;                   /* in a ring through the class */

    uint32_t range_count;
    block_id first_block, last_block;
    value_id rival; /* the last class that it was found to interfere with */
};

struct merger {
    const struct function *f;
    struct arena *arena;
    struct range *ranges;
    struct member *members;
    value_id *parent;
    uint32_t *buckets, bucket_shift;
};

/* Gives each value at a phi a run of the ranges, still empty, and returns how many there are. */
static uint32_t add_members(struct merger *m, const struct liveness *liveness, const bool *at_a_phi)
{
    const struct function *f = m->f;
    uint32_t *entries = arena_new(m->arena, uint32_t, f->value_count), total = 0;
    for (uint32_t at = 0; at < liveness->live_in.start[f->block_count]; at++)
        entries[liveness->live_in.items[at]]++;
    m->members = arena_raw(m->arena, struct member, f->value_count);
    for (value_id value = 0; value < f->value_count; value++) {
        if (!at_a_phi[value])
            continue;
        bool enters_own_block = is_phi(f, f->values[value].definition) && liveness->read[value];
        uint32_t count = entries[value] + !enters_own_block;
        m->members[value] = (struct member){total, total, value, count, NONE, 0, NONE};
        total += count;
    }
    return total;
}

static inline void open_range(struct merger *m, value_id value, block_id block, uint32_t start)
{
    struct member *member = &m->members[value];
    m->ranges[member->end_range++] = (struct range){start, start + 1, block, value, NONE};
    member->first_block = MIN(member->first_block, block);
    member->last_block = block;
}

static void find_ranges(struct merger *m, const struct liveness *liveness, const bool *at_a_phi)
{
    const struct function *f = m->f;
    for_each_block (block, f) {
        uint32_t start = 2 * f->blocks[block].first;
        for_each_id (value, live_in(liveness, block))
            if (at_a_phi[value])
                open_range(m, value, block, start);
        for_each_phi (phi, f, block)
            if (!liveness->read[phi_result(f, phi)])
                open_range(m, phi_result(f, phi), block, start);
        for_each_non_phi (i, f, block) {
            for_each_id (value, uses_of(f, i))
                if (at_a_phi[value])
                    m->ranges[m->members[value].end_range - 1].end = 2 * i + 1;
            for_each_result (value, f, i)
                if (at_a_phi[value])
                    open_range(m, value, block, 2 * i + 1);
        }
        for_each_id (value, live_out(liveness, block))
            if (at_a_phi[value])
                m->ranges[m->members[value].end_range - 1].end =
                    2 * f->blocks[block].terminator + 2;
    }
}

/* A class's buckets for blocks in a row lie in a row, which the cache likes. */
static uint32_t *bucket_of(const struct merger *m, value_id owner, block_id block)
{
    return &m->buckets[(owner * 0x9e3779b1U + (block << m->bucket_shift)) >> m->bucket_shift];
}

static void hash_range(struct merger *m, uint32_t id)
{
    struct range *range = &m->ranges[id];
    uint32_t *bucket = bucket_of(m, range->owner, range->block);
    range->next_in_bucket = *bucket;
    *bucket = id;
}

static bool meets_class(const struct merger *m, const struct member *member, value_id root)
{
    const struct range *ranges = m->ranges;
    if (ranges[member->first_range].block > m->members[root].last_block ||
        ranges[member->end_range - 1].block < m->members[root].first_block)
        return false;
    for (uint32_t a = member->first_range; a < member->end_range; a++)
        for (uint32_t b = *bucket_of(m, root, ranges[a].block); b != NONE;
             b = ranges[b].next_in_bucket)
            if (ranges[b].owner == root && ranges[a].start < ranges[b].end &&
                ranges[b].start < ranges[a].end)
                return true;
    return false;
}

static bool interfere(const struct merger *m, value_id small, value_id large)
{
    value_id value = small;
    do {
        if (meets_class(m, &m->members[value], large))
            return true;
        value = m->members[value].next;
    } while (value != small);
    return false;
}

static void hand_over(struct merger *m, const struct member *member, value_id root)
{
    for (uint32_t id = member->first_range; id < member->end_range; id++) {
        struct range *range = &m->ranges[id];
        uint32_t *link = bucket_of(m, range->owner, range->block);
        while (*link != id)
            link = &m->ranges[*link].next_in_bucket;
        *link = range->next_in_bucket;
        range->owner = root;
        hash_range(m, id);
    }
}

static void try_merge(struct merger *m, value_id a, value_id b)
{
    a = union_find_root(m->parent, a);
    b = union_find_root(m->parent, b);
    value_id small = m->members[a].range_count < m->members[b].range_count ? a : b;
    value_id large = small == a ? b : a, value = small;
    struct member *from = &m->members[small], *to = &m->members[large];
    if (a == b || from->rival == large)
        return;
    if (interfere(m, small, large)) {
        from->rival = large;
        return;
    }
    do {
        hand_over(m, &m->members[value], large);
        value = m->members[value].next;
    } while (value != small);
    value_id next = to->next;
    to->next = from->next;
    from->next = next;
    to->range_count += from->range_count;
    to->first_block = MIN(to->first_block, from->first_block);
    to->last_block = MAX(to->last_block, from->last_block);
    m->parent[small] = large;
}

struct heat {
    double frequency;
    block_id block;
};

static int hotter_first(const void *left, const void *right)
{
    const struct heat *a = left, *b = right;
    return (a->frequency < b->frequency) - (a->frequency > b->frequency);
}

/* For each block that leads to a phi, how many distinct frequencies of such blocks are higher. */
static uint32_t *rank_by_heat(struct arena *arena, const struct function *f)
{
    struct heat *heats = arena_raw(arena, struct heat, f->block_count);
    uint32_t count = 0, *rank = arena_raw(arena, uint32_t, f->block_count);
    for_each_block (block, f)
        if (is_phi(f, f->blocks[block].first))
            for_each_id (from, predecessors_of(f, block))
                heats[count++] = (struct heat){f->blocks[from].frequency, from};
    qsort(heats, count, sizeof *heats, hotter_first);
    for (uint32_t at = 0, higher = 0; at < count; at++) {
        higher += at && heats[at].frequency != heats[at - 1].frequency;
        rank[heats[at].block] = higher;
    }
    return rank;
}

static void merge_classes(struct merger *m, const struct liveness *liveness)
{
    const struct function *f = m->f;
    struct arena *arena = m->arena;
    const uint32_t *rank = rank_by_heat(arena, f);
    bool *at_a_phi = arena_new(arena, bool, f->value_count);
    id_array results = {}, operands = {}, ranks = {};
    for_each_block (block, f) {
        for_each_phi (phi, f, block) {
            struct operands pairs = operands_of(f, phi);
            for (uint32_t at = 0; at < pairs.count; at += 2) {
                at_a_phi[phi_result(f, phi)] = at_a_phi[pairs.items[at + 1].id] = true;
                array_push(arena, &results, phi_result(f, phi));
                array_push(arena, &operands, pairs.items[at + 1].id);
                array_push(arena, &ranks, rank[pairs.items[at].id]);
            }
        }
    }
    if (!results.count)
        return;

    uint32_t range_count = add_members(m, liveness, at_a_phi);
    m->ranges = arena_raw(arena, struct range, range_count);
    find_ranges(m, liveness, at_a_phi);
    m->bucket_shift = (uint32_t)__builtin_clz(range_count);
    m->buckets = arena_ids(arena, (size_t)1 << (32 - m->bucket_shift));
    for (uint32_t id = 0; id < range_count; id++)
        hash_range(m, id);
    const uint32_t *in_order =
        id_lists_group(arena, f->block_count, ranks.items, nullptr, ranks.count).items;
    for (uint32_t at = 0; at < results.count; at++)
        try_merge(m, results.items[in_order[at]], operands.items[in_order[at]]);
}

const uint32_t *find_home_slots(struct arena *arena, const struct function *f,
                                const struct liveness *liveness)
{
    struct arena scratch = {};
    struct merger m = {
        .f = f, .arena = &scratch, .parent = arena_raw(&scratch, value_id, f->value_count)};
    for (value_id value = 0; value < f->value_count; value++)
        m.parent[value] = value;
    merge_classes(&m, liveness);
    uint32_t *slot = arena_ids(arena, f->value_count);
    for (value_id value = 0; value < f->value_count; value++) {
        value_id root = union_find_root(m.parent, value);
        slot[value] = slot[root] = MIN(slot[root], value);
    }
    arena_free(&scratch);
    return slot;
}
