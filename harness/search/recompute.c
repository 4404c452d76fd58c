#include "harness/search/steps.h"

#include "ir/draft.h"
#include "ir/passes/builder.h"

struct repeater {
    const struct function *f;
    const struct plan *plan;
    const struct residency *residency;
    const struct prices *prices;
    struct draft *draft;
    id_array sources; /* of each instruction of the draft */
    block_id block;
    instruction_id fence; /* the block's latest instruction that may change local memory */
    id_array listed;
    /* Of each value. */
    bool *shared;         /* worth a register for the spilled values that come from it */
    block_id *held_in;    /* the block at hand, while the plan has it in a register */
    block_id *renamed_in; /* the block at hand, while `stand_in` is read in its place */
    value_id *stand_in;
    instruction_id *last_user;
};

double repeat_price(const struct function *f, const struct prices *prices, instruction_id i)
{
    double price =
        f->instructions[i].opcode == OP_CONST ? prices->remat_const : prices->remat_other;
    if (goes_to_memory(f, i))
        price = MAX(price, prices->load);
    return price * words_written(f, i);
}

/* Other lanes write shared memory only beyond a barrier, and none writes private memory. */
static bool in_local_memory(const struct function *f, instruction_id i)
{
    return f->attributes[i].space == SPACE_SHARED || f->attributes[i].space == SPACE_PRIVATE;
}

static bool loads_local_memory(const struct function *f, instruction_id i)
{
    return f->instructions[i].opcode == OP_LOAD && instruction_effects(f, i) == EFFECT_READS &&
           in_local_memory(f, i);
}

/* A load costs as much as the fill that it replaces, but needs no spill. */
static bool is_repeatable(const struct function *f, instruction_id i)
{
    if (f->instructions[i].opcode == OP_LOAD)
        return (is_movable(f, i) || loads_local_memory(f, i)) && !f->attributes[i].fixed &&
               !f->instructions[i].early_clobber;
    enum opcode_class class = class_of((enum opcode)f->instructions[i].opcode, &f->attributes[i]);
    return is_movable(f, i) && result_count(f, i) == 1 && !f->instructions[i].early_clobber &&
           (class == CLASS_MOVE || class == CLASS_INTEGER || class == CLASS_FLOAT ||
            class == CLASS_CONVERT || class == CLASS_UNIFORM);
}

/* The instruction to repeat for a value: its definition, or the load that it is an element of. */
static instruction_id producer_of(const struct function *f, value_id value)
{
    instruction_id i = f->values[value].definition;
    if (f->instructions[i].opcode != OP_SPLIT || uses_of(f, i).count != 1)
        return i;
    instruction_id load = f->values[uses_of(f, i).items[0]].definition;
    if (f->instructions[load].opcode != OP_LOAD || operand_bits(&f->attributes[load]) % 8)
        return i;
    for_each_result (part, f, i)
        if (width_of(f, part) != words_for(operand_bits(&f->attributes[load])))
            return i;
    return load;
}

static bool at_hand(const struct repeater *r, value_id value)
{
    return r->held_in[value] == r->block || r->shared[value];
}

/* What computing the value again costs, or more than `most`. */
static double price_of(const struct repeater *r, value_id value, double most)
{
    instruction_id i = producer_of(r->f, value);
    if (!is_repeatable(r->f, i) || most <= 0 ||
        (loads_local_memory(r->f, i) && (r->f->instructions[i].block != r->block || i < r->fence)))
        return most + 1;
    double price =
        MAX(repeat_price(r->f, r->prices, i) / words_written(r->f, i) * width_of(r->f, value),
            r->prices->load / 8);
    for_each_id (operand, uses_of(r->f, i))
        if (price <= most && !at_hand(r, operand))
            price += price_of(r, operand, most - price);
    return price;
}

static void rename_operands(struct repeater *r, struct draft_instruction *instruction)
{
    for (struct operand *operand = instruction->operands;
         operand < instruction->operands + instruction->operand_count; operand++)
        if (operand->kind == OPERAND_VALUE && r->renamed_in[operand->id] == r->block)
            operand->id = r->stand_in[operand->id];
}

