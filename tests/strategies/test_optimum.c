#include "tests/support/exhaustive.h"
#include "tests/support/plans.h"

#include "corpus/generator.h"
#include "strategies/optimum/granule.h"
#include "strategies/optimum/pricing.h"
#include "util/clock.h"

#include <math.h>
#include <stdio.h>

struct outcome {
    double cost, bound;
    bool time_limited;
};

static struct request request_for(struct arena *arena, const struct function *f, uint32_t regs,
                                  enum remat_level remat)
{
    return (struct request){f, analyses_new(f), arena, regs, GENERIC_PRICES, .remat = remat};
}

static void finish(struct request *request)
{
    analyses_free(request->analyses);
    function_free((struct function *)request->function);
    arena_free(request->arena);
}

static void print_plan(const struct request *r, const struct plan *plan)
{
    struct buffer text = {.arena = r->arena};
    sir_print(&text, r->function, plan, SIR_ALL_FREQUENCIES);
    fprintf(stderr, "k %u, remat %s, prices %g %g %g %g\n%s", r->regs, remat_level_names[r->remat],
            r->prices.store, r->prices.load, r->prices.remat_const, r->prices.remat_other,
            text.data);
}

/* At the request's own prices, under the checker. */
static struct outcome run(const struct request *r, const char *strategy)
{
    struct error error;
    struct answer answer = {.plan = plan_new(r->arena, r->function)};
    assert_ok(strategy_run_builtin(strategy, r, &answer, &error), error);
    struct residency residency;
    struct check check = {r->function, r->analyses, &answer.plan, r->regs, .remat = r->remat};
    if (!check_plan(r->arena, &check, &residency, &error)) {
        print_plan(r, &answer.plan);
        fail_msg("%s: %s", strategy, error.message);
    }
    struct plan_counts counts =
        plan_count(r->function, &answer.plan, get_home_slots(r->analyses), &r->prices, nullptr);
    return (struct outcome){counts.cost, answer.lower_bound, answer.time_limited};
}

static bool at_most(double a, double b)
{
    return a <= b * (1 + 1e-9);
}

TEST(optimal_gives_the_known_answers)
{
    struct arena table = {}, arena = {};
    known_answers answers = read_known_answers(&table);
    assert_true(answers.count > 20);
    for (const struct known_answer *a = answers.items; a < answers.items + answers.count; a++) {
        struct request r = request_for(&arena, function_from_file(a->path), a->regs, REMAT_NONE);
        for (int alone = 0; alone < 2; alone++) {
            struct outcome optimal = run(&r, alone ? "optimal:start=braun-hack" : "optimal");
            assert_near(optimal.cost, a->least_traffic);
            assert_true(optimal.bound == optimal.cost && !optimal.time_limited);
        }
        assert_near(exhaustive_least_cost(&r, 1e6) < 0 ? a->least_traffic
                                                       : exhaustive_least_cost(&r, 1e6),
                    a->least_traffic);
        finish(&r);
    }
    arena_free(&table);
}

/* False where the function is too large for the search, or does not spill. */
static bool agrees_with_search(const struct request *r, uint64_t seed)
{
    if (get_pressure(r->analyses)->peak <= r->regs)
        return false;
    double least = exhaustive_least_cost(r, 3e4);
    if (least < 0)
        return false;
    struct outcome priced = run(r, "priced");
    struct outcome optimal = run(r, seed % 16 ? "optimal" : "optimal:start=braun-hack");
    if (!at_most(optimal.cost, least) || !at_most(least, optimal.bound) ||
        !at_most(least, optimal.cost) || !at_most(priced.bound, least)) {
        print_plan(r, nullptr);
        fail_msg("seed %lu: the least cost is %g; optimal has %g to %g, and priced %g to %g", seed,
                 least, optimal.bound, optimal.cost, priced.bound, priced.cost);
    }
    return true;
}

TEST(optimal_agrees_with_an_exhaustive_search)
{
    static const struct prices prices[] = {
        {1, 1, 0.25, 0.5}, {1, 1, 0.25, 0.5}, {7, 5, 1, 2}, {1, 4, 1, 1},
        {0.1, 1, 3, 0.7},  {1, 0.3, 2, 5},    {0, 1, 0, 2},
    };
    struct seeds seeds = test_seeds(6000);
    uint64_t compared = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct function *f = tiny_function(seed);
        struct request r = request_for(&arena, f, MAX(least_regs(f, nullptr), 1) + (seed % 5 == 0),
                                       (enum remat_level)(seed / 3 % 3));
        r.prices = prices[seed % COUNT_OF(prices)];
        compared += agrees_with_search(&r, seed);
        finish(&r);
    }
    print_message("%lu programs compared\n", compared);
    assert_true(compared >= (seeds.end - seeds.first) / 3);
}

