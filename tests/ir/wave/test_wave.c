/* Divergence, classes, frequencies and the linear graph. The expected values follow from
 * docs/two-files.md. */
#include "tests/support/allocated.h"

#include "ir/wave/wave.h"
#include "tests/support/divergent.h"

#define INPUTS "function f {\n@entry\n%lane = load 0 space=input\n%all = load 0 space=push\n"

struct split {
    struct arena arena;
    struct wave *wave;
    const struct function *whole, *vector, *scalar;
    struct error error;
};

static bool try_split(struct split *s, const char *text, const char *target_name)
{
    *s = (struct split){};
    struct target target = target_from(&s->arena, target_name);
    struct function *f = function_from_text(text);
    if (follow_wave(f, false, target.side_share, &s->error))
        s->wave = wave_new(&s->arena, f, &target, &s->error);
    function_free(f);
    if (!s->wave)
        return false;
    s->whole = s->wave->whole;
    s->vector = s->wave->files[REGISTER_VECTOR];
    s->scalar = s->wave->files[REGISTER_SCALAR];
    return true;
}

static void split(struct split *s, const char *text)
{
    assert_ok(try_split(s, text, "amd-gcn"), s->error);
}

static void split_free(struct split *s)
{
    wave_free(s->wave);
    arena_free(&s->arena);
}

/* `expected` has pairs of a value's name and v, s or m. */
static void assert_classes(struct split *s, const char *expected)
{
    string_array words = text_split(&s->arena, expected, " :");
    for (uint32_t n = 0; n < words.count; n += 2) {
        char class = "vvsm"[s->whole->values[value_named(s->whole, words.items[n])].register_class];
        if (class != words.items[n + 1][0])
            fail_msg("%%%s is %c, not %s", words.items[n], class, words.items[n + 1]);
    }
}

static bool diverges(const struct split *s, const char *block)
{
    return s->wave->route.divergent_branch[block_named(s->whole, block)];
}

static double frequency(const struct function *f, const char *block)
{
    return f->blocks[block_named(f, block)].frequency;
}

static bool is_live_into(struct split *s, const struct function *f, const char *value,
                         const char *block)
{
    const struct liveness *liveness = find_liveness(&s->arena, f);
    return live_index(&liveness->live_in, block_named(f, block), value_named(f, value)) != NONE;
}

static uint32_t peak(struct split *s, const struct function *f)
{
    return find_pressure(&s->arena, f, find_liveness(&s->arena, f))->peak;
}

static const char arithmetic[] =
    INPUTS "%group = load 0 space=input name=WorkgroupId access=uniform\n"
           "%sum = iadd %all, %group\n%mixed = iadd %sum, %lane\n"
           "%float = fmul %all, %all\n%bits = and %float, 255\n"
           "%less = flt %float, 1.0\n%some = ult %lane, %all\n"
           "%both = and %less, %some bits=1\n"
           "%loaded = load %bits binding=1\n%own = load %lane binding=1\n"
           "%local = load 0 space=private\n"
           "%total = reduce %lane operation=iadd\n"
           "%old = atomic 0, %all operation=iadd\n%any = op %all\nret\n}\n";

TEST(a_uniform_value_is_scalar_where_the_scalar_unit_can_make_it)
{
    struct split s;
    split(&s, arithmetic);
    assert_classes(&s, "lane:v all:s group:s sum:s mixed:v float:v bits:v less:s some:m both:m "
                       "loaded:s own:v local:v total:s old:v any:v");
    assert_int_equal(width_of(s.scalar, value_named(s.scalar, "some")), 2);
    split_free(&s);

    assert_true(
        try_split(&s, arithmetic, "[target]\nbase = amd-rdna2\n[scalar]\nscalar_floats = yes\n"));
    assert_classes(&s, "float:s bits:s mixed:v");
    assert_int_equal(width_of(s.scalar, value_named(s.scalar, "some")), 1);
    split_free(&s);
}

#define DIAMOND(condition, edge)                                                \
    INPUTS "%own = iadd %lane, 1\n%kept = iadd %all, 1\n"                       \
           "%test = ult " condition ", 4\nbr %test, @then, @else " edge "\n"    \
           "@then\n%a = imul %all, 3\njmp @join\n"                              \
           "@else\n%b = imul %kept, 5\nstore 0, %own space=shared\njmp @join\n" \
           "@join\n%c = phi @then %a, @else %b\nret %c\n}\n"

