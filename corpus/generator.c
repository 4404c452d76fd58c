/* Writes a structured program over a fixed set of variables, straight into SSA. A region (a branch,
 * a switch or a loop) picks the variables that it may change and gives them phis; after it, the
 * others have their earlier values again. Loops count down, so every program ends. */
#include "corpus/generator.h"

#include "ir/analysis/frequency.h"
#include "ir/draft.h"
#include "util/random.h"

#include <string.h>

constexpr int REGION_BLOCKS = 24;
constexpr int MOST_OPERANDS = 4;
constexpr int MOST_RESULTS = 2;

/* An edge whose target does not exist yet. */
struct edge {
    block_id from;
    struct operand *target;
    value_id *values; /* of the region's variables */
};

typedef ARRAY(struct edge) edge_array;

struct region {
    id_array variables;
    value_id *outside; /* all variables' values before it */
    edge_array exits, repeats;
};

struct generator {
    struct arena *arena;
    struct random random;
    const struct shape *shape;
    struct draft *draft;
    block_id block;
    uint32_t variable_count; /* after them come the loops' counters, by depth */
    value_id *values;        /* of each variable */
    uint32_t depth, block_length;
    const struct region *region;
    struct region *loop;
};

static uint32_t below(struct generator *g, uint32_t bound)
{
    return random_below(&g->random, bound);
}

static bool percent(struct generator *g, uint32_t chance)
{
    return random_percent(&g->random, chance);
}

static uint32_t variable_width(const struct generator *g, uint32_t variable)
{
    return g->draft->values.items[g->values[variable]].width;
}

/* Some variables are read far more often than others, as in real code. */
static uint32_t pick_read(struct generator *g)
{
    return below(g, percent(g, 50) ? g->variable_count : g->variable_count / 3 + 1);
}

static uint32_t pick_written(struct generator *g)
{
    if (g->region && g->region->variables.count && percent(g, 50)) {
        uint32_t variable = g->region->variables.items[below(g, g->region->variables.count)];
        if (variable < g->variable_count)
            return variable;
    }
    return below(g, g->region ? g->variable_count / 4 + 1 : g->variable_count);
}

static struct draft_instruction *emit(struct generator *g, enum opcode opcode,
                                      const value_id *results, uint32_t result_count,
                                      const struct operand *operands, uint32_t operand_count)
{
    draft_add(g->draft, g->block, opcode, results, result_count, operands, operand_count);
    return &array_last(&g->draft->instructions);
}

static value_id compute(struct generator *g, enum opcode opcode, uint32_t width,
                        const struct operand *operands, uint32_t count)
{
    value_id result = draft_value(g->draft, width);
    emit(g, opcode, &result, 1, operands, count);
    return result;
}

static struct operand read_word(struct generator *g)
{
    uint32_t variable = pick_read(g);
    return variable_width(g, variable) == 1 ? value_operand(g->values[variable])
                                            : immediate_operand(below(g, 9));
}

static void add_opaque(struct generator *g, uint32_t first_written)
{
    struct operand operands[MOST_OPERANDS];
    value_id results[MOST_RESULTS];
    uint32_t operand_count = below(g, percent(g, 15) ? MOST_OPERANDS + 1 : 3),
             result_count = percent(g, 80) ? 1 : below(g, MOST_RESULTS + 1);
    for (uint32_t at = 0; at < operand_count; at++)
        operands[at] = value_operand(g->values[pick_read(g)]);
    for (uint32_t at = 0; at < result_count; at++) {
        uint32_t variable = at ? pick_written(g) : first_written;
        results[at] = g->values[variable] = draft_value(g->draft, variable_width(g, variable));
    }
    bool early = g->shape->max_width > 1 && result_count && percent(g, 3);
    emit(g, OP_OPAQUE, results, result_count, operands, operand_count)->attributes.early = early;
}

