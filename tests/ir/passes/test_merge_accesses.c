#include "harness/measure/interpreter/run.h"
#include "ir/passes/merge_accesses.h"
#include "ir/sir.h"
#include "tests/support/testing.h"
#include "util/random.h"

/* Each access that is left, as its opcode's first letter, its offset and its words. */
static void assert_accesses(const char *body, const char *expected)
{
    struct arena arena = {};
    struct function *f = function_from_text(
        arena_printf(&arena, "function f {\n@entry\n%%p, %%q, %%x = op\n%sret\n}\n", body));
    struct function *merged = merge_accesses(f, 16);
    struct buffer text = {.arena = &arena};
    for (instruction_id i = 0; i < merged->instruction_count; i++) {
        uint32_t offset = merged->attributes[i].offset;
        if (merged->instructions[i].opcode == OP_LOAD)
            buffer_printf(&text, " l%u:%u", offset, words_written(merged, i));
        if (merged->instructions[i].opcode == OP_STORE)
            buffer_printf(&text, " s%u:%u", offset,
                          width_of(merged, operands_of(merged, i).items[1].id));
    }
    assert_string_equal(buffer_bytes(&text).data + 1, expected);
    function_free(f);
    function_free(merged);
    arena_free(&arena);
}

TEST(loads_meet_at_the_first_and_stores_at_the_last)
{
    assert_accesses("%a = load %p offset=4\n%b = load %q offset=40\n%c:2 = load %p offset=8\n"
                    "%d = load %p\n%e = load %p offset=16\n%f = load %p offset=4\n",
                    "l0:4 l40:1 l16:1");
    assert_accesses("store %p, %x offset=4\n%a = load %q access=readonly offset=40\nstore %p, %a\n",
                    "l40:1 s0:2");
}

TEST(narrow_elements_count_as_words_in_a_load_and_as_bytes_in_a_store)
{
    assert_accesses("%a:4 = load %p bits=16\n%b:4 = load %p bits=16 offset=8\n"
                    "store %q, %a bits=16\nstore %q, %b bits=16 offset=8\n"
                    "store %q, %x bits=16 offset=16\n",
                    "l0:4 l8:4 s0:8 s16:1");
}

TEST(what_may_touch_the_memory_keeps_accesses_apart)
{
    assert_accesses("%a = load %p\nstore %q, %x\n%b = load %p offset=4\n", "l0:1 s0:1 l4:1");
    assert_accesses("%a = load %p\nstore %q, %x space=shared\n%b = load %p offset=4\n",
                    "l0:2 s0:1");
    assert_accesses("store %p, %x\n%a = load %q\nstore %p, %x offset=4\n", "s0:1 l0:1 s4:1");
    assert_accesses("store %p, %x\nbarrier\nstore %p, %x offset=4\n", "s0:1 s4:1");
    assert_accesses("%a = load %p access=volatile\n%b = load %p access=volatile offset=4\n",
                    "l0:1 l4:1");
}

/* The addresses are near each other and near zero, so accesses overlap and wrap. */
static const char *draw_program(struct arena *arena, struct random *random)
{
    struct buffer text = {.arena = arena};
    buffer_puts(&text, "function f {\n@entry\n%p0 = const 0\n%p1 = const 8\n%w0 = const 77\n");
    uint32_t count = 4 + random_below(random, 20), bits = 16U << random_below(random, 2);
    struct buffer loaded = {.arena = arena};
    for (uint32_t i = 1; i <= count; i++) {
        uint32_t base = random_below(random, 8) == 0, width = 1 + random_below(random, 2);
        const char *memory = arena_printf(arena, "bits=%u offset=%u%s", bits,
                                          (random_below(random, 12) - 2) * bits / 8,
                                          random_below(random, 6) ? "" : " space=shared");
        if (random_below(random, 2)) {
            buffer_printf(&text, "%%v%u:%u = load %%p%u %s\n", i, width, base, memory);
            buffer_printf(&loaded, ", %%v%u", i);
            continue;
        }
        buffer_printf(&text, "%%w%u = const %u\n%%v%u:%u = collect %%w%u%s\n", i, i, i, width, i,
                      width == 2 ? ", %w0" : "");
        buffer_printf(&text, "store %%p%u, %%v%u %s\n", base, i, memory);
    }
    buffer_printf(&text, "ret %%p0%s\n}\n", buffer_bytes(&loaded).data);
    return text.data;
}

/* What it returns, and the memory that it leaves. */
static const char *outcome_of(struct arena *arena, const struct function *f)
{
    struct inputs inputs = {};
    char content[64];
    for (size_t i = 0; i < sizeof content; i++)
        content[i] = (char)(100 + i);
    const uint64_t memories[] = {memory_key(SPACE_STORAGE, 0, 0, ""),
                                 memory_key(SPACE_SHARED, 0, 0, "")};
    for (size_t m = 0; m < COUNT_OF(memories); m++)
        inputs_add_buffer(arena, &inputs, memories[m], (struct bytes){content, sizeof content});
    struct bytecode bytecode = bytecode_from_function(arena, f);
    struct seeding seeding = seeding_new(arena, &bytecode, &inputs);
    struct lane lane = lane_new(arena, &bytecode, &seeding, 1);
    assert_true(lane_run(&lane, 10000, nullptr));
    struct buffer text = {.arena = arena};
    for (uint32_t e = 0; e < lane.events.count; e++)
        if (f->instructions[lane.events.items[e].instruction].opcode == OP_RET)
            buffer_printf(&text, "%llx ", (unsigned long long)lane.events.items[e].value);
    for (size_t m = 0; m < COUNT_OF(memories); m++)
        for (uint32_t word = 0; word < sizeof content / 4; word++)
            buffer_printf(&text, "%x ",
                          lane_word(&lane, (struct word_address){memories[m], 0, word}));
    return text.data;
}

TEST(merging_changes_no_result)
{
    struct seeds seeds = test_seeds(3000);
    uint64_t changed = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct arena arena = {};
        const char *text = draw_program(&arena, &(struct random){seed});
        struct function *f = function_from_text(text), *merged = merge_accesses(f, 16);
        if (strcmp(outcome_of(&arena, f), outcome_of(&arena, merged)) != 0)
            fail_msg("seed %llu: %s", (unsigned long long)seed, text);
        changed += merged->value_count != f->value_count;
        function_free(f);
        function_free(merged);
        arena_free(&arena);
    }
    assert_true(changed >= (seeds.end - seeds.first) / 4);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(loads_meet_at_the_first_and_stores_at_the_last),
        cmocka_unit_test(narrow_elements_count_as_words_in_a_load_and_as_bytes_in_a_store),
        cmocka_unit_test(what_may_touch_the_memory_keeps_accesses_apart),
        cmocka_unit_test(merging_changes_no_result),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
