#include "strategies/optimum/folding.h"

enum side { IN, OUT };

struct arc {
    node_id ends[2];  /* the node that has it coming in, and the one that has it going out */
    uint32_t next[2]; /* in the lists of these two */
    double cost;
    bool removed;
};

/* A node's arcs on one side. Those that were removed stay in the list until it is next read. */
struct list {
    uint32_t count, first;
};

struct folder {
    struct arena *arena;
    struct folding result;
    struct arc *arcs; /* each fold adds at most one */
    uint32_t arc_count;
    struct list *lists[2]; /* of each node */
    uint32_t *table, mask; /* the arcs, hashed by their ends */
    id_array pending;
};

/* Where the arc's number is, or where it would go. */
static uint32_t *find_arc(const struct folder *f, node_id from, node_id to)
{
    for (uint32_t at = from + (to * 0x9e3779b1U >> 4);; at += 2 * to + 1) {
        uint32_t *slot = &f->table[at & f->mask];
        if (*slot == NONE || (f->arcs[*slot].ends[OUT] == from && f->arcs[*slot].ends[IN] == to))
            return slot;
    }
}

static struct arc *live_arc(const struct folder *f, uint32_t number)
{
    return number == NONE || f->arcs[number].removed ? nullptr : &f->arcs[number];
}

static void add_arc(struct folder *f, struct implication implication)
{
    uint32_t *slot = find_arc(f, implication.from, implication.to);
    struct arc *twin = live_arc(f, *slot);
    if (twin) {
        twin->cost += implication.cost;
        return;
    }
    *slot = f->arc_count;
    struct arc arc = {.ends = {implication.to, implication.from}, .cost = implication.cost};
    for (enum side side = IN; side <= OUT; side++) {
        struct list *list = &f->lists[side][arc.ends[side]];
        arc.next[side] = list->first;
        *list = (struct list){list->count + 1, *slot};
    }
    f->arcs[f->arc_count++] = arc;
}

static void remove_arc(struct folder *f, struct arc *arc)
{
    arc->removed = true;
    for (enum side side = IN; side <= OUT; side++)
        if (--f->lists[side][arc->ends[side]].count <= 2)
            array_push(f->arena, &f->pending, arc->ends[side]);
}

/* The arc that `link` leads to, once the removed ones are cut out. There must be one. */
static struct arc *next_arc(const struct folder *f, uint32_t *link, enum side side)
{
    while (f->arcs[*link].removed)
        *link = f->arcs[*link].next[side];
    return &f->arcs[*link];
}

static struct arc *first_arc(const struct folder *f, node_id node, enum side side)
{
    struct list *list = &f->lists[side][node];
    return list->count ? next_arc(f, &list->first, side) : nullptr;
}

/* Of just two arcs on one side, one says nothing new if a third joins their far ends. */
static void remove_shortcut(struct folder *f, node_id node, enum side side)
{
    if (f->lists[side][node].count != 2)
        return;
    struct arc *one = first_arc(f, node, side), *other = next_arc(f, &one->next[side], side);
    node_id a = one->ends[!side], b = other->ends[!side];
    if (live_arc(f, *find_arc(f, a, b)))
        remove_arc(f, side == OUT ? other : one);
    else if (live_arc(f, *find_arc(f, b, a)))
        remove_arc(f, side == OUT ? one : other);
}

static void fold(struct folder *f, node_id node)
{
    struct arc *in = first_arc(f, node, IN), *out = first_arc(f, node, OUT);
    struct folded folded = {node, in ? in->ends[OUT] : NONE, out ? out->ends[IN] : NONE};
    array_push(f->arena, &f->result.folded, folded);
    if (in)
        remove_arc(f, in);
    if (out)
        remove_arc(f, out);
    if (in && out && folded.below != folded.above)
        add_arc(f, (struct implication){folded.below, folded.above, MIN(in->cost, out->cost)});
}

/* Of the last two nodes of a web, the one that implies the other stays. */
static void try_to_fold(struct folder *f, node_id node)
{
    remove_shortcut(f, node, IN);
    remove_shortcut(f, node, OUT);
    uint32_t in = f->lists[IN][node].count, out = f->lists[OUT][node].count;
    if (in > 1 || out > 1 || in + out == 0)
        return;
    node_id above = in ? NONE : first_arc(f, node, OUT)->ends[IN];
    bool is_last_pair = !in && f->lists[IN][above].count == 1 && f->lists[OUT][above].count == 0;
    fold(f, is_last_pair ? above : node);
}

struct folding fold_model(struct arena *arena, const struct model *m)
{
    struct folder f = {.arena = arena, .mask = 1};
    uint32_t most_arcs = m->implications.count + m->nodes.count;
    while (f.mask < most_arcs + most_arcs / 4)
        f.mask = 2 * f.mask + 1;
    f.table = arena_ids(arena, f.mask + 1);
    f.lists[IN] = arena_new(arena, struct list, m->nodes.count);
    f.lists[OUT] = arena_new(arena, struct list, m->nodes.count);
    f.arcs = arena_raw(arena, struct arc, most_arcs);
    array_reserve(arena, &f.result.folded, m->nodes.count);
    for (uint32_t i = 0; i < m->implications.count; i++)
        add_arc(&f, m->implications.items[i]);
    for (node_id node = m->nodes.count; node-- > 0;) {
        try_to_fold(&f, node);
        while (f.pending.count) {
            node_id changed = array_pop(&f.pending);
            if (changed >= node)
                try_to_fold(&f, changed);
        }
    }
    for (const struct arc *arc = f.arcs; arc < f.arcs + f.arc_count; arc++)
        if (!arc->removed)
            array_push(arena, &f.result.core,
                       (struct implication){arc->ends[OUT], arc->ends[IN], arc->cost});
    return f.result;
}
