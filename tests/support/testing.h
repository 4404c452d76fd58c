/* cmocka with what it needs first, and helpers for tests of functions. Tests run from the root. */
#ifndef TESTS_SUPPORT_TESTING_H
#define TESTS_SUPPORT_TESTING_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* cmocka's `fail` gives way to that of util/error.h. Its failures jump out of the test, which the
 * static analyser is told by the abort. */
#undef fail
#undef fail_msg
#define fail_msg(...) \
    (print_error(__VA_ARGS__), print_error("\n"), _fail(__FILE__, __LINE__), abort())

#include "ir/function.h"
#include "util/error.h"
#include "util/text.h"

#include <stdlib.h>
#include <string.h>

#define TEST(name) static void name(void **)

/* Fails the test with the error's message unless `condition` holds. */
#define assert_ok(condition, error) ((condition) ? (void)0 : fail_msg("%s", (error).message))
#define assert_contains(text, part) \
    (strstr(text, part) ? (void)0 : fail_msg("'%s' lacks '%s'", text, part))
#define assert_near(a, b) assert_near_at(a, b, __FILE__, __LINE__)
void assert_near_at(double a, double b, const char *file, int line);

static inline struct bytes bytes_of(const char *text)
{
    return (struct bytes){text, strlen(text)};
}

/* `.sir` that must be valid, with its frequencies estimated; for function_free. */
NEVER_NULL struct function *function_from_text(const char *text);
NEVER_NULL struct function *function_from_file(const char *path);
value_id value_named(const struct function *f, const char *name);
block_id block_named(const struct function *f, const char *name);

/* The seeds of a property test: `count` of them from 1, unless the environment has FIRST_SEED or
 * SEEDS. */
struct seeds {
    uint64_t first, end;
};
struct seeds test_seeds(uint64_t count);

#endif
