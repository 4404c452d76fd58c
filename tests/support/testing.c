#include "tests/support/testing.h"

#include "ir/analysis/frequency.h"
#include "ir/sir.h"
#include "util/file.h"

#include <math.h>

void assert_near_at(double a, double b, const char *file, int line)
{
    if (!(fabs(a - b) <= 1e-9 * fmax(1, fmax(fabs(a), fabs(b)))))
        fail_msg("%s:%d: %.17g is not %.17g", file, line, a, b);
}

static struct function *read_valid(const char *path, struct bytes text)
{
    struct error error;
    struct function *f = sir_read(path, text, &error);
    assert_ok(f, error);
    estimate_frequencies(f, &GENERIC_FREQUENCY_MODEL);
    return f;
}

struct function *function_from_text(const char *text)
{
    return read_valid("test.sir", bytes_of(text));
}

struct function *function_from_file(const char *path)
{
    struct arena arena = {};
    struct bytes text;
    struct error error;
    assert_ok(file_read(&arena, path, MAX_FILE_BYTES, &text, &error), error);
    struct function *f = read_valid(path, text);
    arena_free(&arena);
    return f;
}

value_id value_named(const struct function *f, const char *name)
{
    for (value_id value = 0; value < f->value_count; value++)
        if (strcmp(value_name(f, value), name) == 0)
            return value;
    fail_msg("no value %%%s", name);
}

block_id block_named(const struct function *f, const char *name)
{
    for_each_block (block, f)
        if (strcmp(block_name(f, block), name) == 0)
            return block;
    fail_msg("no block @%s", name);
}

static uint64_t from_environment(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    if (text && !parse_unsigned(text, 0, UINT64_MAX, &otherwise))
        fail_msg("%s must be a number", name);
    return otherwise;
}

struct seeds test_seeds(uint64_t count)
{
    uint64_t first = from_environment("FIRST_SEED", 1);
    return (struct seeds){first, first + from_environment("SEEDS", count)};
}
