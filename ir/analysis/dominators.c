/* Georgiadis's semi-NCA form of Lengauer and Tarjan's algorithm, on pre-order numbers. */
#include "ir/analysis/dominators.h"

struct search {
    uint32_t *number;        /* of each block */
    block_id *block;         /* of each number */
    uint32_t *parent, *semi; /* by number, as are the rest */
    uint32_t *ancestor, *least_semi, *stack;
};

static void number_blocks(struct search *s, const struct function *f, struct arena *arena)
{
    uint32_t *searched = arena_new(arena, uint32_t, f->block_count), count = 1;
    s->number[0] = s->block[0] = s->parent[0] = 0;
    for (uint32_t at = 0; count < f->block_count;) {
        struct ids next = successors_of(f, s->block[at]);
        if (searched[at] == next.count) {
            at = s->parent[at];
            continue;
        }
        block_id successor = next.items[searched[at]++];
        if (s->number[successor] == NONE) {
            s->block[count] = successor;
            s->parent[count] = at;
            at = s->number[successor] = count++;
        }
    }
}

/* The least semidominator on the path from `node` up through the nodes after `current`. */
static uint32_t least_on_path(struct search *s, uint32_t node, uint32_t current)
{
    if (node <= current)
        return node;
    uint32_t depth = 0;
    for (uint32_t at = node; s->ancestor[at] > current; at = s->ancestor[at])
        s->stack[depth++] = at;
    while (depth) {
        uint32_t at = s->stack[--depth], above = s->ancestor[at];
        s->least_semi[at] = MIN(s->least_semi[at], s->least_semi[above]);
        s->ancestor[at] = s->ancestor[above];
    }
    return s->least_semi[node];
}

static void number_tree(struct dominators *tree, const struct function *f, uint32_t *next_place)
{
    uint32_t *size = tree->leave;
    for (uint32_t at = f->block_count; at-- > 0;) {
        block_id block = f->order[at];
        size[block]++;
        if (at)
            size[tree->parent[block]] += size[block];
    }
    for (uint32_t at = 0; at < f->block_count; at++) {
        block_id block = f->order[at];
        if (at) {
            tree->enter[block] = next_place[tree->parent[block]];
            next_place[tree->parent[block]] += size[block];
        }
        next_place[block] = tree->enter[block] + 1;
        tree->leave[block] = tree->enter[block] + size[block];
    }
}

const struct dominators *find_dominators(struct arena *arena, const struct function *f)
{
    uint32_t count = f->block_count;
    struct search s = {arena_ids(arena, count), arena_ids(arena, count), arena_ids(arena, count),
                       arena_ids(arena, count), arena_ids(arena, count), arena_ids(arena, count),
                       arena_ids(arena, count)};
    number_blocks(&s, f, arena);
    for (uint32_t node = count; --node > 0;) {
        for_each_id (from, predecessors_of(f, s.block[node])) {
            uint32_t least = least_on_path(&s, s.number[from], node);
            s.semi[node] = MIN(s.semi[node], least);
        }
        s.least_semi[node] = s.semi[node];
        s.ancestor[node] = s.parent[node];
    }

    struct dominators *tree = arena_new(arena, struct dominators, 1);
    *tree = (struct dominators){arena_ids(arena, count), arena_new(arena, uint32_t, count),
                                arena_new(arena, uint32_t, count)};
    for (uint32_t node = 1; node < count; node++) {
        while (s.parent[node] > s.semi[node])
            s.parent[node] = s.parent[s.parent[node]];
        tree->parent[s.block[node]] = s.block[s.parent[node]];
    }
    number_tree(tree, f, s.stack);
    return tree;
}
