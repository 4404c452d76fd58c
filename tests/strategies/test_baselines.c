/* The rules of everywhere, linear-scan, linear-split and colouring. */
#include "tests/support/plans.h"

#include "corpus/generator.h"
#include "tests/support/allocated.h"
#include "util/file.h"
#include "util/random.h"

#include <glob.h>

static const char *const baselines[] = {
    "everywhere",  "everywhere:pick=all",   "linear-split",
    "colouring",   "linear-scan:fit=first", "linear-scan:victim=furthest",
    "linear-scan",
};

static const char *printed(struct arena *arena, const struct function *f, const struct plan *plan)
{
    struct buffer out = {.arena = arena};
    sir_print(&out, f, plan, SIR_ALL_FREQUENCIES);
    return buffer_bytes(&out).data;
}

/* The file is the expected plan, under a comment with the strategy, k and the remat level. */
static void check_worked_plan(struct arena *arena, const char *path)
{
    struct bytes text;
    struct error error;
    uint64_t regs;
    assert_ok(file_read_text(arena, path, MAX_FILE_BYTES, &text, &error), error);
    const char **words = text_split(arena, text.data, " \n").items;
    assert_true(parse_unsigned(words[2], 1, MAX_REGS, &regs));
    uint32_t remat = names_find(NAMES_OF(remat_level_names), "level", words[3], nullptr);
    struct allocated *expected = allocate_as(text.data, "generic", (uint32_t)regs);
    const struct function *f = expected->function;
    struct checked_plan made = run_checked(arena, f, expected->analyses, words[1], (uint32_t)regs,
                                           (enum remat_level)remat);
    assert_string_equal(printed(arena, f, &made.answer.plan), printed(arena, f, &expected->plan));
    allocated_free(expected);
}

TEST(plans_are_those_worked_out_from_the_rules)
{
    struct arena arena = {};
    glob_t found;
    assert_int_equal(glob("tests/strategies/baselines/*.sir", 0, nullptr, &found), 0);
    for (size_t at = 0; at < found.gl_pathc; at++)
        check_worked_plan(&arena, found.gl_pathv[at]);
    globfree(&found);
    arena_free(&arena);
}

/* The interference graph of SSA form is chordal, and conservative coalescing keeps it colourable.
 */
TEST(narrow_values_that_fit_are_not_spilled)
{
    const char *const exact[] = {"everywhere", "linear-split", "colouring"};
    struct seeds seeds = test_seeds(200);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct shape shape = random_shape(seed, 40);
        shape.max_width = 1;
        struct function *f = generate_function(seed, &shape);
        struct analyses *analyses = analyses_new(f);
        uint32_t regs = MAX(get_pressure(analyses)->peak, 1U);
        for (uint32_t at = 0; at < COUNT_OF(exact); at++)
            assert_near(run_checked(&arena, f, analyses, exact[at], regs, REMAT_NONE).counts.cost,
                        0);
        analyses_free(analyses);
        function_free(f);
        arena_free(&arena);
    }
}

static void constrain(struct function *f, struct random *random, bool aligned)
{
    for (value_id value = 0; aligned && value < f->value_count; value++)
        while (f->values[value].width & (f->values[value].width - 1))
            f->values[value].width++;
    for (instruction_id i = 0; i < f->instruction_count; i++)
        if (!is_phi(f, i) && result_count(f, i) > 0 && random_percent(random, 25))
            f->instructions[i].early_clobber = true;
}

static void check_baseline(const char *name, const struct request *request, uint64_t seed)
{
    struct answer answer;
    struct residency residency;
    struct error error;
    assert_ok(strategy_run_builtin(name, request, &answer, &error), error);
    struct check check = {.function = request->function,
                          .analyses = request->analyses,
                          .plan = &answer.plan,
                          .regs = request->regs,
                          .remat = request->remat};
    if (!check_plan(request->arena, &check, &residency, &error))
        fail_msg("%s, seed %lu: %s", name, seed, error.message);
}

TEST(plans_are_valid_with_alignment_and_early_clobbers)
{
    struct seeds seeds = test_seeds(400);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct random random = {seed};
        struct shape shape = random_shape(seed, 40);
        struct function *f = generate_function(seed, &shape);
        struct request request = {.function = f,
                                  .arena = &arena,
                                  .prices = GENERIC_PRICES,
                                  .aligned = random_percent(&random, 50),
                                  .remat = (enum remat_level)random_below(&random, REMAT_NEVER)};
        constrain(f, &random, request.aligned);
        request.analyses = analyses_new(f);
        uint32_t room = random_percent(&random, 50) ? 3 : get_pressure(request.analyses)->peak + 1;
        request.regs = MAX(least_regs(f, nullptr), 1U) + random_below(&random, room);
        for (uint32_t at = 0; at < COUNT_OF(baselines); at++)
            check_baseline(baselines[at], &request, seed);
        analyses_free(request.analyses);
        function_free(f);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(plans_are_those_worked_out_from_the_rules),
        cmocka_unit_test(narrow_values_that_fit_are_not_spilled),
        cmocka_unit_test(plans_are_valid_with_alignment_and_early_clobbers),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
