/* A cell's figures, and where its cost comes from. */
#include "harness/explain/explain.h"

#include "util/interner.h"

#include <stdlib.h>
#include <string.h>

constexpr int SHOWN = 10;

/* What one value, or one source line, is charged. */
struct account {
    uint32_t id; /* the value, or an instruction of the line */
    double cost;
    uint32_t edits[EDIT_KIND_COUNT], slot_copies;
};

struct ledger {
    const struct explanation *explanation;
    const struct function *f;
    struct account *values, *lines; /* the latter by the number of their place in `places` */
    struct interner places;
    instruction_id *located; /* of each instruction: a near one with a source line, or NONE */
};

/* An instruction without a line takes the next one's in its block, or else the previous one's. */
static instruction_id *locate_instructions(struct arena *arena, const struct function *f)
{
    instruction_id *located = arena_ids(arena, f->instruction_count), near = NONE;
    for (instruction_id i = f->instruction_count; i-- > 0;) {
        bool last = i == f->blocks[f->instructions[i].block].terminator;
        located[i] = near = f->attributes[i].line ? i : last ? NONE : near;
    }
    for (instruction_id i = 1; i < f->instruction_count; i++)
        if (located[i] == NONE)
            located[i] = located[i - 1];
    return located;
}

/* `kind` is EDIT_KIND_COUNT for a slot copy. */
static void charge(struct ledger *ledger, value_id value, instruction_id at, uint32_t kind)
{
    const struct function *f = ledger->f;
    const struct prices *prices = &ledger->explanation->configuration->target->prices;
    const double price[] = {prices->store, prices->load, remat_price(f, prices, value),
                            prices->store + prices->load};
    struct account *accounts[2] = {&ledger->values[value], nullptr};
    accounts[0]->id = value;
    if (ledger->located[at] != NONE) {
        const char *place = source_place(ledger->explanation, ledger->located[at]);
        accounts[1] = &ledger->lines[intern(&ledger->places, place, strlen(place))];
        accounts[1]->id = ledger->located[at];
    }
    for (int n = 0; n < 2 && accounts[n]; n++) {
        accounts[n]->cost +=
            price[kind] * width_of(f, value) * f->blocks[f->instructions[at].block].frequency;
        ++*(kind == EDIT_KIND_COUNT ? &accounts[n]->slot_copies : &accounts[n]->edits[kind]);
    }
}

static void charge_plan(struct ledger *ledger, const struct allocation *allocation)
{
    const struct function *f = ledger->f;
    const struct plan *plan = allocation->plan;
    for (const struct edit *edit = plan->edits.items; edit < plan->edits.items + plan->edits.count;
         edit++)
        charge(ledger, edit->value, edit->before, edit->kind);
    for_each_block (block, f) {
        if (join_after(f, block) == NONE)
            continue;
        for_each_phi (phi, f, join_after(f, block))
            if (is_slot_copy(allocation, phi, block))
                charge(ledger, phi_result(f, phi), f->blocks[block].terminator, EDIT_KIND_COUNT);
    }
}

static int dearest_first(const void *left, const void *right)
{
    const struct account *a = left, *b = right;
    if (a->cost != b->cost)
        return a->cost < b->cost ? 1 : -1;
    return (a->id > b->id) - (a->id < b->id);
}

