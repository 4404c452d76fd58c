/* Lists and ranges in the values of settings. */
#include "harness/cell/catalogue.h"
#include "harness/sweep/settings.h"

#include <math.h>
#include <string.h>

static bool check_count(double count, struct error *error)
{
    return count <= MAX_CONFIGURATIONS ||
           fail(error, "that makes over %d configurations", MAX_CONFIGURATIONS);
}

static bool parse_bound(struct arena *arena, const char *text, size_t length, double *number)
{
    string_array words = text_split(arena, arena_substring(arena, text, length), "%");
    return words.count == 1 && parse_real(words.items[0], number);
}

/* FIRST..LAST or FIRST..LAST:STEP; any other text stands for itself. */
static bool expand_range(struct arena *arena, const char *text, string_array *values,
                         struct error *error)
{
    const char *dots = strstr(text, "..");
    double first = 0, last = 0, step = 1;
    if (!dots || !parse_bound(arena, text, (size_t)(dots - text), &first)) {
        array_push(arena, values, text);
        return true;
    }
    const char *rest = dots + 2, *colon = strchr(rest, ':');
    if (!parse_bound(arena, rest, strcspn(rest, ":"), &last) ||
        (colon && !parse_bound(arena, colon + 1, strlen(colon + 1), &step)) || step <= 0 ||
        last < first)
        return fail(error, "expected a rising range such as 16..64 or 16..64:8, not '%s'", text);
    /* The slack keeps the last value of a range such as 0.1..0.3:0.1. */
    double count = floor((last - first) / step + 1e-9) + 1;
    if (!check_count(values->count + count, error))
        return false;
    for (uint32_t i = 0; i < (uint32_t)count; i++)
        array_push(arena, values,
                   arena_printf(arena, "%.12g%s", first + i * step, strchr(text, '%') ? "%" : ""));
    return true;
}

static bool expand_list(struct arena *arena, const char *text, const char *separators,
                        string_array *values, struct error *error)
{
    string_array pieces = text_split(arena, text, separators);
    for (uint32_t i = 0; i < pieces.count; i++)
        if (!expand_range(arena, pieces.items[i], values, error))
            return false;
    return pieces.count || fail(error, "a value is missing");
}

bool expand_values(struct arena *arena, const char *text, string_array *values, struct error *error)
{
    return expand_list(arena, text, ",", values, error);
}

/* Replaces each of `heads` by one for each value of the option in `piece`, which ends in =VALUES.
 */
static bool multiply(struct arena *arena, string_array *heads, const char *piece,
                     struct error *error)
{
    const char *equals = strchr(piece, '=');
    string_array values = {}, product = {};
    if (!expand_list(arena, equals + 1, "|", &values, error) ||
        !check_count((double)heads->count * values.count, error))
        return false;
    for (uint32_t head = 0; head < heads->count; head++)
        for (uint32_t value = 0; value < values.count; value++)
            array_push(arena, &product,
                       arena_printf(arena, "%s%s%.*s=%s", heads->items[head],
                                    *heads->items[head] ? "," : "", (int)(equals - piece), piece,
                                    values.items[value]));
    *heads = product;
    return true;
}

static bool is_option(const char *piece)
{
    return piece[strcspn(piece, ":=")] == '=';
}

bool expand_strategies(struct arena *arena, const char *text, string_array *strategies,
                       struct error *error)
{
    if (is_command_strategy(text)) {
        array_push(arena, strategies, text);
        return true;
    }
    string_array pieces = text_split(arena, text, ",");
    for (uint32_t at = 0; at < pieces.count;) {
        if (is_command_strategy(pieces.items[at]))
            return fail(error, "exec:COMMAND cannot stand in a list; give it on its own");
        string_array variants = {};
        bool has_options = strchr(pieces.items[at], '=');
        array_push(arena, &variants, has_options ? "" : pieces.items[at]);
        do {
            if (has_options && !multiply(arena, &variants, pieces.items[at], error))
                return false;
            at++;
        } while (at < pieces.count && has_options && is_option(pieces.items[at]));
        for (uint32_t i = 0; i < variants.count; i++)
            array_push(arena, strategies, variants.items[i]);
        if (!check_count(strategies->count, error))
            return false;
    }
    return pieces.count || fail(error, "a strategy is missing");
}
