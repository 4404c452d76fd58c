#include "harness/measure/flow.h"

#include "ir/analysis/backflow.h"

struct follower {
    struct arena scratch;
    const struct function *f;
    const struct plan *plan;
    enum storage storage;
    /* The reads that their own block does not settle, and the edits that provide. */
    ARRAY(struct read) reads;
    id_array read_values, providing_blocks, provided_values;
    struct id_lists reads_of, providers_of; /* each value */
    block_id *settled_in;                   /* of each value */
    struct backflow flow;
};

static enum storage storage_of_result(const struct follower *w, value_id value)
{
    return bitset_has(w->plan->memory_phis, value) ? IN_MEMORY : IN_REGISTER;
}

static inline void note_read(struct follower *w, struct read read)
{
    w->settled_in[read.value] = read.block;
    array_push(&w->scratch, &w->reads, read);
    array_push(&w->scratch, &w->read_values, read.value);
}

static void scan_edit(struct follower *w, block_id block, uint32_t index)
{
    struct edit edit = w->plan->edits.items[index];
    enum storage written = edit.kind == EDIT_SPILL ? IN_MEMORY : IN_REGISTER;
    if (written == w->storage) {
        w->settled_in[edit.value] = block;
        array_push(&w->scratch, &w->providing_blocks, block);
        array_push(&w->scratch, &w->provided_values, edit.value);
    } else if (edit.kind != EDIT_REMAT && w->settled_in[edit.value] != block) {
        note_read(w, (struct read){edit.value, edit.before, index, block});
    }
}

static void scan(struct follower *w)
{
    const struct function *f = w->f;
    const struct plan *plan = w->plan;
    uint32_t edit = 0;
    for_each_block (block, f) {
        for_each_non_phi (i, f, block) {
            for (; edit < plan->edits.count && plan->edits.items[edit].before == i; edit++)
                scan_edit(w, block, edit);
            if (w->storage == IN_MEMORY)
                continue;
            for_each_id (value, uses_of(f, i))
                if (w->settled_in[value] != block)
                    note_read(w, (struct read){value, i, NONE, block});
            for_each_result (value, f, i)
                w->settled_in[value] = block;
        }
        block_id join = join_after(f, block);
        if (join != NONE)
            for_each_phi (phi, f, join)
                if (storage_of_result(w, phi_result(f, phi)) == w->storage)
                    note_read(w, (struct read){phi_operand(f, phi, block), phi, NONE, block});
    }
}

static void mark_sources(struct follower *w, value_id value, uint64_t bit)
{
    backflow_at(&w->flow, defining_block(w->f, value))->origin |= bit;
    for_each_id (block, id_lists_at(&w->providers_of, value))
        backflow_at(&w->flow, block)->provided |= bit;
}

static inline void add_need(struct follower *w, struct read read, uint64_t bit)
{
    if (is_phi(w->f, read.at))
        need_at_end(&w->flow, read.block, bit);
    else
        need_at_start(&w->flow, read.block, bit);
}

/* Whether a need has come back to the definition, which puts the value somewhere else. */
static bool is_unprovided(const struct follower *w, value_id value, uint64_t bit)
{
    return storage_of_result(w, value) != w->storage &&
           w->flow.blocks[defining_block(w->f, value)].at_start & bit;
}

static struct read first_unprovided(struct follower *w, value_id value)
{
    backflow_end_batch(&w->flow, nullptr);
    mark_sources(w, value, 1);
    for (const uint32_t *read = id_lists_at(&w->reads_of, value).items;; read++) {
        add_need(w, w->reads.items[*read], 1);
        backflow_solve(&w->flow);
        if (is_unprovided(w, value, 1))
            return w->reads.items[*read];
    }
}

static bool follow_batch(struct follower *w, struct ids values, struct read *unprovided)
{
    for (uint32_t n = 0; n < values.count; n++) {
        mark_sources(w, values.items[n], UINT64_C(1) << n);
        for_each_id (read, id_lists_at(&w->reads_of, values.items[n]))
            add_need(w, w->reads.items[read], UINT64_C(1) << n);
    }
    backflow_solve(&w->flow);
    for (uint32_t n = 0; n < values.count; n++) {
        value_id value = values.items[n];
        if (is_unprovided(w, value, UINT64_C(1) << n)) {
            *unprovided = first_unprovided(w, value);
            return false;
        }
        if (!is_phi(w->f, w->f->values[value].definition))
            w->flow.blocks[defining_block(w->f, value)].at_start &= ~(UINT64_C(1) << n);
    }
    backflow_end_batch(&w->flow, values.items);
    return true;
}

static bool follow_all(struct follower *w, struct read *unprovided)
{
    uint32_t values = w->f->value_count;
    w->reads_of =
        id_lists_group(&w->scratch, values, w->read_values.items, nullptr, w->reads.count);
    w->providers_of = id_lists_group(&w->scratch, values, w->provided_values.items,
                                     w->providing_blocks.items, w->provided_values.count);
    uint32_t count = 0, *read = arena_raw(&w->scratch, value_id, values);
    for (value_id value = 0; value < values; value++) {
        read[count] = value;
        count += id_lists_at(&w->reads_of, value).count > 0;
    }
    for (uint32_t at = 0; at < count; at += BATCH_SIZE)
        if (!follow_batch(w, (struct ids){read + at, MIN(count - at, BATCH_SIZE)}, unprovided))
            return false;
    return true;
}

bool follow_reads(struct arena *arena, const struct function *f, const struct plan *plan,
                  enum storage storage, struct needed *needed, struct read *unprovided)
{
    struct follower w = {.f = f, .plan = plan, .storage = storage};
    w.settled_in = arena_ids(&w.scratch, f->value_count);
    w.flow = backflow_new(&w.scratch, f);
    scan(&w);
    bool ok = follow_all(&w, unprovided);
    if (ok && needed)
        *needed = (struct needed){backflow_lists(arena, &w.flow, false),
                                  backflow_lists(arena, &w.flow, true)};
    arena_free(&w.scratch);
    return ok;
}