TEST(a_uniform_branch_has_one_graph_and_scalar_phis)
{
    struct split s;
    split(&s, DIAMOND("%all", ""));
    assert_false(diverges(&s, "entry"));
    assert_classes(&s, "test:s a:s b:s c:s");
    assert_int_equal(s.scalar->block_count, 4);
    assert_false(is_live_into(&s, s.scalar, "kept", "then"));
    assert_near(frequency(s.vector, "then"), 0.5);
    assert_near(frequency(s.scalar, "else"), 0.5);
    split_free(&s);
}

TEST(a_wave_goes_through_both_sides_of_a_divergent_branch)
{
    struct split s;
    split(&s, DIAMOND("%lane", ""));
    assert_true(diverges(&s, "entry"));
    assert_classes(&s, "test:m a:s b:s c:v");
    assert_true(is_live_into(&s, s.scalar, "kept", "then"));
    assert_false(is_live_into(&s, s.vector, "own", "then"));
    const char *blocks[] = {"then", "else", "join"};
    for (size_t n = 0; n < COUNT_OF(blocks); n++) {
        assert_near(frequency(s.vector, blocks[n]), 1);
        assert_near(frequency(s.scalar, blocks[n]), 1);
    }
    /* The scalar operand of the vector phi is copied where the block's logical part ends. */
    instruction_id last = s.whole->blocks[block_named(s.whole, "then")].terminator - 1;
    assert_int_equal(s.whole->instructions[last].opcode, OP_COPY);
    assert_int_equal(uses_of(s.whole, last).items[0], value_named(s.whole, "a"));
    assert_false(is_live_into(&s, s.scalar, "a", "else"));
    /* The mask of the lanes that have come to the join is a linear phi: none, if @then was skipped.
     */
    instruction_id phi = s.scalar->blocks[block_named(s.scalar, "else.guard")].first;
    assert_true(is_phi(s.scalar, phi));
    assert_int_equal(width_of(s.scalar, phi_result(s.scalar, phi)), 2);
    split_free(&s);
}

TEST(a_stated_linear_edge_makes_a_branch_divergent_and_orders_its_sides)
{
    struct split s;
    split(&s, DIAMOND("%all", "linear=@else"));
    assert_true(diverges(&s, "entry"));
    assert_true(block_named(s.scalar, "else") < block_named(s.scalar, "then"));
    assert_false(is_live_into(&s, s.scalar, "kept", "then"));
    assert_true(is_live_into(&s, s.scalar, "all", "else"));
    split_free(&s);
}

#define LOOP(bound)                                                                  \
    INPUTS "%zero = const 0\njmp @head\n@head\n%i = phi @entry %zero, @body %next\n" \
           "%more = ult %i, " bound "\nbr %more, @body, @exit\n"                     \
           "@body\n%next = iadd %i, 1\njmp @head\n"                                  \
           "@exit\n%after = imul %i, 3\n%same = imul %all, 3\n%test = ieq %i, 2\n"   \
           "br %test, @two, @other\n@two\nret %after\n@other\nret %same\n}\n"

TEST(a_value_turns_divergent_by_leaving_a_loop_at_different_trips)
{
    struct split s;
    split(&s, LOOP("%lane"));
    assert_classes(&s, "i:s next:s more:m after:v same:s test:m");
    assert_true(diverges(&s, "exit"));
    assert_near(frequency(s.vector, "head"), 11);
    assert_near(frequency(s.vector, "body"), 10);
    assert_near(frequency(s.vector, "exit"), 1);
    split_free(&s);

    split(&s, LOOP("%all"));
    assert_classes(&s, "i:s next:s more:s after:s same:s test:s");
    assert_false(diverges(&s, "exit"));
    split_free(&s);
}

TEST(a_uniform_break_under_a_divergent_branch_makes_the_loop_divergent)
{
    struct split s;
    split(&s, INPUTS "%zero = const 0\njmp @head\n@head\n%i = phi @entry %zero, @latch %next\n"
                     "%some = ult %lane, %i\nbr %some, @ask, @latch\n"
                     "@ask\n%done = ult %all, %i\nbr %done, @exit, @latch\n"
                     "@latch\n%next = iadd %i, 1\njmp @head\n@exit\n%after = imul %i, 3\nret\n}\n");
    assert_false(diverges(&s, "ask"));
    assert_classes(&s, "i:s done:s after:v");
    split_free(&s);
}

