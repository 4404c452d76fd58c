/* Unrolls by peeling: a copy of the loop for each run of its header goes before it. That is right
 * whatever the trip count is. Values that are read after the loop pass through private variables,
 * so that promotion makes the phis where the copies' exits meet. */
#include "ir/analysis/frequency.h"
#include "ir/passes/builder.h"
#include "ir/passes/clean_up.h"

struct unroller {
    const struct function *f;
    struct arena *arena;
    struct builder b;
    const struct loops *loops;
    uint32_t *copies;   /* of each loop: how many to make */
    loop_id *chosen;    /* of each block: the loop around it that is unrolled, or NONE */
    uint32_t *variable; /* of each value that escapes its loop */
    id_array words;     /* of each variable */
    uint32_t *new_block, *new_value; /* in the latest copy */
    id_array stands_before;          /* of each block: the original whose place it takes */
};

/* The values from which the address of a private variable is computed, where the variable is small
 * enough for registers. */
static const bool *find_indices(struct arena *arena, const struct function *f, struct ids words)
{
    bool *is_index = arena_new(arena, bool, f->value_count);
    for (uint32_t at = f->block_count; at-- > 0;) {
        const struct block *block = &f->blocks[f->order[at]];
        for (instruction_id i = block->terminator; i-- > block->first_non_phi;) {
            unsigned flags = opcode_table[f->instructions[i].opcode].flags;
            const struct operand *address = operands_of(f, i).items;
            const struct attributes *memory = &f->attributes[i];
            if (flags & OPCODE_ADDRESSES && memory->space == SPACE_PRIVATE &&
                !is_immediate(*address) && memory->binding < words.count &&
                words.items[memory->binding] <= MAX_EXPOSED_WORDS)
                is_index[address->id] = true;
            else if (flags & OPCODE_ARITHMETIC && is_index[f->instructions[i].first_result])
                for_each_id (value, uses_of(f, i))
                    is_index[value] = true;
        }
    }
    return is_index;
}

static bool is_counter(const struct function *f, instruction_id phi)
{
    for_each_id (value, uses_of(f, phi)) {
        instruction_id step = f->values[value].definition;
        if (f->instructions[step].opcode == OP_IADD && uses_of(f, step).count == 1 &&
            uses_of(f, step).items[0] == phi_result(f, phi))
            return true;
    }
    return false;
}

/* The most trips at which the loop is unrolled. */
static uint32_t trip_limit(const struct function *f, block_id header, const bool *is_index)
{
    enum unroll wish = f->attributes[f->blocks[header].terminator].unroll;
    if (!is_phi(f, f->blocks[header].first))
        return 0;
    if (wish != UNROLL_UNSAID)
        return wish == UNROLL_ALWAYS ? MAX_UNROLLED_TRIPS : 0;
    for_each_phi (phi, f, header)
        if (is_index[phi_result(f, phi)] && is_counter(f, phi))
            return MAX_INDEXING_TRIPS;
    return 0;
}

static bool choose_loops(struct unroller *u, struct ids words)
{
    const struct function *f = u->f;
    const struct trips *trips = find_trips(u->arena, f, u->loops, &GENERIC_FREQUENCY_MODEL);
    const bool *is_index = find_indices(u->arena, f, words);
    double size = f->instruction_count;
    for (loop_id loop = 0; loop < u->loops->count; loop++) {
        block_id header = u->loops->items[loop].header;
        uint32_t limit = trip_limit(f, header, is_index);
        double runs = trips[loop].header_runs, added = 0;
        if (u->chosen[header] != NONE || trips[loop].source != TRIPS_CONSTANT || limit == 0 ||
            runs < 1 || runs > limit + 1)
            continue;
        for_each_id (block, loop_blocks(u->loops, loop))
            added += runs * (f->blocks[block].terminator - f->blocks[block].first + 1);
        if (size + added > MAX_UNROLLED_INSTRUCTIONS)
            continue;
        size += added;
        u->copies[loop] = (uint32_t)runs;
        for_each_id (block, loop_blocks(u->loops, loop))
            u->chosen[block] = loop;
    }
    return size > f->instruction_count;
}

static struct attributes variable_for(struct unroller *u, value_id value)
{
    if (u->variable[value] == NONE) {
        u->variable[value] = u->words.count;
        array_push(u->arena, &u->words, width_of(u->f, value));
    }
    return (struct attributes){.space = SPACE_PRIVATE, .binding = u->variable[value]};
}

