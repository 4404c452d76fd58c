/* Live-range splitting for wide values: first by evicting a few neighbours, else by packing anew.
 */
#include "harness/measure/assign/registers.h"

#include "util/heap.h"

#include <assert.h>

struct room {
    struct arena *arena;
    struct registers *registers;
    struct ids arriving, dying;
    relocations residents; /* all that stay live, with the places that they had */
};

static uint64_t *copy_mask(const struct room *room, const uint64_t *mask)
{
    return arena_copy(room->arena, mask, mask_words(room->registers) * sizeof *mask);
}

static void push_widest_first(const struct room *room, key_heap *heap, value_id value)
{
    heap_push(room->arena, heap, sort_key(MAX_WIDTH - width_of(room->registers->f, value), value));
}

/* The place for `value` among the `movable` registers that is cheapest to clear, or NONE. A wide
 * occupant counts for more than its words, as it may have to evict others in turn. An even
 * register breaks a tie. */
static uint32_t cheapest_place(const struct registers *registers, const uint64_t *movable,
                               value_id value)
{
    uint32_t width = width_of(registers->f, value), best = NONE, least = NONE;
    for (uint32_t first = 0; first + width <= registers->count;
         first += alignment_of(registers, value)) {
        if (!has_run(movable, first, width))
            continue;
        uint32_t cost = width % 2 == 0 && first % 2;
        for (uint32_t at = first; at < first + width && cost < least;) {
            if (bitset_has(registers->free, at)) {
                at++;
                continue;
            }
            value_id owner = registers->owner[at];
            cost += 2 * (2 * width_of(registers->f, owner) - 1);
            at = registers->place[owner] + width_of(registers->f, owner);
        }
        if (cost < least) {
            least = cost;
            best = first;
        }
    }
    return best;
}

/* Each value is placed at most once, so this ends. */
static bool place_by_eviction(const struct room *room)
{
    struct registers *registers = room->registers;
    uint64_t *movable = bitset_new(room->arena, registers->count);
    add_run(movable, 0, registers->count);
    key_heap homeless = {0};
    for_each_id (value, room->arriving)
        push_widest_first(room, &homeless, value);
    while (homeless.count) {
        value_id value = (value_id)heap_pop(&homeless);
        uint32_t width = width_of(registers->f, value);
        uint32_t first = tidiest_fit(registers, registers->free, value);
        if (first == NONE && (first = cheapest_place(registers, movable, value)) == NONE)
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
    key_heap homeless = {0};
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
 * free ones stay in one run. With it they stay aligned blocks of distinct powers of two, the binary
 * digits of their number: splitting the smallest block that is large enough keeps that so. */
struct packer {
    uint32_t free;
    uint32_t block[17]; /* the start of the block of each size that `free` has as a digit */
};

static struct packer packer_new(uint32_t count)
{
    struct packer packer = {.free = count};
    for (uint32_t size = 0; size < COUNT_OF(packer.block); size++)
        packer.block[size] = count >> (size + 1) << (size + 1);
    return packer;
}

static uint32_t pack(struct packer *packer, const struct registers *registers, value_id value)
{
    uint32_t width = width_of(registers->f, value), free = packer->free;
    assert(width <= free && "the checker saw that the pressure is at most `used`");
    packer->free -= width;
    if (!registers->aligned)
        return registers->used - free;
    uint32_t size = lowest_bit(free & ~(width - 1)), first = packer->block[size];
    while (1u << size > width) {
        size--;
        packer->block[size] = first + (1u << size);
    }
    return first;
}

static void pack_anew(const struct room *room)
{
    struct registers *registers = room->registers;
    struct packer after = packer_new(registers->used);
    free_all(registers);
    for (uint32_t n = 0; n < room->residents.count; n++) {
        value_id value = room->residents.items[n].value;
        occupy(registers, value, pack(&after, registers, value));
    }
    struct packer before = after;
    for_each_id (value, room->dying)
        registers->place[value] = (uint16_t)pack(&before, registers, value);
    for_each_id (value, room->arriving)
        occupy(registers, value, pack(&after, registers, value));
}

relocations make_room(struct arena *arena, struct registers *registers, struct ids arriving,
                      struct ids dying)
{
    struct room room = {arena, registers, arriving, dying, {0}};
    for (uint32_t at = 0;
         (at = next_bit(registers->free, false, at, registers->count)) < registers->count;
         at += width_of(registers->f, registers->owner[at]))
        array_push(arena, &room.residents, (struct relocation){registers->owner[at], at});
    relocations all = room.residents;
    for_each_id (value, dying)
        array_push(arena, &all, (struct relocation){value, registers->place[value]});

    if (!place_by_eviction(&room) || !resettle_dying(&room))
        pack_anew(&room);

    uint32_t moved = 0;
    for (uint32_t n = 0; n < all.count; n++)
        if (registers->place[all.items[n].value] != all.items[n].from)
            all.items[moved++] = all.items[n];
    all.count = moved;
    return all;
}
