/* First by evicting a few neighbours, else by packing a stretch of the registers anew. */
#include "harness/measure/assign/room.h"

#include "util/heap.h"

#include <assert.h>

struct room {
    struct arena *arena;
    struct registers *registers;
    struct affinity *affinity;
    struct ids arriving, dying;
    /* All that stay live and then the dying, with the places that they had. */
    relocations values;
    uint32_t resident_count;
    uint64_t *still_read; /* the registers of the dying */
};

static uint64_t *copy_mask(const struct room *room, const uint64_t *mask)
{
    return arena_copy(room->arena, mask, mask_words(room->registers) * sizeof *mask);
}

static void push_widest_first(const struct room *room, key_heap *heap, value_id value)
{
    heap_push(room->arena, heap, sort_key(MAX_WIDTH - width_of(room->registers->f, value), value));
}

static uint32_t home_of(const struct room *room, value_id value)
{
    return room->affinity ? place_at_next_join(room->affinity, value) : NONE;
}

/* In half moves. A wide occupant counts for more than its words, as it may have to evict others in
 * turn, and one that a join wants where it is has to come back. */
static uint32_t eviction_cost(const struct room *room, value_id occupant)
{
    uint32_t width = width_of(room->registers->f, occupant);
    bool returns = home_of(room, occupant) == room->registers->place[occupant];
    return 2 * (2 * width - 1 + returns * width);
}

/* The place for `value` among the `movable` registers that is cheapest to clear, or NONE. Away from
 * its home it costs moves of its own and of those whose places it takes. Its booking or an even
 * register breaks a tie. */
static uint32_t cheapest_place(const struct room *room, const uint64_t *movable, value_id value)
{
    const struct registers *registers = room->registers;
    const struct affinity *affinity = room->affinity;
    uint32_t width = width_of(registers->f, value), best = NONE, least = NONE;
    uint32_t home = home_of(room, value);
    uint32_t booked =
        affinity && width > 1 ? affinity->bookings.place[affinity->current[value]] : NONE;
    uint32_t spare = 0;
    for (uint32_t word = 0; word < mask_words(registers); word++)
        spare += (uint32_t)__builtin_popcountll(registers->free[word] & ~room->still_read[word]);
    for (uint32_t first = 0; first + width <= registers->count;
         first += alignment_of(registers, value)) {
        if (!has_run(movable, first, width))
            continue;
        uint32_t cost = (uint32_t)(width % 2 == 0 && first % 2) + (first != booked) +
                        (home != NONE && first != home ? 4 * width : 0);
        /* Where the spare registers run out, the evicted push dying operands aside. */
        uint32_t taken = 0;
        for (uint32_t at = first; at < first + width; at++)
            taken += !bitset_has(room->still_read, at);
        cost += 2 * (taken - MIN(taken, spare));
        for (uint32_t at = first; at < first + width && cost < least;) {
            if (bitset_has(registers->free, at)) {
                at++;
                continue;
            }
            value_id owner = registers->owner[at];
            cost += eviction_cost(room, owner);
            at = registers->place[owner] + width_of(registers->f, owner);
        }
        if (cost < least) {
            least = cost;
            best = first;
        }
    }
    return best;
}

static uint32_t any_free_place(const struct room *room, value_id value)
{
    struct affinity *affinity = room->affinity;
    return affinity ? choose_register(affinity, affinity->current[value], value, NONE)
                    : tidiest_fit(room->registers, room->registers->free, value);
}

static bool is_arriving(const struct room *room, value_id value)
{
    for_each_id (arriving, room->arriving)
        if (arriving == value)
            return true;
    return false;
}

/* An evicted value leaves the dying operands alone if it can. */
static uint32_t free_place(const struct room *room, value_id value)
{
    struct registers *registers = room->registers;
    uint32_t first = NONE;
    if (room->dying.count && !is_arriving(room, value)) {
        uint64_t *free = registers->free;
        registers->free = copy_mask(room, free);
        for (uint32_t word = 0; word < mask_words(registers); word++)
            registers->free[word] &= ~room->still_read[word];
        first = any_free_place(room, value);
        registers->free = free;
    }
    return first != NONE ? first : any_free_place(room, value);
}

/* Each value is placed at most once, so this ends. */
static bool place_by_eviction(const struct room *room)
{
    struct registers *registers = room->registers;
    uint64_t *movable = bitset_new(room->arena, registers->count);
    add_run(movable, 0, registers->count);
    key_heap homeless = {};
    for_each_id (value, room->arriving)
        push_widest_first(room, &homeless, value);
    while (homeless.count) {
        value_id value = (value_id)heap_pop(&homeless);
        uint32_t width = width_of(registers->f, value);
        uint32_t first = free_place(room, value);
        if (first == NONE && (first = cheapest_place(room, movable, value)) == NONE)
            return false;
        for (uint32_t at = first; at < first + width; at++)
            if (!bitset_has(registers->free, at)) {
                push_widest_first(room, &homeless, registers->owner[at]);
                release(registers, registers->owner[at]);
            }
        occupy(registers, value, first);
        remove_run(movable, first, width);
    }
    return true;
}

