/* Graph colouring: Chaitin, "Register Allocation & Spilling via Graph Coloring", 1982, with the
 * optimism of Briggs, Cooper and Torczon, "Improvements to Graph Coloring Register Allocation",
 * TOPLAS 1994, and George and Appel's "Iterated Register Coalescing", TOPLAS 1996. The potential
 * spill is the node of least cost over degree. As in Chaitin's, a read that is close to the last
 * reference needs no reload, and a value that is live only between close references is spilled
 * last.
 *
 * Departures:
 *   - The nodes are SSA values, and the moves are the operands of phis. No node is precoloured, so
 *     Briggs's test alone decides a coalescing. All of a coalesced node's values spill together.
 *   - For wide values, degree is the number of places that the neighbours can block at worst
 * (Smith, Ramsey and Holloway, PLDI 2004).
 *   - Costs use block frequencies and the target's prices, not powers of ten.
 *   - A reload left out between close references still has its own node. Keeping the value instead
 *     cannot raise pressure, as no register is given up in between.
 *   - Where only the temporaries of one instruction fail to pack, the cheapest values at the points
 *     still over k are spilled, and that is the end. */
#include "strategies/colouring/graph.h"

#include "strategies/common/spill_everywhere.h"
#include "strategies/common/value_heap.h"

/* Two references are close where no register is given up between them. A stretch is a run of
 * instructions without such a release. */
static const bool *find_close_reads(const struct request *request, const bool *spilled)
{
    const struct function *f = request->function;
    const struct liveness *liveness = get_liveness(request->analyses);
    bool *close = arena_new(request->arena, bool, f->instructions[f->instruction_count].first_use);
    uint32_t stretch = 0, *referenced_in = arena_ids(request->arena, f->value_count);
    for_each_block (block, f) {
        stretch++;
        for_each_non_phi (i, f, block) {
            uint32_t releases = 0, end = f->instructions[i + 1].first_use;
            for (uint32_t use = f->instructions[i].first_use; use < end; use++) {
                close[use] = referenced_in[f->uses[use]] == stretch;
                releases += liveness->dies[use] || spilled[f->uses[use]];
            }
            stretch += releases > 0;
            for_each_id (value, uses_of(f, i))
                referenced_in[value] = stretch;
            stretch += releases > 0 && f->instructions[i].early_clobber;
            uint32_t passing = 0;
            for_each_result (value, f, i)
                passing += spilled[value] || !liveness->read[value];
            stretch += passing > 0;
            bool keeps = passing <= 1 && !(releases > 0 && f->instructions[i].early_clobber);
            for_each_result (value, f, i)
                if (keeps && (passing == 0 || spilled[value]))
                    referenced_in[value] = stretch;
        }
    }
    return close;
}

static double reload_price(const struct request *request, value_id value)
{
    const struct function *f = request->function;
    return reload_kind(request, value) == EDIT_FILL ? request->prices.load
                                                    : remat_price(f, &request->prices, value);
}

/* What spilling each value costs, apart from the edges of phis. */
static double *own_costs(const struct request *request, const bool *close)
{
    const struct function *f = request->function;
    double *cost = arena_new(request->arena, double, f->value_count);
    bool *has_gap = arena_new(request->arena, bool, f->value_count);
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        double frequency = f->blocks[f->instructions[i].block].frequency;
        for (uint32_t use = f->instructions[i].first_use; use < f->instructions[i + 1].first_use;
             use++) {
            has_gap[f->uses[use]] |= !close[use];
            if (!close[use] && !is_phi(f, i))
                cost[f->uses[use]] += frequency * reload_price(request, f->uses[use]);
        }
    }
    for (value_id value = 0; value < f->value_count; value++) {
        bool phi = is_phi(f, f->values[value].definition);
        if (!phi && reload_kind(request, value) == EDIT_FILL)
            cost[value] += f->blocks[defining_block(f, value)].frequency * request->prices.store;
        cost[value] = phi || has_gap[value] ? cost[value] * width_of(f, value) : FUTILE_COST;
    }
    return cost;
}

struct round {
    struct arena arena;
    const struct request *request;
    const bool *spilled;
    struct graph graph;
    ARRAY(double) move_costs;
};

