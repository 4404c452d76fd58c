/* Recursive bisection of the block's graph, each cut improved by Fiduccia and Mattheyses's passes
 * under the rule that no dependence may lead from the second half to the first. On a matrix
 * multiply this finds the tiles. */
#include "harness/search/block_graph.h"

#include "util/heap.h"

#include <string.h>

constexpr int SMALLEST_PART = 12;
constexpr int MOST_PASSES = 3;
constexpr int PRICE_UNITS = 8;
constexpr int POPULAR = 24;
enum side { FIRST, SECOND, OUTSIDE };

struct net {
    uint32_t pins[2]; /* the nodes on each side that define or read the value */
    int32_t price;
};

struct bisector {
    const struct block_graph *g;
    struct arena *arena;
    enum bisection style;
    uint32_t room; /* a part whose working set is no larger is not cut */
    uint32_t *part, count;
    uint32_t *uses_to_come; /* of each value: after the part; parts are taken in order */

    uint8_t *side;
    bool *locked;
    uint32_t *blockers; /* of each node: the dependences that hold it on its side */
    struct net *nets;
    uint32_t size[2];
    key_heap heaps[2];
    id_array offers, moves;
    uint64_t *roots;
    uint32_t *uses_in_part, *uses_seen; /* of each value */
    uint32_t *trial, *best, *stack, *searched;
};

#define for_each_touched(value, g, node, body)             \
    do {                                                   \
        for_each_id (value, id_lists_at(&(g)->uses, node)) \
            (body);                                        \
        for_each_local_result (value, g, node)             \
            (body);                                        \
    } while (0)

static bool cuts_along(const struct bisector *b)
{
    return b->style == BISECT_ALONG || b->style == BISECT_LOOSE;
}

static int32_t net_gain(const struct net *net, unsigned from)
{
    return net->price * ((net->pins[from] == 1) - (net->pins[!from] == 0));
}

static int32_t gain_of(const struct bisector *b, uint32_t node)
{
    int32_t gain = 0;
    for_each_touched(value, b->g, node, gain += net_gain(&b->nets[value], b->side[node]));
    return gain;
}

/* Among equal gains the latest offer goes first, so a chain is followed to its end. */
static void offer(struct bisector *b, uint32_t node)
{
    if (b->side[node] == OUTSIDE || b->locked[node] || b->blockers[node])
        return;
    heap_push(b->arena, &b->heaps[b->side[node]],
              sort_key((uint32_t)(INT32_MAX / 2 - gain_of(b, node)), ~b->offers.count));
    array_push(b->arena, &b->offers, node);
}

static void move_pin(struct bisector *b, uint32_t value, unsigned from, bool offering)
{
    struct net *net = &b->nets[value];
    net->pins[from]--;
    net->pins[!from]++;
    struct ids users = id_lists_at(&b->g->users, value);
    if (!offering || (net->pins[from] != 1 && net->pins[!from] != 1))
        return;
    for (uint32_t at = 0; users.count <= POPULAR && at < users.count; at++)
        offer(b, users.items[at]);
    if (b->g->values[value].node != NONE)
        offer(b, b->g->values[value].node);
}

static void move(struct bisector *b, uint32_t node, bool offering)
{
    const struct block_graph *g = b->g;
    unsigned from = b->side[node];
    b->side[node] = !from;
    b->size[from]--;
    b->size[!from]++;
    for_each_touched(value, g, node, move_pin(b, value, from, offering));
    for_each_id (other, id_lists_at(from == FIRST ? &g->later : &g->earlier, node))
        b->blockers[other]++;
    for_each_id (other, id_lists_at(from == FIRST ? &g->earlier : &g->later, node))
        if (--b->blockers[other] == 0 && offering)
            offer(b, other);
}

