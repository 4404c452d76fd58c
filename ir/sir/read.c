/* Reads functions, and plans for a known function. */
#include "ir/sir.h"

#include "ir/sir/fields.h"
#include "ir/sir/parse.h"
#include "ir/sir/tokens.h"
#include "util/bitset.h"
#include "util/file.h"

struct function *sir_read(const char *path, struct bytes text, struct error *error)
{
    struct arena scratch = {};
    struct draft *draft = sir_parse(&scratch, path, text, nullptr, error);
    arena_free(&scratch);
    return draft ? draft_finish(draft, nullptr, error) : nullptr;
}

bool sir_split_pair(struct arena *arena, const char *path, struct bytes text, struct bytes *first,
                    struct bytes *second, struct error *error)
{
    if (!text_clean(arena, path, text, &text, error))
        return false;
    struct tokenizer in = {.arena = arena, .path = path, .next = text.data};
    do {
        if (!next_tokens(&in, error))
            return false;
    } while (in.tokens.count && (in.tokens.items->quoted || in.tokens.items->text[0] != '}'));
    *first = (struct bytes){text.data, (size_t)(in.next - text.data)};
    struct buffer rest = {.arena = arena};
    for (uint32_t line = 0; line < in.line; line++)
        buffer_puts(&rest, "\n");
    buffer_puts(&rest, in.next);
    *second = buffer_bytes(&rest);
    first->data = arena_substring(arena, first->data, first->size);
    return next_tokens(&in, error) &&
           (in.tokens.count ||
            fail_at(
                error, path, 0,
                "a plan for two register files is two functions: the vector one, then the scalar "
                "one, as `spill` prints them"));
}

struct plan_reading {
    struct arena *scratch;
    const char *path;
    const struct function *original;
    struct function *read;
    struct origins origins;
    struct written_plan written;
    uint32_t draft_values;
    uint32_t *lines, *block_lines;
};

static void find_lines(struct plan_reading *r)
{
    for (instruction_id i = 0, line = 1; i < r->read->instruction_count; i++) {
        if (r->origins.instructions[i] != NONE)
            line = r->written.instruction_lines.items[r->origins.instructions[i]];
        r->lines[i] = line;
    }
}

static bool same_block(const struct plan_reading *r, block_id b, struct error *error)
{
    const struct function *f = r->original, *g = r->read;
    const struct block *was = &f->blocks[b], *is = &g->blocks[b];
    bool added = r->origins.blocks[b] == NONE;
    uint32_t line = added ? r->lines[is->first] : r->block_lines[r->origins.blocks[b]];
    if (strcmp(block_name(f, b), block_name(g, b)) != 0)
        return fail_at(error, r->path, line,
                       "the plan changes the function: @%s stands where the original has @%s",
                       block_name(g, b), block_name(f, b));
    if (is->frequency_given && is->frequency != was->frequency)
        return fail_at(error, r->path, line,
                       "the plan changes the frequency of @%s from %.17g to %.17g",
                       block_name(f, b), was->frequency, is->frequency);
    if (!is->frequency_given && was->frequency_given && !added)
        return fail_at(error, r->path, line, "the plan leaves out the frequency of @%s",
                       block_name(f, b));

    /* Equal blocks so far end in the same place, and a block's end differs from any other line. */
    struct buffer a = {.arena = r->scratch}, z = {.arena = r->scratch};
    for_each_instruction (i, f, b) {
        a.size = z.size = 0;
        sir_print_instruction(&a, f, nullptr, i);
        sir_print_instruction(&z, g, nullptr, i);
        if (strcmp(a.data, z.data) != 0)
            return fail_at(error, r->path, r->lines[i],
                           "the plan changes the function: in @%s, '%.300s' stands where the "
                           "original has '%.300s'",
                           block_name(f, b), z.data, a.data);
    }
    return true;
}

