/* What must hold for each row of the table, under each of its choices. */
#include "tests/support/plans.h"

#include "corpus/generator.h"
#include "util/random.h"

/* Each strategy by itself, and with each choice of each option. STRATEGY in the environment keeps
 * only the strategies whose names are in it. */
static string_array variants(struct arena *arena)
{
    string_array names = {};
    strategy_table table = builtin_strategies(arena);
    const char *only = getenv("STRATEGY");
    for (uint32_t row = 0; row < table.count; row++) {
        const struct strategy *strategy = table.items[row];
        if (only && !strstr(only, strategy->name))
            continue;
        array_push(arena, &names, strategy->name);
        for (uint32_t at = 0; at < strategy->option_count; at++) {
            const struct strategy_option *option = &strategy->options[at];
            string_array choices =
                text_split(arena, option->type == OPTION_CHOICE ? option->choices : "", " ");
            for (uint32_t choice = 0; choice < choices.count; choice++)
                if (strcmp(choices.items[choice], option->initial) != 0)
                    array_push(arena, &names,
                               arena_printf(arena, "%s:%s=%s", strategy->name, option->name,
                                            choices.items[choice]));
        }
    }
    assert_true(names.count > 0);
    return names;
}

TEST(no_plan_beats_a_known_optimum)
{
    struct arena arena = {};
    string_array names = variants(&arena);
    known_answers answers = read_known_answers(&arena);
    for (const struct known_answer *known = answers.items; known < answers.items + answers.count;
         known++) {
        struct function *f = function_from_file(known->path);
        struct analyses *analyses = analyses_new(f);
        assert_int_equal(get_pressure(analyses)->peak, known->pressure);
        assert_int_equal(least_regs(f, nullptr), known->least_regs);
        for (uint32_t name = 0; name < names.count; name++) {
            assert_true(run_checked(&arena, f, analyses, names.items[name], known->regs, REMAT_NONE)
                            .counts.traffic >= known->least_traffic);
            /* Once for each file. */
            if (known == answers.items || strcmp(known[-1].path, known->path) != 0)
                for (uint32_t regs = known->least_regs; regs <= known->pressure + 1; regs++)
                    for (enum remat_level remat = REMAT_NONE; remat < REMAT_NEVER; remat++)
                        run_checked(&arena, f, analyses, names.items[name], regs, remat);
        }
        analyses_free(analyses);
        function_free(f);
    }
    arena_free(&arena);
}

/* The solvers take far longer than the rest, so they get the smaller programs. */
static bool suits(const char *name, const struct function *f)
{
    if (strncmp(name, "optimal", 7) == 0)
        return f->instruction_count <= 60;
    return strncmp(name, "priced", 6) != 0 || f->instruction_count <= 600;
}

TEST(plans_for_generated_programs_are_valid_and_above_every_bound)
{
    struct arena lasting = {};
    string_array names = variants(&lasting);
    struct seeds seeds = test_seeds(2000);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct random random = {seed};
        struct shape shape = random_shape(seed, seed % 4 ? 30 : 200);
        struct function *f = generate_function(seed, &shape);
        struct analyses *analyses = analyses_new(f);
        uint32_t least = MAX(least_regs(f, nullptr), 1U),
                 peak = MAX(get_pressure(analyses)->peak, least);
        uint32_t regs =
            least + (random_percent(&random, 20) ? 0 : random_below(&random, peak - least + 1));
        enum remat_level remat = (enum remat_level)random_below(&random, REMAT_NEVER);
        double bound = 0, cheapest = MAX_GIVEN_FREQUENCY;
        for (uint32_t name = 0; name < names.count; name++) {
            bool variant = strchr(names.items[name], ':');
            if (!suits(names.items[name], f) || (variant && random_percent(&random, 75)))
                continue;
            struct checked_plan plan =
                run_checked(&arena, f, analyses, names.items[name], regs, remat);
            cheapest = MIN(cheapest, plan.counts.cost);
            if (plan.answer.has_lower_bound)
                bound = MAX(bound, plan.answer.lower_bound);
        }
        if (cheapest < bound * (1 - 1e-9))
            fail_msg("seed %lu: a plan costs %g, below the bound %g", seed, cheapest, bound);
        analyses_free(analyses);
        function_free(f);
        arena_free(&arena);
    }
    arena_free(&lasting);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(no_plan_beats_a_known_optimum),
        cmocka_unit_test(plans_for_generated_programs_are_valid_and_above_every_bound),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
