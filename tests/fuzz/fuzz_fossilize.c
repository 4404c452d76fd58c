/* Whatever the archive, its pieces must hold whole records, and these decode or give an error. */
#include "corpus/fossilize.h"
#include "util/process.h"

#include <stdlib.h>
#include <unistd.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {};
    int file = memory_file((struct bytes){(const char *)data, size});
    input_array pieces = {};
    fossilize_split(&arena, (struct input){.name = arena_printf(&arena, "/dev/fd/%d", file)},
                    &pieces);
    for (uint32_t i = 0; i < pieces.count && !pieces.items[i].problem; i++) {
        struct error error;
        struct bytes records, module;
        if (!fossilize_read(&arena, &pieces.items[i], &records, &error))
            abort();
        for (struct fossil_record record; fossilize_next(&records, &record);) {
            record.checksum = 0; /* no mutation would get past it */
            fossilize_module(&arena, &record, &module, &error);
        }
        if (records.size)
            abort();
    }
    close(file);
    arena_free(&arena);
    return 0;
}
