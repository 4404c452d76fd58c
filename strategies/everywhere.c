/* Spill everywhere: a spilled value is stored after its definition and loaded before each read. It
 * is the model of Bouchez, Darte and Rastello, "On the Complexity of Spill Everywhere under SSA
 * Form", LCTES 2007, which is a study of the problem and prescribes no heuristic. The choice here
 * is greedy, by weighted references per word. A value that may be rematerialised is, and is then
 * stored only for a memory phi. */
#include "strategies/common/spill_everywhere.h"

#include <string.h>

enum { OPTION_PICK };
enum pick { PICK_CHEAPEST, PICK_ALL };

static const struct strategy_option options[] = {
    [OPTION_PICK] = {.name = "pick",
                     .type = OPTION_CHOICE,
                     .initial = "cheapest",
                     .summary = "spill the least used values where pressure is over k, or all",
                     .choices = "cheapest all"},
};

static double *references_per_word(struct arena *arena, const struct function *f)
{
    double *references = arena_new(arena, double, f->value_count);
    for_each_block (block, f) {
        double frequency = f->blocks[block].frequency;
        for_each_non_phi (i, f, block)
            for_each_id (value, uses_of(f, i))
                references[value] += frequency;
        block_id join = join_after(f, block);
        if (join != NONE)
            for_each_phi (phi, f, join)
                references[phi_operand(f, phi, block)] += frequency;
    }
    for (value_id value = 0; value < f->value_count; value++) {
        references[value] += f->blocks[defining_block(f, value)].frequency;
        references[value] /= width_of(f, value);
    }
    return references;
}

static bool run(const struct request *request, struct answer *answer, struct error *)
{
    const struct function *f = request->function;
    bool all = (int)request->options[OPTION_PICK] == PICK_ALL;
    if (!all && get_pressure(request->analyses)->peak <= request->regs)
        return true;
    bool *spilled = arena_raw(request->arena, bool, f->value_count);
    memset(spilled, all, f->value_count * sizeof *spilled);
    if (!all)
        relieve_pressure(request, nullptr, references_per_word(request->arena, f), spilled);
    spill_everywhere(request, spilled, nullptr, &answer->plan);
    return true;
}

const struct strategy everywhere_strategy = {
    .interface = SPILLBENCH_INTERFACE,
    .name = "everywhere",
    .summary = "store a spilled value once and load it before each use",
    .options = options,
    .option_count = COUNT_OF(options),
    .run = run,
};
