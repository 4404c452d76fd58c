/* Any sidecar is refused or gives inputs that a shader can read. */
#include "harness/measure/interpreter/seeding.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {};
    struct seeding seeding = {.workgroup = {8, 4, 1}};
    struct error error;
    if (inputs_read(&arena, "fuzz.ini", (struct bytes){(const char *)data, size}, &seeding.inputs,
                    &error)) {
        struct start start = start_new(&arena, &seeding, 2);
        for (uint32_t s = 0; s < seeding.inputs.supplies.count; s++) {
            const struct supply *supply = &seeding.inputs.supplies.items[s];
            for (uint64_t word = 0; word < 8; word++)
                initial_word(&start,
                             (struct word_address){supply->memory, 0, supply->start / 4 + word});
        }
    }
    arena_free(&arena);
    return 0;
}