TEST(lanes_go_on_together_after_a_divergent_loop)
{
    struct split s;
    split(&s, INPUTS "%zero = const 0\njmp @outer\n@outer\n%i = phi @entry %zero, @latch %next\n"
                     "%more = ult %i, %all\nbr %more, @body, @exit\n@body\njmp @inner\n"
                     "@inner\n%j = phi @body %zero, @step %k\n%some = ult %j, %lane\n"
                     "br %some, @step, @latch\n@step\n%k = iadd %j, 1\njmp @inner\n"
                     "@latch\n%next = iadd %i, 1\njmp @outer\n@exit\nret\n}\n");
    assert_true(diverges(&s, "inner"));
    assert_false(diverges(&s, "outer"));
    assert_classes(&s, "i:s next:s");
    split_free(&s);
}

TEST(a_uniform_branch_inside_a_divergent_one_stays_uniform)
{
    struct split s;
    split(&s, INPUTS "%some = ult %lane, 4\nbr %some, @outer, @end\n"
                     "@outer\nbr %all, @left, @right\n@left\n%a = const 5\njmp @inner\n"
                     "@right\n%b = const 6\njmp @inner\n"
                     "@inner\n%c = phi @left %a, @right %b\njmp @end\n"
                     "@end\n%d = phi @entry %all, @inner %c\nret %d\n}\n");
    assert_classes(&s, "c:s d:v");
    assert_near(frequency(s.vector, "outer"), 1);
    assert_near(frequency(s.vector, "left"), 0.5);
    assert_near(frequency(s.vector, "inner"), 1);
    assert_near(frequency(s.vector, "end"), 1);
    split_free(&s);
}

TEST(descriptors_take_scalar_registers)
{
    struct split s;
    /* The buffer's 4 words are live across the image's 8 and the sampler's 4. */
    split(&s,
          "function f {\n@entry\n%lane = load 0 space=input\n%a = load %lane binding=1\n"
          "%texel:4 = sample %a space=image binding=2\nstore %lane, %texel binding=1\nret\n}\n");
    assert_int_equal(peak(&s, s.scalar), 16);
    assert_int_equal(s.scalar->value_count, 3);
    split_free(&s);
}

TEST(what_reads_a_scalar_is_never_a_vector_remat)
{
    struct split s;
    split(&s, INPUTS "%float = fmul %all, 2.0\n%one = const 1\nstore 0, %one\nret %float\n}\n");
    assert_false(can_remat(s.vector, value_named(s.vector, "float"), REMAT_CHEAP));
    assert_true(can_remat(s.vector, value_named(s.vector, "one"), REMAT_CONST));
    assert_true(can_remat(s.scalar, value_named(s.scalar, "all"), REMAT_CHEAP));
    split_free(&s);
}

static const char *chain(struct arena *arena, uint32_t exits, const char *last)
{
    struct buffer text = {.arena = arena};
    buffer_puts(&text, INPUTS "jmp @c0\n");
    for (uint32_t n = 0; n < exits; n++)
        buffer_printf(&text, "@c%u\n%%t%u = ieq %%lane, %u\nbr %%t%u, @end, @c%u\n", n, n, n, n,
                      n + 1);
    buffer_printf(&text, "@c%u\njmp %s\n@end\nret\n}\n", exits, last);
    return text.data;
}

TEST(many_breaks_or_early_exits_share_one_mask)
{
    struct arena arena = {};
    const char *lasts[] = {"@c0", "@end"};
    for (size_t n = 0; n < COUNT_OF(lasts); n++) {
        struct split s;
        split(&s, chain(&arena, 50, lasts[n]));
        /* Of two words each: the lanes that have left, the condition and its first side. */
        assert_int_equal(peak(&s, s.scalar), 6);
        split_free(&s);
    }
    arena_free(&arena);
}

static void assert_refused(const char *text, const char *message)
{
    struct split s;
    assert_false(try_split(&s, text, "amd-gcn"));
    assert_contains(s.error.message, message);
    split_free(&s);
}

