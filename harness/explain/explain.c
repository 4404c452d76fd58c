/* Source lines, assumptions and the table of budgets. */
#include "harness/explain/explain.h"

#include "util/file.h"
#include "util/heap.h"

#include <string.h>

static string_array read_lines(struct arena *arena, const char *path)
{
    string_array lines = {};
    struct bytes text;
    struct error unused;
    /* A binary module has no lines to quote. */
    if (!path || strcmp(path, "-") == 0 ||
        !file_read_text(arena, path, MAX_FILE_BYTES, &text, &unused))
        return lines;
    for (char *rest = arena_string(arena, text.data), *line; (line = strsep(&rest, "\n"));)
        array_push(arena, &lines, line + strspn(line, " \t"));
    return lines;
}

struct explanation explanation_new(struct buffer *out, struct pipeline *pipeline,
                                   const struct configuration *configuration,
                                   const struct prepared *prepared, const char *source_path)
{
    struct frequency_model model = configuration->target->frequency_model;
    model.hints = pipeline_inputs(pipeline)->hints.items;
    model.hint_count = pipeline_inputs(pipeline)->hints.count;
    return (struct explanation){
        out,
        pipeline,
        configuration,
        prepared,
        REGISTER_VECTOR,
        prepared->function,
        prepared->analyses,
        find_trips(out->arena, whole_function(prepared), get_loops(prepared->analyses), &model),
        source_path,
        read_lines(out->arena, source_path)};
}

struct explanation explanation_of_scalars(const struct explanation *explanation)
{
    struct explanation scalars = *explanation;
    scalars.file = REGISTER_SCALAR;
    scalars.f = explanation->prepared->wave->files[REGISTER_SCALAR];
    scalars.analyses = explanation->prepared->scalar_analyses;
    return scalars;
}

const char *source_place(const struct explanation *explanation, instruction_id i)
{
    const struct function *f = explanation->f;
    const char *file = basename(f->texts[f->attributes[i].file]);
    if (!f->attributes[i].line)
        return "";
    return arena_printf(explanation->out->arena, "%s%s%u", file, *file ? ":" : "line ",
                        f->attributes[i].line);
}

const char *source_text(const struct explanation *explanation, instruction_id i)
{
    const struct function *f = explanation->f;
    uint32_t line = f->attributes[i].line;
    bool quoted =
        line && line <= explanation->source_lines.count &&
        strcmp(basename(f->texts[f->attributes[i].file]), basename(explanation->source_path)) == 0;
    return quoted ? explanation->source_lines.items[line - 1] : "";
}

static block_id header_of(const struct explanation *explanation, loop_id loop)
{
    return get_loops(explanation->analyses)->items[loop].header;
}

static bool is_guessed(const struct explanation *explanation, loop_id loop)
{
    return explanation->trips[loop].source == TRIPS_GUESSED &&
           !explanation->f->blocks[header_of(explanation, loop)].frequency_given;
}

const char *trips_origin(const struct explanation *explanation, loop_id loop)
{
    static const char *const origins[] = {[TRIPS_GUESSED] = "trip count GUESSED",
                                          [TRIPS_CONSTANT] = "constant trip count",
                                          [TRIPS_SUPPLIED] = "supplied trip count"};
    if (explanation->file == REGISTER_SCALAR)
        return "until its last lane leaves";
    if (explanation->f->blocks[header_of(explanation, loop)].frequency_given)
        return "frequency given or measured";
    return origins[explanation->trips[loop].source];
}

/* The first source line in the loop, which is usually that of its test. */
static const char *loop_place(const struct explanation *explanation, loop_id loop)
{
    const struct function *f = explanation->f;
    for_each_id (block, loop_blocks(get_loops(explanation->analyses), loop))
        for_each_non_phi (i, f, block)
            if (f->attributes[i].line)
                return arena_printf(explanation->out->arena, " (%s)", source_place(explanation, i));
    return "";
}

static void note_divergence(const struct explanation *explanation)
{
    const struct function *f = explanation->f;
    uint32_t branches = 0, divergent = 0;
    for_each_block (block, f) {
        branches += successors_of(f, block).count > 1;
        divergent += explanation->prepared->wave->route.divergent_branch[block];
    }
    if (divergent)
        buffer_printf(
            explanation->out,
            "note: lanes may part at %u of %u branches; the wave pays for all their sides\n",
            divergent, branches);
}