static void add_instruction(struct generator *g)
{
    uint32_t variable = pick_written(g), width = variable_width(g, variable), kind = below(g, 100),
             other = pick_read(g);
    if (kind < 4 && variable_width(g, other) == width) {
        /* No instruction, but it makes phis exchange values and share operands. */
        value_id held = g->values[variable];
        g->values[variable] = g->values[other];
        g->values[other] = percent(g, 50) ? held : g->values[other];
    } else if (kind < 10 && width <= 2) {
        struct operand number = immediate_operand(below(g, 100));
        g->values[variable] = compute(g, OP_CONST, width, &number, 1);
    } else if (kind < 50 && width == 1) {
        struct operand operands[2];
        for (size_t at = 0; at < COUNT_OF(operands); at++)
            operands[at] = kind < 13 ? immediate_operand(below(g, 100)) : read_word(g);
        g->values[variable] = compute(g, kind % 2 ? OP_IADD : OP_ISUB, 1, operands, 2);
    } else {
        add_opaque(g, variable);
    }
}

static void add_instructions(struct generator *g)
{
    for (uint32_t count = g->block_length / 2 + below(g, g->block_length + 1); count; count--)
        add_instruction(g);
}

static struct operand condition(struct generator *g)
{
    struct operand from = value_operand(g->values[pick_read(g)]);
    return value_operand(compute(g, OP_OPAQUE, 1, &from, 1));
}

static struct region open_region(struct generator *g, uint32_t counter)
{
    struct region region = {
        .outside = arena_copy(g->arena, g->values, g->variable_count * sizeof(value_id))};
    uint32_t most = MIN(g->shape->phis, g->variable_count),
             wanted = percent(g, 30) ? most : below(g, most + 1);
    for (uint32_t variable = 0; variable < g->variable_count; variable++)
        if (below(g, g->variable_count - variable) < wanted - region.variables.count)
            array_push(g->arena, &region.variables, variable);
    if (counter != NONE)
        array_push(g->arena, &region.variables, counter);
    return region;
}

static void add_edge(struct generator *g, const struct region *region, edge_array *edges,
                     struct operand *target)
{
    struct edge edge = {g->block, target, arena_raw(g->arena, value_id, region->variables.count)};
    for (uint32_t at = 0; at < region->variables.count; at++)
        edge.values[at] = g->values[region->variables.items[at]];
    array_push(g->arena, edges, edge);
}

static void jump(struct generator *g, const struct region *region, edge_array *edges)
{
    add_edge(g, region, edges,
             emit(g, OP_JMP, nullptr, 0, &(struct operand){OPERAND_BLOCK, NONE, 0}, 1)->operands);
}

/* Returns the two targets. */
static struct operand *branch(struct generator *g, struct operand on)
{
    struct operand operands[] = {on, block_operand(NONE), block_operand(NONE)};
    return emit(g, OP_BR, nullptr, 0, operands, 3)->operands + 1;
}

static void go_to(struct generator *g, struct operand *target)
{
    target->id = g->block = draft_block(g->draft);
}

/* Starts a block with a phi for each of the region's variables; `connect` gives them operands. */
static block_id start_join(struct generator *g, const struct region *region)
{
    memcpy(g->values, region->outside, g->variable_count * sizeof(value_id));
    g->block = draft_block(g->draft);
    for_each_id (variable, region->variables)
        g->values[variable] = compute(g, OP_PHI, variable_width(g, variable), nullptr, 0);
    return g->block;
}

static void connect(struct generator *g, const struct region *region, block_id join,
                    const edge_array *edges)
{
    for (uint32_t at = 0; at < edges->count; at++)
        edges->items[at].target->id = join;
    for (uint32_t row = 0; row < region->variables.count; row++) {
        struct draft_instruction *phi =
            &g->draft->instructions.items[g->draft->blocks.items[join].instructions.items[row]];
        phi->operands = arena_raw(g->arena, struct operand, 2 * edges->count);
        for (uint32_t at = 0; at < edges->count; at++) {
            phi->operands[phi->operand_count++] = block_operand(edges->items[at].from);
            phi->operands[phi->operand_count++] = value_operand(edges->items[at].values[row]);
        }
    }
}

static void add_sequence(struct generator *g, const struct region *region, uint32_t blocks);

