/* A state says of each live value whether it is in a register and whether it is stored. Once the
 * state at the entry of each join is fixed, the blocks form trees, and the least cost to go from
 * each state follows backwards. Every combination of states at the joins is tried. */
#include "tests/support/exhaustive.h"

#include <math.h>

constexpr int MOST_VALUES = 32;
constexpr int MOST_LIVE = 5;

typedef uint32_t value_set;

struct state {
    value_set in_register, stored;
};

struct search {
    const struct request *request;
    const struct function *f;
    value_set *live; /* before each instruction */
    double **to_go;  /* before each instruction's edits, for each state */
    struct state *entry;
    bool *stale; /* of each block: `to_go` was made for other entry states */
    id_array joins;
};

static value_set set_of(struct ids values)
{
    value_set set = 0;
    for_each_id (value, values)
        set |= 1U << value;
    return set;
}

static value_set results_of(const struct function *f, instruction_id i)
{
    return ((1U << result_count(f, i)) - 1) << f->instructions[i].first_result;
}

static value_set phis_of(const struct function *f, block_id block)
{
    value_set set = 0;
    for_each_phi (phi, f, block)
        set |= results_of(f, phi);
    return set;
}

static bool fits(const struct search *s, value_set set)
{
    uint32_t words = 0;
    for (; set; set &= set - 1)
        words += width_of(s->f, (value_id)__builtin_ctz(set));
    return words <= s->request->regs;
}

static uint32_t state_count(value_set live)
{
    return 1U << 2 * __builtin_popcount(live);
}

/* Two bits for each live value: 1 for its register and 2 for its slot. */
static uint32_t number_of(struct state state, value_set live)
{
    uint32_t number = 0;
    for (uint32_t bit = 1; live; live &= live - 1, bit *= 4)
        number |= (state.in_register & live & -live ? bit : 0) |
                  (state.stored & live & -live ? 2 * bit : 0);
    return number;
}

static struct state state_of(uint32_t number, value_set live)
{
    struct state state = {};
    for (; live; live &= live - 1, number /= 4) {
        state.in_register |= number & 1 ? live & -live : 0;
        state.stored |= number & 2 ? live & -live : 0;
    }
    return state;
}

static double to_go(const struct search *s, instruction_id i, struct state state)
{
    return s->to_go[i][number_of(state, s->live[i])];
}

static double cross_edge(const struct search *s, block_id from, block_id join, struct state state)
{
    const struct function *f = s->f;
    const struct prices *prices = &s->request->prices;
    const uint32_t *home_slot = get_home_slots(s->request->analyses);
    struct state entry = s->entry[join];
    struct state needed = {entry.in_register & ~phis_of(f, join), entry.stored & ~phis_of(f, join)};
    double cost = 0;
    for_each_phi (phi, f, join) {
        value_id result = phi_result(f, phi), operand = phi_operand(f, phi, from);
        bool in_memory = entry.stored >> result & 1;
        *(in_memory ? &needed.stored : &needed.in_register) |= 1U << operand;
        if (in_memory && home_slot[result] != home_slot[operand])
            cost +=
                f->blocks[from].frequency * width_of(f, result) * (prices->store + prices->load);
    }
    bool met = !(needed.in_register & ~state.in_register) && !(needed.stored & ~state.stored);
    return met ? cost : INFINITY;
}

/* The cost to go just after the edits before `i`. */
static double execute(const struct search *s, instruction_id i, struct state state)
{
    const struct function *f = s->f;
    block_id block = f->instructions[i].block;
    value_set uses = set_of(uses_of(f, i)), results = results_of(f, i);
    if (uses & ~state.in_register)
        return INFINITY;
    if (i != f->blocks[block].terminator) {
        /* An operand may be read for the last time from this register, and so make room. */
        double least = INFINITY;
        value_set spare = f->instructions[i].early_clobber ? 0 : uses;
        for (value_set dropped = spare;; dropped = (dropped - 1) & spare) {
            struct state after = {(state.in_register & ~dropped) | results,
                                  state.stored & ~results};
            if (fits(s, after.in_register))
                least = fmin(least, to_go(s, i + 1, after));
            if (!dropped)
                return least;
        }
    }
    if (join_after(f, block) != NONE)
        return cross_edge(s, block, join_after(f, block), state);
    double sum = 0;
    for_each_id (next, successors_of(f, block))
        sum += to_go(s, f->blocks[next].first_non_phi, state);
    return sum;
}

