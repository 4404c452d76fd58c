/* Finds the SPIR-V modules inside any file: a program, a library, a shader pack. */
#ifndef CORPUS_EXTRACT_H
#define CORPUS_EXTRACT_H

#include "util/text.h"

struct found_module {
    const char *name; /* unique, and safe as a file's name */
    struct bytes module;
};

typedef ARRAY(struct found_module) found_modules;

/* The modules that lie in `file` or in its gzip streams, not validated; they may point into `file`.
 * A module is named after its ELF symbol without `_data`, else after the source file in its first
 * OpString, else `fallback`. Of modules with equal names and content, one is kept. */
found_modules modules_inside(struct arena *arena, struct bytes file, const char *fallback);

#endif
