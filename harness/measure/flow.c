#include "harness/measure/flow.h"

#include "util/bitset.h"

struct sightings {
    id_array blocks, values;
};

struct follower {
    struct arena scratch;
    const struct function *f;
    const struct plan *plan;
    enum storage storage;
    /* The reads that their own block does not settle, and the edits that provide. */
    ARRAY(struct read) reads;
    id_array read_values;
    struct sightings providers, in, out;
    block_id *settled_in;                        /* of each value */
    value_id *provides, *needed_in, *needed_out; /* of each block: the last such value */
    id_array stack;
};

static inline void sight(struct follower *w, struct sightings *sightings, block_id block,
                         value_id value)
{
    array_push(&w->scratch, &sightings->blocks, block);
    array_push(&w->scratch, &sightings->values, value);
}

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
        sight(w, &w->providers, block, edit.value);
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

static inline void need_at_end(struct follower *w, block_id block, value_id value)
{
    if (w->needed_out[block] == value)
        return;
    w->needed_out[block] = value;
    sight(w, &w->out, block, value);
    if (w->provides[block] != value)
        array_push(&w->scratch, &w->stack, block);
}

static bool follow(struct follower *w, struct read read)
{
    const struct function *f = w->f;
    value_id value = read.value;
    block_id home = defining_block(f, value);
    if (is_phi(f, read.at))
        need_at_end(w, read.block, value);
    else
        array_push(&w->scratch, &w->stack, read.block);
    while (w->stack.count) {
        block_id block = array_pop(&w->stack);
        if (w->needed_in[block] == value)
            continue;
        w->needed_in[block] = value;
        if (block == home && storage_of_result(w, value) != w->storage)
            return false;
        if (block != home || is_phi_of(f, value, home))
            sight(w, &w->in, block, value);
        if (block != home)
            for_each_id (from, predecessors_of(f, block))
                need_at_end(w, from, value);
    }
    return true;
}

static bool follow_all(struct follower *w, struct read *unprovided)
{
    uint32_t values = w->f->value_count, count = w->reads.count;
    const uint32_t *by_value =
        id_lists_group(&w->scratch, values, w->read_values.items, nullptr, count).items;
    struct id_lists providers =
        id_lists_group(&w->scratch, values, w->providers.values.items, w->providers.blocks.items,
                       w->providers.values.count);
    for (uint32_t at = 0, last = NONE; at < count; at++) {
        struct read read = w->reads.items[by_value[at]];
        if (read.value != last)
            for_each_id (block, id_lists_at(&providers, read.value))
                w->provides[block] = read.value;
        last = read.value;
        if (!follow(w, read)) {
            *unprovided = read;
            return false;
        }
    }
    return true;
}

bool follow_reads(struct arena *arena, const struct function *f, const struct plan *plan,
                  enum storage storage, struct needed *needed, struct read *unprovided)
{
    struct follower w = {.f = f, .plan = plan, .storage = storage};
    w.settled_in = arena_ids(&w.scratch, f->value_count);
    w.provides = arena_ids(&w.scratch, f->block_count);
    w.needed_in = arena_ids(&w.scratch, f->block_count);
    w.needed_out = arena_ids(&w.scratch, f->block_count);
    scan(&w);
    bool ok = follow_all(&w, unprovided);
    if (ok && needed) {
        needed->in = id_lists_group(arena, f->block_count, w.in.blocks.items, w.in.values.items,
                                    w.in.values.count);
        needed->out = id_lists_group(arena, f->block_count, w.out.blocks.items, w.out.values.items,
                                     w.out.values.count);
    }
    arena_free(&w.scratch);
    return ok;
}