/* Frequencies that are a little off break every bridge, and move the optimum as little. */
TEST(bridges_keep_the_optimum)
{
    struct seeds seeds = test_seeds(40);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct shape shape = {6 + (uint32_t)seed % 20, 60, 8, 2,
                              1 + (seed % 4 == 0),     2,  3, seed % 7 == 0};
        struct function *f = generate_function(seed, &shape);
        struct request r =
            request_for(&arena, f, MAX(least_regs(f, nullptr), 5), (enum remat_level)(seed % 3));
        struct outcome bridged = run(&r, "optimal:seconds=0");
        for_each_block (block, f)
            f->blocks[block].frequency *= 1 + 1e-10 * block;
        struct outcome plain = run(&r, "optimal:seconds=0");
        assert_true(fabs(bridged.cost - plain.cost) <= 1e-6 * plain.cost);
        finish(&r);
    }
}

/* Storing %c where it is defined costs 100. In @cold it costs 1.25, given a free register: there is
 * none unless %d gives way, for 0.25. The join needs both registers, so the phi is in memory, and
 * is filled for 1000. %c is not needed on the other path, whose store is free. */
TEST(a_constant_is_stored_in_a_cold_block_that_has_to_make_room)
{
    struct arena arena = {};
    struct function *f =
        function_from_text("function f {\n"
                           "@entry freq=100\n"
                           "  %c = const 1\n  %d = const 2\n  %a = op\n  op %a, %d\n"
                           "  br %a, @cold, @never\n"
                           "@cold freq=1\n  jmp @join\n"
                           "@never freq=0\n  jmp @join\n"
                           "@join freq=1000\n"
                           "  %p = phi @cold %c, @never %c\n"
                           "  op %a, %d\n  ret %p\n}\n");
    struct request r = request_for(&arena, f, 2, REMAT_CONST);
    struct outcome optimal = run(&r, "optimal");
    assert_near(optimal.cost, 1001.5);
    assert_near(optimal.bound, 1001.5);
    finish(&r);
}

TEST(no_strategy_is_below_a_bound_and_priced_is_never_above_braun_hack)
{
    static const char *const variants[] = {"priced",
                                           "priced:effort=0.5",
                                           "priced:prices=off",
                                           "priced:repair=off",
                                           "priced:packing=off",
                                           "priced:bargain=off",
                                           "priced:merge=off"};
    struct seeds seeds = test_seeds(60);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct shape shape = random_shape(seed, 10);
        struct function *f = generate_function(seed, &shape);
        struct request r =
            request_for(&arena, f, MAX(least_regs(f, nullptr), 2) + (uint32_t)seed % 4,
                        (enum remat_level)(seed % 3));
        struct outcome priced = run(&r, variants[seed % COUNT_OF(variants)]);
        struct outcome optimal = seed % 4 ? priced : run(&r, "optimal:work=1,seconds=0");
        double bound = fmax(priced.bound, optimal.bound);
        assert_true(at_most(bound, fmin(priced.cost, optimal.cost)) && !optimal.time_limited);
        assert_true(priced.cost <= run(&r, "braun-hack:store=cheaper").cost);
        strategy_table table = builtin_strategies(&arena);
        for (uint32_t i = 0; i < table.count; i++)
            if (strcmp(table.items[i]->name, "optimal") != 0)
                assert_true(at_most(bound, run(&r, table.items[i]->name).cost));
        finish(&r);
    }
}

static struct request hard_request(struct arena *arena)
{
    struct shape shape = {30, 1200, 48, 6, 4, 2, 3, false};
    return request_for(arena, generate_function(1, &shape), 16, REMAT_CONST);
}

TEST(priced_is_well_ahead_of_braun_hack_and_close_to_its_bound)
{
    struct arena arena = {};
    struct request r = hard_request(&arena);
    struct outcome priced = run(&r, "priced"), again = run(&r, "priced");
    assert_true(priced.cost < 0.97 * run(&r, "braun-hack:store=cheaper").cost);
    assert_true(priced.cost <= 1.03 * priced.bound);
    assert_true(priced.cost == again.cost && priced.bound == again.bound);
    finish(&r);
}

/* A loop that adds outer products of 8 by 8 loaded values to 64 accumulators, as a matrix product
 * does. Its many like stretches are what packing and the bargain are for. */
