/* SSA construction, one variable at a time and only over the blocks into which it is live. */
#include "ir/wave/linear.h"

#include <string.h>

variable_id linear_variable(struct linear *linear, enum scope scope, uint32_t key,
                            struct draft_value like)
{
    like.replacement = NONE;
    array_push(linear->arena, &linear->variables,
               (struct variable){.scope = scope, .key = key, .like = like});
    return linear->variables.count - 1;
}

value_id linear_value(struct linear *linear, variable_id variable)
{
    struct draft_value like = linear->variables.items[variable].like;
    like.name = nullptr;
    array_push(linear->arena, &linear->variable_of, variable);
    array_push(&linear->draft->arena, &linear->draft->values, like);
    return linear->draft->values.count - 1;
}

void linear_write(struct linear *linear, variable_id variable, block_id block, value_id value)
{
    array_push(linear->arena, &linear->variables.items[variable].writes,
               (struct binding){block, value});
}

value_id linear_read(struct linear *linear, variable_id variable, block_id block)
{
    struct variable *v = &linear->variables.items[variable];
    if (v->writes.count && array_last(&v->writes).block == block)
        return array_last(&v->writes).value;
    if (!v->reads.count || array_last(&v->reads).block != block)
        array_push(linear->arena, &v->reads,
                   (struct binding){block, linear_value(linear, variable)});
    return array_last(&v->reads).value;
}

instruction_id linear_add(struct linear *linear, block_id block, enum opcode opcode,
                          struct ids results, struct operands operands)
{
    array_push(linear->arena, &linear->meanings,
               (struct wave_instruction){.whole = NONE, .in = {NONE, NONE}});
    return draft_add(linear->draft, block, opcode, results.items, results.count, operands.items,
                     operands.count);
}

/* What the variable at hand is in one block. */
struct state {
    variable_id live_in, ended; /* the last variable that was live into it, or that `out` is of */
    value_id in, out;
    value_id phi; /* or NONE */
};

struct builder {
    struct linear *linear;
    variable_id variable;
    struct state *states;
    ARRAY(uint64_t) live; /* the blocks that it is live into */
};

static bool matters_after(const struct linear *linear, const struct variable *v, block_id block)
{
    const struct route *route = linear->route;
    id_array stops = linear->blocks.items[block].bound_for;
    if (!stops.count)
        return true;
    if (v->scope == SCOPE_STOP)
        return is_among(stops, v->key);
    if (v->scope == SCOPE_ENTERING) {
        loop_id loop = loop_headed_by(route->loops, v->key);
        return is_among(stops, route->block_stop[v->key]) ||
               (loop != NONE && is_among(stops, route->repeat_stop[loop]));
    }
    for_each_id (stop, stops) {
        block_id to = route->stops.items[stop].block;
        if (to != NONE && to != v->key && dominates(route->dominators, v->key, to))
            return true;
    }
    return false;
}

static void end_with(struct builder *b, block_id block, value_id value)
{
    b->states[block].ended = b->variable;
    b->states[block].out = value;
}

static void end_with_zero(struct builder *b, block_id block)
{
    struct linear *linear = b->linear;
    value_id zero = linear_value(linear, b->variable);
    instruction_id i = linear_add(linear, NONE, OP_CONST, (struct ids){&zero, 1},
                                  (struct operands){(struct operand[]){immediate_operand(0)}, 1});
    linear->meanings.items[i].action = WAVE_ZERO;
    array_push(linear->arena, &linear->blocks.items[block].zeros, i);
    end_with(b, block, zero);
}

static void reach(struct builder *b, block_id block)
{
    struct state *state = &b->states[block];
    if (state->live_in != b->variable) {
        state->live_in = b->variable;
        state->in = state->phi = NONE;
        array_push(b->linear->arena, &b->live, block);
    }
}

static void find_live(struct builder *b)
{
    const struct variable *v = &b->linear->variables.items[b->variable];
    b->live.count = 0;
    for (uint32_t n = 0; n < v->writes.count; n++)
        end_with(b, v->writes.items[n].block, v->writes.items[n].value);
    for (uint32_t n = 0; n < v->reads.count; n++)
        reach(b, v->reads.items[n].block);
    for (uint32_t n = 0; n < b->live.count; n++) {
        for_each_id (from, b->linear->blocks.items[b->live.items[n]].predecessors) {
            if (b->states[from].ended == b->variable)
                continue;
            if (from && matters_after(b->linear, v, from))
                reach(b, from);
            else
                end_with_zero(b, from);
        }
    }
    sort_keys(b->live.items, b->live.count);
}

static value_id value_after(const struct builder *b, block_id block)
{
    const struct state *state = &b->states[block];
    return state->ended == b->variable ? state->out : state->in;
}

static bool add_phi(struct builder *b, block_id block)
{
    struct state *state = &b->states[block];
    bool is_new = state->phi == NONE;
    if (is_new)
        state->phi = linear_value(b->linear, b->variable);
    state->in = state->phi;
    return is_new;
}

