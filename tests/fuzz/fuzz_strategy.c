/* A strategy's canonical name must read back as itself. */
#include "strategies/table.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {};
    strategy_table table = builtin_strategies(&arena);
    struct strategy_choice first, second;
    struct error error;
    if (strategy_parse(&arena, &table, arena_substring(&arena, (const char *)data, size), &first,
                       &error) &&
        (!strategy_parse(&arena, &table, first.name, &second, &error) ||
         strcmp(first.name, second.name) != 0))
        abort();
    arena_free(&arena);
    return 0;
}
