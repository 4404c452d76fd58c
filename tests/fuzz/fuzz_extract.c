/* Whatever is found in a file starts as a module, and has a name that stays in its folder. */
#include "corpus/extract.h"
#include "corpus/tools.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {};
    found_modules found = modules_inside(&arena, (struct bytes){(const char *)data, size}, "fuzz");
    for (uint32_t i = 0; i < found.count; i++)
        if (!is_module(found.items[i].module) || strchr(found.items[i].name, '/'))
            abort();
    arena_free(&arena);
    return 0;
}
