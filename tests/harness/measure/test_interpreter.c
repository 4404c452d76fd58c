#include "tests/support/allocated.h"

#include "corpus/generator.h"
#include "harness/measure/interpreter/profile.h"
#include "harness/measure/interpreter/run.h"
#include "ir/passes/schedule.h"

static struct inputs inputs_from(struct arena *arena, const char *text)
{
    struct inputs inputs;
    struct error error;
    assert_ok(inputs_read(arena, "a.ini", bytes_of(text), &inputs, &error), error);
    return inputs;
}

static struct function *function_with(struct arena *arena, const char *body)
{
    return function_from_text(arena_printf(arena, "function f {\n@entry\n%s\n}\n", body));
}

/* The values of a run's events, in hexadecimal. */
static void assert_writes(const char *body, const char *sidecar, const char *expected)
{
    struct arena arena = {};
    struct function *f = function_with(&arena, body);
    struct inputs inputs = inputs_from(&arena, sidecar);
    struct bytecode bytecode = bytecode_from_function(&arena, f);
    struct seeding seeding = seeding_new(&arena, &bytecode, &inputs);
    struct lane lane = lane_new(&arena, &bytecode, &seeding, 1);
    assert_true(lane_run(&lane, 1000, nullptr));
    struct buffer found = {.arena = &arena};
    for (uint32_t e = 0; e < lane.events.count; e++)
        buffer_printf(&found, "%s%llx", e ? " " : "",
                      (unsigned long long)lane.events.items[e].value);
    assert_string_equal(buffer_bytes(&found).data, expected);
    function_free(f);
    arena_free(&arena);
}

static const char *const COUNTING_LOOP = "%n = load 0 space=push\n%zero = const 0\njmp @head\n"
                                         "@head\n%i = phi @entry %zero, @body %next\n"
                                         "%more = ult %i, %n\nbr %more, @body, @exit\n"
                                         "@body\n%next = iadd %i, 1\njmp @head\n"
                                         "@exit\nstore 0, %i\nret";

TEST(phis_are_parallel)
{
    assert_writes(
        "%one = const 1\n%two = const 2\njmp @head\n"
        "@head\n%a = phi @entry %one, @again %b\n%b = phi @entry %two, @again %a\n"
        "%more = ieq %a, 1\nbr %more, @again, @exit\n@again\njmp @head\n@exit\nret %a, %b",
        "", "2 1");
}

TEST(memory_is_bytes_in_little_endian_order)
{
    assert_writes("%v = const 0xaabbccdd\nstore 3, %v\n%words:2 = load 0\n"
                  "%bytes:2 = load 2 bits=8\n%other = load 4 binding=1\nret %words, %bytes, %other",
                  "[binding 0.0]\n0 = u8 1 2 3 4 5 6 7 8\n[binding 0.1]\n0.. = i16 -2",
                  "aabbccdd dd030201 8aabbcc 3 dd fffefffe");
}

TEST(later_lines_hold_and_patterns_repeat)
{
    assert_writes("%v:6 = load 0 space=push\nret %v",
                  "[Push]\n0.. = u32 7, F32 1\n9 = u8 0x10\n16 = f16 1 -2",
                  "7 3f800000 1007 3f800000 c0003c00 3f800000");
}

TEST(invocation_ids_agree)
{
    assert_writes("%id:2 = load 0 space=input name=GlobalInvocationId\nret %id",
                  "[builtin workgroupid]\n0 = u32 5 6", "5 6");
}

TEST(private_and_discarded_writes_are_not_seen)
{
    assert_writes("%v = const 9\nstore 0, %v space=private\n%w = load 0 space=private\nret %w", "",
                  "9");
    struct arena arena = {};
    struct function *f = function_with(&arena, "%v = const 9\ndiscard\nstore 0, %v\nret");
    assert_false(profile_function(&arena, f, &(struct inputs){}, SEEDS_MEASURING, 100).wrote);
    function_free(f);
    arena_free(&arena);
}

