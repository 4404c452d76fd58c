/* A loop has a constant trip count where an exit test that every trip passes depends only on
 * constants and on one header phi, which starts at a constant and whose next value does likewise.
 * The count is found by running that arithmetic. */
#include "ir/analysis/frequency.h"

#include "ir/analysis/dominators.h"
#include "ir/evaluate.h"

#include <math.h>

constexpr int EXPRESSION_DEPTH = 4;
constexpr int TRIPS_RUN = 1024;

struct counter {
    const struct function *f;
    block_id header;
    value_id phi; /* NONE until an expression meets one */
    uint64_t now;
};

static bool run_expression(struct counter *c, value_id value, unsigned depth, uint64_t *result)
{
    const struct function *f = c->f;
    if (is_phi_of(f, value, c->header)) {
        c->phi = c->phi == NONE ? value : c->phi;
        *result = c->now;
        return c->phi == value;
    }
    instruction_id i = f->values[value].definition;
    enum opcode opcode = (enum opcode)f->instructions[i].opcode;
    bool moves = opcode == OP_CONST || opcode == OP_COPY;
    if (!depth || !(moves || can_evaluate(opcode)))
        return false;
    uint64_t numbers[MAX_EVALUATED_OPERANDS] = {};
    struct operands operands = operands_of(f, i);
    for (uint32_t at = 0; at < operands.count; at++) {
        numbers[at] = operands.items[at].bits;
        if (operands.items[at].kind == OPERAND_VALUE &&
            !run_expression(c, operands.items[at].id, depth - 1, &numbers[at]))
            return false;
    }
    *result = moves ? numbers[0] : evaluate(opcode, &f->attributes[i], numbers);
    return true;
}

struct exit_test {
    struct counter counter;
    value_id condition, next;
    bool stays_if_true;
};

static bool stays_at(struct exit_test *test, uint64_t counter)
{
    uint64_t result = 0;
    test->counter.now = counter;
    run_expression(&test->counter, test->condition, EXPRESSION_DEPTH, &result);
    return (result != 0) == test->stays_if_true;
}

static uint64_t advance(struct exit_test *test, uint64_t counter)
{
    test->counter.now = counter;
    run_expression(&test->counter, test->next, EXPRESSION_DEPTH, &counter);
    return counter;
}

/* A longer loop is counted only if it adds a fixed step until it meets an immediate, or zero. */
static uint64_t count_long_run(struct exit_test *test, uint64_t start)
{
    const struct function *f = test->counter.f;
    instruction_id update = f->values[test->next].definition;
    enum opcode opcode = (enum opcode)f->instructions[update].opcode;
    if ((opcode != OP_IADD && opcode != OP_ISUB) || uses_of(f, update).count != 1 ||
        uses_of(f, update).items[0] != test->counter.phi)
        return 0;
    uint64_t mask = low_bits(operand_bits(&f->attributes[update])), limit = 0;
    uint64_t step = (advance(test, start) - start) & mask;
    if (!step || ((advance(test, start + step) - start - 2 * step) & mask))
        return 0;
    instruction_id comparison = f->values[test->condition].definition;
    struct operands operands = operands_of(f, comparison);
    for (uint32_t at = 0;
         opcode_table[f->instructions[comparison].opcode].flags & OPCODE_COMPARES &&
         at < operands.count;
         at++)
        limit |= operands.items[at].bits;
    uint64_t near = step > mask / 2 ? ((start - limit) & mask) / (-step & mask)
                                    : ((limit - start) & mask) / step;
    for (uint64_t trip = near - 2; near >= TRIPS_RUN - 2 && trip <= near + 2; trip++)
        if (stays_at(test, (start + (trip - 1) * step) & mask) &&
            !stays_at(test, (start + trip * step) & mask))
            return trip + 1;
    return 0;
}

/* The one value that the phi takes on the edges from inside the loop, or from outside it. */
static value_id only_operand(const struct function *f, const struct loops *loops, loop_id loop,
                             value_id phi, bool inside)
{
    value_id only = NONE;
    for_each_id (from, predecessors_of(f, loops->items[loop].header)) {
        value_id operand = phi_operand(f, f->values[phi].definition, from);
        if (loop_contains(loops, loop, from) != inside)
            continue;
        if (only != NONE && operand != only)
            return NONE;
        only = operand;
    }
    return only;
}

/* How often the block's test runs until it leaves the loop, or 0 where that is not constant. */
static uint64_t count_tests(const struct function *f, const struct loops *loops, loop_id loop,
                            block_id block)
{
    instruction_id branch = f->blocks[block].terminator;
    if (f->instructions[branch].opcode != OP_BR || !uses_of(f, branch).count)
        return 0;
    struct counter fresh = {f, loops->items[loop].header, NONE, 0}, constant = fresh;
    struct exit_test test = {fresh, uses_of(f, branch).items[0], NONE,
                             loop_contains(loops, loop, successors_of(f, block).items[0])};
    uint64_t start, unused;
    if (!run_expression(&test.counter, test.condition, EXPRESSION_DEPTH, &unused) ||
        test.counter.phi == NONE)
        return 0;
    value_id first = only_operand(f, loops, loop, test.counter.phi, false);
    test.next = only_operand(f, loops, loop, test.counter.phi, true);
    if (first == NONE || test.next == NONE ||
        !run_expression(&constant, first, EXPRESSION_DEPTH, &start) ||
        !run_expression(&test.counter, test.next, EXPRESSION_DEPTH, &unused))
        return 0;
    for (uint64_t counter = start, tests = 1; tests <= TRIPS_RUN;
         tests++, counter = advance(&test, counter))
        if (!stays_at(&test, counter))
            return tests;
    return count_long_run(&test, start);
}

