#include "harness/measure/assign/affinity.h"

void claim_register(struct affinity *affinity, range_id range, value_id value, uint32_t first)
{
    struct range *web = web_at(affinity, range);
    uint32_t end = first + width_of(affinity->registers->f, value);
    if (web->claim == first || end > affinity->registers->count)
        return;
    web->claim = first;
    for (uint32_t reg = first; web->pending != NONE && reg < end; reg++) {
        array_push(affinity->arena, &affinity->claims,
                   (struct claim){web->web, first, affinity->newest_claim[reg]});
        affinity->newest_claim[reg] = affinity->claims.count - 1;
        bitset_add(affinity->claimed, reg);
    }
}

void range_passed(struct affinity *affinity, range_id id)
{
    const struct range *range = &affinity->webs.ranges[id];
    struct range *web = web_at(affinity, id);
    /* The phis of one block may come in any order. */
    if (web->pending != NONE && affinity->webs.ranges[web->pending].start <= range->start)
        web->pending = range->next;
}

void block_entered(struct affinity *affinity, const struct id_lists *in, block_id block,
                   block_id previous)
{
    affinity->now = previous == NONE ? 0 : affinity->webs.block_end[previous];
    for (uint32_t at = in->start[block]; at < in->start[block + 1]; at++)
        affinity->current[in->items[at]] = affinity->webs.entering[at];
}

void range_placed(struct affinity *affinity, range_id id, value_id value)
{
    const struct range *range = &affinity->webs.ranges[id];
    struct range *web = web_at(affinity, id);
    uint32_t first = affinity->registers->place[value];
    for (uint32_t reg = first; reg < first + width_of(affinity->registers->f, value); reg++)
        affinity->busy_until[reg] = MAX(affinity->busy_until[reg], range->end);
    affinity->current[value] = id;
    range_passed(affinity, id);
    if (web->claim == NONE)
        claim_register(affinity, id, value, first);
}

/* When a web or a booking next needs the register, or NONE. Drops the claims that have lapsed. */
static uint32_t wanted_at(struct affinity *affinity, uint32_t reg)
{
    const struct range *ranges = affinity->webs.ranges;
    uint32_t soonest = booked_at(&affinity->bookings, reg, affinity->now);
    uint32_t *link = &affinity->newest_claim[reg];
    for (uint32_t seen = 0; *link != NONE && seen < MOST_CLAIMS;) {
        struct claim *claim = &affinity->claims.items[*link];
        const struct range *web = &ranges[claim->web];
        if (web->pending == NONE || web->claim != claim->first) {
            *link = claim->next;
            continue;
        }
        soonest = MIN(soonest, ranges[web->pending].start);
        link = &claim->next;
        seen++;
    }
    if (soonest == NONE)
        bitset_remove(affinity->claimed, reg);
    return soonest;
}

/* The free registers that are claimed, or those that are not. */
static uint64_t *free_ones(const struct affinity *affinity, bool claimed)
{
    for (uint32_t word = 0; word < mask_words(affinity->registers); word++)
        affinity->scratch[word] = affinity->registers->free[word] &
                                  (claimed ? affinity->claimed[word] : ~affinity->claimed[word]);
    return affinity->scratch;
}

/* The lowest of the mask's registers whose even-odd partner is not in it, or `count`. */
static uint32_t lowest_unpaired(const struct registers *registers, const uint64_t *mask)
{
    const uint64_t even = UINT64_MAX / 3;
    for (uint32_t word = 0; word < mask_words(registers); word++) {
        uint64_t unpaired = mask[word] & ~((mask[word] & even) << 1 | (mask[word] >> 1 & even));
        if (unpaired)
            return word * 64 + lowest_bit(unpaired);
    }
    return registers->count;
}

/* A web prefers a register that other branches have left by its next range. Otherwise a word takes
 * the rest of a pair, to leave whole ones for wide values. `count` if there is none. */
static uint32_t unclaimed_word(struct affinity *affinity, const struct range *range)
{
    const struct registers *registers = affinity->registers;
    const uint64_t *unclaimed = free_ones(affinity, false);
    if (range->next != NONE) {
        for_each_candidate (reg, registers, unclaimed) {
            if (affinity->busy_until[reg] <= affinity->webs.ranges[range->next].start)
                return reg;
        }
    }
    uint32_t unpaired = lowest_unpaired(registers, unclaimed);
    return unpaired < registers->used ? unpaired : next_bit(unclaimed, true, 0, registers->count);
}

static uint32_t choose_word(struct affinity *affinity, const struct range *range, uint32_t end)
{
    const struct registers *registers = affinity->registers;
    uint32_t unclaimed = unclaimed_word(affinity, range);
    /* The gap that fits most tightly, and failing that the one that is wanted last. */
    uint32_t fitting = NONE, tightest = NONE, intruding = NONE, latest = 0;
    const uint64_t *claimed = free_ones(affinity, true);
    for_each_candidate (reg, registers, claimed) {
        uint32_t wanted = wanted_at(affinity, reg);
        if (wanted == NONE) {
            /* Its claims have lapsed. */
            if (range->next == NONE || unclaimed == registers->count)
                unclaimed = MIN(unclaimed, reg);
        } else if (wanted >= end && wanted < tightest) {
            fitting = reg;
            tightest = wanted;
        } else if (wanted >= latest) {
            intruding = reg;
            latest = wanted;
        }
    }
    if (fitting != NONE)
        return fitting;
    return unclaimed < registers->count ? unclaimed : intruding;
}

