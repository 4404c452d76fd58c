#include "tests/support/plans.h"

#include "corpus/generator.h"
#include "harness/measure/interpreter/profile.h"
#include "harness/search/order_check.h"
#include "harness/search/search.h"
#include "ir/passes/schedule.h"
#include "tests/support/divergent.h"
#include "util/random.h"

static double cost_of(const struct function *f, uint32_t regs, enum remat_level remat)
{
    struct arena arena = {};
    struct analyses *analyses = analyses_new(f);
    double cost = run_checked(&arena, f, analyses, "priced", regs, remat).counts.cost;
    analyses_free(analyses);
    arena_free(&arena);
    return cost;
}

struct outcome {
    double before, after, added;
};

/* Also runs the result against its input. */
static struct outcome search(const struct function *f, uint32_t regs, enum remat_level remat)
{
    struct arena arena = {};
    struct outcome outcome = {.before = cost_of(f, regs, remat)};
    struct error error;
    struct function *g = search_schedule(
        f, &(struct search_problem){regs, GENERIC_PRICES, remat, SEARCH_ALL}, &outcome.added);
    outcome.after = cost_of(g, regs, remat);
    struct profile profile =
        profile_function(&arena, f, &(struct inputs){}, SEEDS_MEASURING, DEFAULT_STEP_LIMIT);
    assert_true(profile.run_count > 0);
    assert_ok(verify_function(&profile, g, &error), error);
    if (remat == REMAT_NONE)
        assert_int_equal(g->instruction_count, f->instruction_count);
    function_free(g);
    arena_free(&arena);
    return outcome;
}

static struct outcome search_text(const char *text, uint32_t regs, enum remat_level remat)
{
    struct function *f = function_from_text(text);
    struct outcome outcome = search(f, regs, remat);
    function_free(f);
    return outcome;
}

TEST(a_function_that_fits_keeps_its_order)
{
    struct function *f = function_from_text("function f {\n@e\n%a = load 0\n%b = load 4\n%c = load "
                                            "8\n%d = fadd %b, %c\n%e = fadd %a, %d\nret %e\n}");
    double added;
    struct function *g = search_schedule(
        f, &(struct search_problem){3, GENERIC_PRICES, REMAT_CHEAP, SEARCH_ALL}, &added);
    for (value_id value = 0; value < f->value_count; value++)
        assert_string_equal(value_name(g, value), value_name(f, value));
    function_free(g);
    function_free(f);
}

TEST(a_computation_sinks_past_a_crowded_block)
{
    struct outcome outcome =
        search_text("function f {\n@e\n%u = load 0 space=uniform\n%a = fmul %u, 3\njmp @crowded\n"
                    "@crowded\n%x, %y = op\nop %x, %y\njmp @x\n@x\nret %a\n}",
                    2, REMAT_NONE);
    assert_near(outcome.before, 2);
    assert_near(outcome.after + outcome.added, 0);
}

TEST(a_sum_is_hoisted_above_a_crowded_block)
{
    struct outcome outcome = search_text(
        "function f {\n@e\n%a, %b = op\njmp @crowded\n@crowded\n%x = op\nop %x\njmp @x\n"
        "@x\n%sum = iadd %a, %b\nret %sum\n}",
        2, REMAT_NONE);
    assert_near(outcome.before, 2);
    assert_near(outcome.after + outcome.added, 0);
}

TEST(addresses_are_computed_again_from_their_base_and_paid_for)
{
    /* Three addresses and two temporaries do not fit in three registers, but the base does. */
    const char *text = "function f {\n@e\n%base = op\n%a = iadd %base, 4\n%b = iadd %base, 8\n%c = "
                       "iadd %base, 12\nop %a, %b, %c\n"
                       "%x, %y = op\nop %x, %y\nop %a\nop %b\nret %c\n}";
    struct outcome outcome = search_text(text, 3, REMAT_CHEAP);
    assert_near(outcome.before, 4);
    assert_true(outcome.added > 0 && outcome.after + outcome.added < 4);
    assert_near(search_text(text, 3, REMAT_NONE).after, 4);
}

