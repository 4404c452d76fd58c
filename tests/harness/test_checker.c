#include "tests/support/plans.h"

#include "corpus/generator.h"
#include "util/random.h"

/* The text without a plan's lines. */
static struct function *original_of(struct arena *arena, const char *planned)
{
    struct buffer text = {.arena = arena};
    string_array lines = text_split(arena, planned, "\n");
    for (uint32_t at = 0; at < lines.count; at++) {
        const char *line = lines.items[at], *memphi = strstr(line, "memphi");
        if (memphi)
            buffer_printf(&text, "%.*s%s\n", (int)(memphi - line), line, memphi + 3);
        else if (strncmp(line, "spill", 5) != 0 && strncmp(line, "fill", 4) != 0 &&
                 strncmp(line, "remat", 5) != 0)
            buffer_printf(&text, "%s\n", line);
    }
    return function_from_text(text.data);
}

/* `refusal` is the message, or nullptr where the plan is valid. */
static struct plan_counts judge(const char *body, uint32_t regs, enum remat_level remat,
                                const char *refusal)
{
    struct arena arena = {};
    const char *planned = arena_printf(&arena, "function f {\n%s\n}\n", body);
    struct function *f = original_of(&arena, planned);
    struct plan plan;
    struct plan_lines lines;
    struct error error;
    assert_ok(sir_read_plan(&arena, f, "plan", bytes_of(planned), &plan, &lines, &error), error);
    struct check check = {f, analyses_new(f), &plan, regs, remat, "plan", &lines};
    struct residency residency;
    bool valid = check_plan(&arena, &check, &residency, &error);
    assert_string_equal(valid ? "valid" : error.message, refusal ? refusal : "valid");
    struct plan_counts counts = plan_count(f, &plan, get_home_slots(check.analyses),
                                           &(struct prices){7, 5, 0.25, 0.5}, nullptr);
    analyses_free(check.analyses);
    function_free(f);
    arena_free(&arena);
    return counts;
}

TEST(pressure_counts_both_sums_and_unread_results)
{
    const char *body = "@e\n%a = op\n%b:2, %unread = op\nret %a, %b";
    judge(body, 4, REMAT_NONE, nullptr);
    judge(body, 3, REMAT_NONE,
          "plan:4: in @e, the pressure is 4 with k = 3; in registers: %a, %b, %unread");
    judge("@e\n%a = op\n%b = op %a\nret %b", 1, REMAT_NONE, nullptr);
    judge("@e\n%a = op\n%b = op %a early=1\nret %b", 1, REMAT_NONE,
          "plan:4: in @e, the pressure is 2 with k = 1; in registers: %a, %b");
}

TEST(a_late_spill_and_an_early_fill_hold_their_register)
{
    judge("@e\n%a = op\nspill %a\n%b = op\nop %b\nfill %a\nret %a", 1, REMAT_NONE, nullptr);
    judge("@e\n%a = op\n%b = op\nspill %a\nop %b\nfill %a\nret %a", 1, REMAT_NONE,
          "plan:5: in @e, the pressure is 2 with k = 1; in registers: %a, %b");
    judge("@e\n%a = op\nspill %a\n%b = op\nfill %a\nop %b\nfill %a\nret %a", 1, REMAT_NONE,
          "plan:6: in @e, the pressure is 2 with k = 1; in registers: %a, %b");
}

#define DIAMOND(left, right, join) \
    "@e\n%a = op\nbr %a, @l, @r\n@l\n" left "jmp @j\n@r\n" right "jmp @j\n@j\n" join

TEST(a_fill_needs_a_store_on_every_path)
{
    judge(DIAMOND("spill %a\n", "spill %a\n", "fill %a\nret %a"), 1, REMAT_NONE, nullptr);
    judge(DIAMOND("spill %a\n", "", "fill %a\nret %a"), 1, REMAT_NONE,
          "plan:11: in @j, %a is filled, but on some path it is not stored since its latest "
          "definition");
}