/* The side's best valid offer, left on its heap; or UINT64_MAX. */
static uint64_t best_offer(struct bisector *b, unsigned side)
{
    key_heap *heap = &b->heaps[side];
    while (heap->count && b->size[side] > b->count * 3 / 8) {
        uint64_t key = heap->items[0];
        uint32_t node = b->offers.items[~(uint32_t)key];
        bool movable = !b->locked[node] && !b->blockers[node];
        if (movable && (int32_t)(key >> 32) >= INT32_MAX / 2 - gain_of(b, node))
            return key;
        heap_pop(heap);
        if (movable)
            offer(b, node);
    }
    return UINT64_MAX;
}

/* Moves nodes while there is hope, then returns to the best cut on the way. Returns its gain. */
static int32_t refine(struct bisector *b)
{
    b->heaps[FIRST].count = b->heaps[SECOND].count = b->offers.count = b->moves.count = 0;
    for (uint32_t at = 0; at < b->count; at++) {
        b->locked[b->part[at]] = false;
        offer(b, b->part[at]);
    }
    int32_t gain = 0, best_gain = 0;
    uint32_t best_moves = 0;
    while (b->moves.count < best_moves + 16 + b->count / 4) {
        uint64_t keys[] = {best_offer(b, FIRST), best_offer(b, SECOND)},
                 key = MIN(keys[FIRST], keys[SECOND]);
        if (key == UINT64_MAX)
            break;
        uint32_t node = b->offers.items[~(uint32_t)key];
        gain += gain_of(b, node);
        b->locked[node] = true;
        move(b, node, true);
        array_push(b->arena, &b->moves, node);
        if (gain > best_gain) {
            best_gain = gain;
            best_moves = b->moves.count;
        }
    }
    while (b->moves.count > best_moves)
        move(b, array_pop(&b->moves), false);
    return best_gain;
}

static void reset_net(struct bisector *b, uint32_t number)
{
    const struct local_value *value = &b->g->values[number];
    struct net *net = &b->nets[number];
    /* A shared value that an earlier cut has crossed is in memory already. */
    bool stored = b->style != BISECT_ALONG && value->node != NONE &&
                  id_lists_at(&b->g->users, number).count > 1 &&
                  (b->uses_to_come[number] > 0 || b->side[value->node] == OUTSIDE);
    float price = value->reload + (stored ? 0 : value->store);
    *net = (struct net){.price = (int32_t)(MIN(price, 1000) * PRICE_UNITS)};
    if (b->style != BISECT_LIVE)
        return;
    /* A pin that never moves stands for the references outside the part. */
    net->pins[FIRST] = value->node == NONE || b->side[value->node] == OUTSIDE;
    net->pins[SECOND] = b->uses_to_come[number] > 0;
}

static int32_t add_pin(struct bisector *b, uint32_t value, unsigned side)
{
    struct net *net = &b->nets[value];
    return net->pins[side]++ == 0 && net->pins[!side] ? net->price : 0;
}

static bool is_result(const struct bisector *b, uint32_t node)
{
    for_each_id (next, id_lists_at(&b->g->later, node))
        if (b->side[next] != OUTSIDE)
            return false;
    return id_lists_at(&b->g->uses, node).count > 0;
}

/* The place just after a result that has about half of the results before it. Each result's own
 * work is then on one side, though the first results bring the shared inputs with them. */
static uint32_t between_results(const struct bisector *b, const uint32_t *order)
{
    uint32_t results = 0;
    for (uint32_t at = 0; at < b->count; at++)
        if (is_result(b, order[at]))
            b->stack[results++] = at + 1;
    uint32_t place = results > 1 ? b->stack[results / 2 - 1] : 0;
    return place > b->count / 8 && place < b->count - b->count / 8 ? place : b->count / 2;
}

/* Cuts `order`, the part in some valid order, in the middle and improves the cut. Leaves the halves
 * in `order`, each in the part's own order, and returns the price of the cut. */