TEST(a_value_is_loaded_again_only_while_its_memory_is_the_same)
{
    /* %b must leave its register for %x and %y. A spill and a fill cost 2, and a second load 1. */
    static const struct {
        const char *load, *between;
        double cost;
    } cases[] = {
        {"%b = load 0 space=shared", "store 0, %x", 1},
        {"%b = load 0 space=shared", "store 0, %x space=shared", 2},
        {"%b = load 0 space=shared", "barrier", 2},
        {"%b = load 0 space=shared access=volatile", "store 0, %x", 2},
        {"%w = load 0 space=shared\n%b = split %w", "store 0, %x", 1},
        {"%b = load 0 binding=1", "store 0, %x", 2},
        {"%w:2 = load 0 binding=1 access=readonly\n%a, %b = split %w\nstore 8, %a", "barrier", 1},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        struct arena arena = {};
        const char *text = arena_printf(
            &arena,
            "function f {\n@e\n%s\nstore 4, %%b\n%%x = load 12\n%%y = load 16\nstore %%x, %%y\n"
            "%s\nstore 20, %%b\nret\n}",
            cases[at].load, cases[at].between);
        struct outcome outcome = search_text(text, 2, REMAT_CONST);
        assert_near(outcome.before, 2);
        assert_near(outcome.after + outcome.added, cases[at].cost);
        arena_free(&arena);
    }
}

TEST(a_matrix_multiply_is_tiled)
{
    constexpr int SIDE = 8;
    constexpr int REGS = 24;
    struct arena arena = {};
    struct buffer text = {.arena = &arena};
    buffer_puts(&text, "function f {\n@e\n");
    for (int at = 0; at < SIDE * SIDE; at++)
        buffer_printf(&text, "%%s%d.0 = load %d\n", at, 4 * at);
    for (int k = 0; k < SIDE; k++) {
        for (int at = 0; at < SIDE; at++)
            buffer_printf(&text, "%%a%d.%d = load %d binding=1\n%%b%d.%d = load %d binding=2\n", at,
                          k, 4 * (at * SIDE + k), at, k, 4 * (at * SIDE + k));
        for (int at = 0; at < SIDE * SIDE; at++)
            buffer_printf(&text, "%%s%d.%d = ffma %%a%d.%d, %%b%d.%d, %%s%d.%d\n", at, k + 1,
                          at / SIDE, k, at % SIDE, k, at, k);
    }
    for (int at = 0; at < SIDE * SIDE; at++)
        buffer_printf(&text, "store %d, %%s%d.%d\n", 4 * at, at, SIDE);
    buffer_puts(&text, "ret\n}");
    /* Tiles of 4 x 4 store and reload each of the 128 inputs once, and the 48 sums of the first
     * three tiles, which wait for the last load. */
    struct outcome outcome = search_text(text.data, REGS, REMAT_NONE);
    assert_true(outcome.before > 2 * (SIDE * SIDE - REGS) * SIDE);
    assert_true(outcome.after <= 1.1 * 2 * (128 + 48));
    arena_free(&arena);
}

/* Arithmetic on loads and stores of a few addresses, so that any wrong order shows. */
static struct function *random_memory_program(struct arena *arena, uint64_t seed)
{
    static const char *const spaces[] = {"storage", "shared", "private"};
    struct random random = {seed};
    struct buffer text = {.arena = arena};
    buffer_puts(&text, "function f {\n@e\n%v0 = load 0 space=uniform binding=2\n");
    uint32_t count = 1;
    for (uint32_t step = 0; step < 120; step++) {
        uint32_t kind = random_below(&random, 20), a = random_below(&random, count),
                 b = count - 1 - random_below(&random, MIN(count, 6U));
        uint32_t address = 4 * random_below(&random, 3);
        const char *space = spaces[random_below(&random, COUNT_OF(spaces))];
        if (kind == 0)
            buffer_printf(&text, "jmp @b%u\n@b%u\n", step, step);
        else if (kind < 4)
            buffer_printf(&text, "store %u, %%v%u space=%s\n", address, a, space);
        else if (kind == 4) {
            buffer_printf(&text, "%%w%u:2 = load %u space=%s bits=%u\n%%v%u, %%v%u = split %%w%u\n",
                          step, address, space, 16U << step % 2, count, count + 1, step);
            count += 2;
        } else if (kind < 8)
            buffer_printf(&text, "%%v%u = load %u space=%s\n", count++, address, space);
        else if (kind < 12)
            buffer_printf(&text, "%%v%u = iadd %%v%u, %u\n", count++, a / 8, step);
        else
            buffer_printf(&text, "%%v%u = %s %%v%u, %%v%u\n", count++, kind % 2 ? "iadd" : "xor", a,
                          b);
    }
    for (uint32_t value = 0; value < count; value += 4)
        buffer_printf(&text, "store %u, %%v%u binding=1\n", 4 * value, value);
    buffer_puts(&text, "ret\n}");
    return function_from_text(text.data);
}

/* Opaque instructions, memory, or real arithmetic on any graph. */
static struct function *random_program(struct arena *arena, uint64_t seed)
{
    if (seed % 4 == 0)
        return random_memory_program(arena, seed);
    if (seed % 2)
        return function_from_text(divergent_program(arena, seed / 2).data);
    struct shape shape = {1 + (uint32_t)seed / 4 % 20, 150, 14, 4, 2, 2, 4, seed % 8 == 2};
    return generate_function(seed, &shape);
}