static uint32_t choose_run(struct affinity *affinity, value_id value, uint32_t end)
{
    const struct registers *registers = affinity->registers;
    uint64_t *harmless = affinity->scratch;
    for (uint32_t word = 0; word < mask_words(registers); word++) {
        harmless[word] = registers->free[word];
        for (uint64_t bits = harmless[word] & affinity->claimed[word]; bits; bits &= bits - 1)
            if (wanted_at(affinity, word * 64 + lowest_bit(bits)) < end)
                harmless[word] &= ~(bits & -bits);
    }
    uint32_t first = tidiest_fit(registers, harmless, value);
    return first != NONE ? first : tidiest_fit(registers, registers->free, value);
}

/* The parts that have a range to come, and no claim. */
static void find_open_parts(const struct affinity *affinity, instruction_id i, struct parts *parts)
{
    find_parts(affinity->registers->f, &affinity->webs, i, parts);
    uint32_t kept = 0;
    for (uint32_t n = 0; n < parts->count; n++) {
        const struct range *web = web_at(affinity, parts->items[n].range);
        if (web->pending != NONE && web->claim == NONE)
            parts->items[kept++] = parts->items[n];
    }
    parts->count = kept;
}

/* Whether each part will find its place free, and nothing wants it while the result lives. */
static bool suits_parts(struct affinity *affinity, const struct parts *parts, value_id result,
                        uint32_t base)
{
    const struct registers *registers = affinity->registers;
    uint32_t width = width_of(registers->f, result), offset = 0;
    if (base + width > registers->count || base % alignment_of(registers, result))
        return false;
    const struct range *whole = &affinity->webs.ranges[result];
    for (const struct part *part = parts->items; offset < width; offset++) {
        while (part + 1 < parts->items + parts->count && part[1].offset <= offset)
            part++;
        bool in_part = offset - part->offset < width_of(registers->f, part->value);
        range_id first = in_part ? web_at(affinity, part->range)->pending : result;
        uint32_t reg = base + offset;
        if (!bitset_has(registers->free, reg) &&
            affinity->busy_until[reg] > affinity->webs.ranges[first].start)
            return false;
        if (bitset_has(affinity->claimed, reg) && wanted_at(affinity, reg) < whole->end)
            return false;
    }
    return true;
}

/* Finds a place for the whole that `web` goes into, and lets all its parts claim theirs. */
static void claim_for_parts(struct affinity *affinity, const struct range *web)
{
    const struct registers *registers = affinity->registers;
    value_id result = registers->f->instructions[web->reader].first_result;
    struct parts parts;
    find_open_parts(affinity, web->reader, &parts);
    uint32_t own = 0, base = web_at(affinity, result)->claim;
    while (own < parts.count && web_at(affinity, parts.items[own].range) != web)
        own++;
    if (own == parts.count)
        return;
    if (base == NONE && bitset_has(affinity->bookings.holds_parts, result))
        base = affinity->bookings.place[result];
    uint32_t offset = parts.items[own].offset;
    for_each_candidate (reg, registers, registers->free) {
        if (base != NONE)
            break;
        if (reg >= offset && suits_parts(affinity, &parts, result, reg - offset))
            base = reg - offset;
    }
    if (base == NONE)
        return;
    claim_register(affinity, result, result, base);
    for (const struct part *part = parts.items; part < parts.items + parts.count; part++)
        claim_register(affinity, part->range, part->value, base + part->offset);
}

/* Whether the place, which may be NONE, holds only single words, and fewer than the value has. */
static bool is_cheap_to_clear(const struct registers *registers, value_id value, uint32_t first)
{
    if (first == NONE || first % alignment_of(registers, value))
        return false;
    bool has_gap = false;
    for (uint32_t reg = first; reg < first + width_of(registers->f, value); reg++) {
        if (bitset_has(registers->free, reg))
            has_gap = true;
        else if (width_of(registers->f, registers->owner[reg]) > 1)
            return false;
    }
    return has_gap;
}

uint32_t choose_register(struct affinity *affinity, range_id id, value_id value, uint32_t hint)
{
    const struct registers *registers = affinity->registers;
    const struct range *range = &affinity->webs.ranges[id], *web = web_at(affinity, id);
    affinity->current[value] = id;
    affinity->now = MAX(affinity->now, range->start);
    if (web->claim == NONE && web->reader != NONE && hint == NONE)
        claim_for_parts(affinity, web);
    if (fits_at(registers, value, web->claim))
        return web->claim;
    if (fits_at(registers, value, hint))
        return hint;
    uint32_t end = web->claim == NONE ? web->web_end : range->end;
    if (width_of(registers->f, value) == 1)
        return choose_word(affinity, range, end);
    if (is_cheap_to_clear(registers, value, place_at_next_join(affinity, value)))
        return NONE;
    uint32_t booked = affinity->bookings.place[id];
    return fits_at(registers, value, booked) ? booked : choose_run(affinity, value, end);
}

struct affinity affinity_new(struct arena *arena, const struct allocation *allocation,
                             const struct registers *registers, const block_id *order)
{
    struct affinity affinity = {.arena = arena,
                                .registers = registers,
                                .webs = find_webs(arena, allocation, order),
                                .current =
                                    arena_raw(arena, range_id, allocation->function->value_count),
                                .newest_claim = arena_ids(arena, registers->count),
                                .claimed = bitset_new(arena, registers->count),
                                .busy_until = arena_new(arena, uint32_t, registers->count),
                                .scratch = bitset_new(arena, registers->count)};
    affinity.bookings = book_wide_ranges(arena, &affinity.webs, registers);
    for (uint32_t reg = 0; reg < registers->count; reg++)
        if (affinity.bookings.first[reg] != NONE)
            bitset_add(affinity.claimed, reg);
    return affinity;
}
