#include "util/text.h"

#include "util/error.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static char *make_room(struct buffer *buffer, size_t size)
{
    if (buffer->size + size >= buffer->capacity) {
        buffer->capacity = MAX(buffer->size + size + 256, buffer->capacity * 2);
        char *grown = arena_alloc(buffer->arena, buffer->capacity);
        buffer->data = buffer->size ? memcpy(grown, buffer->data, buffer->size) : grown;
    }
    return buffer->data + buffer->size;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    char *end = make_room(buffer, size);
    if (size)
        memcpy(end, data, size);
    end[size] = '\0';
    buffer->size += size;
}

void buffer_puts(struct buffer *buffer, const char *text)
{
    buffer_append(buffer, text, strlen(text));
}

void buffer_printf(struct buffer *buffer, const char *format, ...)
{
    for (size_t size = 0;;) {
        char *end = make_room(buffer, size);
        size_t room = buffer->capacity - buffer->size;
        va_list arguments;
        va_start(arguments, format);
        size = (size_t)vsnprintf(end, room, format, arguments);
        va_end(arguments);
        if (size < room) {
            buffer->size += size;
            return;
        }
    }
}

void buffer_real(struct buffer *buffer, double number)
{
    char text[32];
    for (int digits = 15; digits <= 17; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (strtod(text, nullptr) == number)
            break;
    }
    buffer_puts(buffer, text);
}

void buffer_shell_word(struct buffer *buffer, const char *word)
{
    bool plain = *word != '\0';
    for (const char *c = word; *c; c++)
        plain = plain && (isalnum((unsigned char)*c) || strchr("_-+=:,./@", *c));
    if (plain) {
        buffer_puts(buffer, word);
        return;
    }
    buffer_puts(buffer, "'");
    for (const char *c = word; *c; c++) {
        if (*c == '\'')
            buffer_puts(buffer, "'\\''");
        else
            buffer_append(buffer, c, 1);
    }
    buffer_puts(buffer, "'");
}

struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){buffer->data ? buffer->data : "", buffer->size};
}

string_array text_split(struct arena *arena, const char *text, const char *separators)
{
    string_array pieces = {};
    while (*text) {
        const char *start = text, *end = text + strcspn(text, separators);
        text = *end ? end + 1 : end;
        while (start < end && isspace((unsigned char)*start))
            start++;
        while (start < end && isspace((unsigned char)end[-1]))
            end--;
        if (start < end)
            array_push(arena, &pieces, arena_substring(arena, start, (size_t)(end - start)));
    }
    return pieces;
}

bool text_ends_with(const char *text, const char *ending)
{
    size_t length = strlen(text), tail = strlen(ending);
    return length >= tail && strcasecmp(text + length - tail, ending) == 0;
}

static int compare_strings(const void *left, const void *right)
{
    return strcmp(*(const char *const *)left, *(const char *const *)right);
}

void sort_strings(string_array list)
{
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_strings);
}

bool parse_unsigned(const char *text, uint64_t least, uint64_t most, uint64_t *number)
{
    char *end;
    errno = 0;
    *number = strtoull(text, &end, 10);
    return isdigit((unsigned char)*text) && !*end && !errno && *number >= least && *number <= most;
}

bool parse_real(const char *text, double *number)
{
    char *end;
    *number = strtod(text, &end);
    return end != text && !*end && isfinite(*number) && !strpbrk(text, "xX");
}

const char *name_at(struct names names, size_t row)
{
    return *(const char *const *)((const char *)names.first + row * names.stride);
}

/* Levenshtein's distance over the first 63 letters. */
static size_t edit_distance(const char *a, const char *b)
{
    size_t row[64], length = strnlen(b, 63);
    for (size_t j = 0; j <= length; j++)
        row[j] = j;
    for (size_t i = 0; i < 63 && a[i]; i++) {
        size_t diagonal = row[0]++;
        for (size_t j = 1; j <= length; j++) {
            size_t change = diagonal + (strncasecmp(a + i, b + j - 1, 1) != 0);
            diagonal = row[j];
            row[j] = MIN(change, MIN(row[j], row[j - 1]) + 1);
        }
    }
    return row[length];
}

uint32_t names_find(struct names names, const char *kind, const char *name, struct error *error)
{
    for (size_t row = 0; row < names.count; row++)
        if (strcasecmp(name_at(names, row), name) == 0)
            return (uint32_t)row;
    if (!error)
        return NONE;
    error_set(error, nullptr, 0, "unknown %s '%.200s'", kind, name);
    if (!names.count)
        return NONE;
    const char *nearest = name_at(names, 0);
    for (size_t row = 1; row < names.count; row++)
        if (edit_distance(name, name_at(names, row)) < edit_distance(name, nearest))
            nearest = name_at(names, row);
    error_set(error, nullptr, 0, "%s; the nearest is '%s'", error->message, nearest);
    for (size_t row = 0; names.count > 1 && names.count <= 12 && row < names.count; row++)
        error_set(error, nullptr, 0, "%s%s%s%s", error->message,
                  row ? ", " : " (known: ", name_at(names, row), row + 1 == names.count ? ")" : "");
    return NONE;
}
