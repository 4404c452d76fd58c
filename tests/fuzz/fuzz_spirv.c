/* Whatever imports must print as text that reads back. */
#include "corpus/spirv/import.h"
#include "ir/sir.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {};
    struct bytes module = {(const char *)data, size};
    struct error error;
    struct spirv_outline outline;
    spirv_outline(&arena, module, &outline, &error);
    struct spirv_options options = {.no_value_numbering = size % 8 == 0};
    struct function *f = spirv_import(module, &options, &error);
    if (f) {
        struct buffer text = {.arena = &arena};
        sir_print(&text, f, nullptr, SIR_GIVEN_FREQUENCIES);
        struct function *read = sir_read("printed", buffer_bytes(&text), &error);
        if (!read || read->instruction_count != f->instruction_count)
            abort();
        function_free(read);
        function_free(f);
    }
    arena_free(&arena);
    return 0;
}
