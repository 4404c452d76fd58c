/* Whatever a sidecar says, spirv-opt gets only ids, numbers and truth values. */
#include "corpus/sidecar.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct spirv_constant constants[] = {{0, "a", SPIRV_BOOLEAN, 1},
                                         {1, "b", SPIRV_SIGNED, 8},
                                         {2, nullptr, SPIRV_UNSIGNED, 64},
                                         {3, nullptr, SPIRV_FLOAT, 32}};
    struct spirv_outline outline = {.constants = {constants, COUNT_OF(constants), 0}};
    struct arena arena = {};
    struct error error;
    struct sidecar sidecar = {};
    struct specialization result;
    if (sidecar_read(&arena, "fuzz", (struct bytes){(const char *)data, size}, &sidecar, &error) &&
        specialize(&arena, "fuzz", &outline, sidecar.constants, &result, &error) &&
        result.values[strspn(result.values, "0123456789:+-. truefals")])
        abort();
    arena_free(&arena);
    return 0;
}