TEST(a_profile_counts_blocks)
{
    struct arena arena = {};
    struct function *f = function_with(&arena, COUNTING_LOOP);
    block_id body = block_named(f, "body");
    struct inputs inputs = inputs_from(&arena, "[push]\n0 = u32 20");
    struct profile profile = profile_function(&arena, f, &inputs, SEEDS_MEASURING, 1000);
    assert_near(profile.block_counts[body], 20);
    assert_near(profile.block_counts[block_named(f, "head")], 21);
    assert_true(profile.supplied && profile.wrote && profile.reached == 1);
    /* The run has 3 + 21 x 3 + 20 x 2 + 2 instructions. */
    assert_non_null(profile_function(&arena, f, &inputs, SEEDS_MEASURING, 108).block_counts);
    assert_null(profile_function(&arena, f, &inputs, SEEDS_MEASURING, 107).block_counts);

    inputs = inputs_from(&arena, "[push]\n0 = u32 0");
    assert_near(profile_function(&arena, f, &inputs, SEEDS_MEASURING, 1000).reached, 0.8);

    inputs = inputs_from(&arena, "[trips]\n7 = 2.5");
    assert_true(inputs.hints.items[0].line == 7 && inputs.hints.items[0].trips == 2.5);
    profile = profile_function(&arena, f, &inputs, SEEDS_MEASURING, 1000);
    assert_true(!profile.supplied && profile.block_counts[body] >= 1 &&
                profile.block_counts[body] <= 8);

    inputs = inputs_from(&arena, "[push]\n0 = u32 0..200");
    assert_true(profile_function(&arena, f, &inputs, SEEDS_MEASURING, 9000).block_counts[body] !=
                profile_function(&arena, f, &inputs, SEEDS_TRAINING, 9000).block_counts[body]);
    function_free(f);
    arena_free(&arena);
}

TEST(seeded_words_have_the_type_of_their_uses)
{
    assert_writes("%n = load 0 space=push\nstore 0, %n space=private\n%m = load 0 space=private\n"
                  "%small = ule %m, 8\n%x = load 4 space=push\n%ordinary = flt 0.000001, %x\nret "
                  "%small, %ordinary",
                  "", "1 1");
}

static bool verifies(const char *original, const char *other)
{
    struct arena arena = {};
    struct function *f = function_with(&arena, original), *g = function_with(&arena, other);
    struct profile profile = profile_function(&arena, f, &(struct inputs){}, SEEDS_MEASURING, 100);
    bool same = verify_function(&profile, g, &(struct error){});
    function_free(f);
    function_free(g);
    arena_free(&arena);
    return same;
}

TEST(only_independent_accesses_may_be_reordered)
{
#define LOADS "%a = load 0 binding=1\n%b = load 4 binding=1\n"
    assert_true(
        verifies(LOADS "store 0, %a\nstore 4, %b\nret", LOADS "store 4, %b\nstore 0, %a\nret"));
    assert_false(
        verifies(LOADS "store 0, %a\nstore 0, %b\nret", LOADS "store 0, %b\nstore 0, %a\nret"));
    assert_false(verifies(LOADS "store 0, %a\n%c = load 0\nret %c",
                          LOADS "%c = load 0\nstore 0, %a\nret %c"));
    assert_false(verifies(LOADS "store 0, %a\nstore 4, %b\nret", LOADS "store 0, %a\nret"));
    assert_false(verifies(LOADS "ret %a, %b", LOADS "ret %b, %a"));
    assert_false(verifies("ret", "jmp @spin\n@spin\njmp @spin"));
}

