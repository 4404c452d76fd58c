#include "harness/measure/assign/stack.h"

#include "ir/analysis/backflow.h"
#include "util/heap.h"

struct slot_access {
    block_id block;
    uint32_t time;
    bool stores;
};

struct span {
    uint32_t first, last;
};

struct timeline {
    struct arena *arena;
    const struct allocation *allocation;
    ARRAY(struct slot_access) accesses; /* in the order of time */
    id_array slots;                     /* of each access */
    struct span *blocks;
    struct id_lists accesses_of; /* each slot */
};

static void note(struct timeline *line, value_id value, struct slot_access access)
{
    array_push(line->arena, &line->accesses, access);
    array_push(line->arena, &line->slots, line->allocation->home_slot[value]);
}

/* A memory phi loads and stores at one time, so that all slots of an edge's copies stay apart. */
static void note_memory_phis(struct timeline *line, block_id block, block_id join, uint32_t time)
{
    const struct function *f = line->allocation->function;
    for (int stores = 0; stores < 2; stores++)
        for_each_phi (phi, f, join)
            if (bitset_has(line->allocation->plan->memory_phis, phi_result(f, phi)))
                note(line, stores ? phi_result(f, phi) : phi_operand(f, phi, block),
                     (struct slot_access){block, time, stores});
}

static void note_accesses(struct timeline *line, const block_id *order, bool has_memory_phis)
{
    const struct function *f = line->allocation->function;
    const struct plan *plan = line->allocation->plan;
    uint32_t time = 0;
    for (const block_id *b = order; b < order + f->block_count; b++) {
        line->blocks[*b].first = time++;
        for (uint32_t e = plan_first_edit(plan, f->blocks[*b].first);
             e < plan->edits.count && plan->edits.items[e].before <= f->blocks[*b].terminator;
             e++) {
            struct edit edit = plan->edits.items[e];
            if (edit.kind != EDIT_REMAT)
                note(line, edit.value, (struct slot_access){*b, time++, edit.kind == EDIT_SPILL});
        }
        if (has_memory_phis && join_after(f, *b) != NONE)
            note_memory_phis(line, *b, join_after(f, *b), time);
        line->blocks[*b].last = time++;
    }
}

/* Searches back from each load as far as a store. */
static void find_spans(const struct timeline *line, struct backflow *flow, struct ids slots,
                       struct span *spans)
{
    const struct slot_access *all = line->accesses.items;
    for (uint32_t n = 0; n < slots.count; n++) {
        struct ids accesses = id_lists_at(&line->accesses_of, slots.items[n]);
        spans[n] = (struct span){all[accesses.items[0]].time, all[array_last(&accesses)].time};
        for_each_id (access, accesses) {
            struct block_needs *needs = backflow_at(flow, all[access].block);
            needs->provided |= (uint64_t)all[access].stores << n;
            need_at_start(flow, all[access].block, UINT64_C(1) << n & ~needs->provided);
        }
    }
    backflow_solve(flow);
    for_each_id (block, flow->reached) {
        for_each_bit (n, flow->blocks[block].at_start)
            spans[n].first = MIN(spans[n].first, line->blocks[block].first);
        for_each_bit (n, flow->blocks[block].at_end)
            spans[n].last = MAX(spans[n].last, line->blocks[block].last);
    }
    backflow_end_batch(flow, nullptr);
}

/* A linear scan with first fit. A slot is named by one of its values, which all have one width. */
static void share_words(struct timeline *line, struct stack *stack)
{
    struct arena *arena = line->arena;
    const struct function *f = line->allocation->function;
    line->accesses_of =
        id_lists_group(arena, f->value_count, line->slots.items, nullptr, line->slots.count);
    id_array slots = {};
    for (uint32_t access = 0; access < line->slots.count; access++)
        if (id_lists_at(&line->accesses_of, line->slots.items[access]).items[0] == access)
            array_push(arena, &slots, line->slots.items[access]);

    struct backflow flow = backflow_new(arena, f);
    uint32_t *last = arena_raw(arena, uint32_t, f->value_count), all_words = 0;
    key_heap waiting = {}, live = {};
    for (uint32_t at = 0; at < slots.count; at += BATCH_SIZE) {
        struct ids batch = {slots.items + at, MIN(slots.count - at, BATCH_SIZE)};
        struct span spans[BATCH_SIZE] = {};
        find_spans(line, &flow, batch, spans);
        for (uint32_t n = 0; n < batch.count; n++) {
            heap_push(arena, &waiting, sort_key(spans[n].first, batch.items[n]));
            last[batch.items[n]] = spans[n].last;
            all_words += data_words(f, batch.items[n]);
        }
    }

    uint64_t *free = bitset_new(arena, all_words);
    add_run(free, 0, all_words);
    for (uint32_t lowest = 0; waiting.count;) {
        uint64_t next = heap_pop(&waiting);
        while (live.count && live.items[0] >> 32 < next >> 32) {
            uint32_t ended = (uint32_t)heap_pop(&live);
            add_run(free, stack->offset[ended], data_words(f, ended));
            lowest = MIN(lowest, stack->offset[ended]);
        }
        uint32_t slot = (uint32_t)next, words = data_words(f, slot);
        lowest = next_bit(free, true, lowest, all_words);
        stack->offset[slot] = find_run(free, lowest, all_words, words, 1);
        remove_run(free, stack->offset[slot], words);
        stack->slot_words = MAX(stack->slot_words, stack->offset[slot] + words);
        heap_push(arena, &live, sort_key(last[slot], slot));
    }
}

