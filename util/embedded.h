/* What the build puts into the program: the tree's data files, and what identifies the code. */
#ifndef UTIL_EMBEDDED_H
#define UTIL_EMBEDDED_H

#include "util/text.h"

struct embedded_file {
    const char *path;     /* in the tree, such as "results/schema.sql" */
    struct bytes content; /* a zero byte follows it */
};

/* Sorted by path. */
extern const struct embedded_file embedded_files[];
extern const size_t embedded_file_count;

/* The file's content; `data` is nullptr where there is no such file. */
struct bytes embedded(const char *path);

extern const char spillbench_version[];
/* Hashes of the sources that decide an imported function, and of those that decide a cell. */
extern const char import_code_hash[];
extern const char cell_code_hash[];

#endif
