/* Braun and Hack, "Register Spilling and Live-Range Splitting for SSA-Form Programs", CC 2009; and
 * with other defaults the spiller of Hack's thesis as Mesa's Panfrost compiler has it, which knows
 * nothing of loops at their headers or exits.
 *
 * Departures: values have widths, so limiting W takes each value that still fits; a value that can
 * be rematerialised is evicted first, as in Mesa; phis take no distance, where Mesa gives each one;
 * a phi at an ordinary join gets a register only if all its operands have one; `store=cheaper` is
 * libFirm's. */
#include "strategies/braun_hack/engine.h"

enum { HEADER, EXIT_WEIGHT, STORE, SCORE, LAST_USE_WEIGHT, USES_WEIGHT };
enum { HEADER_LOOP, HEADER_NEAREST };
enum { STORE_LATE, STORE_DEF, STORE_CHEAPER };
enum { SCORE_NEXT_USE, SCORE_ACO };

static inline void ensure_stored(struct belady *b, value_id value, instruction_id before)
{
    if (!b->stored[value] && !can_remat(b->f, value, b->request->remat))
        plan_add(b->plan, EDIT_SPILL, value, before);
    b->stored[value] = true;
}

/* Belady's rule: keeps the values that are needed soonest, each that still fits in `room` words. */
static void limit(struct belady *b, uint32_t room, instruction_id before)
{
    struct register_set *set = &b->in_registers;
    uint32_t evicted = 0;
    while (set->words > room) {
        uint64_t rank = b->candidates[evicted++] = register_set_highest(set);
        register_set_remove(set, ranked_value(rank), width_of(b->f, ranked_value(rank)));
    }
    /* A wide victim can leave room for a narrow one that went before it. */
    while (evicted) {
        uint64_t rank = b->candidates[--evicted];
        uint32_t width = width_of(b->f, ranked_value(rank));
        if (set->words + width <= room)
            register_set_add(set, rank, width);
        else
            ensure_stored(b, ranked_value(rank), before);
    }
}

/* Brings the operands into W, within `room` words. */
static inline void gather_operands(struct belady *b, instruction_id i, uint32_t room)
{
    struct register_set *set = &b->in_registers;
    struct ids operands = uses_of(b->f, i);
    uint32_t reloads = 0;
    value_id *missing = b->missing;
    for_each_id (value, operands) {
        if (register_set_has(set, value)) {
            set->ranks[set->place[value]] = rank_of(0, value);
        } else {
            register_set_add(set, rank_of(0, value), width_of(b->f, value));
            missing[reloads++] = value;
        }
    }
    if (set->words > room)
        limit(b, room, i);
    for (uint32_t at = 0; at < reloads; at++)
        plan_add(b->plan, reload_kind(b->request, missing[at]), missing[at], i);
}

static void make_room_for_results(struct belady *b, instruction_id i, uint32_t room)
{
    struct register_set *set = &b->in_registers;
    /* An instruction with results is no terminator, so the next is in this block. */
    for_each_id (value, uses_of(b->f, i + 1))
        if (register_set_has(set, value))
            set->ranks[set->place[value]] &= ~RANK_REMAT;
    limit(b, room, i);
}

static void min_algorithm(struct belady *b, block_id block)
{
    const struct function *f = b->f;
    struct register_set *set = &b->in_registers;
    uint32_t regs = b->request->regs;
    for_each_non_phi (i, f, block) {
        const struct instruction *instruction = &f->instructions[i];
        uint32_t room = regs;
        for_each_result (value, f, i)
            room -= width_of(f, value);
        gather_operands(b, i, instruction->early_clobber ? room : regs);
        for (uint32_t use = instruction->first_use; use < instruction[1].first_use; use++) {
            value_id value = f->uses[use];
            if (b->distances->after_use[use] == NO_USE)
                register_set_remove(set, value, width_of(f, value));
            else
                register_set_rank(set, set->place[value],
                                  rank_in(b, b->distances->after_use[use], value));
        }
        if (set->words > room)
            make_room_for_results(b, i, room);
        for_each_result (value, f, i) {
            b->stored[value] = false;
            if (b->distances->after_definition[value] != NO_USE)
                register_set_add(set, rank_in(b, b->distances->after_definition[value], value),
                                 width_of(f, value));
        }
    }
    const struct id_lists *out = &b->liveness->live_out;
    for (uint32_t at = out->start[block]; at < out->start[block + 1]; at++)
        b->at_exit[at] = (uint8_t)(register_set_has(set, out->items[at]) * IN_W |
                                   b->stored[out->items[at]] * IN_S);
}

/* Makes the predecessor at hand leave `value` as `wanted`, by one kind of edit. */
static inline void provide(struct belady *b, value_id value, unsigned wanted, instruction_id before)
{
    if (!(wanted & ~(unsigned)b->leaving[value]))
        return;
    b->leaving[value] |= (uint8_t)wanted;
    if (wanted == IN_W)
        plan_add(b->plan, reload_kind(b->request, value), value, before);
    else if (!can_remat(b->f, value, b->request->remat))
        plan_add(b->plan, EDIT_SPILL, value, before);
}

/* The coupling code of one edge. `store_at_definition` gets the rematerialisable operands of memory
 * phis: they must really be stored, and the edge may have no register for them. */
