/* Linear scan with lifetime holes and interval splitting: Wimmer and Mössenböck, "Optimized
 * Interval Splitting in a Linear Scan Register Allocator", VEE 2005, on SSA form as in Wimmer and
 * Franz, "Linear Scan Register Allocation on SSA Form", CGO 2010. It has their optimal split
 * positions, uses at the ends of loops, and spill store elimination.
 *
 * Departures:
 *   - Intervals come from exact liveness, so irreducible loops need no care of their own.
 *   - There are no register hints or fixed intervals. A plan has no moves to save, and a target's
 *     fixed registers are copies by now.
 *   - A wide value takes a run of registers. Where each run holds a value that the instruction
 *     needs, all active intervals are split and those values are packed together.
 *   - Block frequencies, not loop depths, choose between a store at the definition and stores at
 *     the splits. Stores at the splits stay wherever they are cheaper, however many there are.
 *   - All that may be rematerialised is treated as HotSpot treats constants. */
#include "strategies/linear_split/split.h"

static bool run(const struct request *request, struct answer *answer, struct error *)
{
    struct intervals intervals = build_intervals(request);
    resolve_spans(request, &intervals, scan_intervals(request, &intervals), &answer->plan);
    return true;
}

const struct strategy linear_split_strategy = {
    .interface = SPILLBENCH_INTERFACE,
    .name = "linear-split",
    .summary = "linear scan with lifetime holes, and splits moved out of loops, as in HotSpot",
    .run = run,
};
