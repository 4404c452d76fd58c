/* Simplify, coalesce, freeze, potential spill and select, under George and Appel's names. */
#include "strategies/colouring/graph.h"

#include "strategies/common/register_runs.h"
#include "strategies/common/value_heap.h"

#include <math.h>
#include <string.h>

/* `slack` is how many more places the node's neighbours could block and still leave it one. The
 * node is significant while that is negative. */
struct node {
    int32_t slack;
    uint16_t width;
    bool gone;       /* on the stack, or merged into another */
    bool holds_back; /* it may have failed a move in Briggs's test */
};

enum move_state { MOVE_WORKLIST, MOVE_ACTIVE, MOVE_SETTLED };

/* A candidate for spilling, whose slack has stayed the same for `idle` choices. */
struct contender {
    uint32_t node;
    int32_t slack;
    uint32_t idle;
};

/* A node that is gone has so much slack that the loops over neighbours need not ask for it. */
constexpr int MAX_IDLE = 6;
constexpr int AMPLE_SLACK = 1 << 29;

struct colourer {
    struct arena *arena;
    const struct request *request;
    struct graph *graph;
    struct node *nodes;
    uint32_t *alias;       /* a union-find forest */
    uint32_t *merged_with; /* a ring through the nodes of each tree */
    uint32_t *seen, visit;

    id_array *moves_of;   /* of each node; may still list settled ones */
    uint32_t *open_moves; /* how many of those are not */
    uint8_t *move_state;
    uint32_t active_moves;
    /* Of an active move: how far Briggs's test is from passing, at least. */
    int64_t *excess;

    id_array simplify, freeze, stack; /* the first two may hold nodes that have moved on */
    value_heap move_worklist, spill;
    ARRAY(struct contender) contenders;
    id_array last_resort; /* nodes that join `spill` only once it is empty */
};

/* The places of a node `width` wide that a neighbour can block, at worst. Where runs are aligned,
 * places are counted in registers. */
static inline int32_t blocked(bool aligned, int32_t width, int32_t neighbour)
{
    return aligned ? MAX(width, neighbour) : width + neighbour - 1;
}

static int32_t most_blocked(const struct colourer *c, int32_t width)
{
    int32_t regs = (int32_t)c->request->regs;
    return c->request->aligned ? regs / width * width - 1 : regs - width;
}

static struct ranked spill_rank(const struct colourer *c, uint32_t node)
{
    int32_t degree = most_blocked(c, c->nodes[node].width) - c->nodes[node].slack;
    return (struct ranked){c->graph->cost[node] / degree, node};
}

static void enlist(struct colourer *c, uint32_t node)
{
    if (c->nodes[node].slack < 0 && c->graph->cost[node] >= FUTILE_COST)
        array_push(c->arena, &c->last_resort, node);
    else if (c->nodes[node].slack < 0)
        value_heap_push(c->arena, &c->spill, spill_rank(c, node));
    else if (c->open_moves[node] > 0)
        array_push(c->arena, &c->freeze, node);
    else
        array_push(c->arena, &c->simplify, node);
}

/* The node no longer counts against its neighbours' moves. */
static void enable_moves(struct colourer *c, uint32_t node)
{
    if (!c->nodes[node].holds_back || !c->active_moves)
        return;
    const uint32_t *open_moves = c->open_moves;
    for_each_id (other, c->graph->neighbours[node]) {
        if (open_moves[other] == 0)
            continue;
        int32_t gain = blocked(c->request->aligned, c->nodes[other].width, c->nodes[node].width);
        for_each_id (move, c->moves_of[other])
            if (c->move_state[move] == MOVE_ACTIVE && (c->excess[move] -= gain) <= 0) {
                c->move_state[move] = MOVE_WORKLIST;
                c->active_moves--;
                value_heap_push(c->arena, &c->move_worklist, (struct ranked){0, move});
            }
    }
}

/* Returns whether that ends the node's significance. */
static inline bool add_slack(struct node *node, int32_t gain)
{
    node->slack += gain;
    return (uint32_t)node->slack < (uint32_t)gain;
}

static void becomes_low_degree(struct colourer *c, uint32_t node)
{
    enable_moves(c, node);
    enlist(c, node);
}