/* Lowers each state's cost by one eviction, spill, fill or remat of the value with this bit. */
static bool try_edits(const struct search *s, instruction_id i, value_id value, uint32_t bit,
                      const bool *legal)
{
    const struct prices *prices = &s->request->prices;
    double weight = s->f->blocks[s->f->instructions[i].block].frequency * width_of(s->f, value);
    double remat = can_remat(s->f, value, s->request->remat)
                       ? weight * remat_price(s->f, prices, value)
                       : INFINITY;
    double *cost = s->to_go[i];
    bool changed = false;
    for (uint32_t n = state_count(s->live[i]); n--;) {
        if (!legal[n])
            continue;
        double reload = n & 2 * bit ? MIN(remat, weight * prices->load) : remat;
        double least = n & bit ? MIN(cost[n & ~bit], weight * prices->store + cost[n | 2 * bit])
                               : reload + cost[n | bit];
        changed |= least < cost[n];
        cost[n] = MIN(cost[n], least);
    }
    return changed;
}

static void solve_instruction(const struct search *s, instruction_id i)
{
    bool legal[1 << 2 * MOST_LIVE] = {};
    for (uint32_t n = 0; n < state_count(s->live[i]); n++) {
        struct state state = state_of(n, s->live[i]);
        legal[n] = fits(s, state.in_register);
        s->to_go[i][n] = legal[n] ? execute(s, i, state) : INFINITY;
    }
    for (bool changed = true; changed;) {
        changed = false;
        uint32_t bit = 1;
        for (value_set left = s->live[i]; left; left &= left - 1, bit *= 4)
            changed |= try_edits(s, i, (value_id)__builtin_ctz(left), bit, legal);
    }
}

static double total_cost(const struct search *s)
{
    const struct function *f = s->f;
    for (uint32_t at = f->block_count; at--;) {
        block_id block = f->order[at];
        if (!s->stale[block])
            continue;
        s->stale[block] = false;
        for (instruction_id i = f->blocks[block].terminator + 1;
             i-- > f->blocks[block].first_non_phi;)
            solve_instruction(s, i);
        if (predecessors_of(f, block).count == 1)
            s->stale[predecessors_of(f, block).items[0]] = true;
    }
    double total = s->to_go[0][0];
    for_each_id (join, s->joins)
        total += to_go(s, f->blocks[join].first_non_phi, s->entry[join]);
    return total;
}

static value_set entering(const struct search *s, block_id join)
{
    return s->live[s->f->blocks[join].first_non_phi] | phis_of(s->f, join);
}

/* A phi's result is in exactly one place, and a value that is in neither must be rematerialisable.
 */
static bool can_enter(const struct search *s, block_id join, struct state state)
{
    value_set lost = entering(s, join) & ~state.in_register & ~state.stored;
    for (; lost; lost &= lost - 1)
        if (!can_remat(s->f, (value_id)__builtin_ctz(lost), s->request->remat))
            return false;
    return fits(s, state.in_register) && !(state.in_register & state.stored & phis_of(s->f, join));
}

static double try_entries(const struct search *s, uint32_t depth)
{
    if (depth == s->joins.count)
        return total_cost(s);
    block_id join = s->joins.items[depth];
    double least = INFINITY;
    for (uint32_t n = 0; n < state_count(entering(s, join)); n++) {
        s->entry[join] = state_of(n, entering(s, join));
        for_each_id (from, predecessors_of(s->f, join))
            s->stale[from] = true;
        if (can_enter(s, join, s->entry[join]))
            least = fmin(least, try_entries(s, depth + 1));
    }
    return least;
}

/* The table entries that the search would fill, at most. */
static double prepare(struct search *s, struct arena *arena)
{
    const struct function *f = s->f;
    double entries = 0, combinations = 1;
    for_each_block (block, f) {
        value_set live = set_of(live_out(get_liveness(s->request->analyses), block));
        for (instruction_id i = f->blocks[block].terminator + 1;
             i-- > f->blocks[block].first_non_phi;) {
            s->live[i] = live = (live & ~results_of(f, i)) | set_of(uses_of(f, i));
            if (__builtin_popcount(live) > MOST_LIVE)
                return INFINITY;
            s->to_go[i] = arena_raw(arena, double, state_count(live));
            entries += state_count(live);
        }
        s->stale[block] = true;
        if (predecessors_of(f, block).count < 2)
            continue;
        array_push(arena, &s->joins, block);
        uint32_t states = 0;
        for (uint32_t n = 0; n < state_count(entering(s, block)); n++)
            states += can_enter(s, block, state_of(n, entering(s, block)));
        combinations *= states;
    }
    return entries * combinations;
}

double exhaustive_least_cost(const struct request *request, double budget)
{
    const struct function *f = request->function;
    struct arena *arena = request->arena;
    struct search s = {
        .request = request,
        .f = f,
        .live = arena_new(arena, value_set, f->instruction_count),
        .to_go = arena_new(arena, double *, f->instruction_count),
        .entry = arena_new(arena, struct state, f->block_count),
        .stale = arena_new(arena, bool, f->block_count),
    };
    return f->value_count < MOST_VALUES && prepare(&s, arena) <= budget ? try_entries(&s, 0) : -1;
}
