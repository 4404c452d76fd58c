/* Each value is followed back from its uses to its definition, so the cost is the size of the live
 * sets. Taking the values in order leaves the lists sorted. */
#include "ir/analysis/liveness.h"

#include "ir/analysis/backflow.h"

/* Pairs of a block and a value, to be grouped by one of them. */
struct pairs {
    id_array blocks, values;
};

static inline void add_pair(struct arena *arena, struct pairs *pairs, block_id block,
                            value_id value)
{
    array_push(arena, &pairs->blocks, block);
    array_push(arena, &pairs->values, value);
}

constexpr int AT_END = 1;

/* For each value, twice the number of each other block that reads it; plus AT_END for a read by a
 * phi, at the end of that block. */
static struct id_lists find_distant_reads(struct arena *scratch, const struct function *f,
                                          bool *read)
{
    struct pairs reads = {};
    block_id *last_reader = arena_raw(scratch, block_id, f->value_count);
    for (value_id value = 0; value < f->value_count; value++)
        last_reader[value] = defining_block(f, value);
    for_each_block (block, f) {
        struct ids predecessors = predecessors_of(f, block);
        for_each_phi (phi, f, block) {
            for (uint32_t at = 0; at < predecessors.count; at++) {
                value_id value = uses_of(f, phi).items[at];
                read[value] = true;
                add_pair(scratch, &reads, 2 * predecessors.items[at] + AT_END, value);
            }
        }
        uint32_t end = f->instructions[f->blocks[block].terminator + 1].first_use;
        for (uint32_t use = f->instructions[f->blocks[block].first_non_phi].first_use; use < end;
             use++) {
            value_id value = f->uses[use];
            read[value] = true;
            if (last_reader[value] != block) {
                last_reader[value] = block;
                add_pair(scratch, &reads, 2 * block, value);
            }
        }
    }
    return id_lists_group(scratch, f->value_count, reads.values.items, reads.blocks.items,
                          reads.values.count);
}

static void follow_batch(struct backflow *flow, const struct id_lists *reads, struct ids values)
{
    const struct function *f = flow->f;
    for (uint32_t n = 0; n < values.count; n++) {
        value_id value = values.items[n];
        block_id home = defining_block(f, value);
        uint64_t bit = UINT64_C(1) << n;
        struct block_needs *at_home = backflow_at(flow, home);
        if (is_phi(f, f->values[value].definition)) {
            at_home->origin |= bit;
            at_home->at_start |= bit;
        } else {
            at_home->provided |= bit;
        }
        for_each_id (read, id_lists_at(reads, value)) {
            if (read & AT_END)
                need_at_end(flow, read / 2, bit);
            else if (read / 2 != home)
                need_at_start(flow, read / 2, bit);
        }
    }
    backflow_solve(flow);
    backflow_end_batch(flow, values.items);
}

static void find_deaths(struct arena *scratch, const struct function *f, struct liveness *liveness)
{
    block_id *live_in_block = arena_ids(scratch, f->value_count);
    for_each_block (block, f) {
        for_each_id (value, live_out(liveness, block))
            live_in_block[value] = block;
        uint32_t first = f->instructions[f->blocks[block].first_non_phi].first_use;
        for (uint32_t use = f->instructions[f->blocks[block].terminator + 1].first_use;
             use-- > first;) {
            liveness->dies[use] = live_in_block[f->uses[use]] != block;
            live_in_block[f->uses[use]] = block;
        }
    }
}

const struct liveness *find_liveness(struct arena *arena, const struct function *f)
{
    struct arena scratch = {};
    struct liveness *liveness = arena_new(arena, struct liveness, 1);
    liveness->read = arena_new(arena, bool, f->value_count);
    liveness->dies = arena_new(arena, bool, f->instructions[f->instruction_count].first_use);
    struct id_lists reads = find_distant_reads(&scratch, f, liveness->read);

    uint32_t count = 0, *crossing = arena_raw(&scratch, value_id, f->value_count);
    for (value_id value = 0; value < f->value_count; value++) {
        crossing[count] = value;
        count += id_lists_at(&reads, value).count > 0 ||
                 (is_phi(f, f->values[value].definition) && liveness->read[value]);
    }
    struct backflow flow = backflow_new(&scratch, f);
    for (uint32_t at = 0; at < count; at += BATCH_SIZE)
        follow_batch(&flow, &reads, (struct ids){crossing + at, MIN(count - at, BATCH_SIZE)});
    liveness->live_in = backflow_lists(arena, &flow, false);
    liveness->live_out = backflow_lists(arena, &flow, true);
    find_deaths(&scratch, f, liveness);
    arena_free(&scratch);
    return liveness;
}

uint32_t live_index(const struct id_lists *lists, block_id block, value_id value)
{
    uint32_t low = lists->start[block], end = lists->start[block + 1];
    for (uint32_t high = end; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (lists->items[middle] < value)
            low = middle + 1;
        else
            high = middle;
    }
    return low < end && lists->items[low] == value ? low : NONE;
}

static uint32_t find_block_pressure(const struct function *f, const struct liveness *liveness,
                                    block_id block, struct pressure *pressure)
{
    uint32_t live = 0, peak = 0;
    for_each_id (value, live_in(liveness, block))
        live += width_of(f, value);
    for_each_phi (phi, f, block)
        peak += liveness->read[phi_result(f, phi)] ? 0 : width_of(f, phi_result(f, phi));
    peak += live;
    for_each_phi (phi, f, block)
        pressure->before[phi] = pressure->after[phi] = peak;
    for_each_non_phi (i, f, block) {
        uint32_t freed = 0, written = 0, kept = 0;
        for (uint32_t use = f->instructions[i].first_use; use < f->instructions[i + 1].first_use;
             use++)
            freed += liveness->dies[use] * width_of(f, f->uses[use]);
        for_each_result (value, f, i) {
            written += width_of(f, value);
            kept += liveness->read[value] * width_of(f, value);
        }
        pressure->before[i] = live;
        pressure->after[i] = live + written - (f->instructions[i].early_clobber ? 0 : freed);
        peak = MAX(peak, pressure->after[i]);
        live += kept - freed;
    }
    return peak;
}

const struct pressure *find_pressure(struct arena *arena, const struct function *f,
                                     const struct liveness *liveness)
{
    struct pressure *pressure = arena_new(arena, struct pressure, 1);
    pressure->before = arena_raw(arena, uint32_t, f->instruction_count);
    pressure->after = arena_raw(arena, uint32_t, f->instruction_count);
    pressure->block_peak = arena_raw(arena, uint32_t, f->block_count);
    for_each_block (block, f) {
        pressure->block_peak[block] = find_block_pressure(f, liveness, block, pressure);
        pressure->peak = MAX(pressure->peak, pressure->block_peak[block]);
    }
    return pressure;
}
