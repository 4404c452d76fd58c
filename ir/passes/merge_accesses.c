/* Accesses form a group if they differ in `offset` alone and nothing between them keeps them apart.
 * Each group is sorted by offset and cut into runs, and each run becomes one access. */
#include "ir/passes/merge_accesses.h"

#include "ir/passes/builder.h"
#include "ir/passes/schedule.h"
#include "util/text.h"

struct merger {
    const struct function *f;
    struct arena *arena;
    struct builder b;
    uint32_t bytes;
    struct interner keys;
    struct buffer key;
    uint32_t *group; /* of each instruction, or NONE */
    struct ids *run; /* of the instruction in whose place a run stands: its parts, by offset */
    bool *merged;    /* of each instruction: it is part of a run */
};

static bool is_store(const struct function *f, instruction_id i)
{
    return f->instructions[i].opcode == OP_STORE;
}

static value_id data_of(const struct function *f, instruction_id i)
{
    return is_store(f, i) ? operands_of(f, i).items[1].id : f->instructions[i].first_result;
}

static bool can_merge(const struct function *f, instruction_id i)
{
    const struct attributes *memory = &f->attributes[i];
    struct operands operands = operands_of(f, i);
    bool has_data = is_store(f, i) ? operands.count > 1 && operands.items[1].kind == OPERAND_VALUE
                                   : f->instructions[i].opcode == OP_LOAD && operands.count > 0;
    return has_data && memory->access != ACCESS_VOLATILE && memory->bits != 1 && !memory->fixed &&
           memory->space != SPACE_INPUT && memory->space != SPACE_OUTPUT &&
           !f->values[data_of(f, i)].register_class &&
           width_of(f, data_of(f, i)) % words_for(operand_bits(memory)) == 0;
}

static uint64_t bytes_at(const struct function *f, instruction_id i)
{
    unsigned bits = operand_bits(&f->attributes[i]);
    return (uint64_t)width_of(f, data_of(f, i)) / words_for(bits) * (bits / 8);
}

static uint64_t end_of(const struct function *f, instruction_id i)
{
    return f->attributes[i].offset + bytes_at(f, i);
}

static uint32_t group_of(struct merger *m, instruction_id i, instruction_id since)
{
    const struct function *f = m->f;
    struct attributes memory = f->attributes[i];
    memory.offset = memory.file = memory.line = 0;
    uint32_t head[] = {f->instructions[i].opcode, since};
    m->key.size = 0;
    buffer_append(&m->key, head, sizeof head);
    buffer_append(&m->key, &memory, sizeof memory);
    struct operands operands = operands_of(f, i);
    for (uint32_t o = 0; o < operands.count; o++) {
        struct operand operand = operands.items[o];
        uint64_t words[] = {operand.kind, is_immediate(operand) ? operand.bits : operand.id};
        if (o != 1 || !is_store(f, i))
            buffer_append(&m->key, words, sizeof words);
    }
    return intern(&m->keys, m->key.data, m->key.size);
}

static void group_block(struct merger *m, block_id block)
{
    const struct function *f = m->f;
    instruction_id barrier = f->blocks[block].first, last_write[STREAM_COUNT] = {};
    uint32_t open_stores[STREAM_COUNT]; /* the group of the last access, if that is a store */
    instruction_id stores_since[STREAM_COUNT] = {};
    for (size_t stream = 0; stream < STREAM_COUNT; stream++)
        open_stores[stream] = NONE;
    for_each_non_phi (i, f, block) {
        unsigned effects = instruction_effects(f, i);
        enum stream stream = memory_stream((enum space)f->attributes[i].space);
        if (effects & (EFFECT_BARRIER | EFFECT_PINNED)) {
            barrier = i + 1;
        } else if (can_merge(f, i) && !is_store(f, i)) {
            m->group[i] = group_of(m, i, effects ? MAX(barrier, last_write[stream]) : barrier);
        } else if (can_merge(f, i)) {
            if (group_of(m, i, MAX(barrier, stores_since[stream])) != open_stores[stream])
                stores_since[stream] = i;
            m->group[i] = group_of(m, i, MAX(barrier, stores_since[stream]));
        }
        if (effects & (EFFECT_READS | EFFECT_WRITES))
            open_stores[stream] = is_store(f, i) ? m->group[i] : NONE;
        if (effects & EFFECT_WRITES)
            last_write[stream] = i + 1;
    }
}

static bool is_same_place(const struct function *f, instruction_id a, instruction_id b)
{
    return f->attributes[a].offset == f->attributes[b].offset && end_of(f, a) == end_of(f, b);
}