static void couple(struct belady *b, block_id from, block_id join, bool *store_at_definition)
{
    const struct function *f = b->f;
    const struct id_lists *in = &b->liveness->live_in;
    instruction_id jump = f->blocks[from].terminator;
    look_at_exit(b, from);
    for (unsigned set = IN_S; set >= IN_W; set--) {
        for (uint32_t at = in->start[join]; at < in->start[join + 1]; at++)
            if (b->at_entry[at] & set && !is_phi_of(f, in->items[at], join))
                provide(b, in->items[at], set, jump);
        for_each_phi (phi, f, join) {
            value_id operand = phi_operand(f, phi, from);
            bool in_memory = bitset_has(b->plan->memory_phis, phi_result(f, phi));
            if (in_memory != (set == IN_S))
                continue;
            provide(b, operand, set, jump);
            store_at_definition[operand] |= in_memory && can_remat(f, operand, b->request->remat);
        }
    }
}

/* Moves the chosen values' stores to their definitions. */
static void place_stores(struct belady *b, unsigned policy, bool *store_at_definition)
{
    const struct function *f = b->f;
    struct plan *plan = b->plan;
    if (policy != STORE_LATE) {
        double *late_cost = arena_new(b->arena, double, f->value_count);
        for (uint32_t at = 0; at < plan->edits.count; at++) {
            struct edit edit = plan->edits.items[at];
            if (edit.kind != EDIT_SPILL)
                continue;
            late_cost[edit.value] += f->blocks[f->instructions[edit.before].block].frequency;
            store_at_definition[edit.value] =
                policy == STORE_DEF ||
                f->blocks[defining_block(f, edit.value)].frequency <= late_cost[edit.value];
        }
        uint32_t kept = 0;
        for (uint32_t at = 0; at < plan->edits.count; at++)
            if (plan->edits.items[at].kind != EDIT_SPILL ||
                !store_at_definition[plan->edits.items[at].value])
                plan->edits.items[kept++] = plan->edits.items[at];
        plan->edits.count = kept;
    }
    for (value_id value = 0; value < f->value_count; value++)
        if (store_at_definition[value])
            plan_add(plan, EDIT_SPILL, value, after_definition(f, value));
    plan_sort(plan, f, true);
}

static bool run(const struct request *request, struct answer *answer, struct error *)
{
    const struct function *f = request->function;
    const double *options = request->options;
    struct arena *arena = request->arena;
    struct analyses *analyses = request->analyses;
    if (get_pressure(analyses)->peak <= request->regs)
        return true;

    const struct liveness *liveness = get_liveness(analyses);
    struct belady b = {
        .request = request,
        .f = f,
        .arena = arena,
        .plan = &answer->plan,
        .liveness = liveness,
        .loops = get_loops(analyses),
        .distances = (int)options[SCORE] == SCORE_ACO
                         ? score_like_aco(request, options[LAST_USE_WEIGHT], options[USES_WEIGHT])
                         : get_next_use(analyses, (uint32_t)options[EXIT_WEIGHT]),
        .in_registers = register_set_new(arena, f->value_count),
        .stored = arena_new(arena, bool, f->value_count),
        .at_entry = arena_raw(arena, uint8_t, liveness->live_in.start[f->block_count]),
        .at_exit = arena_raw(arena, uint8_t, liveness->live_out.start[f->block_count]),
        .leaving = arena_raw(arena, uint8_t, f->value_count),
        .missing = arena_raw(arena, value_id, request->regs),
        .candidates = arena_raw(arena, uint64_t, f->value_count),
        .held_by = arena_new(arena, uint32_t, f->value_count),
    };
    array_reserve(arena, &b.plan->edits, f->instruction_count);
    if ((int)options[HEADER] == HEADER_LOOP && b.loops->count)
        survey_loops(&b);
    for (uint32_t at = 0; at < f->block_count; at++) {
        enter_block(&b, f->order[at]);
        min_algorithm(&b, f->order[at]);
    }
    bool *store_at_definition = arena_new(arena, bool, f->value_count);
    for_each_block (block, f)
        if (join_after(f, block) != NONE)
            couple(&b, block, join_after(f, block), store_at_definition);
    place_stores(&b, (unsigned)options[STORE], store_at_definition);
    return true;
}

/* clang-format off */
#define OPTIONS(header, exit_weight) { \
    [HEADER] = {"header", OPTION_CHOICE, header, "what enters a loop in registers: what the loop uses, or the nearest uses", "loop nearest", 0, 0}, \
    [EXIT_WEIGHT] = {"exit-weight", OPTION_INTEGER, exit_weight, "the distance that an edge adds for each loop that it leaves", nullptr, 0, 1e9}, \
    [STORE] = {"store", OPTION_CHOICE, "late", "store on eviction, after the definition, or whichever costs less", "late def cheaper", 0, 0}, \
    [SCORE] = {"score", OPTION_CHOICE, "next-use", "evict by next use, or by last use over remaining uses as Mesa's ACO", "next-use aco", 0, 0}, \
    [LAST_USE_WEIGHT] = {"last-use-weight", OPTION_REAL, "1", "for score=aco: the power of the last use's position", nullptr, 0, 4}, \
    [USES_WEIGHT] = {"uses-weight", OPTION_REAL, "1", "for score=aco: the power of the number of remaining uses", nullptr, 0, 4}, \
}
/* clang-format on */

static const struct strategy_option paper_options[] = OPTIONS("loop", "100000");
static const struct strategy_option thesis_options[] = OPTIONS("nearest", "0");

const struct strategy braun_hack_strategy = {
    .interface = SPILLBENCH_INTERFACE,
    .name = "braun-hack",
    .summary = "Belady's rule across blocks, aware of loops (Braun and Hack 2009)",
    .options = paper_options,
    .option_count = COUNT_OF(paper_options),
    .run = run,
};

const struct strategy hack_thesis_strategy = {
    .interface = SPILLBENCH_INTERFACE,
    .name = "hack-thesis",
    .summary = "Belady's rule across blocks, blind to loops (Hack's thesis, as in Mesa's Panfrost)",
    .options = thesis_options,
    .option_count = COUNT_OF(thesis_options),
    .run = run,
};