static int32_t cut(struct bisector *b, uint32_t *order)
{
    const struct block_graph *g = b->g;
    b->size[FIRST] = cuts_along(b) ? between_results(b, order) : b->count / 2;
    b->size[SECOND] = b->count - b->size[FIRST];
    for (uint32_t at = 0; at < b->count; at++) {
        b->side[order[at]] = at >= b->size[FIRST];
        for_each_touched(value, g, order[at], reset_net(b, value));
    }
    int32_t price = 0;
    for (uint32_t at = 0; at < b->count; at++) {
        uint32_t node = order[at], side = b->side[node];
        for_each_touched(value, g, node, price += add_pin(b, value, side));
        b->blockers[node] = 0;
        for_each_id (other, id_lists_at(side == FIRST ? &g->later : &g->earlier, node))
            b->blockers[node] += b->side[other] == side;
    }
    for (int32_t pass = 0, gain = 1; !cuts_along(b) && pass < MOST_PASSES && gain; pass++)
        price -= gain = refine(b);
    uint32_t next[] = {0, b->size[FIRST]};
    for (uint32_t at = 0; at < b->count; at++)
        order[next[b->side[b->part[at]]]++] = b->part[at];
    return price;
}

enum seed { AS_IT_IS, BY_RESULTS, BY_RARE_INPUTS, SEED_COUNT };

/* Lists the part depth first from `roots`, each node after those that `needs` names for it. */
static void depth_first(struct bisector *b, const struct id_lists *needs, uint32_t *order)
{
    for (uint32_t at = 0; at < b->count; at++)
        b->searched[b->part[at]] = NONE;
    sort_keys(b->roots, b->count);
    for (uint32_t at = 0, listed = 0; at < b->count; at++) {
        uint32_t root = (uint32_t)b->roots[at];
        if (b->searched[root] != NONE)
            continue;
        b->searched[b->stack[0] = root] = 0;
        for (uint32_t depth = 1; depth;) {
            uint32_t node = b->stack[depth - 1];
            struct ids next = id_lists_at(needs, node);
            if (b->searched[node] == next.count) {
                order[listed++] = node;
                depth--;
                continue;
            }
            uint32_t other = next.items[b->searched[node]++];
            if (b->side[other] != OUTSIDE && b->searched[other] == NONE)
                b->searched[b->stack[depth++] = other] = 0;
        }
    }
}

/* The operand that the fewest share within the part, as a key. In a matrix multiply such operands
 * lie along the longer side. */
static uint32_t rarest_operand(const struct bisector *b, uint32_t node)
{
    uint32_t rarest = NONE;
    for_each_id (value, id_lists_at(&b->g->uses, node))
        if (b->uses_in_part[value] > 1)
            rarest = MIN(rarest, MIN(b->uses_in_part[value], 254U) << 24 | (value & 0xffffff));
    return rarest;
}

/* The seeds other than the part's own order finish one result after another, so that a cut in their
 * middle runs along the dependences and not across them. */
static void make_seed(struct bisector *b, enum seed seed, uint32_t *order)
{
    memcpy(order, b->part, b->count * sizeof *order);
    if (seed == AS_IT_IS)
        return;
    if (seed == BY_RARE_INPUTS) {
        for (uint32_t at = 0; at < b->count; at++)
            b->roots[at] = sort_key(rarest_operand(b, order[at]), order[at]);
        depth_first(b, &b->g->later, order);
    }
    for (uint32_t at = 0; at < b->count; at++)
        b->roots[at] = sort_key(is_result(b, order[at]) ? at : b->count + at, order[at]);
    depth_first(b, &b->g->earlier, order);
}

static void count_uses(struct bisector *b, const uint32_t *nodes, uint32_t count, uint32_t change)
{
    for (uint32_t at = 0; at < count; at++)
        for_each_id (value, id_lists_at(&b->g->uses, nodes[at]))
            b->uses_to_come[value] += change;
}

static void close_part(struct bisector *b)
{
    for (uint32_t at = 0; at < b->count; at++)
        b->side[b->part[at]] = OUTSIDE;
}