/* Cuts the node's list down to the neighbours that are still in the graph. */
static void drop_gone_neighbours(struct colourer *c, uint32_t node)
{
    const struct node *nodes = c->nodes;
    id_array *list = &c->graph->neighbours[node];
    uint32_t *kept = list->items;
    for_each_id (other, *list)
        if (!nodes[other].gone)
            *kept++ = other;
    list->count = (uint32_t)(kept - list->items);
}

static void take_out(struct node *node)
{
    node->gone = true;
    node->slack = AMPLE_SLACK;
}

static void simplify(struct colourer *c, uint32_t node)
{
    struct node *nodes = c->nodes;
    bool aligned = c->request->aligned;
    int32_t width = nodes[node].width;
    take_out(&nodes[node]);
    array_push(c->arena, &c->stack, node);
    for_each_id (other, c->graph->neighbours[node])
        if (add_slack(&nodes[other], width == 1 ? nodes[other].width
                                                : blocked(aligned, nodes[other].width, width)))
            becomes_low_degree(c, other);
}

static struct move move_ends(struct colourer *c, uint32_t move)
{
    struct move ends = c->graph->moves.items[move];
    return (struct move){union_find_root(c->alias, ends.to), union_find_root(c->alias, ends.from)};
}

static void close_move_at(struct colourer *c, uint32_t node)
{
    if (--c->open_moves[node] == 0 && c->nodes[node].slack >= 0)
        array_push(c->arena, &c->simplify, node);
}

/* The move is coalesced, constrained or frozen. */
static void settle(struct colourer *c, uint32_t move)
{
    struct move ends = move_ends(c, move);
    c->active_moves -= c->move_state[move] == MOVE_ACTIVE;
    c->move_state[move] = MOVE_SETTLED;
    close_move_at(c, ends.to);
    close_move_at(c, ends.from);
}

static void freeze_moves(struct colourer *c, uint32_t node)
{
    for_each_id (move, c->moves_of[node])
        if (c->move_state[move] != MOVE_SETTLED)
            settle(c, move);
}

/* What the node's significant neighbours block, but for those that were seen in this visit. */
[[gnu::always_inline]] static inline int64_t
held_back(struct colourer *c, uint32_t node, bool aligned, int32_t width, bool marks_as_seen)
{
    struct node *nodes = c->nodes;
    bool stale = false;
    uint32_t *seen = c->seen, visit = c->visit;
    int64_t sum = 0;
    for_each_id (other, c->graph->neighbours[node]) {
        struct node *neighbour = &nodes[other];
        if (marks_as_seen)
            seen[other] = visit;
        if (neighbour->slack >= 0) {
            stale |= neighbour->gone;
        } else if (marks_as_seen || seen[other] != visit) {
            neighbour->holds_back = true;
            sum += blocked(aligned, width, neighbour->width);
        }
    }
    if (stale)
        drop_gone_neighbours(c, node);
    return sum;
}

/* Briggs's test: what the significant neighbours of both nodes block, beyond what may be. Leaves
 * the neighbours of `kept` marked as seen. */
static int64_t briggs_excess(struct colourer *c, uint32_t kept, uint32_t merged)
{
    c->visit++;
    bool aligned = c->request->aligned;
    int32_t width = c->nodes[kept].width;
    int64_t sum =
        width == 1 ? held_back(c, kept, false, 1, true) : held_back(c, kept, aligned, width, true);
    sum += width == 1 ? held_back(c, merged, false, 1, false)
                      : held_back(c, merged, aligned, width, false);
    return sum - most_blocked(c, width);
}