TEST(a_store_from_the_trip_before_is_stale)
{
    judge("@e\njmp @h\n@h\n%a = op\nfill %a\nspill %a\nbr %a, @b, @x\n@b\njmp @h\n@x\nret", 1,
          REMAT_NONE,
          "plan:6: in @h, %a is filled, but on some path it is not stored since its latest "
          "definition");
}

TEST(a_memory_phi_takes_and_gives_slots_only)
{
    judge(DIAMOND("spill %a\n", "spill %a\n", "%p = memphi @l %a, @r %a\nfill %p\nret %p"), 1,
          REMAT_NONE, nullptr);
    judge(DIAMOND("spill %a\n", "", "%p = memphi @l %a, @r %a\nfill %p\nret %p"), 1, REMAT_NONE,
          "plan:11: in @j, the phi takes %a from @r, where on some path it is not stored since its "
          "latest definition");
    judge(DIAMOND("spill %a\n", "spill %a\n", "%p = memphi @l %a, @r %a\nret %p"), 1, REMAT_NONE,
          "plan:13: in @j, %p is read, but on some path it is not in a register");
    judge(
        DIAMOND("spill %a\n", "spill %a\n", "%p = memphi @l %a, @r %a\nspill %p\nfill %p\nret %p"),
        1, REMAT_NONE, "plan:13: in @j, %p is read, but on some path it is not in a register");
    judge(DIAMOND("", "", "%p = phi @l %a, @r %a\n%q = phi @l %a, @r %a\nret %p"), 1, REMAT_NONE,
          "plan:10: in @j, the pressure is 2 with k = 1; in registers: %p, %q");
}

TEST(an_edit_names_a_live_value)
{
    judge("@e\n%a = op\nop %a\nspill %a\nret", 1, REMAT_NONE,
          "plan:5: in @e, the spill names %a, which is not live there");
    judge("@e\nremat %a\n%a = const 1\nret %a", 1, REMAT_CONST,
          "plan:3: in @e, the remat names %a, which is not live there");
}

TEST(a_remat_needs_its_level)
{
    const char *constant = "@e\n%a = const 1\nremat %a\nret %a",
               *uniform = "@e\n%a = load 0 space=uniform\nremat %a\nret %a";
    judge(constant, 1, REMAT_NONE, "plan:4: in @e, the remat of %a is not allowed at level none");
    assert_near(judge(constant, 1, REMAT_CONST, nullptr).cost, 0.25);
    judge(uniform, 1, REMAT_CONST, "plan:4: in @e, the remat of %a is not allowed at level const");
    assert_near(judge(uniform, 1, REMAT_CHEAP, nullptr).cost, 0.5);
    judge("@e\n%a = load 0\nremat %a\nret %a", 1, REMAT_CHEAP,
          "plan:4: in @e, the remat of %a is not allowed at level cheap");
    judge("@e\n%a = op\nremat %a\nret %a", 1, REMAT_CHEAP,
          "plan:4: in @e, the remat of %a is not allowed at level cheap");
}

TEST(a_slot_copy_is_one_fill_and_one_spill)
{
    /* %a outlives the phi, so the two are in different classes. */
    struct plan_counts counts = judge(
        "@e freq=4\n%a:2 = op\nspill %a\nbr %a, @l, @r\n@l freq=1\njmp @j\n@r freq=3\njmp @j\n"
        "@j freq=4\n%p:2 = memphi @l %a, @r %a\nfill %p\nret %p, %a",
        4, REMAT_NONE, nullptr);
    assert_int_equal(counts.spills, 1);
    assert_int_equal(counts.fills, 1);
    assert_int_equal(counts.slot_copies, 2);
    assert_near(counts.weighted_spills, 8 + 2 + 6);
    assert_near(counts.traffic, 32);
    assert_near(counts.cost, 16 * 7 + 16 * 5);
}

/* A second judge, by the definitions and with no regard for speed: it searches back from every read
 * over single steps. A step is an edit, an instruction or a block's phis. */
struct reference {
    const struct function *f;
    const struct plan *plan;
    uint32_t steps;
    bool *needed[3]; /* [kind][step * values + value], just before the step */
};
enum { ORIGINAL, REGISTER, MEMORY };

