#include "strategies/optimum/program.h"

#include <string.h>

struct writer {
    struct arena *arena;
    const struct model *model;
    const uint8_t *fixings;
    struct program program;
};

/* Something that takes `width` at the places from `first` up to `end`. */
struct interval {
    node_id node;
    uint32_t width, first, end;
};

typedef ARRAY(struct interval) intervals;

static enum fixing fixing_of(const struct writer *w, node_id node)
{
    return node == ALWAYS ? FIXED_AT_1 : w->fixings ? (enum fixing)w->fixings[node] : UNFIXED;
}

static uint32_t add_column(struct writer *w, double cost, double most, bool integer)
{
    array_push(w->arena, &w->program.columns, (struct column){cost, most, integer});
    return w->program.columns.count - 1;
}

static uint32_t add_constraint(struct writer *w, double right, bool equality)
{
    array_push(w->arena, &w->program.constraints, (struct constraint){right, equality});
    return w->program.constraints.count - 1;
}

static void add_entry(struct writer *w, uint32_t constraint, uint32_t column, double factor)
{
    array_push(w->arena, &w->program.entries, (struct entry){constraint, column, factor});
}

static void add_node(struct writer *w, uint32_t constraint, node_id node, double factor)
{
    if (fixing_of(w, node) == UNFIXED)
        add_entry(w, constraint, w->program.node_column[node], factor);
    else if (fixing_of(w, node) == FIXED_AT_1)
        w->program.constraints.items[constraint].right -= factor;
}

static void add_nodes(struct writer *w)
{
    const struct model *m = w->model;
    for (node_id node = 0; node < m->nodes.count; node++) {
        if (fixing_of(w, node) == UNFIXED)
            w->program.node_column[node] = add_column(w, m->nodes.items[node].cost, 1, true);
        else if (fixing_of(w, node) == FIXED_AT_1)
            w->program.constant += m->nodes.items[node].cost;
    }
    for (uint32_t i = 0; i < m->implications.count; i++) {
        struct implication arc = m->implications.items[i];
        if (fixing_of(w, arc.from) != UNFIXED || fixing_of(w, arc.to) != UNFIXED)
            continue;
        uint32_t constraint = add_constraint(w, 0, false);
        add_node(w, constraint, arc.from, 1);
        add_node(w, constraint, arc.to, -1);
    }
}

/* Of one place: the widths of the unfixed intervals that start and that end there, and the
 * registers that the fixed ones leave. */
struct place {
    int64_t started, ended, capacity;
};

/* Adds the intervals to places whose capacities are set. There is one more place than `count`. */
static void survey(const struct writer *w, const intervals *list, struct place *places,
                   uint32_t count)
{
    int64_t *taken = arena_new(w->arena, int64_t, count + 1), load = 0;
    for (const struct interval *i = list->items; i < list->items + list->count; i++) {
        if (fixing_of(w, i->node) == UNFIXED) {
            places[i->first].started += i->width;
            places[i->end].ended += i->width;
        } else if (fixing_of(w, i->node) == FIXED_AT_1) {
            taken[i->first] += i->width;
            taken[i->end] -= i->width;
        }
    }
    for (uint32_t at = 0; at < count; at++)
        places[at].capacity -= load += taken[at];
}

/* Writes the `kept` places, in rising order, and gives each one's column in `free_column`. */
static void add_chain(struct writer *w, const intervals *list, const struct place *places,
                      uint32_t count, const id_array *kept, uint32_t *free_column)
{
    uint32_t *rank = arena_raw(w->arena, uint32_t, count + 1);
    for (uint32_t at = 0, passed = 0; at <= count; at++) {
        rank[at] = passed;
        passed += passed < kept->count && kept->items[passed] == at;
    }
    /* A place is written as a difference only if some interval joins it to the one before. */
    int32_t *joined = arena_new(w->arena, int32_t, kept->count + 1);
    for (const struct interval *i = list->items; i < list->items + list->count; i++)
        if (fixing_of(w, i->node) == UNFIXED && rank[i->first] < rank[i->end]) {
            joined[rank[i->first] + 1]++;
            joined[rank[i->end]]--;
        }
    uint32_t first = w->program.constraints.count;
    for (uint32_t r = 0; r < kept->count; r++) {
        uint32_t at = kept->items[r];
        joined[r + 1] += joined[r];
        int64_t change =
            places[at].capacity - (joined[r] ? places[kept->items[r - 1]].capacity : 0);
        free_column[at] = add_column(w, 0, (double)places[at].capacity, true);
        add_entry(w, add_constraint(w, (double)change, true), free_column[at], 1);
        if (joined[r])
            add_entry(w, first + r, free_column[kept->items[r - 1]], -1);
    }
    for (const struct interval *i = list->items; i < list->items + list->count; i++) {
        if (fixing_of(w, i->node) != UNFIXED || rank[i->first] == rank[i->end])
            continue;
        add_node(w, first + rank[i->first], i->node, i->width);
        if (joined[rank[i->end]])
            add_node(w, first + rank[i->end], i->node, -(double)i->width);
    }
}

/* Fixings make more rows slack, or implied by a neighbour. */
static id_array binding_rows(const struct writer *w, const struct place *places, uint32_t count)
{
    id_array kept = {};
    int64_t load = 0, started = 0, ended = 0; /* the last two since the last row kept */
    for (uint32_t row = 0; row < count; row++) {
        load += places[row].started - places[row].ended;
        started += places[row].started;
        ended += places[row].ended;
        int64_t capacity = places[row].capacity;
        if (load <= capacity ||
            (kept.count && places[array_last(&kept)].capacity + started <= capacity))
            continue;
        if (kept.count && capacity + ended <= places[array_last(&kept)].capacity)
            kept.count--;
        array_push(w->arena, &kept, row);
        started = ended = 0;
    }
    return kept;
}

