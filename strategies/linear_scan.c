/* Linear scan without holes or splitting, after the global linear scan of Intel's graphics
 * compiler. `victim=furthest` is the rule of Poletto and Sarkar, "Linear Scan Register Allocation",
 * TOPLAS 1999.
 *
 * Departures:
 *   - Both work on variables. Here a variable is a home-slot class, and a phi between two classes
 *     is a move on the edge, whose reload goes straight to the phi's register.
 *   - Intel's gives up where reloads leave no run that can be freed. This one spills the new
 *     interval or, if that is a reload and the pass spilled nothing else, the last-ending intervals
 *     at the points still over k.
 *   - Poletto and Sarkar set registers aside for reloads and scan once. Here both rules give
 * reloads and stores intervals of their own, and scan until a pass spills nothing.
 *   - A spilled value is rematerialised where that is allowed. */
#include "strategies/common/register_runs.h"
#include "strategies/common/spill_everywhere.h"

enum { OPTION_FIT, OPTION_VICTIM };
enum fit { FIT_ROUND_ROBIN, FIT_FIRST };
enum victim { VICTIM_CHEAPEST, VICTIM_FURTHEST };

static const struct strategy_option options[] = {
    [OPTION_FIT] = {.name = "fit",
                    .type = OPTION_CHOICE,
                    .initial = "round-robin",
                    .summary = "search for free registers from a moving cursor, or from zero",
                    .choices = "round-robin first"},
    [OPTION_VICTIM] = {.name = "victim",
                       .type = OPTION_CHOICE,
                       .initial = "cheapest",
                       .summary =
                           "spill the fewest references for the room won, or the last to end",
                       .choices = "cheapest furthest"},
};

/* Instruction i reads at point 2i and writes at 2i + 1. A block is entered, and all of its phis are
 * written, at the first point of its first instruction. */
struct interval {
    uint32_t start, end; /* both included */
    uint32_t references;
    uint32_t width;
    uint32_t reg; /* its first register while it has one, else NONE */
};

/* The interval of a reload or a store, which cannot be spilled. */
struct short_interval {
    uint32_t reg, width, end;
};

constexpr uint32_t SHORT_INTERVAL = NONE - 1;

struct scan {
    const struct request *request;
    const struct function *f;
    const uint32_t *classes;
    struct interval *intervals; /* indexed by class */
    id_array by_start, by_end;  /* the classes that are not spilled */
    bool *spilled;              /* of each value, as the pass began */
    bool *class_spilled;

    uint64_t *taken;
    uint32_t *occupant; /* of each taken register: a class or SHORT_INTERVAL */
    ARRAY(struct short_interval) shorts;
    uint32_t cursor, started, ended;
    bool changed, stuck;
};

static void cover(struct scan *s, value_id value, uint32_t point, uint32_t references)
{
    struct interval *interval = &s->intervals[s->classes[value]];
    interval->start = MIN(interval->start, point);
    interval->end = MAX(interval->end, point);
    interval->references += references;
}

static void cover_block(struct scan *s, const struct liveness *liveness, block_id block)
{
    const struct function *f = s->f;
    uint32_t entry = 2 * f->blocks[block].first, exit = 2 * f->blocks[block].terminator + 1;
    for_each_id (value, live_in(liveness, block))
        cover(s, value, entry, 0);
    for_each_id (value, live_out(liveness, block))
        cover(s, value, exit, 0);
    for_each_phi (phi, f, block) {
        cover(s, phi_result(f, phi), entry, 1);
        for_each_id (value, uses_of(f, phi))
            s->intervals[s->classes[value]].references++;
    }
    for_each_non_phi (i, f, block) {
        for_each_id (value, uses_of(f, i))
            cover(s, value, 2 * i + f->instructions[i].early_clobber, 1);
        for_each_result (value, f, i)
            cover(s, value, 2 * i + 1, 1);
    }
}

static id_array sorted_classes(struct scan *s, bool by_end)
{
    const struct function *f = s->f;
    uint32_t *points = arena_ids(s->request->arena, f->value_count), count = 0;
    for (value_id value = 0; value < f->value_count; value++)
        if (s->classes[value] == value) {
            points[value] = by_end ? s->intervals[value].end : s->intervals[value].start;
            count++;
        }
    struct id_lists sorted = id_lists_group(s->request->arena, 2 * f->instruction_count, points,
                                            nullptr, f->value_count);
    return (id_array){sorted.items, count, count};
}

