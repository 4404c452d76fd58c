#include "util/embedded.h"

#include <string.h>

struct bytes embedded(const char *path)
{
    for (size_t i = 0; i < embedded_file_count; i++) {
        const struct embedded_file *file = &embedded_files[i];
        if (strcmp(file->path, path) == 0)
            return file->content;
    }
    return (struct bytes){};
}