static void print_accounts(const struct ledger *ledger, struct account *accounts, uint32_t count,
                           double total)
{
    const struct explanation *explanation = ledger->explanation;
    bool of_values = accounts == ledger->values;
    qsort(accounts, count, sizeof *accounts, dearest_first);
    if (!count || accounts[0].cost == 0)
        return;
    buffer_printf(explanation->out, "\nThe %s that cost most\n%12s %6s %6s %6s %6s %11s  %s\n",
                  of_values ? "values" : "source lines", "cost", "share", "spills", "fills",
                  "remats", "slot copies",
                  of_values ? "value, and where it is defined" : "where the edits are");
    for (const struct account *a = accounts; a < accounts + MIN(count, SHOWN) && a->cost > 0; a++) {
        buffer_printf(explanation->out, "%12.1f %5.1f%% %6u %6u %6u %11u ", a->cost,
                      100 * a->cost / total, a->edits[EDIT_SPILL], a->edits[EDIT_FILL],
                      a->edits[EDIT_REMAT], a->slot_copies);
        instruction_id i = of_values ? ledger->f->values[a->id].definition : a->id;
        if (of_values)
            buffer_printf(explanation->out, " %%%s", value_name(ledger->f, a->id));
        const char *parts[] = {source_place(explanation, i), source_text(explanation, i)};
        for (size_t n = 0; n < COUNT_OF(parts) && *parts[n]; n++)
            buffer_printf(explanation->out, " %s", parts[n]);
        buffer_puts(explanation->out, "\n");
    }
}

static void print_peak(const struct ledger *ledger, const struct cell *cell)
{
    const struct function *f = ledger->f;
    const struct pressure *pressure = get_pressure(ledger->explanation->analyses);
    instruction_id at = 0;
    while (MAX(pressure->before[at], pressure->after[at]) < pressure->peak)
        at++;
    struct buffer *out = ledger->explanation->out;
    buffer_printf(out, "peak pressure  %u, first in @%s", pressure->peak,
                  block_name(f, f->instructions[at].block));
    if (ledger->located[at] != NONE)
        buffer_printf(out, " at %s", source_place(ledger->explanation, ledger->located[at]));
    buffer_printf(out, "; %u after spilling\n",
                  explained_spilling(ledger->explanation, cell)->residency.peak);
}

static void print_figures(const struct explanation *explanation, const struct cell *cell)
{
    struct buffer *out = explanation->out;
    const struct plan_counts *counts = &explained_spilling(explanation, cell)->counts;
    const struct cycle_estimate *cycles = &cell->cycles;
    buffer_printf(out, "edits          spills %u, fills %u, remats %u, slot copies %u\n",
                  counts->spills, counts->fills, counts->remats, counts->slot_copies);
    buffer_printf(out, "traffic        %.1f\ncost           %.1f\n", counts->traffic, counts->cost);
    if (explanation->file == REGISTER_SCALAR) {
        const struct machine *machine = cell->code.machines[REGISTER_SCALAR];
        buffer_printf(out, "assigned       %u registers, %u lanes of vector registers, %u moves\n",
                      machine->regs_used, machine->stack_words, machine_count(machine).moves);
        return;
    }
    if (cell->machine) {
        struct machine_counts assigned = machine_count(cell->machine);
        buffer_printf(out, "assigned       %u registers, %u bytes of stack, %u moves\n",
                      assigned.regs_used + cell->code.lane_regs, assigned.stack_bytes,
                      assigned.moves);
    }
    buffer_printf(out, "waves          %u, limited by %s\n", cycles->occupancy.waves,
                  occupancy_limit_names[cycles->occupancy.limit]);
    buffer_printf(out, "cycles         %.1f (busiest unit: %s, %.1f; one wave's latency: %.1f)\n",
                  cycles->cycles, explanation->configuration->target->units[cycles->busiest_unit],
                  cycles->busy[cycles->busiest_unit], cycles->latency);
}

void explain_costs(const struct explanation *explanation, const struct cell *cell)
{
    const struct function *f = explanation->f;
    struct arena *arena = explanation->out->arena;
    struct ledger ledger = {.explanation = explanation,
                            .f = f,
                            .values = arena_new(arena, struct account, f->value_count),
                            .lines = arena_new(arena, struct account, f->instruction_count),
                            .places = {.arena = arena},
                            .located = locate_instructions(arena, f)};
    print_peak(&ledger, cell);
    print_figures(explanation, cell);
    const struct spilling *spilling = explained_spilling(explanation, cell);
    charge_plan(&ledger, &spilling->allocation);
    print_accounts(&ledger, ledger.values, f->value_count, spilling->counts.cost);
    print_accounts(&ledger, ledger.lines, f->instruction_count, spilling->counts.cost);
}