/* Finds places for the dying operands that evicted values have pushed aside. */
static bool resettle_dying(const struct room *room)
{
    struct registers *registers = room->registers;
    uint64_t *free = copy_mask(room, registers->free);
    for_each_id (value, room->arriving)
        add_run(free, registers->place[value], width_of(registers->f, value));
    key_heap homeless = {};
    for_each_id (value, room->dying) {
        if (has_run(free, registers->place[value], width_of(registers->f, value)))
            remove_run(free, registers->place[value], width_of(registers->f, value));
        else
            push_widest_first(room, &homeless, value);
    }
    while (homeless.count) {
        value_id value = (value_id)heap_pop(&homeless);
        uint32_t first = tidiest_fit(registers, free, value), width = width_of(registers->f, value);
        if (first == NONE)
            return false;
        remove_run(free, first, width);
        registers->place[value] = (uint16_t)first;
        registers->used = MAX(registers->used, first + width);
    }
    return true;
}

/* Hands out registers so that whatever fits by its width also finds a place. Without alignment the
 * free ones stay in one run, up to `end`. With it they stay aligned blocks of distinct powers of
 * two, the binary digits of their number: splitting the smallest block that is large enough keeps
 * that so. */
struct packer {
    uint32_t free, end;
    uint32_t block[17]; /* the start of the block of each size that `free` has as a digit */
};

struct stretch {
    uint32_t first, end;
};

/* With alignment the stretch must start at 0. */
static struct packer packer_new(struct stretch stretch)
{
    struct packer packer = {.free = stretch.end - stretch.first, .end = stretch.end};
    for (uint32_t size = 0; size < COUNT_OF(packer.block); size++)
        packer.block[size] = stretch.end >> (size + 1) << (size + 1);
    return packer;
}

static uint32_t pack(struct packer *packer, const struct registers *registers, value_id value)
{
    uint32_t width = width_of(registers->f, value), free = packer->free;
    assert(width <= free && "the checker saw that the pressure is at most `used`");
    packer->free -= width;
    if (!registers->aligned)
        return packer->end - free;
    uint32_t size = lowest_bit(free & ~(width - 1)), first = packer->block[size];
    while (1u << size > width) {
        size--;
        packer->block[size] = first + (1u << size);
    }
    return first;
}

/* The shortest stretch that cuts no value, and has as many free registers as the arriving need. */
static struct stretch shortest_stretch(const struct room *room)
{
    const struct registers *registers = room->registers;
    uint64_t *held = bitset_new(room->arena, registers->count);
    uint64_t *inside = bitset_new(room->arena, registers->count + 1);
    for (uint32_t n = 0; n < room->values.count; n++) {
        struct relocation was = room->values.items[n];
        add_run(held, was.from, n < room->resident_count ? width_of(registers->f, was.value) : 0);
        add_run(inside, was.from + 1, width_of(registers->f, was.value) - 1);
    }
    uint32_t needed = 0, free = 0;
    for_each_id (value, room->arriving)
        needed += width_of(registers->f, value);
    struct stretch best = {0, registers->count}, at = {0, 0};
    for (; at.first < registers->count; free -= !bitset_has(held, at.first++)) {
        while (at.end < registers->count && (free < needed || bitset_has(inside, at.end)))
            free += !bitset_has(held, at.end++);
        if (free >= needed && !bitset_has(inside, at.first) &&
            at.end - at.first < best.end - best.first)
            best = at;
    }
    return best;
}

static uint32_t repack(struct packer *packer, const struct registers *registers,
                       struct stretch stretch, struct relocation was)
{
    bool within = was.from >= stretch.first && was.from < stretch.end;
    return within ? pack(packer, registers, was.value) : was.from;
}

static void pack_anew(const struct room *room)
{
    struct registers *registers = room->registers;
    const struct relocation *values = room->values.items;
    struct stretch stretch =
        registers->aligned ? (struct stretch){0, registers->used} : shortest_stretch(room);
    registers->used = MAX(registers->used, stretch.end);
    struct packer after = packer_new(stretch);
    free_all(registers);
    for (uint32_t n = 0; n < room->resident_count; n++)
        occupy(registers, values[n].value, repack(&after, registers, stretch, values[n]));
    struct packer before = after;
    for (uint32_t n = room->resident_count; n < room->values.count; n++)
        registers->place[values[n].value] =
            (uint16_t)repack(&before, registers, stretch, values[n]);
    for_each_id (value, room->arriving)
        occupy(registers, value, pack(&after, registers, value));
}

relocations make_room(struct arena *arena, struct registers *registers, struct affinity *affinity,
                      struct ids arriving, struct ids dying)
{
    struct room room = {arena, registers, affinity, arriving,
                        dying, {},        0,        bitset_new(arena, registers->count)};
    array_reserve(arena, &room.values, registers->count);
    for (uint32_t at = 0;
         (at = next_bit(registers->free, false, at, registers->count)) < registers->count;
         at += width_of(registers->f, registers->owner[at]))
        array_push(arena, &room.values, (struct relocation){registers->owner[at], at});
    room.resident_count = room.values.count;
    for_each_id (value, dying) {
        array_push(arena, &room.values, (struct relocation){value, registers->place[value]});
        add_run(room.still_read, registers->place[value], width_of(registers->f, value));
    }

    if (!place_by_eviction(&room) || !resettle_dying(&room))
        pack_anew(&room);

    relocations all = room.values;
    uint32_t moved = 0;
    for (uint32_t n = 0; n < all.count; n++)
        if (registers->place[all.items[n].value] != all.items[n].from)
            all.items[moved++] = all.items[n];
    all.count = moved;
    return all;
}