struct stack lay_out_stack(struct arena *arena, const struct allocation *allocation,
                           const block_id *order)
{
    const struct function *f = allocation->function;
    struct stack stack = {.allocation = allocation,
                          .has_memory_phis = plan_has_memory_phis(f, allocation->plan)};
    if (!allocation->plan->edits.count && !stack.has_memory_phis)
        return stack;
    struct timeline line = {.arena = arena,
                            .allocation = allocation,
                            .blocks = arena_raw(arena, struct span, f->block_count)};
    array_reserve(arena, &line.accesses, allocation->plan->edits.count);
    array_reserve(arena, &line.slots, allocation->plan->edits.count);
    note_accesses(&line, order, stack.has_memory_phis);
    stack.offset = arena_raw(arena, uint32_t, f->value_count);
    share_words(&line, &stack);
    stack.words = stack.slot_words;
    stack.copy = parallel_copy_new(arena, stack.slot_words);
    return stack;
}

/* How an edge's words travel from slot to slot. */
struct route {
    struct stack *stack;
    step_array *steps;
    instruction_id before;
    uint32_t carrier; /* the register that each word passes through */
    uint32_t spare_register,
        spare_word; /* where one word of a cycle waits: the first, unless NONE */
};

static void transfer(const struct route *route, enum step_kind kind, uint32_t reg, uint32_t word,
                     enum step_cause cause)
{
    struct stack *stack = route->stack;
    bool fills = kind == STEP_FILL;
    stack->words = MAX(stack->words, word + 1);
    array_push(stack->copy.arena, route->steps,
               (struct step){route->before, fills ? reg : word, fills ? word : reg, 1,
                             (uint8_t)kind, (uint8_t)cause});
}

static void copy_word(const struct route *route, uint32_t to, uint32_t from)
{
    bool parks = to == route->spare_word, returns = from == route->spare_word;
    bool in_register = (parks || returns) && route->spare_register != NONE;
    uint32_t reg = in_register ? route->spare_register : route->carrier;
    if (!returns || !in_register)
        transfer(route, STEP_FILL, reg, from, returns ? CAUSE_BORROW : CAUSE_SLOT_COPY);
    if (!parks || !in_register)
        transfer(route, STEP_SPILL, reg, to, parks ? CAUSE_BORROW : CAUSE_SLOT_COPY);
}

void lower_slot_copies(struct stack *stack, const struct registers *registers, step_array *steps,
                       block_id block, block_id join)
{
    const struct function *f = stack->allocation->function;
    for_each_phi (phi, f, join) {
        value_id result = phi_result(f, phi);
        if (bitset_has(stack->allocation->plan->memory_phis, result))
            parallel_copy_add(&stack->copy, stack_offset(stack, result),
                              stack_offset(stack, phi_operand(f, phi, block)),
                              data_words(f, result));
    }
    if (!stack->copy.targets.count)
        return;

    /* The carrier may be the one past `count`, if k has it. */
    uint32_t free = next_bit(registers->free, true, 0, registers->count);
    bool borrows = free == stack->allocation->regs;
    struct route route = {stack,
                          steps,
                          f->blocks[block].terminator,
                          borrows ? 0 : free,
                          find_run(registers->free, free + 1, registers->used, 1, 1),
                          stack->slot_words + borrows};
    stack->regs_used = MAX(stack->regs_used, route.carrier + 1);

    stack->copies.count = 0;
    parallel_copy_lower(&stack->copy, &stack->copies, route.before, CAUSE_SLOT_COPY,
                        route.spare_word);
    if (borrows)
        transfer(&route, STEP_SPILL, route.carrier, stack->slot_words, CAUSE_BORROW);
    for (uint32_t n = 0; n < stack->copies.count; n++)
        copy_word(&route, stack->copies.items[n].to, stack->copies.items[n].from);
    if (borrows)
        transfer(&route, STEP_FILL, route.carrier, stack->slot_words, CAUSE_BORROW);
}