/* Spilling one end of a move puts a store or a reload on the edge. Spilling the other end as well
 * takes that away again if they share a home slot, and else makes it a slot copy. */
static void add_move(struct round *r, value_id result, value_id operand, double frequency)
{
    const struct request *request = r->request;
    struct graph *graph = &r->graph;
    const uint32_t *home_slot = get_home_slots(request->analyses);
    double words = frequency * width_of(request->function, result);
    double store = words * request->prices.store, reload = words * reload_price(request, operand);
    double both =
        home_slot[result] == home_slot[operand] ? 0 : store + words * request->prices.load;
    if (!r->spilled[result])
        graph->cost[graph->node_of[result]] += r->spilled[operand] ? both - reload : store;
    if (!r->spilled[operand])
        graph->cost[graph->node_of[operand]] += r->spilled[result] ? both - store : reload;
    if (!r->spilled[result] && !r->spilled[operand]) {
        array_push(&r->arena, &graph->moves,
                   (struct move){graph->node_of[result], graph->node_of[operand]});
        array_push(&r->arena, &r->move_costs, store + reload - both);
    }
}

static void add_costs_and_moves(struct round *r, const double *own_cost)
{
    const struct function *f = r->request->function;
    struct graph *graph = &r->graph;
    graph->cost = arena_raw(&r->arena, double, graph->node_count);
    for (uint32_t node = 0; node < graph->node_count; node++)
        graph->cost[node] =
            graph->value[node] == NONE ? TEMPORARY_COST : own_cost[graph->value[node]];
    value_heap edges = {};
    for_each_block (block, f)
        if (join_after(f, block) != NONE)
            value_heap_push(&r->arena, &edges, (struct ranked){-f->blocks[block].frequency, block});
    while (edges.count > 0) {
        block_id from = value_heap_pop(&edges).id, join = join_after(f, from);
        for_each_phi (phi, f, join)
            if (phi_result(f, phi) != phi_operand(f, phi, from))
                add_move(r, phi_result(f, phi), phi_operand(f, phi, from),
                         f->blocks[from].frequency);
    }
    graph->move_cost = r->move_costs.items;
    for (uint32_t node = 0; node < graph->node_count; node++)
        graph->cost[node] = MAX(0, graph->cost[node]);
}

enum outcome { COLOURED, SPILLED, STUCK, FAILED };

static enum outcome colour_once(const struct request *request, const double *own_cost,
                                bool *spilled, struct error *error)
{
    struct round r = {.request = request, .spilled = spilled};
    enum outcome outcome = FAILED;
    if (build_graph(&r.arena, request, spilled, &r.graph, error)) {
        add_costs_and_moves(&r, own_cost);
        const bool *uncoloured = colour_graph(&r.arena, request, &r.graph);
        outcome = COLOURED;
        for (uint32_t node = 0; node < r.graph.node_count; node++) {
            if (uncoloured[node] && r.graph.value[node] != NONE) {
                spilled[r.graph.value[node]] = true;
                outcome = SPILLED;
            } else if (uncoloured[node] && outcome == COLOURED) {
                outcome = STUCK;
            }
        }
    }
    arena_free(&r.arena);
    return outcome;
}

static bool run(const struct request *request, struct answer *answer, struct error *error)
{
    bool *spilled = arena_new(request->arena, bool, request->function->value_count);
    const double *own_cost = own_costs(request, find_close_reads(request, spilled));
    enum outcome outcome = colour_once(request, own_cost, spilled, error);
    if (outcome == COLOURED)
        return true;
    while (outcome == SPILLED)
        outcome = colour_once(request, own_cost, spilled, error);
    if (outcome == FAILED)
        return false;
    if (outcome == STUCK)
        relieve_pressure(request, nullptr, own_cost, spilled);
    spill_everywhere(request, spilled, find_close_reads(request, spilled), &answer->plan);
    return true;
}

const struct strategy colouring_strategy = {
    .interface = SPILLBENCH_INTERFACE,
    .name = "colouring",
    .summary = "Chaitin-Briggs optimistic colouring with iterated coalescing",
    .run = run,
};