static value_id repeat(struct repeater *r, value_id value)
{
    const struct function *f = r->f;
    instruction_id i = producer_of(f, value), definition = f->values[value].definition;
    struct operands operands = operands_of(f, i);
    value_id copy = draft_value(r->draft, 1);
    r->draft->values.items[copy] = r->draft->values.items[value];
    r->draft->values.items[copy].name = nullptr;
    instruction_id added = draft_add(r->draft, NONE, (enum opcode)f->instructions[i].opcode, &copy,
                                     1, operands.items, operands.count);
    r->draft->instructions.items[added].attributes = f->attributes[i];
    r->draft->instructions.items[added].attributes.offset +=
        (value - f->instructions[definition].first_result) * operand_bits(&f->attributes[i]) / 8;
    array_push(&r->draft->arena, &r->sources, i);
    struct operand *read = r->draft->instructions.items[added].operands;
    for (uint32_t at = 0; at < operands.count; at++) {
        value_id operand = read[at].id;
        if (read[at].kind == OPERAND_VALUE)
            read[at].id = !at_hand(r, operand)                 ? repeat(r, operand)
                          : r->renamed_in[operand] == r->block ? r->stand_in[operand]
                                                               : operand;
    }
    array_push(&r->draft->arena, &r->listed, added);
    return copy;
}

static void visit_edit(struct repeater *r, uint32_t index, const uint32_t *fills)
{
    struct edit edit = r->plan->edits.items[index];
    value_id value = edit.value;
    if (edit.kind == EDIT_FILL) {
        /* The store is saved too, if it runs about as often as all the fills. */
        bool stored_as_often =
            r->f->blocks[defining_block(r->f, value)].frequency >= r->f->blocks[r->block].frequency;
        double saved = width_of(r->f, value) *
                       (r->prices->load + (stored_as_often ? r->prices->store / fills[value] : 0));
        bool read_here = r->last_user[value] != NONE && r->last_user[value] >= edit.before &&
                         r->last_user[value] <= r->f->blocks[r->block].terminator;
        r->renamed_in[value] = NONE;
        if (read_here && !r->shared[value] && price_of(r, value, saved) < saved) {
            r->stand_in[value] = repeat(r, value);
            r->renamed_in[value] = r->block;
        }
    }
    r->held_in[value] = r->residency->edit_frees[index] ? NONE : r->block;
}

static void visit_block(struct repeater *r, const uint32_t *fills)
{
    const struct function *f = r->f;
    uint32_t edit = plan_first_edit(r->plan, f->blocks[r->block].first);
    r->listed = (id_array){};
    r->fence = 0;
    for_each_id (value, id_lists_at(&r->residency->in, r->block))
        r->held_in[value] = r->block;
    for_each_non_phi (i, f, r->block)
        for_each_id (value, uses_of(f, i))
            r->last_user[value] = i;
    for_each_instruction (i, f, r->block) {
        for (; edit < r->plan->edits.count && r->plan->edits.items[edit].before == i; edit++)
            visit_edit(r, edit, fills);
        array_push(&r->draft->arena, &r->listed, i);
        if (is_phi(f, i))
            continue;
        rename_operands(r, &r->draft->instructions.items[i]);
        unsigned effects = instruction_effects(f, i);
        if (effects & (EFFECT_PINNED | EFFECT_BARRIER) ||
            (effects & EFFECT_WRITES && in_local_memory(f, i)))
            r->fence = i;
        for (uint32_t use = f->instructions[i].first_use; use < f->instructions[i + 1].first_use;
             use++)
            if (r->residency->last_read[use])
                r->held_in[f->uses[use]] = NONE;
        for_each_result (value, f, i)
            r->held_in[value] = r->residency->result_unread[value] ? NONE : r->block;
    }
    r->draft->blocks.items[r->block].instructions = r->listed;
}