static void load_if_escaping(void *unroller, struct operand *operand)
{
    struct unroller *u = unroller;
    loop_id loop = u->chosen[defining_block(u->f, operand->id)];
    if (loop != NONE && loop != u->chosen[u->b.block])
        *operand = build(&u->b, OP_LOAD, variable_for(u, operand->id), width_of(u->f, operand->id),
                         (struct operand[]){immediate_operand(0)}, 1);
}

static void store_escaping_values(struct unroller *u, block_id block)
{
    const struct function *f = u->f;
    id_array instructions = builder_reopen(&u->b, block);
    instructions.count--;
    for_each_id (i, instructions)
        builder_keep(&u->b, i);
    for_each_instruction (i, f, block)
        for_each_result (value, f, i)
            if (u->variable[value] != NONE)
                build(&u->b, OP_STORE, variable_for(u, value), 0,
                      (struct operand[]){immediate_operand(0), value_operand(value)}, 2);
    builder_keep(&u->b, f->blocks[block].terminator);
}

static void demote_escaping_values(struct unroller *u)
{
    visit_reads(&u->b, u->f, load_if_escaping, u);
    for_each_block (block, u->f)
        if (u->chosen[block] != NONE)
            store_escaping_values(u, block);
}

static struct operand renamed(const struct unroller *u, struct operand operand)
{
    if (operand.kind == OPERAND_VALUE && u->new_value[operand.id] != NONE)
        operand.id = u->new_value[operand.id];
    if (operand.kind == OPERAND_BLOCK && u->new_block[operand.id] != NONE)
        operand.id = u->new_block[operand.id];
    return operand;
}

typedef ARRAY(struct operand) operand_array;

/* Appends a header phi's operands from the back edges, or from the others, under their latest
 * names. */
static void append_pairs(struct unroller *u, operand_array *pairs, struct draft_instruction phi,
                         loop_id loop, bool back)
{
    for (uint32_t o = 0; o < phi.operand_count; o += 2)
        if ((u->chosen[phi.operands[o].id] == loop) == back) {
            array_push(&u->b.draft->arena, pairs, renamed(u, phi.operands[o]));
            array_push(&u->b.draft->arena, pairs, renamed(u, phi.operands[o + 1]));
        }
}

static void redirect(struct draft *draft, block_id block, block_id from, block_id to)
{
    struct draft_instruction *jump =
        &draft->instructions.items[array_last(&draft->blocks.items[block].instructions)];
    if (jump->operands[0].id == from)
        jump->operands[0].id = to;
}

static void name_copy(struct unroller *u, loop_id loop)
{
    struct draft *draft = u->b.draft;
    for_each_id (block, loop_blocks(u->loops, loop))
        for_each_id (i, draft->blocks.items[block].instructions) {
            const struct draft_instruction *original = &draft->instructions.items[i];
            for (uint32_t r = 0; r < original->result_count; r++)
                u->new_value[original->results[r]] =
                    draft_value(draft, draft->values.items[original->results[r]].width);
        }
}

/* Its back edges lead to the original header. */
static void copy_block(struct unroller *u, block_id block, block_id header)
{
    struct draft *draft = u->b.draft;
    for_each_id (i, draft->blocks.items[block].instructions) {
        struct draft_instruction original = draft->instructions.items[i];
        instruction_id added =
            draft_add(draft, u->new_block[block], original.opcode, original.results,
                      original.result_count, original.operands, original.operand_count);
        struct draft_instruction *copy = &draft->instructions.items[added];
        copy->attributes = original.attributes;
        for (uint32_t r = 0; r < copy->result_count; r++)
            copy->results[r] = u->new_value[copy->results[r]];
        for (uint32_t o = 0; o < copy->operand_count; o++)
            if (copy->opcode != OP_JMP || copy->operands[o].id != header)
                copy->operands[o] = renamed(u, copy->operands[o]);
    }
}

/* Gives each phi of a copy of the header the operands that lead into that copy. */
static void set_phis(struct unroller *u, block_id header, block_id copy, const operand_array *pairs)
{
    struct draft *draft = u->b.draft;
    const struct block *original = &u->f->blocks[header];
    for (uint32_t p = 0; p < original->first_non_phi - original->first; p++) {
        struct draft_instruction *phi =
            &draft->instructions.items[draft->blocks.items[copy].instructions.items[p]];
        phi->operands = pairs[p].items;
        phi->operand_count = pairs[p].count;
    }
}

