#include "harness/peers/vulkan/hints.h"

#include "corpus/spirv/module.h"

#include <string.h>

static bool is_dropped(struct arena *arena, struct spirv_instruction in)
{
    return in.opcode == SpvOpAssumeTrueKHR ||
           (in.opcode == SpvOpCapability &&
            literal_number(in, 1, 32) == SpvCapabilityExpectAssumeKHR) ||
           (in.opcode == SpvOpExtension &&
            strcmp(literal_string(arena, in, 1), "SPV_KHR_expect_assume") == 0);
}

bool drop_hints(struct arena *arena, struct bytes *module, struct error *error)
{
    struct module read;
    if (!module_read(arena, *module, &read, error))
        return false;
    struct buffer out = {.arena = arena};
    buffer_append(&out, read.header, SPIRV_HEADER_WORDS * sizeof *read.header);
    for (uint32_t at = 0; at < read.instructions.count; at++) {
        struct spirv_instruction in = read.instructions.items[at];
        if (in.opcode == SpvOpExpectKHR && in.count > 3) {
            uint32_t copy[] = {4 << SpvWordCountShift | SpvOpCopyObject, in.words[1], in.words[2],
                               in.words[3]};
            buffer_append(&out, copy, sizeof copy);
        } else if (!is_dropped(arena, in)) {
            buffer_append(&out, in.words, in.count * sizeof *in.words);
        }
    }
    *module = buffer_bytes(&out);
    return true;
}
