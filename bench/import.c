/* glslang and SPIRV-Tools are child processes, so all of this process's time is our own part. */
#include "bench/bench.h"

#include "corpus/import.h"
#include "harness/sweep/describe.h"
#include "util/clock.h"

void bench_import(const char *path)
{
    struct arena arena = {};
    struct import_options options = {};
    const char *versions = import_tool_versions(&arena);
    uint64_t own = cpu_ns(), tools = children_cpu_ns();
    input_array inputs = inputs_find(&arena, (string_array){&path, path != nullptr, 1});
    for (const struct input *input = inputs.items; input < inputs.items + inputs.count; input++) {
        struct arena scratch = {};
        import_key(input, &options, versions);
        imported_shaders shaders = import_input(&scratch, input, &options);
        for (uint32_t at = 0; at < shaders.count; at++) {
            if (shaders.items[at].function)
                describe_function(&scratch, shaders.items[at].function, shaders.items[at].sidecar);
            function_free(shaders.items[at].function);
        }
        arena_free(&scratch);
    }
    put_figure(cpu_ns() - own, "own ns");
    put_figure(children_cpu_ns() - tools, "tools ns");
    arena_free(&arena);
}
