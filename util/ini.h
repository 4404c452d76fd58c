/* INI files, read by inih into a list, so that each reader only interprets its keys. */
#ifndef UTIL_INI_H
#define UTIL_INI_H

#include "util/error.h"
#include "util/text.h"

struct ini_entry {
    const char *section; /* "" before the first */
    const char *key, *value;
    unsigned line;
};

typedef ARRAY(struct ini_entry) ini_entries;

/* Reads text as people save it; `path` is for messages. Indentation and quotes around a
 * value mean nothing, a comment starts with `#` or `;` at a line's start or after a space, and a
 * line may have 64 KiB. */
bool ini_read(struct arena *arena, const char *path, struct bytes raw, ini_entries *entries,
              struct error *error);

#endif
