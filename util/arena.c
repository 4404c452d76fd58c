#include "util/arena.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

constexpr int ALIGNMENT = 16;

struct arena_chunk {
    struct arena_chunk *previous;
    alignas(ALIGNMENT) char bytes[];
};

static char *add_chunk(struct arena *arena, size_t bytes)
{
    struct arena_chunk *chunk = malloc(sizeof *chunk + bytes);
    if (!chunk) {
        fputs("spillbench: out of memory\n", stderr);
        abort();
    }
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    arena->reserved += bytes;
    return chunk->bytes;
}

void *arena_alloc(struct arena *arena, size_t bytes)
{
#ifdef SANITIZED
    /* A chunk of its own gives every allocation the sanitizer's guard zones. */
    return add_chunk(arena, bytes);
#else
    constexpr size_t LEAST_CHUNK = 32 << 10;
    constexpr size_t MOST_CHUNK = 4 << 20;
    bytes = (bytes + ALIGNMENT - 1) & ~(size_t)(ALIGNMENT - 1);
    if (!arena->next || bytes > (size_t)(arena->end - arena->next)) {
        size_t size = MIN(MAX(arena->reserved, LEAST_CHUNK), MOST_CHUNK);
        if (bytes > size / 2)
            return add_chunk(arena, bytes);
        arena->next = add_chunk(arena, size);
        arena->end = arena->next + size;
    }
    arena->next += bytes;
    return arena->next - bytes;
#endif
}

void *arena_zeroed(struct arena *arena, size_t bytes)
{
    return memset(arena_alloc(arena, bytes), 0, bytes);
}

void *arena_copy(struct arena *arena, const void *data, size_t bytes)
{
    void *copy = arena_alloc(arena, bytes);
    return bytes ? memcpy(copy, data, bytes) : copy;
}

uint32_t *arena_ids(struct arena *arena, size_t count)
{
    return memset(arena_raw(arena, uint32_t, count), 0xff, count * sizeof(uint32_t));
}

char *arena_substring(struct arena *arena, const char *text, size_t length)
{
    char *copy = memcpy(arena_alloc(arena, length + 1), text, length);
    copy[length] = '\0';
    return copy;
}

char *arena_string(struct arena *arena, const char *text)
{
    return arena_substring(arena, text, strlen(text));
}

char *arena_printf(struct arena *arena, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_alloc(arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    return text;
}

void arena_free(struct arena *arena)
{
    for (struct arena_chunk *chunk = arena->chunks, *previous; chunk; chunk = previous) {
        previous = chunk->previous;
        free(chunk);
    }
    *arena = (struct arena){};
}

void keep_freed_memory(void)
{
    mallopt(M_MMAP_THRESHOLD, 32 << 20);
    mallopt(M_TRIM_THRESHOLD, 1 << 30);
}
