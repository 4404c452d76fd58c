/* Live-range splitting for wide values. */
#ifndef HARNESS_MEASURE_ASSIGN_ROOM_H
#define HARNESS_MEASURE_ASSIGN_ROOM_H

#include "harness/measure/assign/affinity.h"

struct relocation {
    value_id value;
    uint32_t from; /* its new place is in `place` */
};
typedef ARRAY(struct relocation) relocations;

/* Places the `arriving` values, moving others out of their way. `dying` are operands that have
 * been released but are still to be read: they may move too, and only arriving values overlap
 * them. It succeeds whenever both sets fit beside the rest within `used` by their widths alone.
 * `affinity` may be nullptr. */
relocations make_room(struct arena *arena, struct registers *registers, struct affinity *affinity,
                      struct ids arriving, struct ids dying);

#endif
