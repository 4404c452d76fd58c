/* From spans to edits: a store or reload where a value changes place within a block or along an
 * edge. A value in memory has always been stored, unless it can be rematerialised. */
#include "strategies/linear_split/split.h"

/* The order of the edits before one instruction. Each pair is stores, then reloads. */
enum phase { ON_EDGE_IN = 0, IN_BLOCK = 2, ON_EDGE_OUT = 4, PHASE_COUNT = 6 };

struct home {
    bool split;            /* some of its interval is in memory */
    bool memory_phi;       /* so it is stored from the start */
    bool slot_needed;      /* a memory phi takes it from memory, so a remat cannot stand in */
    double store_runs;     /* the summed frequency of its stores at splits */
    uint32_t last_edge[2]; /* the last edge on which it was stored, and reloaded */
};

struct resolver {
    const struct request *request;
    const struct function *f;
    const struct intervals *intervals;
    const struct span *spans;
    struct id_lists spans_of;
    struct home *homes;
    ARRAY(struct edit) edits[PHASE_COUNT];
};

struct edge {
    uint32_t id;
    enum phase phase;
    instruction_id before;
};

static bool in_register(const struct resolver *r, value_id value, uint32_t position)
{
    if (!r->homes[value].split)
        return true;
    struct ids spans = id_lists_at(&r->spans_of, value);
    uint32_t low = 0, high = spans.count;
    while (low < high) {
        uint32_t middle = (low + high) / 2;
        if (r->spans[spans.items[middle]].range.from <= position)
            low = middle + 1;
        else
            high = middle;
    }
    return low > 0 && position < r->spans[spans.items[low - 1]].range.to;
}

static void add_store(struct resolver *r, enum phase phase, value_id value, instruction_id before)
{
    r->homes[value].store_runs += r->f->blocks[r->f->instructions[before].block].frequency;
    array_push(r->request->arena, &r->edits[phase], (struct edit){before, value, EDIT_SPILL});
}

static void add_reload(struct resolver *r, enum phase phase, value_id value, instruction_id before)
{
    array_push(r->request->arena, &r->edits[phase + 1],
               (struct edit){before, value, reload_kind(r->request, value)});
}

static instruction_id instruction_at(const struct resolver *r, uint32_t position)
{
    uint32_t place = r->intervals->place_at[position / 2];
    return r->f->blocks[r->intervals->layout[place]].first_non_phi +
           (position - r->intervals->entry[place]) / 2 - 1;
}

static void resolve_value(struct resolver *r, value_id value)
{
    const struct intervals *intervals = r->intervals;
    struct ids bounds = id_lists_at(&intervals->bounds, value);
    uint32_t start = bounds.items[0], end = bounds.items[bounds.count - 1], range = 0;
    struct home *home = &r->homes[value];
    *home = (struct home){.split = true, .memory_phi = true, .last_edge = {NONE, NONE}};
    for_each_id (span, id_lists_at(&r->spans_of, value)) {
        struct range held = r->spans[span].range;
        home->memory_phi &= held.from != start;
        home->split = held.from != start || held.to != end;
        bool reloaded = held.from != start && !is_entry(intervals, held.from);
        if (reloaded)
            add_reload(r, IN_BLOCK, value, instruction_at(r, held.from));
        if (held.to == end || is_entry(intervals, held.to))
            continue;
        while (bounds.items[range + 1] < held.to)
            range += 2;
        bool lives_on = bounds.items[range] < held.to && held.to < bounds.items[range + 1];
        bool stored =
            reloaded && intervals->place_at[held.from / 2] == intervals->place_at[held.to / 2];
        if (lives_on && !stored && !can_remat(r->f, value, r->request->remat))
            add_store(r, IN_BLOCK, value, instruction_at(r, held.to));
    }
}

static void move_on_edge(struct resolver *r, struct edge edge, value_id value, bool to_register)
{
    uint32_t *last = &r->homes[value].last_edge[to_register];
    if (*last != edge.id)
        (to_register ? add_reload : add_store)(r, edge.phase, value, edge.before);
    *last = edge.id;
}

static void resolve_edge(struct resolver *r, const struct liveness *liveness, block_id from,
                         block_id to)
{
    const struct function *f = r->f;
    uint32_t exit = r->intervals->entry[r->intervals->place[from] + 1] - 1;
    uint32_t entry = r->intervals->entry[r->intervals->place[to]];
    struct edge edge = join_after(f, from) == NONE
                           ? (struct edge){entry, ON_EDGE_IN, f->blocks[to].first_non_phi}
                           : (struct edge){exit, ON_EDGE_OUT, f->blocks[from].terminator};
    for_each_id (value, live_in(liveness, to)) {
        if (!r->homes[value].split || is_phi_of(f, value, to))
            continue;
        bool arrives = in_register(r, value, entry);
        if (arrives != in_register(r, value, exit) &&
            (arrives || !can_remat(f, value, r->request->remat)))
            move_on_edge(r, edge, value, arrives);
    }
    for_each_phi (phi, f, to) {
        value_id operand = phi_operand(f, phi, from);
        bool arrives = !r->homes[phi_result(f, phi)].memory_phi;
        if (arrives != in_register(r, operand, exit))
            move_on_edge(r, edge, operand, arrives);
        else if (!arrives && can_remat(f, operand, r->request->remat))
            r->homes[operand].slot_needed = true;
    }
}

/* Spill store elimination: one store after the definition replaces all others, unless those
 * together run less often. */
static bool stored_at_definition(const struct resolver *r, value_id value)
{
    const struct home *home = &r->homes[value];
    double runs = r->f->blocks[defining_block(r->f, value)].frequency;
    return home->slot_needed || (home->store_runs > 0 && home->store_runs >= runs);
}

static void write_plan(const struct resolver *r, struct plan *plan)
{
    for (value_id value = 0; value < r->f->value_count; value++)
        if (r->homes[value].memory_phi)
            bitset_add(plan->memory_phis, value);
        else if (stored_at_definition(r, value))
            plan_add(plan, EDIT_SPILL, value, after_definition(r->f, value));
    for (uint32_t phase = 0; phase < PHASE_COUNT; phase++)
        for (uint32_t at = 0; at < r->edits[phase].count; at++) {
            struct edit edit = r->edits[phase].items[at];
            if (edit.kind != EDIT_SPILL ||
                !(r->homes[edit.value].memory_phi || stored_at_definition(r, edit.value)))
                array_push(plan->arena, &plan->edits, edit);
        }
}

void resolve_spans(const struct request *request, const struct intervals *intervals,
                   span_array spans, struct plan *plan)
{
    const struct function *f = request->function;
    value_id *owners = arena_raw(request->arena, value_id, spans.count);
    for (uint32_t at = 0; at < spans.count; at++) {
        struct span span = spans.items[at];
        owners[at] = span.range.from < span.range.to ? span.value : NONE;
    }
    struct resolver r = {
        .request = request,
        .f = f,
        .intervals = intervals,
        .spans = spans.items,
        .spans_of = id_lists_group(request->arena, f->value_count, owners, nullptr, spans.count),
        .homes = arena_raw(request->arena, struct home, f->value_count),
    };
    for (value_id value = 0; value < f->value_count; value++)
        resolve_value(&r, value);
    const struct liveness *liveness = get_liveness(request->analyses);
    for_each_block (from, f)
        for_each_id (to, successors_of(f, from))
            resolve_edge(&r, liveness, from, to);
    write_plan(&r, plan);
}