static void add_choice(struct generator *g, uint32_t blocks, uint32_t arms)
{
    struct region region = open_region(g, NONE);
    struct operand *operands = arena_raw(g->arena, struct operand, 2 * arms);
    operands[0] = condition(g);
    for (uint32_t at = 1; at < 2 * arms; at++)
        operands[at] = at % 2 ? block_operand(NONE) : immediate_operand(at / 2 - 1);
    struct operand *targets =
        arms == 2 ? branch(g, operands[0])
                  : emit(g, OP_SWITCH, nullptr, 0, operands, 2 * arms)->operands + 1;
    for (uint32_t arm = 0; arm < arms; arm++) {
        memcpy(g->values, region.outside, g->variable_count * sizeof(value_id));
        go_to(g, &targets[arms == 2 ? arm : 2 * arm]);
        if (percent(g, 85))
            add_sequence(g, &region, blocks / arms);
        jump(g, &region, &region.exits);
    }
    connect(g, &region, start_join(g, &region), &region.exits);
}

static uint32_t start_counter(struct generator *g)
{
    uint32_t counter = g->variable_count + g->depth++;
    struct operand trips = immediate_operand(2 + below(g, g->depth < 3 ? 10 : 2));
    g->values[counter] = compute(g, OP_CONST, 1, &trips, 1);
    return counter;
}

static struct operand count_down(struct generator *g, uint32_t counter)
{
    struct operand operands[] = {value_operand(g->values[counter]), immediate_operand(1)};
    return value_operand(g->values[counter] = compute(g, OP_ISUB, 1, operands, 2));
}

static void leave_loop(struct generator *g, struct region *loop)
{
    g->depth--;
    loop->variables.count--; /* the counter */
    connect(g, loop, start_join(g, loop), &loop->exits);
}

static void add_loop(struct generator *g, uint32_t blocks)
{
    uint32_t counter = start_counter(g);
    struct region loop = open_region(g, counter), *outer = g->loop;
    jump(g, &loop, &loop.repeats);
    block_id header = start_join(g, &loop);
    struct operand more = count_down(g, counter);
    bool test_first = percent(g, 60);
    if (test_first) {
        struct operand *targets = branch(g, more);
        add_edge(g, &loop, &loop.exits, &targets[1]);
        go_to(g, &targets[0]);
    }
    /* Going round early from a loop that tests last would skip its test. */
    g->loop = test_first ? &loop : nullptr;
    add_sequence(g, &loop, blocks);
    g->loop = outer;
    if (test_first) {
        jump(g, &loop, &loop.repeats);
    } else {
        struct operand *targets = branch(g, more);
        add_edge(g, &loop, &loop.repeats, &targets[0]);
        add_edge(g, &loop, &loop.exits, &targets[1]);
    }
    connect(g, &loop, header, &loop.repeats);
    leave_loop(g, &loop);
}

/* A cycle of two halves, either of which may run first. */
static void add_irreducible_loop(struct generator *g, uint32_t blocks)
{
    uint32_t counter = start_counter(g);
    struct region loop = open_region(g, counter);
    edge_array second_half = {};
    struct operand *entries = branch(g, condition(g));
    uint32_t side = below(g, 2);
    add_edge(g, &loop, &loop.repeats, &entries[side]);
    add_edge(g, &loop, &second_half, &entries[1 - side]);
    block_id first = start_join(g, &loop);
    add_sequence(g, &loop, blocks / 2);
    jump(g, &loop, &second_half);
    connect(g, &loop, start_join(g, &loop), &second_half);
    add_sequence(g, &loop, blocks / 2);
    struct operand *targets = branch(g, count_down(g, counter));
    add_edge(g, &loop, &loop.repeats, &targets[0]);
    add_edge(g, &loop, &loop.exits, &targets[1]);
    connect(g, &loop, first, &loop.repeats);
    leave_loop(g, &loop);
}

/* A break, a continue or, seldom, a return. */
static void add_early_exit(struct generator *g)
{
    struct operand *targets = branch(g, condition(g));
    if (g->loop && percent(g, 90)) {
        add_edge(g, g->loop, percent(g, 60) ? &g->loop->exits : &g->loop->repeats, &targets[0]);
    } else {
        go_to(g, &targets[0]);
        struct operand result = value_operand(g->values[pick_read(g)]);
        emit(g, OP_RET, nullptr, 0, &result, 1);
    }
    go_to(g, &targets[1]);
}

