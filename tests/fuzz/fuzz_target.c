/* Any target file is refused or gives a target that can be used. */
#include "ir/target.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {};
    struct target target;
    struct error error;
    if (target_parse(&arena, "fuzz.ini", (struct bytes){(const char *)data, size}, &target,
                     &error)) {
        const struct function f = {.about = {.workgroup_x = 96, .shared_bytes = 4096}};
        id_array budgets = target_budgets(&arena, &target);
        for_each_id (regs, budgets)
            if (!target_allows(&target, regs, &error) || !target_occupancy(&target, &f, regs).waves)
                abort();
    }
    arena_free(&arena);
    return 0;
}
