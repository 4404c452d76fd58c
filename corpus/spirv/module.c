#include "corpus/spirv/module.h"

#include <string.h>

constexpr int BOUND_WORD = 3;

static void note_decoration(struct arena *arena, struct module *module, struct spirv_instruction in)
{
    uint32_t kind_at = in.opcode == SpvOpMemberDecorate ? 3 : 2;
    if (in.count <= kind_at)
        return;
    uint32_t key[] = {in.words[1], kind_at == 3 ? in.words[2] : NONE, in.words[kind_at]};
    if (intern(&module->decoration_keys, key, sizeof key) == module->decoration_values.count)
        array_push(arena, &module->decoration_values,
                   (uint32_t)literal_number(in, kind_at + 1, 32));
}

bool module_read(struct arena *arena, struct bytes bytes, struct module *module,
                 struct error *error)
{
    size_t count = bytes.size / 4;
    if (count < SPIRV_HEADER_WORDS || bytes.size % 4 != 0)
        return fail(error, "the SPIR-V module is cut off after %zu bytes", bytes.size);
    uint32_t *words = arena_copy(arena, bytes.data, bytes.size);
    if (words[0] == __builtin_bswap32(SpvMagicNumber))
        for (size_t at = 0; at < count; at++)
            words[at] = __builtin_bswap32(words[at]);
    if (words[0] != SpvMagicNumber)
        return fail(error, "not a SPIR-V module: it does not start with the magic number");
    if (words[BOUND_WORD] > MAX_SPIRV_IDS)
        return fail(error, "the module has more than %d ids", MAX_SPIRV_IDS);

    *module = (struct module){
        .header = words, .bound = words[BOUND_WORD], .decoration_keys.arena = arena};
    for (size_t at = SPIRV_HEADER_WORDS; at < count;) {
        struct spirv_instruction in = {words[at] & SpvOpCodeMask, words[at] >> SpvWordCountShift,
                                       words + at};
        if (in.count == 0)
            return fail(error, "the SPIR-V instruction at word %zu has no length", at);
        if (in.count > count - at)
            return fail(error, "the SPIR-V module is cut off in the instruction at word %zu", at);
        if (in.opcode == SpvOpDecorate || in.opcode == SpvOpMemberDecorate)
            note_decoration(arena, module, in);
        array_push(arena, &module->instructions, in);
        at += in.count;
    }
    return true;
}

uint32_t decoration(const struct module *module, uint32_t id, uint32_t member, SpvDecoration kind,
                    uint32_t absent)
{
    uint32_t key[] = {id, member, kind};
    uint32_t number = interner_find(&module->decoration_keys, key, sizeof key);
    return number == NONE ? absent : module->decoration_values.items[number];
}

const char *literal_string(struct arena *arena, struct spirv_instruction instruction, uint32_t at)
{
    if (at >= instruction.count)
        return "";
    const char *text = (const char *)(instruction.words + at);
    return arena_substring(arena, text, strnlen(text, 4 * (size_t)(instruction.count - at)));
}

uint64_t literal_number(struct spirv_instruction instruction, uint32_t at, unsigned bits)
{
    uint64_t low = at < instruction.count ? instruction.words[at] : 0;
    uint64_t high = at + 1 < instruction.count ? instruction.words[at + 1] : 0;
    return bits >= 64 ? high << 32 | low : low & ((UINT64_C(1) << bits) - 1);
}

const char *stage_name(uint32_t model)
{
    static const struct {
        SpvExecutionModel model;
        const char *name;
    } stages[] = {
        {SpvExecutionModelVertex, "vert"},
        {SpvExecutionModelTessellationControl, "tesc"},
        {SpvExecutionModelTessellationEvaluation, "tese"},
        {SpvExecutionModelGeometry, "geom"},
        {SpvExecutionModelFragment, "frag"},
        {SpvExecutionModelGLCompute, "comp"},
        {SpvExecutionModelKernel, "kernel"},
        {SpvExecutionModelTaskNV, "task"},
        {SpvExecutionModelTaskEXT, "task"},
        {SpvExecutionModelMeshNV, "mesh"},
        {SpvExecutionModelMeshEXT, "mesh"},
        {SpvExecutionModelRayGenerationKHR, "rgen"},
        {SpvExecutionModelIntersectionKHR, "rint"},
        {SpvExecutionModelAnyHitKHR, "rahit"},
        {SpvExecutionModelClosestHitKHR, "rchit"},
        {SpvExecutionModelMissKHR, "rmiss"},
        {SpvExecutionModelCallableKHR, "rcall"},
    };
    for (size_t s = 0; s < COUNT_OF(stages); s++)
        if (stages[s].model == model)
            return stages[s].name;
    return "unknown";
}
