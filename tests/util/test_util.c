#include "tests/support/testing.h"

#include "util/heap.h"
#include "util/ini.h"
#include "util/process.h"
#include "util/random.h"

TEST(the_heap_and_the_sort_agree_on_the_order)
{
    struct arena arena = {};
    struct random random = {1};
    for (uint32_t count = 0; count < 200; count += 7) {
        key_heap heap = {};
        uint64_t *keys = arena_raw(&arena, uint64_t, count);
        for (uint32_t at = 0; at < count; at++) {
            keys[at] = random_below(&random, 50);
            heap_push(&arena, &heap, keys[at]);
        }
        sort_keys(keys, count);
        for (uint32_t at = 0; at < count; at++) {
            assert_int_equal(heap_pop(&heap), keys[at]);
            assert_true(!at || keys[at - 1] <= keys[at]);
        }
    }
    arena_free(&arena);
}

TEST(a_quoted_word_reaches_a_program_unchanged)
{
    struct arena arena = {};
    const char *word = "it's `a` $(b) \"c\" \\ *";
    struct buffer command = {.arena = &arena};
    buffer_puts(&command, "cat; printf %s ");
    buffer_shell_word(&command, word);
    buffer_puts(&command, " >&2; exit 3");
    struct process process = {.argv = (const char *[]){"sh", "-c", command.data, nullptr},
                              .input = bytes_of("in")};
    struct error error;
    assert_ok(process_run(&arena, &process, &error), error);
    assert_string_equal(process.output.data, "in");
    assert_string_equal(process.errors.data, word);
    assert_int_equal(process.status, 3);
    arena_free(&arena);
}

TEST(a_program_that_hangs_or_is_missing_is_reported)
{
    struct arena arena = {};
    struct error error;
    struct process process = {.argv = (const char *[]){"sleep", "600", nullptr}, .seconds = 0.05};
    assert_ok(process_run(&arena, &process, &error), error);
    assert_true(process.timed_out);
    process.argv = (const char *[]){"no-such-program", nullptr};
    assert_false(process_run(&arena, &process, &error));
    assert_contains(error.message, "no-such-program: it is not installed");
    arena_free(&arena);
}

TEST(ini_entries_know_their_lines)
{
    struct arena arena = {};
    ini_entries entries;
    struct error error;
    assert_ok(ini_read(&arena, "f",
                       bytes_of("\xef\xbb\xbf; note\r\n[ s ]\r\na = 1 # note\r\n\r\n  b: 2"),
                       &entries, &error),
              error);
    assert_int_equal(entries.count, 2);
    assert_string_equal(entries.items[0].value, "1");
    assert_string_equal(entries.items[1].section, "s");
    assert_string_equal(entries.items[1].key, "b");
    assert_int_equal(entries.items[1].line, 5);
    assert_false(ini_read(&arena, "f", bytes_of("a = 1\nb\n"), &entries, &error));
    assert_contains(error.message, "f:2: expected");
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_heap_and_the_sort_agree_on_the_order),
        cmocka_unit_test(a_quoted_word_reaches_a_program_unchanged),
        cmocka_unit_test(a_program_that_hangs_or_is_missing_is_reported),
        cmocka_unit_test(ini_entries_know_their_lines),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