static void build_intervals(struct scan *s)
{
    const struct function *f = s->f;
    const struct liveness *liveness = get_liveness(s->request->analyses);
    s->intervals = arena_raw(s->request->arena, struct interval, f->value_count);
    for (value_id value = 0; value < f->value_count; value++)
        s->intervals[value] = (struct interval){NONE, 0, 0, width_of(f, value), NONE};
    for_each_block (block, f)
        cover_block(s, liveness, block);
    s->by_start = sorted_classes(s, false);
    s->by_end = sorted_classes(s, true);
}

static inline uint32_t occupant_of(const struct scan *s, uint32_t reg)
{
    return bitset_has(s->taken, reg) ? s->occupant[reg] : NONE;
}

static inline void expire(struct scan *s, uint32_t class)
{
    struct interval *interval = &s->intervals[class];
    if (interval->reg != NONE)
        run_remove(s->taken, interval->reg, interval->width);
    interval->reg = NONE;
}

static void spill(struct scan *s, uint32_t class)
{
    expire(s, class);
    s->class_spilled[class] = s->changed = true;
}

static uint32_t free_run(const struct scan *s, uint32_t width)
{
    uint32_t first = find_free_run(s->request, s->taken, width, s->cursor);
    return first != NONE || s->cursor == 0 ? first : find_free_run(s->request, s->taken, width, 0);
}

/* Freeing a run costs references / room. */
struct run_price {
    uint64_t references, room;
    uint32_t lowest_class;
};

static inline bool price_run(const struct scan *s, uint32_t first, uint32_t width,
                             instruction_id at, struct run_price *price)
{
    *price = (struct run_price){0, 1, NONE};
    for (uint32_t reg = first; reg < first + width;) {
        uint32_t class = occupant_of(s, reg);
        if (class == SHORT_INTERVAL)
            return false;
        if (class == NONE) {
            price->room += s->f->instruction_count - 1 - at;
            reg++;
            continue;
        }
        const struct interval *interval = &s->intervals[class];
        uint32_t after = interval->reg + interval->width;
        price->references += interval->references;
        price->room += (uint64_t)(interval->end / 2 - at) * (after - reg);
        price->lowest_class = MIN(price->lowest_class, class);
        reg = after;
    }
    return true;
}

/* Intel's rule. Returns the run that it freed, or NONE. */
static uint32_t spill_cheapest_run(struct scan *s, uint32_t width, instruction_id at)
{
    uint32_t best = NONE, step = run_step(s->request, width);
    struct run_price least = {1, 0, NONE}, price;
    for (uint32_t first = 0; first + width <= s->request->regs; first += step) {
        if (!price_run(s, first, width, at, &price))
            continue;
        uint64_t ours = price.references * least.room, theirs = least.references * price.room;
        if (ours < theirs || (ours == theirs && price.lowest_class < least.lowest_class)) {
            least = price;
            best = first;
        }
    }
    for (uint32_t reg = best; best != NONE && reg < best + width; reg++)
        if (bitset_has(s->taken, reg))
            spill(s, s->occupant[reg]);
    return best;
}

/* Poletto and Sarkar's rule, until a run is free. NONE where the new interval, which ends at `end`,
 * outlasts all that are left. */
static uint32_t spill_furthest(struct scan *s, uint32_t width, uint32_t end)
{
    uint32_t first = NONE;
    while (first == NONE) {
        uint64_t last = 0;
        for (uint32_t reg = 0; reg < s->request->regs; reg++) {
            uint32_t class = occupant_of(s, reg);
            if (class < SHORT_INTERVAL)
                last = MAX(last, sort_key(s->intervals[class].end, ~class));
        }
        if (last >> 32 <= end)
            return NONE;
        spill(s, ~(uint32_t)last);
        first = free_run(s, width);
    }
    return first;
}

static uint32_t place(struct scan *s, uint32_t occupant, uint32_t width, uint32_t point)
{
    const struct request *request = s->request;
    uint32_t first = free_run(s, width);
    if (first == NONE && (int)request->options[OPTION_VICTIM] == VICTIM_CHEAPEST)
        first = spill_cheapest_run(s, width, point / 2);
    else if (first == NONE)
        first =
            spill_furthest(s, width, occupant == SHORT_INTERVAL ? 0 : s->intervals[occupant].end);
    if (first == NONE)
        return NONE;
    run_add(s->taken, first, width);
    for (uint32_t reg = first; reg < first + width; reg++)
        s->occupant[reg] = occupant;
    if ((int)request->options[OPTION_FIT] == FIT_ROUND_ROBIN) {
        s->cursor += width;
        s->cursor -= s->cursor >= request->regs ? request->regs : 0;
    }
    return first;
}

