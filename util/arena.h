/* Bump allocation. Everything taken from an arena lives until the arena is freed. A zeroed
 * `struct arena` is an empty one. Allocation never fails: out of memory ends the process. */
#ifndef UTIL_ARENA_H
#define UTIL_ARENA_H

#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

/* The id that names nothing. */
constexpr uint32_t NONE = UINT32_MAX;

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))
#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(at) [[gnu::format(printf, at, (at) + 1)]]
#define NEVER_NULL [[gnu::returns_nonnull]]

struct arena {
    struct arena_chunk *chunks;
    char *next, *end;
    size_t reserved; /* bytes in all chunks */
};

NEVER_NULL void *arena_alloc(struct arena *arena, size_t bytes); /* not initialised */
NEVER_NULL void *arena_zeroed(struct arena *arena, size_t bytes);
NEVER_NULL void *arena_copy(struct arena *arena, const void *data, size_t bytes);
/* `count` ids, each NONE. */
NEVER_NULL uint32_t *arena_ids(struct arena *arena, size_t count);

#define arena_new(arena, type, count) ((type *)arena_zeroed(arena, sizeof(type) * (size_t)(count)))
#define arena_raw(arena, type, count) ((type *)arena_alloc(arena, sizeof(type) * (size_t)(count)))

NEVER_NULL char *arena_string(struct arena *arena, const char *text);
NEVER_NULL char *arena_substring(struct arena *arena, const char *text, size_t length);
PRINTF_LIKE(2) NEVER_NULL char *arena_printf(struct arena *arena, const char *format, ...);

/* Frees all that was allocated and leaves the arena empty and usable. */
void arena_free(struct arena *arena);

/* For a program's start: freed arenas stay with the process, so that a timing has no page faults.
 */
void keep_freed_memory(void);

#endif