static void add_pressure(struct writer *w)
{
    const struct model *m = w->model;
    intervals list = {};
    array_reserve(w->arena, &list, m->nodes.count);
    for (node_id id = 0; id < m->nodes.count; id++) {
        const struct node *node = &m->nodes.items[id];
        if (node->first_row < node->end_row)
            array_push(w->arena, &list,
                       (struct interval){id, node->width, node->first_row, node->end_row});
    }
    struct place *places = arena_new(w->arena, struct place, m->rows.count + 1);
    for (uint32_t row = 0; row < m->rows.count; row++)
        places[row].capacity = m->rows.items[row].capacity;
    survey(w, &list, places, m->rows.count);
    id_array kept = binding_rows(w, places, m->rows.count);
    add_chain(w, &list, places, m->rows.count, &kept, w->program.free_column);
}

/* The columns of the free registers in each gap of the room's block. */
static struct ids add_gaps(struct writer *w, const struct room *room)
{
    const struct block *block = &w->model->function->blocks[room->block];
    uint32_t first = block->first_non_phi, count = block->terminator - first + 1;
    intervals list = {};
    for (uint32_t i = room->first_span; i < room->end_span; i++) {
        const struct span *span = &w->model->spans.items[i];
        array_push(w->arena, &list,
                   (struct interval){span->node, span->width, span->first_gap - first,
                                     span->last_gap + 1 - first});
    }
    struct place *places = arena_new(w->arena, struct place, count + 1);
    id_array all = {};
    for (uint32_t gap = 0; gap < count; gap++) {
        places[gap].capacity = w->model->regs;
        array_push(w->arena, &all, gap);
    }
    survey(w, &list, places, count);
    uint32_t *free_column = arena_raw(w->arena, uint32_t, count);
    add_chain(w, &list, places, count, &all, free_column);
    return (struct ids){free_column, count};
}

/* A column that is 0 unless one of the gaps has `width` free registers. */
static uint32_t add_has_room(struct writer *w, struct ids gaps, uint32_t width)
{
    uint32_t has_room = add_column(w, 0, 1, false), some = add_constraint(w, 0, false);
    add_entry(w, some, has_room, 1);
    for_each_id (free_column, gaps) {
        uint32_t here = add_column(w, 0, 1, true), fits = add_constraint(w, 0, false);
        add_entry(w, some, here, -1);
        add_entry(w, fits, here, width);
        add_entry(w, fits, free_column, -1);
    }
    return has_room;
}

/* A node may be named twice, and a solver takes each entry once. */
static void add_difference(struct writer *w, uint32_t constraint, const struct surcharge *surcharge,
                           int32_t *factor)
{
    struct ids plus = {surcharge->plus, surcharge->plus[1] == NONE ? 1 : 2};
    struct ids minus = {w->model->subtrahends.items + surcharge->first_minus,
                        surcharge->end_minus - surcharge->first_minus};
    for_each_id (node, plus)
        factor[node]++;
    for_each_id (node, minus)
        factor[node]--;
    for (int side = 0; side < 2; side++)
        for_each_id (node, side ? minus : plus) {
            if (factor[node])
                add_node(w, constraint, node, factor[node]);
            factor[node] = 0;
        }
}

/* The surcharges of one room follow each other. */
static void add_surcharges(struct writer *w)
{
    const struct model *m = w->model;
    int32_t *factor = arena_new(w->arena, int32_t, m->nodes.count);
    uint32_t room = NONE, has_room[MAX_WIDTH + 1];
    struct ids gaps = {};
    for (uint32_t i = 0; i < m->surcharges.count; i++) {
        const struct surcharge *surcharge = &m->surcharges.items[i];
        uint32_t due = add_column(w, surcharge->price, 1, false);
        uint32_t constraint = add_constraint(w, 0, false);
        add_entry(w, constraint, due, -1);
        add_difference(w, constraint, surcharge, factor);
        if (surcharge->room == NONE)
            continue;
        if (surcharge->room != room) {
            room = surcharge->room;
            gaps = add_gaps(w, &m->rooms.items[room]);
            memset(has_room, 0xff, sizeof has_room);
        }
        if (has_room[surcharge->width] == NONE)
            has_room[surcharge->width] = add_has_room(w, gaps, surcharge->width);
        constraint = add_constraint(w, 0, false);
        add_entry(w, constraint, due, 1);
        add_entry(w, constraint, has_room[surcharge->width], -1);
    }
}

struct program program_build(struct arena *arena, const struct model *model, const uint8_t *fixings,
                             bool exact)
{
    struct writer w = {.arena = arena, .model = model, .fixings = fixings};
    w.program.node_column = arena_ids(arena, model->nodes.count);
    w.program.free_column = arena_ids(arena, model->rows.count);
    add_nodes(&w);
    add_pressure(&w);
    if (exact)
        add_surcharges(&w);
    return w.program;
}

struct id_lists program_entries(struct arena *arena, const struct program *p, bool by_column)
{
    uint32_t *keys = arena_raw(arena, uint32_t, p->entries.count);
    for (uint32_t i = 0; i < p->entries.count; i++)
        keys[i] = by_column ? p->entries.items[i].column : p->entries.items[i].constraint;
    return id_lists_group(arena, by_column ? p->columns.count : p->constraints.count, keys, nullptr,
                          p->entries.count);
}