TEST(what_cannot_hold_is_refused)
{
    assert_refused(INPUTS "%a = iadd %lane, 1 class=scalar\nret\n}\n",
                   "%a has class=scalar, but its lanes may differ");
    assert_refused(INPUTS "%a = iadd %all, 1 class=mask\nret\n}\n", "no boolean");
    assert_refused(INPUTS "%a = op fixed=1 class=scalar\nret\n}\n", "fixed register");
    assert_refused(INPUTS "%a = op linear=@entry\nret\n}\n", "last instruction");
    assert_refused(DIAMOND("%lane", "linear=@nowhere"), "no such block");
    assert_refused(DIAMOND("%lane", "linear=@join"), "a wave goes from there to @then");

    struct arena arena = {};
    struct buffer text = {.arena = &arena};
    buffer_puts(&text, INPUTS "switch %lane, @end");
    for (uint32_t n = 0; n < 2 * MAX_WAITING; n++)
        buffer_printf(&text, ", %u, @end", n);
    buffer_puts(&text, "\n@end\nret\n}\n");
    assert_refused(text.data, "limit of 1024");
    arena_free(&arena);
}

TEST(stated_classes_are_kept)
{
    struct split s;
    split(&s, INPUTS "%a, %b, %c = op %lane class=scalar/mask/vector\n%d = iadd %a, 1\n"
                     "%e = iadd %all, 1 class=vector\n%f = fmul %all, %a class=scalar\nret\n}\n");
    assert_classes(&s, "a:s b:m c:v d:s e:v f:s");
    split_free(&s);
}

static const char *printed(struct arena *arena, const struct function *f)
{
    struct buffer text = {.arena = arena};
    sir_print(&text, f, nullptr, SIR_ALL_FREQUENCIES);
    return text.data;
}

TEST(the_printed_function_states_the_same_two_problems)
{
    struct seeds seeds = test_seeds(200);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct split first, again;
        split(&first, divergent_program(&arena, seed).data);
        split(&again, printed(&arena, first.whole));
        assert_string_equal(printed(&arena, first.vector), printed(&arena, again.vector));
        assert_string_equal(printed(&arena, first.scalar), printed(&arena, again.scalar));
        split_free(&first);
        split_free(&again);
        arena_free(&arena);
    }
}

/* An irreducible loop has no one count of entries to multiply its trips by. */
TEST(a_wave_runs_each_block_at_least_as_often_as_a_lane)
{
    struct seeds seeds = test_seeds(200);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        struct split s;
        const char *text = divergent_program(&arena, seed).data;
        struct function *f = function_from_text(text);
        split(&s, text);
        for (block_id block = 0; block < f->block_count && !s.wave->route.loops->irreducible;
             block++)
            if (s.vector->blocks[block].frequency < f->blocks[block].frequency * (1 - 1e-9))
                fail_msg("program %d, @%s: %g for a wave and %g for a lane", (int)seed,
                         block_name(f, block), s.vector->blocks[block].frequency,
                         f->blocks[block].frequency);
        function_free(f);
        split_free(&s);
        arena_free(&arena);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_uniform_value_is_scalar_where_the_scalar_unit_can_make_it),
        cmocka_unit_test(a_uniform_branch_has_one_graph_and_scalar_phis),
        cmocka_unit_test(a_wave_goes_through_both_sides_of_a_divergent_branch),
        cmocka_unit_test(a_stated_linear_edge_makes_a_branch_divergent_and_orders_its_sides),
        cmocka_unit_test(a_value_turns_divergent_by_leaving_a_loop_at_different_trips),
        cmocka_unit_test(a_uniform_break_under_a_divergent_branch_makes_the_loop_divergent),
        cmocka_unit_test(lanes_go_on_together_after_a_divergent_loop),
        cmocka_unit_test(a_uniform_branch_inside_a_divergent_one_stays_uniform),
        cmocka_unit_test(descriptors_take_scalar_registers),
        cmocka_unit_test(what_reads_a_scalar_is_never_a_vector_remat),
        cmocka_unit_test(many_breaks_or_early_exits_share_one_mask),
        cmocka_unit_test(what_cannot_hold_is_refused),
        cmocka_unit_test(stated_classes_are_kept),
        cmocka_unit_test(the_printed_function_states_the_same_two_problems),
        cmocka_unit_test(a_wave_runs_each_block_at_least_as_often_as_a_lane),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
