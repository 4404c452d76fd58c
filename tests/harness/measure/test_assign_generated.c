/* Every strategy's plans for generated programs are assigned and pass the second checker. */
#include "tests/support/allocated.h"

#include "corpus/generator.h"
#include "ir/draft.h"
#include "util/random.h"

/* Gives some opaque instructions early clobbers and fixed registers, and frees the original. */
static struct function *with_constraints(struct function *f, struct random *random)
{
    struct draft *draft = draft_from(f);
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        if (f->instructions[i].opcode != OP_OPAQUE)
            continue;
        struct attributes *attributes = &draft->instructions.items[i].attributes;
        attributes->early = random_percent(random, 20);
        bool reads_wide = words_read(f, i) > uses_of(f, i).count;
        if (random_percent(random, 20) && !(reads_wide && result_count(f, i)))
            attributes->fixed = 1 + random_below(random, 5);
    }
    struct function *constrained = draft_finish_pass(draft, nullptr);
    function_free(f);
    return constrained;
}

static void assign_every_plan(const struct function *f, const char *target, struct random *random)
{
    struct allocated *code = allocated_new(f, target);
    strategy_table table = builtin_strategies(&code->arena);
    uint32_t least = least_assignable_regs(code->function, nullptr);
    uint32_t peak = MAX(least, get_pressure(code->analyses)->peak);
    assert_true(table.count >= 4);
    for (uint32_t s = 0; s <= table.count; s++) {
        const char *name = s < table.count ? table.items[s]->name : "everywhere:pick=all";
        if (strcmp(name, "optimal") == 0 && f->instruction_count > 25)
            continue;
        uint32_t budgets[] = {least, least + random_below(random, peak - least + 1), peak};
        for (uint32_t n = 0; n < (s ? 2 : COUNT_OF(budgets)); n++) {
            allocate_by(code, name, budgets[n], (enum remat_level)random_below(random, REMAT_NEVER),
                        random_percent(random, 80) ? WITH_AFFINITIES : WITHOUT_AFFINITIES);
            assert_in_range(code->machine.regs_used, code->residency.peak, budgets[n]);
        }
    }
    allocated_free(code);
}

TEST(every_plan_is_assigned_on_every_target)
{
    struct arena arena = {};
    string_array targets = builtin_target_names(&arena);
    array_push(&arena, &targets,
               "[registers]\naligned = yes\noutput_register = 1\nearly_clobber = integer float\n");
    struct seeds seeds = test_seeds(64);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct random random = {seed};
        struct shape shape = random_shape(seed, 16);
        struct function *f = generate_function(seed, &shape);
        if (random_percent(&random, 50))
            f = with_constraints(f, &random);
        assign_every_plan(f, targets.items[seed % targets.count], &random);
        function_free(f);
    }
    arena_free(&arena);
}

TEST(wide_values_fit_at_full_pressure)
{
    struct seeds seeds = test_seeds(150);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct random random = {seed};
        struct shape shape = {12, 120, 40, 8, 3 + random_below(&random, 10), 2, 3, seed % 3 == 0};
        struct function *f = with_constraints(generate_function(seed, &shape), &random);
        struct allocated *code = allocated_new(f, seed % 2 ? "generic" : "apple-agx");
        uint32_t regs = least_assignable_regs(code->function, nullptr) + random_below(&random, 16);
        allocate_by(code, "braun-hack", regs, REMAT_NONE, WITH_AFFINITIES);
        allocated_free(code);
        function_free(f);
    }
}

TEST(affinities_remove_nine_tenths_of_the_phi_moves_under_pressure)
{
    double moves[2] = {0, 0};
    for (uint64_t seed = 1; seed <= 60; seed++) {
        struct shape shape = random_shape(seed, 40);
        shape.max_width = 1;
        struct function *f = generate_function(seed, &shape);
        struct allocated *code = allocated_new(f, "generic");
        for (enum affinities mode = WITH_AFFINITIES; mode <= WITHOUT_AFFINITIES; mode++) {
            allocate_by(code, "braun-hack", MAX(least_regs(f, nullptr), 12), REMAT_CONST, mode);
            moves[mode] += machine_count(&code->machine).weighted_phi_moves;
        }
        allocated_free(code);
        function_free(f);
    }
    assert_true(moves[WITH_AFFINITIES] < moves[WITHOUT_AFFINITIES] / 10);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_plan_is_assigned_on_every_target),
        cmocka_unit_test(wide_values_fit_at_full_pressure),
        cmocka_unit_test(affinities_remove_nine_tenths_of_the_phi_moves_under_pressure),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
