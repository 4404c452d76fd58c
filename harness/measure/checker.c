#include "harness/measure/checker.h"

#include "harness/measure/flow.h"
#include "util/bitset.h"

/* Puts the line and block before the cause in `error`. */
static bool refuse_at(const struct check *check, instruction_id i, uint32_t edit,
                      struct error *error)
{
    const struct function *f = check->function;
    const struct plan_lines *lines = check->lines;
    uint32_t line = !lines         ? sir_line_of(f, check->plan, i, edit)
                    : edit == NONE ? lines->instructions[i]
                                   : lines->edits[edit];
    const char *block = block_name(f, f->instructions[i].block);
    if (check->path)
        return fail_at(error, check->path, line, "in @%s, %s", block, error->message);
    return fail(error, "line %u: in @%s, %s", line, block, error->message);
}

#define refuse(check, i, edit, ...) \
    (error_set(error, nullptr, 0, __VA_ARGS__), refuse_at(check, i, edit, error))

static bool check_form(const struct check *check, struct error *error)
{
    const struct function *f = check->function;
    const struct plan *plan = check->plan;
    for (uint32_t at = 0; at < plan->edits.count; at++) {
        struct edit edit = plan->edits.items[at];
        if (edit.before >= f->instruction_count || edit.value >= f->value_count ||
            edit.kind >= EDIT_KIND_COUNT)
            return fail(error,
                        "edit %u names an instruction, a value or a kind that does not exist", at);
        if (at && edit.before < plan->edits.items[at - 1].before)
            return fail(error, "edit %u is out of order", at);
        if (is_phi(f, edit.before))
            return refuse(check, edit.before, at, "the %s of %%%s stands before a phi",
                          edit_names[edit.kind], value_name(f, edit.value));
        if (edit.kind == EDIT_REMAT && !can_remat(f, edit.value, check->remat))
            return refuse(check, edit.before, at, "the remat of %%%s is not allowed at level %s",
                          value_name(f, edit.value), remat_level_names[check->remat]);
    }
    for (uint32_t word = 0; word * 64 < f->value_count; word++) {
        for (uint64_t rest = plan->memory_phis[word]; rest; rest &= rest - 1) {
            value_id value = word * 64 + (uint32_t)__builtin_ctzll(rest);
            if (value >= f->value_count)
                return fail(error, "memory phi %u names no value", value);
            if (!is_phi(f, f->values[value].definition))
                return refuse(check, f->values[value].definition, NONE,
                              "%%%s is marked as a memory phi, but is no phi",
                              value_name(f, value));
        }
    }
    return true;
}

static bool check_edits_are_live(const struct check *check, block_id *live_in_block,
                                 struct error *error)
{
    const struct function *f = check->function;
    const struct edit *edits = check->plan->edits.items;
    const struct liveness *liveness = get_liveness(check->analyses);
    for (uint32_t edit = check->plan->edits.count; edit;) {
        block_id block = f->instructions[edits[edit - 1].before].block;
        for_each_id (value, live_out(liveness, block))
            live_in_block[value] = block;
        for (instruction_id i = f->blocks[block].terminator;
             edit && edits[edit - 1].before >= f->blocks[block].first; i--) {
            for_each_result (value, f, i)
                live_in_block[value] = NONE;
            for_each_id (value, uses_of(f, i))
                live_in_block[value] = block;
            for (; edit && edits[edit - 1].before == i; edit--)
                if (live_in_block[edits[edit - 1].value] != block)
                    return refuse(check, i, edit - 1, "the %s names %%%s, which is not live there",
                                  edit_names[edits[edit - 1].kind],
                                  value_name(f, edits[edit - 1].value));
        }
    }
    return true;
}

static bool refuse_read(const struct check *check, struct read read, enum storage storage,
                        struct error *error)
{
    const struct function *f = check->function;
    const char *fault = storage == IN_REGISTER ? "is not in a register"
                                               : "is not stored since its latest definition";
    if (is_phi(f, read.at))
        return refuse(check, read.at, NONE, "the phi takes %%%s from @%s, where on some path it %s",
                      value_name(f, read.value), block_name(f, read.block), fault);
    return refuse(check, read.at, read.edit, "%%%s is %s, but on some path it %s",
                  value_name(f, read.value), storage == IN_REGISTER ? "read" : "filled", fault);
}

/* A walk from each block's end to its start that keeps the set of values in registers. */
struct walk {
    const struct check *check;
    struct residency *residency;
    block_id *held_in; /* of each value: the block at hand, if it is in the set */
    uint32_t words;
    uint32_t edits_left;
};

/* Returns whether the value was missing. */
static inline bool hold(struct walk *w, block_id block, value_id value)
{
    bool missing = w->held_in[value] != block;
    w->words += missing * width_of(w->check->function, value);
    w->held_in[value] = block;
    return missing;
}