static void combine(struct colourer *c, uint32_t kept, uint32_t merged)
{
    struct node *node = &c->nodes[kept];
    if (c->nodes[merged].slack < 0)
        enable_moves(c, merged);
    take_out(&c->nodes[merged]);
    c->alias[merged] = kept;
    uint32_t next = c->merged_with[kept];
    c->merged_with[kept] = c->merged_with[merged];
    c->merged_with[merged] = next;
    node->holds_back |= c->nodes[merged].holds_back;
    c->graph->cost[kept] += c->graph->cost[merged];
    c->open_moves[kept] += c->open_moves[merged];
    for_each_id (move, c->moves_of[merged])
        if (c->move_state[move] != MOVE_SETTLED)
            array_push(c->arena, &c->moves_of[kept], move);
    for_each_id (other, c->graph->neighbours[merged]) {
        int32_t places = blocked(c->request->aligned, node->width, c->nodes[other].width);
        if (c->seen[other] == c->visit) {
            if (add_slack(&c->nodes[other], places))
                becomes_low_degree(c, other);
            continue;
        }
        array_push(c->arena, &c->graph->neighbours[kept], other);
        node->slack -= places;
        uint32_t *entry = c->graph->neighbours[other].items;
        while (*entry != merged)
            entry++;
        *entry = kept;
    }
}

static void coalesce(struct colourer *c, uint32_t move)
{
    struct move ends = move_ends(c, move);
    const id_array *neighbours = c->graph->neighbours;
    bool keep_to = neighbours[ends.to].count >= neighbours[ends.from].count;
    uint32_t kept = keep_to ? ends.to : ends.from, merged = keep_to ? ends.from : ends.to;
    if (kept != merged) {
        c->excess[move] = briggs_excess(c, kept, merged);
        if (c->seen[merged] == c->visit) {
            settle(c, move);
            return;
        }
        if (c->excess[move] > 0) {
            c->move_state[move] = MOVE_ACTIVE;
            c->active_moves++;
            return;
        }
        combine(c, kept, merged);
    }
    c->graph->cost[kept] = MAX(0, c->graph->cost[kept] - c->graph->move_cost[move]);
    settle(c, move);
    enlist(c, kept);
}

static bool is_significant(const struct colourer *c, uint32_t node)
{
    return !c->nodes[node].gone && c->nodes[node].slack < 0;
}

/* Brings the contenders' ranks up to date, and returns the least. */
static struct ranked best_contender(struct colourer *c)
{
    struct ranked best = {INFINITY, NONE};
    uint32_t kept = 0;
    for (uint32_t at = 0; at < c->contenders.count; at++) {
        struct contender one = c->contenders.items[at];
        if (!is_significant(c, one.node))
            continue;
        struct ranked rank = spill_rank(c, one.node);
        one.idle = one.slack == c->nodes[one.node].slack ? one.idle + 1 : 0;
        one.slack = c->nodes[one.node].slack;
        if (one.idle > MAX_IDLE) {
            value_heap_push(c->arena, &c->spill, rank);
            continue;
        }
        c->contenders.items[kept++] = one;
        if (rank.priority <= best.priority && ranks_before(rank, best))
            best = rank;
    }
    c->contenders.count = kept;
    return best;
}

/* Degrees fall while a node waits in the heap, so its rank there is only a lower bound. Nodes that
 * reach the top and then lose are likely to change again at once, so they wait in a plain list. */
static void select_spill(struct colourer *c)
{
    struct ranked best = best_contender(c);
    while (c->spill.count > 0 && ranks_before(c->spill.items[0], best)) {
        uint32_t node = value_heap_pop(&c->spill).id;
        if (!is_significant(c, node))
            continue;
        array_push(c->arena, &c->contenders, (struct contender){node, c->nodes[node].slack, 0});
        if (ranks_before(spill_rank(c, node), best))
            best = spill_rank(c, node);
    }
    if (best.id == NONE)
        return;
    freeze_moves(c, best.id);
    simplify(c, best.id);
    if (c->nodes[best.id].holds_back && c->active_moves)
        drop_gone_neighbours(c, best.id);
    enable_moves(c, best.id);
}

static bool is_low_degree(const struct colourer *c, uint32_t node)
{
    return !c->nodes[node].gone && c->nodes[node].slack >= 0;
}