/* Whether nothing but jumps lies between the block's test and the next trip. */
static bool tests_last(const struct function *f, const struct loops *loops, loop_id loop,
                       block_id block)
{
    for_each_id (next, successors_of(f, block)) {
        while (loops->innermost[next] == loop && next != loops->items[loop].header &&
               f->blocks[next].first_non_phi == f->blocks[next].terminator &&
               successors_of(f, next).count == 1)
            next = successors_of(f, next).items[0];
        if (next == loops->items[loop].header)
            return true;
    }
    return false;
}

static const struct trip_hint *hint_at(const struct function *f,
                                       const struct frequency_model *model, block_id block)
{
    for (uint32_t at = 0; at < model->hint_count; at++) {
        instruction_id end = f->blocks[block].terminator;
        struct ids condition = uses_of(f, end);
        uint32_t line = model->hints[at].line;
        if (f->attributes[end].line == line ||
            (condition.count &&
             f->attributes[f->values[condition.items[0]].definition].line == line))
            return &model->hints[at];
    }
    return nullptr;
}

static bool on_every_trip(const struct function *f, const struct dominators *tree,
                          const struct loops *loops, loop_id loop, block_id block)
{
    for_each_id (from, predecessors_of(f, loops->items[loop].header))
        if (loop_contains(loops, loop, from) && !dominates(tree, block, from))
            return false;
    return true;
}

/* A guess lacks its weight, which depends on the loops around it. */
static struct trips trips_of(const struct function *f, const struct dominators *tree,
                             const struct loops *loops, loop_id loop,
                             const struct frequency_model *model, bool *tests_first)
{
    const struct trip_hint *hint = hint_at(f, model, loops->items[loop].header);
    uint64_t least = 0;
    bool exits = false, exits_last = false;
    for_each_id (block, id_lists_at(&loops->own_blocks, loop)) {
        bool leaves = false;
        for_each_id (next, successors_of(f, block))
            leaves = leaves || !loop_contains(loops, loop, next);
        if (!leaves)
            continue;
        hint = hint ? hint : hint_at(f, model, block);
        /* The first test decides: a later `break` does not make a `for` loop test last. */
        exits_last = exits ? exits_last : tests_last(f, loops, loop, block);
        exits = true;
        uint64_t tests = count_tests(f, loops, loop, block);
        if (tests && (!least || tests < least) && on_every_trip(f, tree, loops, loop, block))
            least = tests;
    }
    /* A test ahead of the body runs once more than the body. */
    *tests_first = exits && !exits_last;
    if (hint)
        return (struct trips){MAX(hint->trips + *tests_first, 1), TRIPS_SUPPLIED};
    return (struct trips){(double)least, least ? TRIPS_CONSTANT : TRIPS_GUESSED};
}

/* Inner loops come first, as they add their unrolled size to the loop around them. */
static void forget_long_counts(struct arena *arena, const struct function *f,
                               const struct loops *loops, const struct frequency_model *model,
                               const bool *tests_first, struct trips *trips)
{
    double *size = arena_new(arena, double, loops->count);
    for (loop_id loop = loops->count; loop-- > 0;) {
        for_each_id (block, id_lists_at(&loops->own_blocks, loop))
            size[loop] += f->blocks[block].terminator - f->blocks[block].first_non_phi;
        double count = trips[loop].header_runs - tests_first[loop];
        bool counted = trips[loop].source == TRIPS_CONSTANT && count <= model->counted_trips &&
                       count * size[loop] <= model->counted_instructions;
        if (!counted)
            trips[loop].source = TRIPS_GUESSED;
        if (loops->items[loop].parent != NONE)
            size[loops->items[loop].parent] += counted ? count * size[loop] : INFINITY;
    }
}

const struct trips *find_trips(struct arena *arena, const struct function *f,
                               const struct loops *loops, const struct frequency_model *model)
{
    struct trips *trips = arena_raw(arena, struct trips, loops->count);
    bool *tests_first = arena_raw(arena, bool, loops->count);
    const struct dominators *tree = loops->count ? find_dominators(arena, f) : nullptr;
    for (loop_id loop = 0; loop < loops->count; loop++)
        trips[loop] = trips_of(f, tree, loops, loop, model, &tests_first[loop]);
    if (model->counted_trips)
        forget_long_counts(arena, f, loops, model, tests_first, trips);
    for (loop_id loop = 0; loop < loops->count; loop++) {
        size_t level = MIN(loops->items[loop].depth, COUNT_OF(model->loop_weights)) - 1;
        if (trips[loop].source == TRIPS_GUESSED)
            trips[loop].header_runs = MAX(model->loop_weights[level] + tests_first[loop], 1);
    }
    return trips;
}