static uint32_t step_of(const struct reference *r, instruction_id i)
{
    return i + plan_first_edit(r->plan, i + 1);
}

static bool in_memory(const struct reference *r, value_id value)
{
    return bitset_has(r->plan->memory_phis, value);
}

static bool need_before(struct reference *r, int kind, value_id value, instruction_id i,
                        uint32_t edits_ahead)
{
    const struct function *f = r->f;
    bool *seen = &r->needed[kind][(size_t)(i + edits_ahead) * f->value_count + value];
    if (*seen)
        return true;
    *seen = true;
    if (edits_ahead && r->plan->edits.items[edits_ahead - 1].before == i) {
        struct edit edit = r->plan->edits.items[edits_ahead - 1];
        return (edit.value == value && kind == (edit.kind == EDIT_SPILL ? MEMORY : REGISTER)) ||
               need_before(r, kind, value, i, edits_ahead - 1);
    }
    block_id block = f->instructions[i].block;
    bool first = i == f->blocks[block].first_non_phi, ok = true;
    if (first ? is_phi_of(f, value, block) : f->values[value].definition == i - 1)
        return kind == ORIGINAL || in_memory(r, value) == (kind == MEMORY);
    if (!first)
        return need_before(r, kind, value, i - 1, edits_ahead);
    for_each_id (from, predecessors_of(f, block))
        ok &= need_before(r, kind, value, f->blocks[from].terminator,
                          plan_first_edit(r->plan, f->blocks[from].terminator + 1));
    return ok && block != 0;
}

static bool reads_are_provided(struct reference *r)
{
    const struct function *f = r->f;
    bool ok = true;
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        struct ids uses = uses_of(f, i);
        for (uint32_t at = 0; at < uses.count; at++) {
            instruction_id reader =
                is_phi(f, i)
                    ? f->blocks[predecessors_of(f, f->instructions[i].block).items[at]].terminator
                    : i;
            int kind = is_phi(f, i) && in_memory(r, phi_result(f, i)) ? MEMORY : REGISTER;
            need_before(r, ORIGINAL, uses.items[at], reader, step_of(r, reader) - reader);
            ok &= need_before(r, kind, uses.items[at], reader, step_of(r, reader) - reader);
        }
    }
    for (uint32_t at = 0; at < r->plan->edits.count; at++) {
        struct edit edit = r->plan->edits.items[at];
        ok = ok && r->needed[ORIGINAL][(size_t)(edit.before + at) * f->value_count + edit.value];
        if (edit.kind == EDIT_REMAT)
            ok = ok && f->instructions[f->values[edit.value].definition].opcode == OP_CONST;
        else
            ok = ok && need_before(r, edit.kind == EDIT_SPILL ? REGISTER : MEMORY, edit.value,
                                   edit.before, at);
    }
    return ok;
}

/* The words in registers before `step`, together with the values from `first` below `end`. */
static uint32_t words_at(const struct reference *r, uint32_t step, value_id first, value_id end,
                         bool phis)
{
    uint32_t words = 0;
    for (value_id value = 0; value < r->f->value_count; value++)
        if (r->needed[REGISTER][(size_t)step * r->f->value_count + value] ||
            (value >= first && value < end && !(phis && in_memory(r, value))))
            words += width_of(r->f, value);
    return words;
}

