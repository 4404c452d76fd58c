#include "ir/analysis/given_frequencies.h"

/* In normal form each edge is in one balance: a join's frequency is the sum of its predecessors',
 * and that of a block which leads to no join is the sum of its successors'. */
struct balance {
    block_id whole;
    struct ids parts;
    uint32_t unknown;        /* blocks, the whole among them */
    double known, estimated; /* sums over the known parts */
    double estimated_rest;   /* over the others */
};

struct completion {
    struct function *f;
    const double *estimates;
    struct arena *arena;
    bool *known;
    struct balance *balances; /* 2b for the edges into b, and 2b + 1 for those out of it */
    id_array ready;
};

static uint32_t balance_before(const struct function *f, block_id block)
{
    struct ids from = predecessors_of(f, block);
    return from.count == 1 ? 2 * from.items[0] + 1 : 2 * block;
}

static uint32_t balance_after(const struct function *f, block_id block)
{
    return join_after(f, block) == NONE ? 2 * block + 1 : 2 * join_after(f, block);
}

static void learn(struct completion *c, block_id block, double frequency)
{
    c->f->blocks[block].frequency = frequency;
    c->known[block] = true;
    uint32_t sides[] = {balance_before(c->f, block), balance_after(c->f, block)};
    for (size_t side = 0; side < COUNT_OF(sides); side++) {
        struct balance *balance = &c->balances[sides[side]];
        if (sides[side] != 2 * block + side) {
            balance->known += frequency;
            balance->estimated += c->estimates[block];
            balance->estimated_rest -= c->estimates[block];
        }
        if (--balance->unknown == 1 && balance->parts.count)
            array_push(c->arena, &c->ready, sides[side]);
    }
}

static double unexplained(const struct completion *c, const struct balance *balance)
{
    return MAX(c->f->blocks[balance->whole].frequency - balance->known, 0);
}

static void deduce(struct completion *c)
{
    while (c->ready.count) {
        const struct balance *balance = &c->balances[array_pop(&c->ready)];
        if (!c->known[balance->whole])
            learn(c, balance->whole, balance->known);
        for_each_id (part, balance->parts)
            if (!c->known[part])
                learn(c, part, unexplained(c, balance));
    }
}

/* The blocks before this one in reverse post-order are known. */
static double in_proportion(const struct completion *c, block_id block)
{
    const struct balance *balance = &c->balances[balance_before(c->f, block)];
    double estimate = c->estimates[block];
    if (balance->whole != block)
        return balance->estimated_rest > estimate
                   ? unexplained(c, balance) * (estimate / balance->estimated_rest)
                   : unexplained(c, balance);
    return balance->estimated > 0
               ? MIN(balance->known * (estimate / balance->estimated), MAX_FREQUENCY)
               : estimate;
}

void complete_frequencies(struct arena *scratch, struct function *f, const double *estimates)
{
    struct completion c = {f,
                           estimates,
                           scratch,
                           arena_new(scratch, bool, f->block_count),
                           arena_new(scratch, struct balance, 2 * f->block_count),
                           {}};
    for (uint32_t id = 0; id < 2 * f->block_count; id++) {
        struct ids parts = id % 2 ? successors_of(f, id / 2) : predecessors_of(f, id / 2);
        c.balances[id] =
            (struct balance){.whole = id / 2, .parts = parts, .unknown = parts.count + 1};
        for_each_id (part, parts)
            c.balances[id].estimated_rest += estimates[part];
    }
    for_each_block (block, f)
        if (f->blocks[block].frequency_given)
            learn(&c, block, f->blocks[block].frequency);
    for (uint32_t at = 0; at < f->block_count; at++) {
        deduce(&c);
        if (!c.known[f->order[at]])
            learn(&c, f->order[at], in_proportion(&c, f->order[at]));
    }
}