static void place_short(struct scan *s, value_id value, uint32_t point, uint32_t end)
{
    uint32_t width = width_of(s->f, value), first = place(s, SHORT_INTERVAL, width, point);
    if (first == NONE)
        s->stuck = true;
    else
        array_push(s->request->arena, &s->shorts, (struct short_interval){first, width, end});
}

/* Ends the intervals that lie before the point, and places the classes that start at it. */
static inline void advance_to(struct scan *s, uint32_t point)
{
    while (s->shorts.count > 0 && array_last(&s->shorts).end < point) {
        struct short_interval ended = array_pop(&s->shorts);
        run_remove(s->taken, ended.reg, ended.width);
    }
    while (s->ended < s->by_end.count && s->intervals[s->by_end.items[s->ended]].end < point)
        expire(s, s->by_end.items[s->ended++]);
    while (s->started < s->by_start.count &&
           s->intervals[s->by_start.items[s->started]].start == point) {
        uint32_t class = s->by_start.items[s->started++];
        s->intervals[class].reg = place(s, class, s->intervals[class].width, point);
        if (s->intervals[class].reg == NONE)
            spill(s, class);
    }
}

static bool overwrites_operand(const struct scan *s, instruction_id i, value_id result)
{
    for_each_id (value, uses_of(s->f, i))
        if (s->classes[value] == s->classes[result])
            return true;
    return false;
}

static void scan_instruction(struct scan *s, instruction_id i)
{
    const struct function *f = s->f;
    bool early = f->instructions[i].early_clobber;
    advance_to(s, 2 * i);
    if (is_phi(f, i))
        return;
    for_each_id (value, uses_of(f, i))
        if (s->spilled[value])
            place_short(s, value, 2 * i, 2 * i + early);
    advance_to(s, 2 * i + 1);
    /* A result that may not overlap an operand of its own class passes through other registers. */
    for_each_result (value, f, i)
        if (s->spilled[value] || (early && overwrites_operand(s, i, value)))
            place_short(s, value, 2 * i + 1, 2 * i + 1);
}

static void drop_spilled(const struct scan *s, id_array *classes)
{
    uint32_t kept = 0;
    for_each_id (class, *classes)
        if (!s->class_spilled[class])
            classes->items[kept++] = class;
    classes->count = kept;
}

static void apply_spills(struct scan *s)
{
    for (value_id value = 0; value < s->f->value_count; value++)
        s->spilled[value] = s->class_spilled[s->classes[value]];
    drop_spilled(s, &s->by_start);
    drop_spilled(s, &s->by_end);
}

/* Returns whether it spilled anything. */
static bool scan_once(struct scan *s)
{
    s->cursor = s->started = s->ended = 0;
    s->changed = s->stuck = false;
    for (instruction_id i = 0; i < s->f->instruction_count; i++)
        scan_instruction(s, i);
    advance_to(s, NONE);
    return s->changed;
}

static void spill_last_ending(struct scan *s)
{
    double *priority = arena_raw(s->request->arena, double, s->f->value_count);
    for_each_id (class, s->by_end)
        priority[class] = -(double)s->intervals[class].end;
    relieve_pressure(s->request, s->classes, priority, s->class_spilled);
    apply_spills(s);
}

static bool run(const struct request *request, struct answer *answer, struct error *)
{
    const struct function *f = request->function;
    struct scan s = {
        .request = request,
        .f = f,
        .classes = get_home_slots(request->analyses),
        .spilled = arena_new(request->arena, bool, f->value_count),
        .class_spilled = arena_new(request->arena, bool, f->value_count),
        .taken = bitset_new(request->arena, request->regs),
        .occupant = arena_raw(request->arena, uint32_t, request->regs),
    };
    build_intervals(&s);
    uint32_t class_count = s.by_start.count;
    while (scan_once(&s))
        apply_spills(&s);
    if (s.stuck)
        spill_last_ending(&s);
    if (s.by_start.count < class_count)
        spill_everywhere(request, s.spilled, nullptr, &answer->plan);
    return true;
}

const struct strategy linear_scan_strategy = {
    .interface = SPILLBENCH_INTERFACE,
    .name = "linear-scan",
    .summary = "one interval for each variable, spilled whole, as in Intel's graphics compiler",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