/* The plan's peak pressure, or NONE if it breaks another rule. */
static uint32_t reference_peak(struct arena *arena, const struct function *f,
                               const struct plan *plan)
{
    struct reference r = {f, plan, f->instruction_count + plan->edits.count, {}};
    for (int kind = ORIGINAL; kind <= MEMORY; kind++)
        r.needed[kind] = arena_new(arena, bool, (size_t)r.steps * f->value_count);
    if (!reads_are_provided(&r))
        return NONE;
    uint32_t peak = 0;
    for (uint32_t at = 0; at < plan->edits.count; at++) {
        struct edit edit = plan->edits.items[at];
        peak = MAX(peak, words_at(&r, edit.before + at + 1, edit.value, edit.value + 1, false));
    }
    for_each_block (block, f) {
        instruction_id first = f->blocks[block].first_non_phi;
        peak = MAX(peak, words_at(&r, first + plan_first_edit(plan, first),
                                  f->instructions[f->blocks[block].first].first_result,
                                  f->instructions[first].first_result, true));
        for_each_non_phi (i, f, block) {
            value_id results = f->instructions[i].first_result, end = results + result_count(f, i);
            peak = MAX(peak, words_at(&r, step_of(&r, i), results,
                                      f->instructions[i].early_clobber ? end : results, false));
            if (end > results)
                peak = MAX(peak, words_at(&r, step_of(&r, i) + 1, results, end, false));
        }
    }
    return peak;
}

static void mutate(struct random *random, const struct function *f, struct plan *plan)
{
    uint32_t how = random_below(random, 6);
    instruction_id i = random_below(random, f->instruction_count);
    if (is_phi(f, i)) {
        plan->memory_phis[phi_result(f, i) / 64] ^= UINT64_C(1) << phi_result(f, i) % 64;
    } else if (!plan->edits.count || how == 0) {
        plan_add(plan, (enum edit_kind)random_below(random, EDIT_KIND_COUNT),
                 random_below(random, f->value_count), i);
    } else {
        struct edit *edit = &plan->edits.items[random_below(random, plan->edits.count)];
        if (how == 1)
            memmove(edit, edit + 1,
                    (size_t)(plan->edits.items + --plan->edits.count - edit) * sizeof *edit);
        else if (how == 2)
            edit->kind = random_below(random, EDIT_KIND_COUNT);
        else if (how == 3)
            edit->value = random_below(random, f->value_count);
        else if (how == 4)
            edit->before = i;
        else if (edit->before && !is_phi(f, edit->before - 1))
            edit->before--;
    }
    plan_sort(plan, f, false);
}

TEST(it_agrees_with_the_definitions_on_damaged_plans)
{
    uint32_t accepted = 0, refused = 0;
    struct seeds seeds = test_seeds(1500);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct random random = {seed};
        struct shape shape = {1 + random_below(&random, 14), 60, 7, 3,
                              1 + random_below(&random, 2),  2,  3, seed % 3 == 0};
        struct function *f = generate_function(seed, &shape);
        struct analyses *analyses = analyses_new(f);
        uint32_t regs = MAX(least_regs(f, nullptr), 2U) + random_below(&random, 2);
        struct plan plan =
            run_checked(&arena, f, analyses, "braun-hack", regs, REMAT_CONST).answer.plan;
        if (seed % 8)
            mutate(&random, f, &plan);
        uint32_t peak = reference_peak(&arena, f, &plan);
        struct check check = {f, analyses, &plan, regs, REMAT_CONST, nullptr, nullptr};
        struct residency residency;
        struct error error;
        bool valid = check_plan(&arena, &check, &residency, &error);
        if (valid != (peak <= regs) || (valid && residency.peak != peak))
            fail_msg("seed %lu: the peak is %u with k = %u, but: %s", seed, peak, regs,
                     valid ? "accepted" : error.message);
        ++*(valid ? &accepted : &refused);
        analyses_free(analyses);
        function_free(f);
        arena_free(&arena);
    }
    assert_true(accepted > refused / 10 && refused > accepted / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(pressure_counts_both_sums_and_unread_results),
        cmocka_unit_test(a_late_spill_and_an_early_fill_hold_their_register),
        cmocka_unit_test(a_fill_needs_a_store_on_every_path),
        cmocka_unit_test(a_store_from_the_trip_before_is_stale),
        cmocka_unit_test(a_memory_phi_takes_and_gives_slots_only),
        cmocka_unit_test(an_edit_names_a_live_value),
        cmocka_unit_test(a_remat_needs_its_level),
        cmocka_unit_test(a_slot_copy_is_one_fill_and_one_spill),
        cmocka_unit_test(it_agrees_with_the_definitions_on_damaged_plans),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
