#include "util/file.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

static bool read_stream(FILE *stream, const char *path, size_t limit, struct buffer *buffer,
                        struct error *error)
{
    struct stat status;
    size_t size = fstat(fileno(stream), &status) == 0 ? (size_t)status.st_size : 0;
    if (size <= limit) {
        buffer->capacity = size + 1;
        buffer->data = arena_alloc(buffer->arena, buffer->capacity);
        buffer->data[0] = '\0';
    }
    char block[1 << 16];
    while (size <= limit && !feof(stream) && !ferror(stream)) {
        buffer_append(buffer, block, fread(block, 1, sizeof block, stream));
        size = buffer->size;
    }
    if (ferror(stream))
        return fail_at(error, path, 0, "%s", strerror(errno));
    if (size > limit)
        return fail_at(error, path, 0, "larger than the limit of %zu bytes", limit);
    return true;
}

bool file_read(struct arena *arena, const char *path, size_t limit, struct bytes *content,
               struct error *error)
{
    bool piped = strcmp(path, "-") == 0;
    FILE *stream = piped ? stdin : fopen(path, "rbe");
    if (!stream)
        return fail_at(error, path, 0, "%s", strerror(errno));
    struct buffer buffer = {.arena = arena};
    bool ok = read_stream(stream, path, limit, &buffer, error);
    if (!piped)
        fclose(stream);
    *content = buffer_bytes(&buffer);
    return ok;
}

bool text_clean(struct arena *arena, const char *path, struct bytes raw, struct bytes *text,
                struct error *error)
{
    char *clean = arena_alloc(arena, raw.size + 1);
    size_t size = 0;
    unsigned line = 1;
    bool marked = raw.size >= 3 && memcmp(raw.data, "\xef\xbb\xbf", 3) == 0;
    for (size_t i = marked ? 3 : 0; i < raw.size; i++) {
        char c = raw.data[i];
        if (c == '\0')
            return fail_at(error, path, line, "a zero byte: this is binary or UTF-16, not UTF-8");
        if (c == '\r') {
            c = '\n';
            i += i + 1 < raw.size && raw.data[i + 1] == '\n';
        }
        line += c == '\n';
        clean[size++] = c;
    }
    clean[size] = '\0';
    *text = (struct bytes){clean, size};
    return true;
}

bool file_read_text(struct arena *arena, const char *path, size_t limit, struct bytes *text,
                    struct error *error)
{
    struct bytes raw;
    return file_read(arena, path, limit, &raw, error) && text_clean(arena, path, raw, text, error);
}

bool file_write(const char *path, struct bytes content, struct error *error)
{
    struct arena arena = {};
    /* A folder that cannot be made shows as the failure to open the file. */
    for (const char *slash = strchr(path, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(arena_substring(&arena, path, (size_t)(slash - path)), 0777);
    arena_free(&arena);
    FILE *stream = fopen(path, "wbe");
    if (!stream)
        return fail_at(error, path, 0, "%s", strerror(errno));
    bool written = fwrite(content.data, 1, content.size, stream) == content.size;
    if (fclose(stream) != 0 || !written)
        return fail_at(error, path, 0, "%s", strerror(errno));
    return true;
}