static void peel(struct unroller *u, loop_id loop, struct ids blocks)
{
    const struct function *f = u->f;
    struct draft *draft = u->b.draft;
    block_id header = u->loops->items[loop].header;
    instruction_id first = f->blocks[header].first;
    uint32_t phi_count = f->blocks[header].first_non_phi - first;
    operand_array *entering = arena_new(u->arena, operand_array, phi_count);
    operand_array *own = arena_new(u->arena, operand_array, phi_count);
    draft->instructions.items[f->blocks[header].terminator].attributes.unroll = UNROLL_NEVER;
    for_each_phi (i, f, header) {
        append_pairs(u, &entering[i - first], draft->instructions.items[i], loop, false);
        append_pairs(u, &own[i - first], draft->instructions.items[i], loop, true);
    }
    for (uint32_t copy = 0; copy < u->copies[loop]; copy++) {
        for_each_id (block, blocks) {
            u->new_block[block] = draft_block(draft);
            array_push(u->arena, &u->stands_before, header);
        }
        name_copy(u, loop);
        for_each_id (block, blocks)
            copy_block(u, block, header);
        set_phis(u, header, u->new_block[header], entering);
        for (uint32_t o = 0; o < entering[0].count; o += 2)
            redirect(draft, entering[0].items[o].id, header, u->new_block[header]);
        for (uint32_t p = 0; p < phi_count; p++) {
            entering[p] = copy + 1 < u->copies[loop] ? (operand_array){} : own[p];
            append_pairs(u, &entering[p], draft->instructions.items[first + p], loop, true);
        }
    }
    set_phis(u, header, header, entering);
}

/* Puts the copies into the text where their loop stood. */
static void order_blocks(struct unroller *u)
{
    struct draft *draft = u->b.draft;
    uint32_t count = draft->blocks.count;
    uint64_t *keys = arena_raw(u->arena, uint64_t, count);
    for (block_id block = 0; block < count; block++)
        keys[block] =
            sort_key(2 * u->stands_before.items[block] + (block < u->f->block_count), block);
    sort_keys(keys, count);
    const struct draft_block *before =
        arena_copy(u->arena, draft->blocks.items, count * sizeof *before);
    block_id *place = arena_ids(u->arena, count);
    for (block_id at = 0; at < count; at++) {
        place[(uint32_t)keys[at]] = at;
        draft->blocks.items[at] = before[(uint32_t)keys[at]];
    }
    for (instruction_id i = 0; i < draft->instructions.count; i++) {
        struct draft_instruction *instruction = &draft->instructions.items[i];
        for (uint32_t o = 0; o < instruction->operand_count; o++)
            if (instruction->operands[o].kind == OPERAND_BLOCK)
                instruction->operands[o].id = place[instruction->operands[o].id];
    }
}

static struct function *unroll_chosen(struct unroller *u, struct function *f, uint32_t variables)
{
    struct draft *draft = draft_from(f);
    u->b = builder_on(draft);
    u->variable = arena_ids(u->arena, f->value_count);
    for (instruction_id i = 0; i < f->instruction_count; i++)
        if (f->attributes[i].space == SPACE_PRIVATE)
            variables = MAX(variables, f->attributes[i].binding + 1);
    while (u->words.count < variables)
        array_push(u->arena, &u->words, NONE);
    demote_escaping_values(u);

    u->new_block = arena_ids(u->arena, f->block_count);
    u->new_value = arena_ids(u->arena, draft->values.count);
    for_each_block (block, f)
        array_push(u->arena, &u->stands_before, block);
    struct id_lists blocks =
        id_lists_group(u->arena, u->loops->count, u->chosen, nullptr, f->block_count);
    for (loop_id loop = 0; loop < u->loops->count; loop++)
        if (u->copies[loop])
            peel(u, loop, id_lists_at(&blocks, loop));
    order_blocks(u);
    /* Folding first removes the exits that are never taken, and with them most of the phis. */
    f = fold_constants(replace_function(f, draft));
    return promote_variables(f, (struct ids){u->words.items, u->words.count}, false,
                             &(bool){false});
}

struct function *unroll_loops(struct function *f, struct ids words, bool *unrolled)
{
    struct arena arena = {};
    struct unroller u = {.f = f, .arena = &arena, .loops = find_loops(&arena, f)};
    u.copies = arena_new(&arena, uint32_t, u.loops->count);
    u.chosen = arena_ids(&arena, f->block_count);
    if (!u.loops->irreducible && choose_loops(&u, words)) {
        f = unroll_chosen(&u, f, words.count);
        *unrolled = true;
    }
    arena_free(&arena);
    return f;
}
