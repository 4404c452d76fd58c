/* Before the walk, the wide ranges alone are packed into the low registers. Narrow values then know
 * which registers to have left by when, and do not cut up the runs that wide ones need. */
#ifndef HARNESS_MEASURE_ASSIGN_BOOKINGS_H
#define HARNESS_MEASURE_ASSIGN_BOOKINGS_H

#include "harness/measure/assign/registers.h"
#include "harness/measure/assign/webs.h"

/* One register for one range. It is wanted early where the word is collected from a value. */
struct booking {
    uint32_t wanted, start;
    uint32_t next; /* the register's next booking, or NONE */
};

struct bookings {
    ARRAY(struct booking) all;
    uint32_t *first;       /* of each register, or NONE */
    uint32_t *place;       /* of each wide range, or NONE where none was left */
    uint64_t *holds_parts; /* the ranges whose place is also free for the words that they collect */
};

struct bookings book_wide_ranges(struct arena *arena, const struct webs *webs,
                                 const struct registers *registers);

/* When the register is next wanted by a range that starts after `now`, or NONE. `now` may not fall
 * from call to call. */
static inline uint32_t booked_at(struct bookings *bookings, uint32_t reg, uint32_t now)
{
    uint32_t *first = &bookings->first[reg];
    while (*first != NONE && bookings->all.items[*first].start <= now)
        *first = bookings->all.items[*first].next;
    return *first == NONE ? NONE : bookings->all.items[*first].wanted;
}

#endif
