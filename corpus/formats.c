#include "corpus/formats.h"

#include "corpus/fossilize.h"
#include "corpus/limits.h"
#include "util/embedded.h"
#include "util/file.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

static const struct {
    const char *ending;
    enum input_format format;
} ENDINGS[] = {
    {".sir", INPUT_SIR},
    {".spv", INPUT_SPIRV},
    {".spirv", INPUT_SPIRV},
    {".spvasm", INPUT_SPIRV_ASSEMBLY},
    {".spv.asm", INPUT_SPIRV_ASSEMBLY},
    {".glsl", INPUT_GLSL},
    {".shader_test", INPUT_SHADER_TEST},
    {".foz", INPUT_FOSSILIZE},
};

static const struct stage {
    const char *name, *others[4];
} STAGES[] = {
    {"vert", {"vertex", "vs", "vsh"}},
    {"tesc", {"tesscontrol", "tcs"}},
    {"tese", {"tesseval", "tes"}},
    {"geom", {"geometry", "gs", "gsh"}},
    {"frag", {"fragment", "fs", "fsh"}},
    {"comp", {"compute"}},
    {"task", {}},
    {"mesh", {}},
    {"rgen", {}},
    {"rint", {}},
    {"rahit", {}},
    {"rchit", {}},
    {"rmiss", {}},
    {"rcall", {}},
};

const char *stage_named(const char *word, struct error *error)
{
    for (size_t row = 0; row < COUNT_OF(STAGES); row++)
        for (const char *const *other = STAGES[row].others; *other; other++)
            if (strcasecmp(word, *other) == 0)
                return STAGES[row].name;
    uint32_t row = names_find(NAMES_IN(STAGES, COUNT_OF(STAGES), name), "stage", word, error);
    return row == NONE ? nullptr : STAGES[row].name;
}

const char *stage_of_name(const char *path)
{
    char name[NAME_MAX + 1];
    snprintf(name, sizeof name, "%s", basename(path));
    bool is_glsl = text_ends_with(name, ".glsl");
    if (is_glsl)
        *strrchr(name, '.') = '\0';
    char *word = name + strlen(name);
    while (word > name && !strchr(is_glsl ? "._-" : ".", word[-1]))
        word--;
    if (is_glsl && strcasecmp(word, "cs") == 0) /* alone, .cs is C# */
        return "comp";
    return word > name || is_glsl ? stage_named(word, nullptr) : nullptr;
}

enum input_format format_of_name(const char *path)
{
    for (size_t row = 0; row < COUNT_OF(ENDINGS); row++)
        if (text_ends_with(path, ENDINGS[row].ending))
            return ENDINGS[row].format;
    return stage_of_name(path) ? INPUT_GLSL : INPUT_UNKNOWN;
}

static struct bytes built_in_file(const char *path)
{
    char whole[PATH_MAX];
    snprintf(whole, sizeof whole, BUILT_IN_FOLDER "%s", path);
    return embedded(whole);
}

bool source_exists(bool built_in, const char *path)
{
    struct stat status;
    return built_in ? built_in_file(path).data != nullptr
                    : stat(path, &status) == 0 && S_ISREG(status.st_mode);
}

bool source_read(struct arena *arena, bool built_in, const char *path, size_t limit,
                 struct bytes *content, struct error *error)
{
    if (!built_in)
        return file_read(arena, path, limit, content, error);
    *content = built_in_file(path);
    return content->data || fail_at(error, path, 0, "no such built-in file");
}

bool input_read(struct arena *arena, const struct input *input, struct bytes *content,
                struct error *error)
{
    static const size_t LIMITS[] = {
        [INPUT_SIR] = MAX_SIR_BYTES,
        [INPUT_SPIRV] = MAX_MODULE_BYTES,
        [INPUT_SPIRV_ASSEMBLY] = MAX_SIR_BYTES,
        [INPUT_GLSL] = MAX_SOURCE_BYTES,
        [INPUT_SHADER_TEST] = MAX_SOURCE_BYTES,
    };
    if (input->problem)
        return fail_at(error, input->name, 0, "%s", input->problem);
    *content = input->piped;
    if (content->data)
        return true;
    if (input->format == INPUT_FOSSILIZE)
        return fossilize_read(arena, input, content, error);
    return source_read(arena, input->built_in, input->name, LIMITS[input->format], content, error);
}

const char *input_sidecar(struct arena *arena, const struct input *input)
{
    static const char *const SPELLINGS[] = {"ini", "INI"};
    for (size_t i = 0; i < COUNT_OF(SPELLINGS); i++) {
        const char *path = arena_printf(arena, "%s.%s", input->name, SPELLINGS[i]);
        if (source_exists(input->built_in, path))
            return path;
    }
    return nullptr;
}

const char *path_normal(struct arena *arena, const char *path, bool fold_parents)
{
    string_array parts = {};
    char *rest = arena_string(arena, path);
    for (char *part; (part = strsep(&rest, "/"));) {
        if (fold_parents && strcmp(part, "..") == 0 && parts.count &&
            strcmp(array_last(&parts), "..") != 0)
            parts.count--;
        else if (*part && strcmp(part, ".") != 0)
            array_push(arena, &parts, part);
    }
    struct buffer normal = {.arena = arena};
    for (uint32_t i = 0; i < parts.count; i++)
        buffer_printf(&normal, "%s%s", i || *path == '/' ? "/" : "", parts.items[i]);
    if (normal.size)
        return normal.data;
    return *path == '/' ? "/" : ".";
}