void explain_assumptions(const struct explanation *explanation)
{
    const struct function *f = explanation->f;
    struct buffer *out = explanation->out;
    for (loop_id loop = 0; loop < get_loops(explanation->analyses)->count; loop++)
        if (is_guessed(explanation, loop))
            buffer_printf(out, "note: the trip count of the loop at @%s%s is guessed\n",
                          block_name(f, header_of(explanation, loop)),
                          loop_place(explanation, loop));
    if (explanation->prepared->wave)
        note_divergence(explanation);
    if (explanation->prepared->profile_missing)
        buffer_puts(out,
                    "note: no run ended within the step limit, so frequencies are estimated\n");
    if (f->about.defaulted)
        buffer_printf(out, "note: specialization constants left at their defaults: %s\n",
                      f->texts[f->about.defaulted]);
    if (f->about.private_bytes)
        buffer_printf(out, "note: private arrays take %u bytes; their accesses are not spills\n",
                      f->about.private_bytes);
}

/* The target's occupancy steps, the usual budgets below them, and the one that just suffices. */
static id_array budgets_to_show(struct arena *arena, const struct target *target, uint32_t enough)
{
    static const uint32_t usual[] = {DEFAULT_BUDGETS};
    id_array all = target_budgets(arena, target), shown = {};
    uint32_t first_step = all.count ? all.items[0] : NONE;
    for (size_t n = 0; n < COUNT_OF(usual) && usual[n] < first_step; n++)
        array_push(arena, &all, usual[n]);
    if (enough <= target->registers.budget)
        array_push(arena, &all, enough);
    key_heap rising = {};
    for_each_id (regs, all)
        heap_push(arena, &rising, regs);
    while (rising.count) {
        uint32_t regs = (uint32_t)heap_pop(&rising);
        if (!shown.count || array_last(&shown) != regs)
            array_push(arena, &shown, regs);
    }
    return shown;
}

/* The scalar plan is the same at every vector budget. Returns the vector registers that it takes.
 */
static uint32_t explain_scalar_budget(const struct explanation *explanation,
                                      const struct measures *measures)
{
    struct arena arena = {};
    struct configuration configuration = *explanation->configuration;
    configuration.regs = configuration.target->registers.budget;
    struct cell cell;
    cell_measure(&arena, explanation->pipeline, &configuration, measures, &cell);
    if (cell.code.machines[REGISTER_SCALAR])
        buffer_printf(
            explanation->out,
            "Scalars: peak pressure %u in %u registers, traffic %.1f. Their spills take %u of "
            "each k below.\n\n",
            get_pressure(explanation->prepared->scalar_analyses)->peak, cell.scalar.allocation.regs,
            cell.scalar.counts.traffic, cell.code.lane_regs);
    arena_free(&arena);
    return cell.code.lane_regs;
}

bool explain_budgets(const struct explanation *explanation, const struct measures *measures,
                     struct error *error)
{
    struct buffer *out = explanation->out;
    struct configuration configuration = *explanation->configuration;
    const struct prepared *prepared = explanation->prepared;
    uint32_t lane_regs = prepared->wave ? explain_scalar_budget(explanation, measures) : 0;
    uint32_t least = MAX(prepared->least_regs, 1) + lane_regs;
    uint32_t enough = MAX(get_pressure(prepared->analyses)->peak + lane_regs, least);
    id_array budgets = budgets_to_show(out->arena, configuration.target, enough);
    bool sound = true;
    buffer_printf(out, "%5s %12s %6s %12s  %s\n", "k", "traffic", "waves", "cycles",
                  "waves limited by");
    for_each_id (regs, budgets) {
        struct arena arena = {};
        struct cell cell;
        configuration.regs = regs;
        if (cell_measure(&arena, explanation->pipeline, &configuration, measures, &cell))
            buffer_printf(out, "%5u %12.1f %6u %12.1f  %s\n", regs, cell.vector.counts.traffic,
                          cell.cycles.occupancy.waves, cell.cycles.cycles,
                          occupancy_limit_names[cell.cycles.occupancy.limit]);
        else
            buffer_printf(out, "%5u  %s: %s\n", regs, cell_status_names[cell.status],
                          cell.why.message);
        if (cell.status != CELL_OK && cell.status != CELL_INFEASIBLE)
            sound = fail(error, "at k = %u: %s", regs, cell.why.message);
        arena_free(&arena);
    }
    buffer_printf(out, "\nThe least k that needs no spill is %u", enough);
    if (enough > configuration.target->registers.budget)
        buffer_printf(out, ", more than the %u of %s", configuration.target->registers.budget,
                      configuration.target->name);
    buffer_printf(out, ". The least feasible k is %u.\n", least);
    return sound;
}