static inline void release(struct walk *w, value_id value)
{
    w->words -= width_of(w->check->function, value);
    w->held_in[value] = NONE;
}

static bool refuse_pressure(const struct walk *w, instruction_id i, uint32_t edit,
                            struct error *error)
{
    const struct function *f = w->check->function;
    struct arena scratch = {};
    struct buffer held = {.arena = &scratch};
    for (value_id value = 0; value < f->value_count && held.size < 400; value++)
        if (w->held_in[value] == f->instructions[i].block)
            buffer_printf(&held, "%s%%%s", held.size ? ", " : "", value_name(f, value));
    error_set(error, nullptr, 0, "the pressure is %u with k = %u; in registers: %s%s", w->words,
              w->check->regs, buffer_bytes(&held).data, held.size < 400 ? "" : ", ...");
    arena_free(&scratch);
    return refuse_at(w->check, i, edit, error);
}

static inline bool fits(struct walk *w, instruction_id i, uint32_t edit, struct error *error)
{
    w->residency->pressure[i] = MAX(w->residency->pressure[i], w->words);
    w->residency->peak = MAX(w->residency->peak, w->words);
    return w->words <= w->check->regs || refuse_pressure(w, i, edit, error);
}

static bool walk_instruction(struct walk *w, block_id block, instruction_id i, struct error *error)
{
    const struct function *f = w->check->function;
    bool early = f->instructions[i].early_clobber;
    for_each_result (value, f, i)
        w->residency->result_unread[value] = hold(w, block, value);
    if (!early) {
        if (!fits(w, i, NONE, error))
            return false;
        for_each_result (value, f, i)
            release(w, value);
    }
    for (uint32_t use = f->instructions[i].first_use; use < f->instructions[i + 1].first_use; use++)
        w->residency->last_read[use] = hold(w, block, f->uses[use]);
    if (!fits(w, i, NONE, error))
        return false;
    if (early)
        for_each_result (value, f, i)
            release(w, value);

    const struct edit *edits = w->check->plan->edits.items;
    while (w->edits_left && edits[w->edits_left - 1].before == i) {
        uint32_t edit = --w->edits_left;
        w->residency->edit_frees[edit] = hold(w, block, edits[edit].value);
        if (!fits(w, i, edit, error))
            return false;
        if (edits[edit].kind != EDIT_SPILL)
            release(w, edits[edit].value);
    }
    return true;
}

static bool walk_block(struct walk *w, block_id block, struct error *error)
{
    const struct function *f = w->check->function;
    w->words = 0;
    for_each_id (value, id_lists_at(&w->residency->out, block))
        hold(w, block, value);
    for (instruction_id i = f->blocks[block].terminator + 1; i-- > f->blocks[block].first_non_phi;)
        if (!walk_instruction(w, block, i, error))
            return false;
    for_each_phi (phi, f, block) {
        value_id value = phi_result(f, phi);
        w->residency->result_unread[value] =
            bitset_has(w->check->plan->memory_phis, value) || hold(w, block, value);
    }
    for_each_phi (phi, f, block)
        if (!fits(w, phi, NONE, error))
            return false;
    return true;
}

bool find_residency(struct arena *arena, const struct check *check, struct residency *residency,
                    struct error *error)
{
    const struct function *f = check->function;
    struct needed needed;
    struct read unprovided;
    if (!follow_reads(arena, f, check->plan, IN_REGISTER, &needed, &unprovided))
        return refuse_read(check, unprovided, IN_REGISTER, error);
    *residency = (struct residency){
        .in = needed.in,
        .out = needed.out,
        .last_read = arena_new(arena, bool, f->instructions[f->instruction_count].first_use),
        .edit_frees = arena_raw(arena, bool, check->plan->edits.count),
        .result_unread = arena_raw(arena, bool, f->value_count),
        .pressure = arena_new(arena, uint32_t, f->instruction_count),
    };
    struct walk w = {check, residency, arena_ids(arena, f->value_count), 0,
                     check->plan->edits.count};
    for (block_id block = f->block_count; block-- > 0;)
        if (!walk_block(&w, block, error))
            return false;
    return true;
}

bool check_plan(struct arena *arena, const struct check *check, struct residency *residency,
                struct error *error)
{
    const struct function *f = check->function;
    struct read unprovided;
    if (!check_form(check, error) ||
        !check_edits_are_live(check, arena_ids(arena, f->value_count), error))
        return false;
    if (!follow_reads(arena, f, check->plan, IN_MEMORY, nullptr, &unprovided))
        return refuse_read(check, unprovided, IN_MEMORY, error);
    return find_residency(arena, check, residency, error);
}