/* Assumes that a loop leaves the variable alone until its back edge shows otherwise. Returns
 * whether that held everywhere. */
static bool settle(struct builder *b)
{
    const struct linear_block *blocks = b->linear->blocks.items;
    for (uint32_t n = 0; n < b->live.count; n++) {
        block_id block = (block_id)b->live.items[n];
        struct state *state = &b->states[block];
        state->in = state->phi;
        for_each_id (from, blocks[block].predecessors) {
            if (from < block && state->in == NONE)
                state->in = value_after(b, from);
            else if (from < block && state->in != value_after(b, from))
                add_phi(b, block);
        }
    }
    bool settled = true;
    for (uint32_t n = b->live.count; n-- > 0;) {
        block_id block = (block_id)b->live.items[n];
        for_each_id (from, blocks[block].predecessors)
            if (from >= block && b->states[block].phi == NONE &&
                value_after(b, from) != b->states[block].in) {
                b->states[block].phi = linear_value(b->linear, b->variable);
                settled = false;
            }
    }
    return settled;
}

static void write_phi(struct builder *b, block_id block)
{
    struct linear *linear = b->linear;
    ARRAY(struct operand) operands = {};
    for_each_id (from, linear->blocks.items[block].predecessors) {
        array_push(linear->arena, &operands, block_operand(from));
        array_push(linear->arena, &operands, value_operand(value_after(b, from)));
    }
    instruction_id phi = linear_add(linear, NONE, OP_PHI, (struct ids){&b->states[block].phi, 1},
                                    (struct operands){operands.items, operands.count});
    array_push(linear->arena, &linear->blocks.items[block].phis, phi);
}

static void build(struct builder *b)
{
    const struct variable *v = &b->linear->variables.items[b->variable];
    find_live(b);
    while (!settle(b))
        continue;
    struct draft_value *values = b->linear->draft->values.items;
    value_id named = NONE;
    for (uint32_t n = 0; n < b->live.count; n++) {
        block_id block = (block_id)b->live.items[n];
        if (b->states[block].phi == NONE)
            continue;
        write_phi(b, block);
        if (b->states[block].phi == b->states[v->reads.items[0].block].in)
            named = b->states[block].phi;
    }
    if (named != NONE && v->scope == SCOPE_ENTERING)
        values[named].name = v->like.name;
    for (uint32_t n = 0; n < v->reads.count; n++)
        values[v->reads.items[n].value].replacement = b->states[v->reads.items[n].block].in;
}

/* Names each value that the whole function does not have as its variable and a number. */
static void name_values(struct linear *linear, block_id block, struct interner *taken,
                        uint32_t *counts)
{
    struct draft *draft = linear->draft;
    for_each_id (i, draft->blocks.items[block].instructions) {
        const struct draft_instruction *instruction = &draft->instructions.items[i];
        if (!instruction->result_count || draft->values.items[instruction->results[0]].name)
            continue;
        value_id value = instruction->results[0];
        const char *stem = linear->variables.items[linear->variable_of.items[value]].like.name,
                   *name;
        uint32_t *count = &counts[intern(&linear->stems, stem, strlen(stem))], known;
        do {
            name = arena_printf(linear->arena, "%s.%u", stem, ++*count);
            known = taken->keys.count;
        } while (intern(taken, name, strlen(name)) < known);
        draft->values.items[value].name = name;
    }
}

struct function *linear_finish(struct linear *linear, struct origins *origins)
{
    struct draft *draft = linear->draft;
    struct builder b = {
        linear, 0, arena_raw(linear->arena, struct state, linear->blocks.count), {}};
    for (block_id block = 0; block < linear->blocks.count; block++)
        b.states[block] = (struct state){NONE, NONE, NONE, NONE, NONE};
    for (; b.variable < linear->variables.count; b.variable++)
        if (linear->variables.items[b.variable].reads.count)
            build(&b);

    struct interner taken = {.arena = linear->arena};
    for (value_id value = 0; value < linear->whole->value_count; value++) {
        const char *name = linear->whole->value_names[value];
        if (name && strchr(name, '.'))
            intern(&taken, name, strlen(name));
    }
    uint32_t *counts = arena_new(linear->arena, uint32_t, linear->variables.count);
    for (block_id block = 0; block < linear->blocks.count; block++) {
        id_array *listed = &draft->blocks.items[block].instructions;
        id_array all = linear->blocks.items[block].phis;
        instruction_id terminator = array_pop(listed);
        for_each_id (i, *listed)
            array_push(linear->arena, &all, i);
        for_each_id (i, linear->blocks.items[block].zeros)
            array_push(linear->arena, &all, i);
        array_push(linear->arena, &all, terminator);
        *listed = all;
        name_values(linear, block, &taken, counts);
    }
    return draft_finish_pass(draft, origins);
}
