/* Whole files. Errors name the path and the cause. */
#ifndef UTIL_FILE_H
#define UTIL_FILE_H

#include "util/error.h"
#include "util/text.h"

constexpr size_t MAX_FILE_BYTES = (size_t)1 << 30;

/* Reads into the arena, aligned for any type; refuses more than `limit` bytes. The path "-" is
 * standard input. */
bool file_read(struct arena *arena, const char *path, size_t limit, struct bytes *content,
               struct error *error);

/* A copy without a UTF-8 byte-order mark, in which every line ends in "\n" alone. Refuses zero
 * bytes, and so UTF-16. `path` is for the message. */
bool text_clean(struct arena *arena, const char *path, struct bytes raw, struct bytes *text,
                struct error *error);

/* file_read, then text_clean. */
bool file_read_text(struct arena *arena, const char *path, size_t limit, struct bytes *text,
                    struct error *error);

/* Makes the missing folders above `path`, then writes it. */
bool file_write(const char *path, struct bytes content, struct error *error);

#endif
