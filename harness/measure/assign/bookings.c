#include "harness/measure/assign/bookings.h"

struct booker {
    struct arena *arena;
    const struct webs *webs;
    const struct registers *registers;
    struct bookings bookings;
    uint32_t *web_place; /* of each wide web: that of its first range */

    /* Of each register: */
    uint32_t *last;       /* its latest booking */
    uint32_t *busy_until; /* the end of that */
    uint32_t *returning;  /* when a web that had it starts its next range, or 0 */

    /* The stay at hand, and when each word of it is in a register, as part of it or on its own. */
    struct stay stay;
    uint32_t width, from[MAX_WIDTH], to[MAX_WIDTH];
};

static void add_collected_words(struct booker *b, instruction_id i)
{
    struct parts parts;
    find_parts(b->registers->f, b->webs, i, &parts);
    for (const struct part *part = parts.items; part < parts.items + parts.count; part++)
        if (width_of(b->registers->f, part->value) == 1)
            b->from[part->offset] = b->webs->ranges[part->range].start;
}

static void add_split_words(struct booker *b, instruction_id i)
{
    const struct function *f = b->registers->f;
    uint32_t word = 0;
    for_each_result (value, f, i) {
        if (word < b->width && width_of(f, value) == 1)
            b->to[word] = MAX(b->to[word], b->webs->ranges[value].end);
        word += data_words(f, value);
    }
}

static void take_up(struct booker *b, struct stay stay)
{
    const struct function *f = b->registers->f;
    const struct range *range = &b->webs->ranges[stay.range];
    b->stay = stay;
    b->width = width_of(f, stay.value);
    for (uint32_t word = 0; word < b->width; word++) {
        b->from[word] = stay.start;
        b->to[word] = MAX(stay.end, stay.start + 1);
    }
    instruction_id definition = f->values[stay.value].definition;
    if (stay.first && stay.range == stay.value && f->instructions[definition].opcode == OP_COLLECT)
        add_collected_words(b, definition);
    if (stay.end == range->end && range->splitter != NONE)
        add_split_words(b, range->splitter);
}

/* A place is free for the collected words too, or for the rest of the web, or just for now. */
enum fit { FITS_PARTS, FITS_WEB, FITS_NOW, FIT_COUNT };

static bool fits(const struct booker *b, uint32_t first, enum fit fit)
{
    uint32_t start = b->stay.start, web_end = web_in(b->webs, b->stay.range)->web_end;
    for (uint32_t word = 0; word < b->width; word++) {
        uint32_t returning = b->returning[first + word];
        if (b->busy_until[first + word] > (fit == FITS_PARTS ? b->from[word] : start) ||
            (fit != FITS_NOW && returning > start && returning < MAX(b->to[word], web_end)))
            return false;
    }
    return true;
}

static uint32_t find_place(const struct booker *b, uint32_t usual)
{
    if (usual != NONE && fits(b, usual, FITS_NOW))
        return usual;
    uint32_t step = b->registers->aligned ? b->width : 2 - b->width % 2;
    for (enum fit fit = FITS_PARTS; fit < FIT_COUNT; fit++)
        for (uint32_t first = 0; first + b->width <= b->registers->count; first += step)
            if (fits(b, first, fit))
                return first;
    return NONE;
}

static void book(struct booker *b, uint32_t first)
{
    struct bookings *bookings = &b->bookings;
    range_id next = b->webs->ranges[b->stay.range].next;
    for (uint32_t word = 0, reg = first; word < b->width; word++, reg++) {
        uint32_t *link = bookings->first[reg] == NONE ? &bookings->first[reg]
                                                      : &bookings->all.items[b->last[reg]].next;
        *link = b->last[reg] = bookings->all.count;
        uint32_t wanted = MIN(b->stay.start, MAX(b->from[word], b->busy_until[reg]));
        array_push(b->arena, &bookings->all, (struct booking){wanted, b->stay.start, NONE});
        b->busy_until[reg] = b->to[word];
        if (b->returning[reg] <= b->stay.start && next != NONE)
            b->returning[reg] = b->webs->ranges[next].start;
    }
}

struct bookings book_wide_ranges(struct arena *arena, const struct webs *webs,
                                 const struct registers *registers)
{
    struct booker b = {.arena = arena,
                       .webs = webs,
                       .registers = registers,
                       .bookings = {.holds_parts = bitset_new(arena, webs->range_count),
                                    .first = arena_ids(arena, registers->count),
                                    .place = arena_raw(arena, uint32_t, webs->range_count)},
                       .web_place = arena_raw(arena, uint32_t, webs->range_count),
                       .last = arena_raw(arena, uint32_t, registers->count),
                       .busy_until = arena_new(arena, uint32_t, registers->count),
                       .returning = arena_new(arena, uint32_t, registers->count)};
    if (!webs->wide_stays.count)
        return b.bookings;
    const struct stay *end = webs->wide_stays.items + webs->wide_stays.count;
    for (const struct stay *stay = webs->wide_stays.items; stay != end; stay++)
        b.web_place[webs->ranges[stay->range].web] = NONE;
    for (const struct stay *stay = webs->wide_stays.items; stay != end; stay++) {
        uint32_t *place = &b.bookings.place[stay->range];
        uint32_t *usual = &b.web_place[webs->ranges[stay->range].web];
        take_up(&b, *stay);
        if (stay->first)
            *place = find_place(&b, *usual);
        if (stay->first && *place != NONE && fits(&b, *place, FITS_PARTS))
            bitset_add(b.bookings.holds_parts, stay->range);
        if (*usual == NONE)
            *usual = *place;
        if (*place != NONE)
            book(&b, *place);
    }
    return b.bookings;
}