TEST(wrong_sidecars_are_refused_with_their_line)
{
    static const char *const rows[][2] = {
        {"[psuh]\n0 = u32 1", "push"},
        {"[push 1]\n0 = u32 1", "expected [push]"},
        {"[binding 1]\n0 = u32 1", "SET.BINDING"},
        {"[builtin WorkgroupIdx]\n0 = u32 1", "WorkgroupId"},
        {"[push]\nwidth = u32 1", "byte offset"},
        {"[push]\n0 = 1", "a type must come"},
        {"[push]\n0 = u32", "then numbers"},
        {"[push]\n0 =", "then numbers"},
        {"[push]\n0 = u8 256", "'256'"},
        {"[push]\n0 = u32 -1", "'-1'"},
        {"[push]\n0 = i8 128", "'128'"},
        {"[push]\n0 = f16 70000", "'70000'"},
        {"[push]\n0 = f32 1,5", "'1,5'"},
        {"[push]\n0 = i32 1..-1", "is empty"},
        {"[trips]\n3 = many", "'many'"},
        {"\n0 = u32 1", "before any [section]"},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        struct arena arena = {};
        struct error error;
        assert_false(
            inputs_read(&arena, "a.ini", bytes_of(rows[r][0]), &(struct inputs){}, &error));
        assert_contains(error.message, "a.ini:2: ");
        assert_contains(error.message, rows[r][1]);
        arena_free(&arena);
    }
}

TEST(generated_programs_end_and_their_allocated_code_agrees)
{
    static const char *const targets[] = {"generic", "apple-agx", "mali-valhall",
                                          "intel-gen9-simd8"};
    static const char *const strategies[] = {"braun-hack", "linear-scan", "everywhere"};
    struct seeds seeds = test_seeds(48);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct shape shape = random_shape(seed, 40);
        struct function *f = generate_function(seed, &shape), *scheduled = schedule_for_pressure(f);
        struct allocated *code = allocated_new(scheduled, targets[seed % COUNT_OF(targets)]);
        allocate_by(code, strategies[seed % COUNT_OF(strategies)],
                    least_assignable_regs(code->function, nullptr) + (uint32_t)(seed % 5),
                    REMAT_CHEAP, WITH_AFFINITIES);
        struct profile profile = profile_function(&code->arena, f, &(struct inputs){},
                                                  SEEDS_MEASURING, DEFAULT_STEP_LIMIT);
        struct error error;
        assert_int_equal(profile.run_count, PROFILE_SEEDS);
        assert_ok(verify_function(&profile, scheduled, &error), error);
        assert_ok(verify_machine(&profile, &code->machine, &error), error);
        allocated_free(code);
        function_free(scheduled);
        function_free(f);
    }
}

TEST(each_broken_step_is_noticed)
{
    struct allocated *code =
        allocate_as("function f {\n@entry\n%a = op\nspill %a\n%b = op\nspill %b\n"
                    "%c, %d = op\nop %c, %d\nfill %a\nfill %b\nret %a, %b\n}\n",
                    "generic", 2);
    struct profile profile =
        profile_function(&code->arena, code->function, &(struct inputs){}, SEEDS_MEASURING, 100);
    struct error error;
    assert_ok(verify_machine(&profile, &code->machine, &error), error);
    assert_int_equal(code->machine.step_count, 4);
    for (uint32_t s = 0; s < code->machine.step_count; s++) {
        code->machine.steps[s].to ^= 1;
        assert_false(verify_machine(&profile, &code->machine, &error));
        assert_contains(error.message, "with seed 1, 'ret %a, %b' in @entry");
        code->machine.steps[s].to ^= 1;
    }
    allocated_free(code);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(phis_are_parallel),
        cmocka_unit_test(memory_is_bytes_in_little_endian_order),
        cmocka_unit_test(later_lines_hold_and_patterns_repeat),
        cmocka_unit_test(invocation_ids_agree),
        cmocka_unit_test(private_and_discarded_writes_are_not_seen),
        cmocka_unit_test(a_profile_counts_blocks),
        cmocka_unit_test(seeded_words_have_the_type_of_their_uses),
        cmocka_unit_test(only_independent_accesses_may_be_reordered),
        cmocka_unit_test(wrong_sidecars_are_refused_with_their_line),
        cmocka_unit_test(generated_programs_end_and_their_allocated_code_agrees),
        cmocka_unit_test(each_broken_step_is_noticed),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