/* Drops the movable instructions that the repeats have left without a reader. */
static void drop_unread(struct repeater *r, const struct liveness *liveness)
{
    struct draft *draft = r->draft;
    const struct function *f = r->f;
    uint32_t *readers = arena_new(&draft->arena, uint32_t, draft->values.count);
    for (uint32_t i = 0; i < draft->instructions.count; i++)
        for (uint32_t at = 0; at < draft->instructions.items[i].operand_count; at++)
            if (draft->instructions.items[i].operands[at].kind == OPERAND_VALUE)
                readers[draft->instructions.items[i].operands[at].id]++;
    for (uint32_t place = f->block_count; place-- > 0;) {
        id_array *list = &draft->blocks.items[f->order[place]].instructions;
        uint32_t first_kept = list->count;
        for (uint32_t at = list->count; at-- > 0;) {
            const struct draft_instruction *instruction =
                &draft->instructions.items[list->items[at]];
            instruction_id source = r->sources.items[list->items[at]];
            bool read = false, was_read = false;
            for (uint32_t result = 0; result < instruction->result_count; result++)
                read |= readers[instruction->results[result]] > 0;
            for_each_result (value, f, source)
                was_read |= liveness->read[value];
            if (!(is_movable(f, source) || is_repeatable(f, source)) || read || !was_read) {
                list->items[--first_kept] = list->items[at];
                continue;
            }
            for (uint32_t operand = 0; operand < instruction->operand_count; operand++)
                if (instruction->operands[operand].kind == OPERAND_VALUE)
                    readers[instruction->operands[operand].id]--;
        }
        *list = (id_array){list->items + first_kept, list->count - first_kept, 0};
    }
}

/* A value is shared if that many filled values are computed from it alone. */
static void find_shared(struct repeater *r, struct arena *arena, const uint32_t *fills,
                        uint32_t sharers)
{
    const struct function *f = r->f;
    uint32_t *served = arena_new(arena, uint32_t, f->value_count);
    for (value_id value = 0; value < f->value_count; value++) {
        instruction_id i = producer_of(f, value);
        if (fills[value] && is_repeatable(f, i))
            for_each_id (operand, uses_of(f, i))
                served[operand] += 2 / uses_of(f, i).count;
    }
    for (value_id value = 0; value < f->value_count; value++)
        r->shared[value] = served[value] / 2 >= sharers;
}

struct function *recompute_fills(const struct check *planned, const struct residency *residency,
                                 const struct prices *prices, uint32_t sharers, uint32_t **sources)
{
    const struct function *f = planned->function;
    struct draft *draft = draft_from(f);
    struct arena *arena = &draft->arena;
    uint32_t values = f->value_count, *fills = arena_new(arena, uint32_t, values);
    struct repeater r = {.f = f,
                         .plan = planned->plan,
                         .residency = residency,
                         .prices = prices,
                         .draft = draft,
                         .shared = arena_new(arena, bool, values),
                         .held_in = arena_ids(arena, values),
                         .renamed_in = arena_ids(arena, values),
                         .stand_in = arena_ids(arena, values),
                         .last_user = arena_ids(arena, values)};
    for (instruction_id i = 0; i < f->instruction_count; i++)
        array_push(arena, &r.sources, i);
    for (uint32_t at = 0; at < r.plan->edits.count; at++)
        fills[r.plan->edits.items[at].value] += r.plan->edits.items[at].kind == EDIT_FILL;
    find_shared(&r, arena, fills, sharers);
    for (r.block = 0; r.block < f->block_count && draft->instructions.count < MAX_INSTRUCTIONS / 2;
         r.block++)
        visit_block(&r, fills);
    if (draft->instructions.count == f->instruction_count ||
        draft->instructions.count > MAX_INSTRUCTIONS) {
        draft_free(draft);
        return nullptr;
    }
    drop_unread(&r, get_liveness(planned->analyses));

    struct arena scratch = {};
    const uint32_t *repeated =
        arena_copy(&scratch, r.sources.items, r.sources.count * sizeof(uint32_t));
    struct origins origins;
    struct function *result = draft_finish_pass(draft, &origins);
    for (instruction_id i = 0; i < result->instruction_count; i++)
        origins.instructions[i] = repeated[origins.instructions[i]];
    *sources = origins.instructions;
    arena_free(&scratch);
    return result;
}
