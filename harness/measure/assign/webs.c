#include "harness/measure/assign/webs.h"

const block_id *walk_order(struct arena *arena, const struct function *f)
{
    uint32_t *waiting = arena_new(arena, uint32_t, f->block_count);
    for_each_block (b, f)
        for_each_id (next, successors_of(f, b))
            waiting[next] += is_forward_edge(f, b, next);
    block_id *order = arena_raw(arena, block_id, f->block_count);
    block_id *ready = arena_new(arena, block_id, f->block_count);
    for (uint32_t done = 0, count = 1; count;) {
        block_id block = order[done++] = ready[--count];
        uint32_t older = count;
        for_each_id (next, successors_of(f, block)) {
            if (!is_forward_edge(f, block, next) || --waiting[next])
                continue;
            ready[count] = next;
            if (count > older &&
                f->blocks[ready[count - 1]].frequency >= f->blocks[next].frequency) {
                ready[count] = ready[count - 1];
                ready[count - 1] = next;
            }
            count++;
        }
    }
    return order;
}

struct rewrite {
    struct arena *arena;
    const struct allocation *allocation;
    const struct function *f;
    struct webs webs;
    range_id *current; /* of each value */
    range_id *leaving; /* beside the items of the residency's `out` */
    bool *reached;     /* of each join */
    range_id *started; /* in the order of time */
    uint32_t started_count, ended_stays, time;
};

static range_id web_of(struct range *ranges, range_id range)
{
    while (ranges[range].web != range)
        range = ranges[range].web = ranges[ranges[range].web].web;
    return range;
}

static inline void start_stay(struct rewrite *rewrite, range_id range, value_id value, bool first)
{
    rewrite->current[value] = range;
    if (width_of(rewrite->f, value) > 1)
        array_push(rewrite->arena, &rewrite->webs.wide_stays,
                   (struct stay){range, value, rewrite->time, rewrite->time, first});
}

static inline void start_range(struct rewrite *rewrite, range_id range, value_id value)
{
    rewrite->webs.ranges[range].start = rewrite->webs.ranges[range].end = rewrite->time;
    rewrite->started[rewrite->started_count++] = range;
    start_stay(rewrite, range, value, true);
}

static void enter_block(struct rewrite *rewrite, block_id block, block_id previous)
{
    const struct residency *residency = rewrite->allocation->residency;
    struct ids from = predecessors_of(rewrite->f, block);
    if (from.count == 1 && from.items[0] != previous) {
        const struct id_lists *out = &residency->out;
        for (uint32_t at = out->start[from.items[0]]; at < out->start[from.items[0] + 1]; at++)
            rewrite->current[out->items[at]] = rewrite->leaving[at];
    }
    for (uint32_t at = residency->in.start[block]; at < residency->in.start[block + 1]; at++) {
        value_id value = residency->in.items[at];
        if (from.count < 2)
            rewrite->webs.entering[at] = rewrite->current[value];
        if (from.count > 1 && is_phi_of(rewrite->f, value, block))
            start_range(rewrite, value, value);
        else
            start_stay(rewrite, rewrite->webs.entering[at], value, false);
    }
    rewrite->time++;
}

static void meet_at_join(struct rewrite *rewrite, block_id block, block_id join)
{
    const struct id_lists *in = &rewrite->allocation->residency->in;
    const uint32_t *home = rewrite->allocation->home_slot;
    struct range *ranges = rewrite->webs.ranges;
    for (uint32_t at = in->start[join]; at < in->start[join + 1]; at++) {
        value_id value = in->items[at], operand = value_on_edge(rewrite->f, value, block, join);
        range_id arriving = rewrite->current[operand], *entering = &rewrite->webs.entering[at];
        ranges[arriving].meets_join |= home[operand] == home[value];
        if (!rewrite->reached[join])
            *entering = is_phi_of(rewrite->f, value, join) ? value : arriving;
        if (arriving != *entering && home[operand] == home[value])
            ranges[web_of(ranges, arriving)].web = web_of(ranges, *entering);
    }
    rewrite->reached[join] = true;
}

static void leave_block(struct rewrite *rewrite, block_id block)
{
    const struct id_lists *out = &rewrite->allocation->residency->out;
    for (uint32_t at = out->start[block], end = out->start[block + 1]; at < end; at++) {
        range_id range = rewrite->leaving[at] = rewrite->current[out->items[at]];
        rewrite->webs.ranges[range].end = rewrite->time;
    }
    while (rewrite->ended_stays < rewrite->webs.wide_stays.count) {
        struct stay *stay = &rewrite->webs.wide_stays.items[rewrite->ended_stays++];
        stay->end = rewrite->webs.ranges[stay->range].end;
    }
    rewrite->webs.block_end[block] = rewrite->time;
    if (join_after(rewrite->f, block) != NONE)
        meet_at_join(rewrite, block, join_after(rewrite->f, block));
}