static bool same_function(const struct plan_reading *r, struct error *error)
{
    const struct function *f = r->original, *g = r->read;
    if (strcmp(f->name, g->name) != 0)
        return fail_at(error, r->path, 0, "the plan is for function %s, not %s", g->name, f->name);
    for (size_t row = 0; row < COUNT_OF(function_fields); row++) {
        uint32_t was = field_get(&f->about, row), is = field_get(&g->about, row);
        if (is_text_field(&function_fields[row]) ? strcmp(f->texts[was], g->texts[is]) != 0
                                                 : was != is)
            return fail_at(error, r->path, 0, "the plan changes the function's .%s",
                           function_fields[row].name);
    }
    for (block_id b = 0; b < MIN(f->block_count, g->block_count); b++)
        if (!same_block(r, b, error))
            return false;
    return f->block_count == g->block_count ||
           fail_at(error, r->path, 0, "the plan has %u blocks, and the original %u", g->block_count,
                   f->block_count);
}

static uint32_t *invert(struct arena *arena, const uint32_t *origins, uint32_t count,
                        uint32_t range)
{
    uint32_t *inverse = arena_ids(arena, (size_t)range + 1);
    for (uint32_t id = 0; id < count; id++)
        if (origins[id] != NONE)
            inverse[origins[id]] = id;
    return inverse;
}

static bool carry_over(const struct plan_reading *r, struct plan *plan, struct error *error)
{
    const struct function *f = r->original;
    const struct written_plan *written = &r->written;
    const instruction_id *instructions =
        invert(r->scratch, r->origins.instructions, f->instruction_count,
               written->instruction_lines.count);
    const value_id *values = invert(r->scratch, r->origins.values, f->value_count, r->draft_values);
    for_each_id (phi, written->memory_phis) {
        if (instructions[phi] == NONE)
            return fail_at(error, r->path, written->instruction_lines.items[phi],
                           "this memphi is not in a reachable block with several predecessors");
        bitset_add(plan->memory_phis, phi_result(f, instructions[phi]));
    }
    for (uint32_t at = 0; at < written->edits.count; at++) {
        struct edit edit = written->edits.items[at];
        uint32_t line = written->edit_lines.items[at];
        instruction_id before = instructions[edit.before];
        if (before == NONE || is_phi(f, before))
            return fail_at(error, r->path, line,
                           "an edit must come after the phis of a reachable block");
        if (values[edit.value] == NONE)
            return fail_at(error, r->path, line, "in @%s, this %s names no value of the function",
                           block_name(f, f->instructions[before].block), edit_names[edit.kind]);
        plan_add(plan, (enum edit_kind)edit.kind, values[edit.value], before);
    }
    return true;
}

bool sir_read_plan(struct arena *arena, const struct function *f, const char *path,
                   struct bytes text, struct plan *plan, struct plan_lines *lines,
                   struct error *error)
{
    struct arena scratch = {};
    struct plan_reading r = {.scratch = &scratch, .path = path, .original = f};
    struct draft *draft = sir_parse(&scratch, path, text, &r.written, error);
    if (draft) {
        r.draft_values = draft->values.count;
        r.block_lines = arena_raw(&scratch, uint32_t, draft->blocks.count);
        for (block_id block = 0; block < draft->blocks.count; block++)
            r.block_lines[block] = draft->blocks.items[block].text_line;
        r.read = draft_finish(draft, &r.origins, error);
    }
    *plan = plan_new(arena, f);
    if (r.read) {
        r.lines = arena_raw(arena, uint32_t, r.read->instruction_count);
        find_lines(&r);
    }
    bool ok = r.read && same_function(&r, error) && carry_over(&r, plan, error);
    if (ok && lines)
        *lines = (struct plan_lines){r.lines, arena_copy(arena, r.written.edit_lines.items,
                                                         plan->edits.count * sizeof(uint32_t))};
    function_free(r.read);
    arena_free(&scratch);
    return ok;
}