/* How many of the accesses, which are sorted by offset, make the first run. */
static uint32_t run_length(const struct merger *m, struct ids accesses)
{
    const struct function *f = m->f;
    instruction_id first = accesses.items[0];
    uint32_t most_words = m->bytes / (is_store(f, first) ? 2 : 4);
    uint32_t count = 1, words = width_of(f, data_of(f, first));
    for (; count < accesses.count; count++) {
        instruction_id last = accesses.items[count - 1], next = accesses.items[count];
        if (is_same_place(f, last, next))
            continue;
        words += width_of(f, data_of(f, next));
        if (f->attributes[next].offset != end_of(f, last) || words > most_words ||
            end_of(f, next) - f->attributes[first].offset > m->bytes)
            break;
    }
    return count;
}

static void cut_into_runs(struct merger *m, struct ids group)
{
    const struct function *f = m->f;
    uint64_t *keys = arena_raw(m->arena, uint64_t, group.count);
    instruction_id *sorted = arena_raw(m->arena, instruction_id, group.count);
    for (uint32_t at = 0; at < group.count; at++)
        keys[at] = sort_key(f->attributes[group.items[at]].offset, group.items[at]);
    sort_keys(keys, group.count);
    for (uint32_t at = 0; at < group.count; at++) {
        sorted[at] = (uint32_t)keys[at];
        /* Stores that overlap have an order, and one that wraps may overlap the first. */
        if (is_store(f, sorted[at]) &&
            (end_of(f, sorted[at]) > UINT64_C(1) << 32 ||
             (at && f->attributes[sorted[at]].offset < end_of(f, sorted[at - 1]))))
            return;
    }
    for (uint32_t at = 0, count; at < group.count; at += count) {
        count = run_length(m, (struct ids){sorted + at, group.count - at});
        struct ids run = {sorted + at, count};
        if (count == 1)
            continue;
        instruction_id place = run.items[0];
        for_each_id (i, run) {
            m->merged[i] = true;
            place = is_store(f, i) ? MAX(place, i) : MIN(place, i);
        }
        m->run[place] = run;
    }
}

static void build_run(struct merger *m, struct ids run)
{
    const struct function *f = m->f;
    instruction_id first = run.items[0];
    id_array values = {};
    ARRAY(struct operand) parts = {};
    uint32_t words = 0;
    for (uint32_t at = 0; at < run.count; at++) {
        value_id value = data_of(f, run.items[at]);
        if (at && is_same_place(f, run.items[at - 1], run.items[at])) {
            m->b.draft->values.items[value].replacement = array_last(&values);
            continue;
        }
        array_push(m->arena, &values, value);
        array_push(m->arena, &parts, value_operand(value));
        words += width_of(f, value);
    }
    struct operands given = operands_of(f, first);
    struct operand *operands = arena_copy(m->arena, given.items, given.count * sizeof *operands);
    struct ids results = {values.items, values.count};
    m->b.file = f->attributes[first].file;
    m->b.line = f->attributes[first].line;
    if (is_store(f, first)) {
        operands[1] =
            build(&m->b, OP_COLLECT, (struct attributes){}, words, parts.items, parts.count);
        build(&m->b, OP_STORE, f->attributes[first], 0, operands, given.count);
    } else if (values.count == 1) {
        build_with_results(&m->b, OP_LOAD, f->attributes[first], results, operands, given.count);
    } else {
        struct operand whole =
            build(&m->b, OP_LOAD, f->attributes[first], words, operands, given.count);
        build_with_results(&m->b, OP_SPLIT, (struct attributes){}, results, &whole, 1);
    }
}

struct function *merge_accesses(const struct function *f, uint32_t bytes)
{
    struct arena arena = {};
    uint32_t count = f->instruction_count;
    struct merger m = {f,
                       &arena,
                       builder_on(draft_from(f)),
                       bytes,
                       .keys.arena = &arena,
                       .key.arena = &arena,
                       .group = arena_ids(&arena, count),
                       .run = arena_new(&arena, struct ids, count),
                       .merged = arena_new(&arena, bool, count)};
    for_each_block (block, f)
        group_block(&m, block);
    struct id_lists groups = id_lists_group(&arena, m.keys.keys.count, m.group, nullptr, count);
    for (uint32_t group = 0; group < m.keys.keys.count; group++)
        cut_into_runs(&m, id_lists_at(&groups, group));
    for_each_block (block, f) {
        builder_reopen(&m.b, block);
        for_each_instruction (i, f, block)
            if (m.run[i].count)
                build_run(&m, m.run[i]);
            else if (!m.merged[i])
                builder_keep(&m.b, i);
    }
    arena_free(&arena);
    return draft_finish_pass(m.b.draft, nullptr);
}