static void pass_instruction(struct rewrite *rewrite, instruction_id i)
{
    const struct function *f = rewrite->f;
    const struct instruction *instruction = &f->instructions[i];
    bool gathers = instruction->opcode == OP_COLLECT || instruction->opcode == OP_COPY;
    for (uint32_t use = instruction->first_use; use < instruction[1].first_use; use++) {
        range_id range = rewrite->webs.read[use] = rewrite->current[f->uses[use]];
        rewrite->webs.ranges[range].end = rewrite->time + instruction->early_clobber;
        if (gathers && rewrite->allocation->residency->last_read[use])
            rewrite->webs.ranges[range].reader = i;
        if (instruction->opcode == OP_SPLIT && rewrite->allocation->residency->last_read[use])
            rewrite->webs.ranges[range].splitter = i;
    }
    for_each_result (value, f, i)
        start_range(rewrite, value, value);
}

static void pass_block(struct rewrite *rewrite, block_id block)
{
    const struct function *f = rewrite->f;
    const struct plan *plan = rewrite->allocation->plan;
    uint32_t e = plan_first_edit(plan, f->blocks[block].first);
    for_each_non_phi (i, f, block) {
        for (; e < plan->edits.count && plan->edits.items[e].before == i; e++, rewrite->time++) {
            value_id value = plan->edits.items[e].value;
            if (plan->edits.items[e].kind == EDIT_SPILL)
                rewrite->webs.ranges[rewrite->current[value]].end = rewrite->time;
            else
                start_range(rewrite, f->value_count + e, value);
        }
        pass_instruction(rewrite, i);
        rewrite->time++;
    }
}

static void link_webs(struct rewrite *rewrite)
{
    struct range *ranges = rewrite->webs.ranges;
    for (uint32_t n = rewrite->started_count; n-- > 0;) {
        range_id id = rewrite->started[n];
        struct range *range = &ranges[id], *web = &ranges[range->web = web_of(ranges, id)];
        range->next = web->pending;
        web->pending = id;
        web->web_end = MAX(web->web_end, range->end);
        web->reader = MIN(web->reader, range->reader);
    }
}

struct webs find_webs(struct arena *arena, const struct allocation *allocation,
                      const block_id *order)
{
    const struct function *f = allocation->function;
    const struct residency *residency = allocation->residency;
    uint32_t range_count = f->value_count + allocation->plan->edits.count;
    struct rewrite rewrite = {
        .arena = arena,
        .allocation = allocation,
        .f = f,
        .webs = {.ranges = arena_raw(arena, struct range, range_count),
                 .range_count = range_count,
                 .block_end = arena_raw(arena, uint32_t, f->block_count),
                 .entering = arena_raw(arena, range_id, residency->in.start[f->block_count]),
                 .read =
                     arena_raw(arena, range_id, f->instructions[f->instruction_count].first_use)},
        .current = arena_raw(arena, range_id, f->value_count),
        .leaving = arena_raw(arena, range_id, residency->out.start[f->block_count]),
        .reached = arena_new(arena, bool, f->block_count),
        .started = arena_raw(arena, range_id, range_count)};
    for (range_id range = 0; range < range_count; range++)
        rewrite.webs.ranges[range] = (struct range){
            .web = range, .splitter = NONE, .pending = NONE, .reader = NONE, .claim = NONE};
    for (uint32_t n = 0; n < f->block_count; n++) {
        enter_block(&rewrite, order[n], n ? order[n - 1] : NONE);
        pass_block(&rewrite, order[n]);
        leave_block(&rewrite, order[n]);
    }
    link_webs(&rewrite);
    return rewrite.webs;
}

void find_parts(const struct function *f, const struct webs *webs, instruction_id i,
                struct parts *parts)
{
    struct operands operands = operands_of(f, i);
    uint32_t use = f->instructions[i].first_use, offset = 0;
    parts->count = 0;
    for (uint32_t n = 0; n < operands.count && offset < MAX_WIDTH; n++) {
        struct operand operand = operands.items[n];
        bool is_value = operand.kind == OPERAND_VALUE;
        if (is_value && use < f->instructions[i + 1].first_use && f->uses[use] == operand.id) {
            range_id range = webs->read[use++];
            if (web_in(webs, range)->reader == i)
                parts->items[parts->count++] = (struct part){operand.id, range, offset};
        }
        offset += is_value ? data_words(f, operand.id) : 1;
    }
}