static struct function *matrix_product(struct arena *arena)
{
    constexpr int SIDE = 8;
    constexpr int SUMS = SIDE * SIDE;
    constexpr int STEPS = 6;
    struct buffer text = {.arena = arena};
    buffer_puts(&text, "function f {\n@entry freq=1\n%z = op\njmp @head\n@head freq=11\n");
    for (int i = 0; i < SUMS; i++)
        buffer_printf(&text, "%%s0.%d = phi @entry %%z, @body %%s%d.%d\n", i, STEPS, i);
    buffer_puts(&text, "%more = op\nbr %more, @body, @exit\n@body freq=10\n");
    for (int step = 1; step <= STEPS; step++) {
        for (int i = 0; i < SIDE; i++)
            buffer_printf(&text, "%%a%d.%d = op\n", step, i);
        for (int i = 0; i < SUMS; i++) {
            if (i % SIDE == 0)
                buffer_printf(&text, "%%b%d.%d = op\n", step, i / SIDE);
            buffer_printf(&text, "%%s%d.%d = op %%a%d.%d, %%b%d.%d, %%s%d.%d\n", step, i, step,
                          i % SIDE, step, i / SIDE, step - 1, i);
        }
    }
    buffer_puts(&text, "jmp @head\n@exit freq=1\n");
    for (int i = 0; i < SUMS; i++)
        buffer_printf(&text, "op %%s0.%d\n", i);
    buffer_puts(&text, "ret\n}\n");
    return function_from_text(text.data);
}

TEST(packing_closes_most_of_the_gap_on_a_matrix_product)
{
    for (uint32_t regs = 32; regs <= 64; regs += 16) {
        struct arena arena = {};
        struct request r = request_for(&arena, matrix_product(&arena), regs, REMAT_CONST);
        struct outcome priced = run(&r, "priced");
        struct outcome unpacked = run(&r, "priced:packing=off");
        assert_true(priced.cost <= 1.06 * priced.bound);
        assert_true(priced.cost - priced.bound < (unpacked.cost - unpacked.bound) / 2);
        finish(&r);
    }
}

TEST(priced_keeps_a_sound_bound_at_a_large_switch)
{
    struct arena arena = {};
    struct shape shape = {1010, 8000, 40, 4, 1, 0, 1000, false};
    struct request r = request_for(&arena, generate_function(1, &shape), 24, REMAT_CONST);
    struct outcome priced = run(&r, "priced");
    assert_true(priced.bound > 0.9 * priced.cost && priced.bound <= priced.cost);
    assert_true(priced.cost < run(&r, "braun-hack:store=cheaper").cost);
    finish(&r);
}

TEST(optimal_gives_a_plan_and_says_so_when_time_runs_out)
{
    struct arena arena = {};
    struct request r = hard_request(&arena);
    for (int by_deadline = 0; by_deadline < 2; by_deadline++) {
        r.deadline = by_deadline ? wall_ns() : 0;
        struct outcome cut_short = run(&r, by_deadline ? "optimal:start=braun-hack,seconds=0"
                                                       : "optimal:start=braun-hack,seconds=1e-6");
        assert_true(cut_short.time_limited && cut_short.bound < cut_short.cost);
    }
    finish(&r);
}

TEST(bounds_round_up_to_the_common_granule)
{
    assert_near(common_granule(common_granule(INFINITY, 2.5), 0.75), 0.25);
    assert_near(common_granule(common_granule(1.0 / 3, 0), 1000.5), 1.0 / 6);
    assert_true(common_granule(1, 1e-20) == 0 && common_granule(0, 2) == 0);
    assert_near(round_bound_up(3.01, 0.25), 3.25);
    assert_true(round_bound_up(3.01, 0.25) <= 3.25 && round_bound_up(3 + 1e-13, 0.25) < 3.01);
    assert_true(round_bound_up(-1, 0.25) == 0 && round_bound_up(3.01, 0) == 3.01);
}

TEST(an_unsound_bound_does_not_pass_for_a_proof)
{
    static const double bounds[][2] = {{9, 9}, {10 - 1e-10, 10}, {10 + 1e-10, 10}, {11, 11}};
    for (size_t at = 0; at < COUNT_OF(bounds); at++) {
        struct answer answer;
        pricing_answer(&(struct pricing){.cost = 10, .bound = bounds[at][0]}, &answer);
        assert_true(answer.lower_bound == bounds[at][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(optimal_gives_the_known_answers),
        cmocka_unit_test(optimal_agrees_with_an_exhaustive_search),
        cmocka_unit_test(bridges_keep_the_optimum),
        cmocka_unit_test(a_constant_is_stored_in_a_cold_block_that_has_to_make_room),
        cmocka_unit_test(no_strategy_is_below_a_bound_and_priced_is_never_above_braun_hack),
        cmocka_unit_test(priced_is_well_ahead_of_braun_hack_and_close_to_its_bound),
        cmocka_unit_test(packing_closes_most_of_the_gap_on_a_matrix_product),
        cmocka_unit_test(priced_keeps_a_sound_bound_at_a_large_switch),
        cmocka_unit_test(optimal_gives_a_plan_and_says_so_when_time_runs_out),
        cmocka_unit_test(bounds_round_up_to_the_common_granule),
        cmocka_unit_test(an_unsound_bound_does_not_pass_for_a_proof),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
