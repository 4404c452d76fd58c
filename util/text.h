/* Building, splitting and reading text. The program never calls setlocale, so a number has a
 * decimal point in every locale. */
#ifndef UTIL_TEXT_H
#define UTIL_TEXT_H

#include "util/array.h"

/* Borrowed bytes. Those that util/ makes are followed by a zero byte that `size` leaves out. */
struct bytes {
    const char *data;
    size_t size;
};

/* Growing text or binary data. Set `arena` and zero the rest. */
struct buffer {
    struct arena *arena;
    char *data;
    size_t size, capacity;
};

void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_puts(struct buffer *buffer, const char *text);
PRINTF_LIKE(2) void buffer_printf(struct buffer *buffer, const char *format, ...);
/* The shortest decimal that reads back as the same number. */
void buffer_real(struct buffer *buffer, double number);
/* `word` as one word of a POSIX shell command, quoted where it needs to be. */
void buffer_shell_word(struct buffer *buffer, const char *word);
struct bytes buffer_bytes(const struct buffer *buffer);

/* The pieces between any of `separators`, trimmed of white space, without the empty ones. */
string_array text_split(struct arena *arena, const char *text, const char *separators);
bool text_ends_with(const char *text, const char *ending); /* in any letter case */

void sort_strings(string_array list); /* by bytes */

/* Each accepts only a whole text that is a decimal number; a real must be finite. */
bool parse_unsigned(const char *text, uint64_t least, uint64_t most, uint64_t *number);
bool parse_real(const char *text, double *number);

/* The names in a table whose rows are `stride` bytes apart. */
struct names {
    const char *const *first;
    size_t count, stride;
};

#define NAMES_OF(array) ((struct names){array, COUNT_OF(array), sizeof((array)[0])})
#define NAMES_IN(rows, count, field) ((struct names){&(rows)[0].field, count, sizeof((rows)[0])})

const char *name_at(struct names names, size_t row);

static inline struct names names_listed(string_array list)
{
    return (struct names){list.items, list.count, sizeof *list.items};
}

struct error;
/* The row of `name`, in any letter case. Otherwise NONE, with an error that calls it an unknown
 * `kind` and gives the nearest name and, where they are few, all. `error` may be nullptr. */
uint32_t names_find(struct names names, const char *kind, const char *name, struct error *error);

#endif