TEST(searched_programs_compute_the_same_and_cost_less)
{
    double before = 0, after = 0;
    struct seeds seeds = test_seeds(180);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct function *f = random_program(&arena, seed);
        struct outcome outcome =
            search(f, least_regs(f, nullptr) + 3, (enum remat_level)(seed % REMAT_NEVER));
        before += outcome.before;
        after += outcome.after + outcome.added;
        function_free(f);
        arena_free(&arena);
    }
    assert_true(after < before);
}

TEST(the_order_check_refuses_what_could_be_told_apart)
{
    static const char *const cases[][3] = {
        {"%a = load 0", "store 0, %v", "has passed"},
        {"store 0, %v", "store 4, %v", "has passed"},
        {"barrier", "%a = load 0 space=shared", "has passed"},
        {"%a = ddx %v", "discard", "has passed"},
        {"%a = ballot %v", "%b = read_first %v", "has passed"},
        {"%a = load 0", "%b = load 4", nullptr},
        {"%a = load 0 space=shared", "store 0, %v", nullptr},
    };
    for (size_t at = 0; at < COUNT_OF(cases); at++) {
        struct arena arena = {};
        struct function *f = function_from_text(arena_printf(
            &arena, "function f {\n@e\n%%v = const 1\n%s\n%s\nret\n}", cases[at][0], cases[at][1]));
        const uint32_t swapped[] = {0, 2, 1, 3};
        struct function *g = reorder(f, swapped, nullptr);
        struct error error;
        assert_int_equal(check_schedule(f, g, swapped, &error), !cases[at][2]);
        if (cases[at][2])
            assert_contains(error.message, cases[at][2]);
        function_free(g);
        function_free(f);
        arena_free(&arena);
    }
}

static void expect_refusal(const char *scheduled, const uint32_t *sources, const char *cause)
{
    struct function *f = function_from_text(
                        "function f {\n@e\n%v = op\n%a = ddx %v\njmp @x\n@x\nret %v\n}"),
                    *g = function_from_text(scheduled);
    struct error error;
    assert_false(check_schedule(f, g, sources, &error));
    assert_contains(error.message, cause);
    function_free(g);
    function_free(f);
}

TEST(the_order_check_refuses_a_moved_lost_or_changed_instruction)
{
    expect_refusal("function f {\n@e\n%v = op\njmp @x\n@x\n%a = ddx %v\nret %v\n}",
                   (uint32_t[]){0, 2, 1, 3}, "(ddx) has left its block");
    expect_refusal("function f {\n@e\n%v = op\njmp @x\n@x\nret %v\n}", (uint32_t[]){0, 2, 3},
                   "(ddx) is there 0 times");
    expect_refusal("function f {\n@e\n%v = op\n%a = ddx %v\njmp @x\n@x\nret %a\n}",
                   (uint32_t[]){0, 1, 2, 3}, "(ret) does other work");
}

TEST(the_order_check_takes_a_load_of_the_right_element_only)
{
    struct function *f = function_from_text(
        "function f {\n@e\n%w:2 = load 0 access=readonly\n%a, %b = split %w\nret %b\n}");
    for (unsigned offset = 0; offset <= 8; offset += 2) {
        struct arena arena = {};
        struct function *g = function_from_text(arena_printf(
            &arena, "function f {\n@e\n%%b = load 0 access=readonly offset=%u\nret %%b\n}",
            offset));
        struct error error;
        assert_int_equal(check_schedule(f, g, (uint32_t[]){0, 2}, &error), offset == 4);
        function_free(g);
        arena_free(&arena);
    }
    function_free(f);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_function_that_fits_keeps_its_order),
        cmocka_unit_test(a_computation_sinks_past_a_crowded_block),
        cmocka_unit_test(a_sum_is_hoisted_above_a_crowded_block),
        cmocka_unit_test(addresses_are_computed_again_from_their_base_and_paid_for),
        cmocka_unit_test(a_value_is_loaded_again_only_while_its_memory_is_the_same),
        cmocka_unit_test(the_order_check_takes_a_load_of_the_right_element_only),
        cmocka_unit_test(a_matrix_multiply_is_tiled),
        cmocka_unit_test(searched_programs_compute_the_same_and_cost_less),
        cmocka_unit_test(the_order_check_refuses_what_could_be_told_apart),
        cmocka_unit_test(the_order_check_refuses_a_moved_lost_or_changed_instruction),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