/* Returns false once the graph is empty. */
static bool step(struct colourer *c)
{
    if (c->simplify.count > 0) {
        uint32_t node = array_pop(&c->simplify);
        if (is_low_degree(c, node))
            simplify(c, node);
    } else if (c->move_worklist.count > 0) {
        uint32_t move = value_heap_pop(&c->move_worklist).id;
        if (c->move_state[move] == MOVE_WORKLIST)
            coalesce(c, move);
    } else if (c->freeze.count > 0) {
        uint32_t node = array_pop(&c->freeze);
        if (is_low_degree(c, node))
            freeze_moves(c, node);
    } else if (c->spill.count > 0 || c->contenders.count > 0) {
        select_spill(c);
    } else if (c->last_resort.count > 0) {
        for_each_id (node, c->last_resort)
            if (!c->nodes[node].gone)
                value_heap_push(c->arena, &c->spill, spill_rank(c, node));
        c->last_resort.count = 0;
    } else {
        return false;
    }
    return true;
}

static int32_t initial_degree(const struct colourer *c, uint32_t node)
{
    const struct graph *graph = c->graph;
    int32_t width = graph->width[node], degree = 0;
    if (!c->request->aligned || width == 1)
        return (int32_t)graph->neighbour_words[node] +
               (width - 1) * (int32_t)graph->neighbours[node].count;
    for_each_id (other, graph->neighbours[node])
        degree += blocked(true, width, graph->width[other]);
    return degree;
}

static void make_worklists(struct colourer *c)
{
    const struct graph *graph = c->graph;
    for (uint32_t move = 0; move < graph->moves.count; move++) {
        uint32_t ends[] = {graph->moves.items[move].to, graph->moves.items[move].from};
        for (uint32_t at = 0; at < COUNT_OF(ends); at++) {
            array_push(c->arena, &c->moves_of[ends[at]], move);
            c->open_moves[ends[at]]++;
        }
        value_heap_push(c->arena, &c->move_worklist, (struct ranked){0, move});
    }
    for (uint32_t node = 0; node < graph->node_count; node++) {
        int32_t slack = most_blocked(c, graph->width[node]) - initial_degree(c, node);
        c->nodes[node] = (struct node){slack, graph->width[node], false, false};
        c->alias[node] = c->merged_with[node] = node;
        enlist(c, node);
    }
}

/* Optimistic: a potential spill is one only if its neighbours really leave it no run. */
static const bool *assign_colours(struct colourer *c)
{
    uint32_t count = c->graph->node_count, regs = c->request->regs;
    uint32_t *colour = arena_ids(c->arena, count);
    uint64_t *low_registers = arena_new(c->arena, uint64_t, count); /* of each node: the first 64 */
    uint64_t *taken = bitset_new(c->arena, regs);
    while (c->stack.count > 0) {
        uint32_t node = array_pop(&c->stack), width = c->nodes[node].width;
        uint64_t low = 0;
        for_each_id (other, c->graph->neighbours[node])
            low |= low_registers[other];
        taken[0] = low;
        if (regs > 64) {
            memset(taken + 1, 0, (regs - 1) / 64 * sizeof *taken);
            for_each_id (other, c->graph->neighbours[node])
                if (colour[other] != NONE)
                    run_add(taken, colour[other], c->nodes[other].width);
        }
        uint32_t first = find_free_run(c->request, taken, width, 0), member = node;
        taken[0] = 0;
        if (first != NONE)
            run_add(taken, first, width);
        do {
            colour[member] = first;
            low_registers[member] = taken[0];
            member = c->merged_with[member];
        } while (member != node);
    }
    bool *uncoloured = arena_raw(c->arena, bool, count);
    for (uint32_t node = 0; node < count; node++)
        uncoloured[node] = colour[node] == NONE;
    return uncoloured;
}

const bool *colour_graph(struct arena *arena, const struct request *request, struct graph *graph)
{
    uint32_t count = graph->node_count;
    struct colourer c = {
        .arena = arena,
        .request = request,
        .graph = graph,
        .nodes = arena_raw(arena, struct node, count),
        .alias = arena_raw(arena, uint32_t, count),
        .merged_with = arena_raw(arena, uint32_t, count),
        .seen = arena_new(arena, uint32_t, count),
        .moves_of = arena_new(arena, id_array, count),
        .open_moves = arena_new(arena, uint32_t, count),
        .move_state = arena_new(arena, uint8_t, graph->moves.count),
        .excess = arena_raw(arena, int64_t, graph->moves.count),
    };
    array_reserve(arena, &c.stack, count);
    make_worklists(&c);
    while (step(&c))
        continue;
    return assign_colours(&c);
}