static bool has_inputs(const struct bisector *b, uint32_t node)
{
    for_each_id (value, id_lists_at(&b->g->uses, node))
        if (id_lists_at(&b->g->users, value).count <= POPULAR)
            return true;
    return false;
}

/* Counts the uses in the part, and returns the most words that wait for another of them. */
static uint32_t working_set(struct bisector *b)
{
    const struct block_graph *g = b->g;
    for (uint32_t at = 0; at < b->count; at++) {
        b->side[b->part[at]] = FIRST;
        for_each_touched(value, g, b->part[at], b->uses_in_part[value] = b->uses_seen[value] = 0);
    }
    for (uint32_t at = 0; at < b->count; at++)
        for_each_id (value, id_lists_at(&g->uses, b->part[at]))
            b->uses_in_part[value]++;
    uint32_t words = 0, peak = 0;
    for (uint32_t at = 0; at < b->count; at++) {
        struct ids uses = id_lists_at(&g->uses, b->part[at]);
        /* What has no operand can wait for its first use. */
        for_each_id (value, uses) {
            uint32_t node = g->values[value].node;
            if (!b->uses_seen[value]++ &&
                (node == NONE || b->side[node] == OUTSIDE || !has_inputs(b, node)))
                words += g->values[value].width;
        }
        peak = MAX(peak, words);
        for_each_id (value, uses)
            words -= b->uses_seen[value] == b->uses_in_part[value] ? g->values[value].width : 0;
        for_each_local_result (value, g, b->part[at])
            words +=
                b->uses_in_part[value] && has_inputs(b, b->part[at]) ? g->values[value].width : 0;
    }
    return peak;
}

static void bisect(struct bisector *b, uint32_t *order, uint32_t count)
{
    count_uses(b, order, count, (uint32_t)-1);
    if (count < SMALLEST_PART)
        return;
    b->part = order;
    b->count = count;
    if (working_set(b) <= b->room && b->style != BISECT_LIVE) {
        close_part(b);
        return;
    }
    int32_t least = INT32_MAX;
    uint32_t first_half = 0;
    for (enum seed seed = cuts_along(b) ? BY_RESULTS : AS_IT_IS; seed < SEED_COUNT; seed++) {
        make_seed(b, seed, b->trial);
        int32_t price = cut(b, b->trial);
        if (price < least) {
            least = price;
            first_half = b->size[FIRST];
            memcpy(b->best, b->trial, count * sizeof *order);
        }
    }
    memcpy(b->part, b->best, count * sizeof *order);
    close_part(b);
    count_uses(b, order, count, 1);
    bisect(b, order, first_half);
    bisect(b, order + first_half, count - first_half);
}

void order_by_bisection(const struct block_graph *g, uint32_t *order, enum bisection style)
{
    struct arena arena = {};
    uint32_t count = g->node_count;
    struct bisector b = {
        .g = g,
        .arena = &arena,
        .style = style,
        .room = g->regs + (style == BISECT_LOOSE ? g->regs / 4 : 0),
        .roots = arena_raw(&arena, uint64_t, count),
        .uses_in_part = arena_raw(&arena, uint32_t, g->value_count),
        .uses_seen = arena_raw(&arena, uint32_t, g->value_count),
        .side = memset(arena_raw(&arena, uint8_t, count), OUTSIDE, count),
        .locked = arena_new(&arena, bool, count),
        .blockers = arena_new(&arena, uint32_t, count),
        .nets = arena_new(&arena, struct net, g->value_count),
        .trial = arena_raw(&arena, uint32_t, count),
        .best = arena_raw(&arena, uint32_t, count),
        .stack = arena_raw(&arena, uint32_t, count),
        .searched = arena_raw(&arena, uint32_t, count),
        .uses_to_come = arena_raw(&arena, uint32_t, g->value_count),
    };
    for (uint32_t value = 0; value < g->value_count; value++)
        b.uses_to_come[value] =
            id_lists_at(&g->users, value).count + (g->values[value].after != NOT_AFTER);
    bisect(&b, order, count);
    arena_free(&arena);
}