static void add_region(struct generator *g, uint32_t blocks)
{
    const struct shape *shape = g->shape;
    uint32_t kind = below(g, 100), inner = blocks - MIN(blocks, 3U);
    bool may_loop = g->depth < shape->loop_depth;
    /* A shape that asks for more than real code has gets it wherever there is room. */
    bool deep = may_loop && shape->loop_depth > 6 && inner > 3 * (shape->loop_depth - g->depth);
    bool broad = shape->switch_cases > REGION_BLOCKS && blocks >= shape->switch_cases;
    if (broad)
        add_choice(g, inner, shape->switch_cases);
    else if (!deep && may_loop && shape->irreducible && kind < 15)
        add_irreducible_loop(g, inner - MIN(inner, 3U));
    else if (deep || (may_loop && kind < 45))
        add_loop(g, inner);
    else if (kind >= 90 && (g->loop || (g->region && shape->blocks <= 200 && percent(g, 30))))
        add_early_exit(g);
    else if (kind >= 78 && MIN(shape->switch_cases, inner) > 2)
        add_choice(g, inner, 3 + below(g, MIN(shape->switch_cases, inner) - 2));
    else
        add_choice(g, inner, 2);
}

static void add_sequence(struct generator *g, const struct region *region, uint32_t blocks)
{
    const struct shape *shape = g->shape;
    const struct region *outer = g->region;
    uint32_t end = g->draft->blocks.count + blocks;
    uint32_t most = MAX(MAX((uint32_t)REGION_BLOCKS, 4 * shape->loop_depth), shape->switch_cases);
    g->region = region;
    add_instructions(g);
    while (g->draft->blocks.count + 3 <= end) {
        uint32_t room = MIN(end - g->draft->blocks.count, most);
        add_region(g, most > REGION_BLOCKS ? room : 3 + below(g, room - 2));
        add_instructions(g);
    }
    g->region = outer;
}

struct function *generate_function(uint64_t seed, const struct shape *shape)
{
    struct draft *draft = draft_new("generated");
    struct generator g = {.arena = &draft->arena,
                          .random = {seed},
                          .shape = shape,
                          .draft = draft,
                          .block = draft_block(draft)};
    g.values = arena_raw(g.arena, value_id, shape->pressure + shape->loop_depth + 1);
    for (uint32_t words = 0; words < shape->pressure || !words;) {
        uint32_t width = percent(&g, 30) ? 1 + below(&g, shape->max_width) : 1;
        g.values[g.variable_count++] = compute(&g, OP_OPAQUE, width, nullptr, 0);
        words += width;
    }
    uint32_t fixed = 2 * g.variable_count + 2 * shape->blocks;
    g.block_length =
        MAX((shape->instructions - MIN(shape->instructions, fixed)) / MAX(shape->blocks, 1U), 1U);
    add_sequence(&g, nullptr, shape->blocks - MIN(shape->blocks, 1U));
    for (uint32_t variable = 0; variable < g.variable_count; variable++)
        if (percent(&g, 80))
            emit(&g, OP_OPAQUE, nullptr, 0, &(struct operand){OPERAND_VALUE, g.values[variable], 0},
                 1);
    emit(&g, OP_RET, nullptr, 0, nullptr, 0);
    struct function *f = draft_finish_pass(draft, nullptr);
    estimate_frequencies(f, &GENERIC_FREQUENCY_MODEL);
    return f;
}

struct shape random_shape(uint64_t seed, uint32_t max_blocks)
{
    struct random random = {~seed};
    struct shape shape = {};
    bool crowded = random_percent(&random, 3);
    shape.blocks = 1 + random_below(&random, 1 + random_below(&random, max_blocks));
    shape.pressure = crowded ? 100 + random_below(&random, 300) : 2 + random_below(&random, 40);
    shape.instructions = 2 * shape.pressure + shape.blocks * (3 + random_below(&random, 12));
    shape.phis = crowded ? shape.pressure : random_below(&random, 10);
    shape.max_width = random_percent(&random, 50) ? 1 : 2 + random_below(&random, 3);
    shape.loop_depth = random_below(&random, 5);
    shape.switch_cases = random_below(&random, 7);
    shape.irreducible = random_percent(&random, 25);
    if (crowded)
        shape.blocks = MIN(shape.blocks, 12U);
    return shape;
}

bool shape_fits(const struct shape *shape)
{
    uint64_t per_block = MIN(shape->phis, shape->pressure) + 4;
    return shape->blocks * per_block + 3 * (uint64_t)shape->instructions / 2 + 2 * shape->pressure <
           MAX_INSTRUCTIONS;
}
