/* The listing. Each value in registers has a lane, a column of the drawing of live ranges. */
#include "harness/explain/explain.h"

#include "util/bitset.h"

#include <string.h>

constexpr int MOST_LANES = 64;

struct listing {
    const struct explanation *explanation;
    const struct function *f;
    const struct allocation *allocation;
    const uint32_t *before, *after; /* spilling: the pressure at each instruction */
    uint32_t lane_count;
    uint32_t *lane;              /* of each value: its present or last one, or NONE */
    value_id holder[MOST_LANES]; /* or NONE */
    char marks[MOST_LANES + 1];  /* of the row being made */
    instruction_id quoted;       /* the last instruction whose source line was shown, or NONE */
};

static bool has_lane(const struct listing *listing, value_id value)
{
    return listing->lane[value] != NONE && listing->holder[listing->lane[value]] == value;
}

static bool return_to_lane(struct listing *listing, value_id value)
{
    if (listing->lane[value] != NONE && listing->holder[listing->lane[value]] == NONE)
        listing->holder[listing->lane[value]] = value;
    return has_lane(listing, value);
}

/* A value for which no lane is left goes undrawn. */
static void take_lane(struct listing *listing, value_id value)
{
    for (uint32_t lane = 0; !return_to_lane(listing, value) && lane < listing->lane_count; lane++)
        listing->lane[value] = lane;
}

static void mark(struct listing *listing, value_id value, char symbol, bool ends)
{
    if (!has_lane(listing, value))
        return;
    listing->marks[listing->lane[value]] = symbol;
    if (ends)
        listing->holder[listing->lane[value]] = NONE;
}

static void begin_row(struct listing *listing)
{
    for (uint32_t lane = 0; lane < listing->lane_count; lane++)
        listing->marks[lane] = listing->holder[lane] == NONE ? ' ' : '|';
}

/* Prints all columns ahead of the code. `i` is NONE for a row that is no instruction. */
static void print_margin(const struct listing *listing, instruction_id i)
{
    struct buffer *out = listing->explanation->out;
    if (i == NONE)
        buffer_printf(out, "%13s", "");
    else
        buffer_printf(out, "%6u %5u ", listing->before[i], listing->after[i]);
    buffer_printf(out, " %s  ", listing->marks);
}

static void print_block_heading(struct listing *listing, block_id block)
{
    const struct function *f = listing->f;
    const struct loops *loops = get_loops(listing->explanation->analyses);
    struct ids entering = id_lists_at(&listing->allocation->residency->in, block);
    memset(listing->holder, 0xff, sizeof listing->holder);
    for_each_id (value, entering)
        if (!is_phi_of(f, value, block))
            return_to_lane(listing, value);
    for_each_id (value, entering)
        if (!is_phi_of(f, value, block))
            take_lane(listing, value);

    struct buffer *out = listing->explanation->out;
    buffer_printf(out, "@%s freq=%g", block_name(f, block), f->blocks[block].frequency);
    if (loop_headed_by(loops, block) != NONE)
        buffer_printf(out, "  # loop header, depth %u, %s", loop_depth(loops, block),
                      trips_origin(listing->explanation, loop_headed_by(loops, block)));
    buffer_puts(out, "\n");
    listing->quoted = NONE;
}

static void print_edit(struct listing *listing, uint32_t e)
{
    static const char symbols[] = {[EDIT_SPILL] = 'S', [EDIT_FILL] = 'F', [EDIT_REMAT] = 'R'};
    struct edit edit = listing->allocation->plan->edits.items[e];
    begin_row(listing);
    if (edit.kind != EDIT_SPILL)
        take_lane(listing, edit.value);
    mark(listing, edit.value, symbols[edit.kind], listing->allocation->residency->edit_frees[e]);
    print_margin(listing, NONE);
    buffer_printf(listing->explanation->out, "> %s %%%s\n", edit_names[edit.kind],
                  value_name(listing->f, edit.value));
}

static void print_source(struct listing *listing, instruction_id i)
{
    const struct attributes *all = listing->f->attributes;
    bool repeated = listing->quoted != NONE && all[listing->quoted].line == all[i].line &&
                    all[listing->quoted].file == all[i].file;
    if (!all[i].line || repeated)
        return;
    listing->quoted = i;
    begin_row(listing);
    print_margin(listing, NONE);
    const char *text = source_text(listing->explanation, i);
    buffer_printf(listing->explanation->out, "# %s%s%s\n", source_place(listing->explanation, i),
                  *text ? "  " : "", text);
}

static void print_instruction(struct listing *listing, instruction_id i)
{
    const struct function *f = listing->f;
    const struct residency *residency = listing->allocation->residency;
    const struct plan *plan = listing->allocation->plan;
    begin_row(listing);
    for (uint32_t use = f->instructions[i].first_use;
         !is_phi(f, i) && use < f->instructions[i + 1].first_use; use++)
        mark(listing, f->uses[use], residency->last_read[use] ? 'x' : '+',
             residency->last_read[use]);
    for_each_result (value, f, i)
        if (!bitset_has(plan->memory_phis, value))
            take_lane(listing, value);
    for_each_result (value, f, i)
        mark(listing, value, 'o', residency->result_unread[value]);
    print_margin(listing, i);

    /* The source line has a row of its own. */
    struct buffer *out = listing->explanation->out;
    buffer_puts(out, "  ");
    size_t start = out->size;
    sir_print_instruction(out, f, plan, i);
    const char *source = f->attributes[i].file ? " file=" : " line=";
    const char *cut = memmem(out->data + start, out->size - start, source, strlen(source));
    out->size = cut ? (size_t)(cut - out->data) : out->size;
    buffer_puts(out, "\n");
}

void explain_listing(const struct explanation *explanation, const struct cell *cell)
{
    const struct function *f = explanation->f;
    const struct spilling *spilling = explained_spilling(explanation, cell);
    struct arena *arena = explanation->out->arena;
    struct demand demand = spilling_demand(arena, cell, explanation->file);
    struct listing listing = {.explanation = explanation,
                              .f = f,
                              .allocation = &spilling->allocation,
                              .before = demand.before,
                              .after = demand.after,
                              .lane_count = MIN(spilling->residency.peak, MOST_LANES),
                              .lane = arena_ids(arena, f->value_count)};
    const struct plan *plan = listing.allocation->plan;
    buffer_printf(
        explanation->out,
        "Pressure before and after spilling, then a column for each value in registers%s:\n"
        "o defined, + read, x last read, S spill, F fill, R remat\n\n%6s %5s\n",
        spilling->residency.peak > MOST_LANES ? " (the first 64)" : "", "before", "after");
    uint32_t e = 0;
    for_each_block (block, f) {
        print_block_heading(&listing, block);
        for_each_instruction (i, f, block) {
            print_source(&listing, i);
            for (; e < plan->edits.count && plan->edits.items[e].before == i; e++)
                print_edit(&listing, e);
            print_instruction(&listing, i);
        }
    }
}
