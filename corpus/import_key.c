#include "corpus/formats.h"
#include "corpus/glsl/sources.h"
#include "corpus/import.h"
#include "corpus/limits.h"
#include "util/embedded.h"
#include "util/file.h"
#include "util/process.h"

#include <string.h>
#include <xxhash.h>

const char *import_tool_versions(struct arena *arena)
{
    static const char *const TOOLS[] = {"glslangValidator", "spirv-opt"};
    struct buffer versions = {.arena = arena};
    for (size_t i = 0; i < COUNT_OF(TOOLS); i++) {
        const char *argv[] = {TOOLS[i], "--version", nullptr};
        struct process process = {.argv = argv, .seconds = 60};
        struct error error;
        const char *text =
            process_run(arena, &process, &error) ? process.output.data : error.message;
        buffer_printf(&versions, "%s%.*s", i ? "; " : "", (int)strcspn(text, "\n"), text);
    }
    return versions.data;
}

/* The key is the hash of a list of hashes, so no item can run into the next. */
static void add_bytes(struct buffer *hashes, struct bytes bytes)
{
    XXH128_canonical_t hash;
    XXH128_canonicalFromHash(&hash, XXH3_128bits(bytes.data, bytes.size));
    buffer_append(hashes, &hash, sizeof hash);
}

static void add_text(struct buffer *hashes, const char *text)
{
    add_bytes(hashes, (struct bytes){text, text ? strlen(text) + 1 : 0});
}

static void add_list(struct buffer *hashes, string_array list)
{
    for (uint32_t i = 0; i < list.count; i++)
        add_text(hashes, list.items[i]);
    add_text(hashes, nullptr);
}

static bool add_includes(struct buffer *hashes, const struct input *input,
                         const struct import_options *options, struct bytes content,
                         struct error *error)
{
    struct glsl_sources sources = {.arena = hashes->arena,
                                   .built_in = input->built_in,
                                   .include_folders = options->include_folders};
    if (!text_clean(hashes->arena, input->name, content, &content, error))
        return false;
    glsl_add_part(&sources, input->name, 1, content);
    bool whole = glsl_add_includes(&sources, error);
    for (uint32_t i = 0; i < sources.list.count; i++) {
        const struct glsl_source *source = &sources.list.items[i];
        add_text(hashes, source->path);
        add_text(hashes, source->text);
        for_each_id (included, source->includes)
            buffer_printf(hashes, "%u,", included);
    }
    return whole;
}

static bool add_files(struct buffer *hashes, const struct input *input,
                      const struct import_options *options, struct error *error)
{
    struct bytes content;
    if (!input_read(hashes->arena, input, &content, error))
        return false;
    add_bytes(hashes, content);
    const char *path = input_sidecar(hashes->arena, input);
    struct bytes sidecar = {};
    if (path &&
        !source_read(hashes->arena, input->built_in, path, MAX_SOURCE_BYTES, &sidecar, error))
        return false;
    add_bytes(hashes, sidecar);
    return (input->format != INPUT_GLSL && input->format != INPUT_SHADER_TEST) ||
           add_includes(hashes, input, options, content, error);
}

struct digest import_key(const struct input *input, const struct import_options *options,
                         const char *tool_versions)
{
    struct arena scratch = {};
    struct buffer hashes = {.arena = &scratch};
    const char *texts[] = {import_code_hash, tool_versions,
                           input->name,      options->stage,
                           options->entry,   options->no_value_numbering ? "" : nullptr};
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        add_text(&hashes, texts[i]);
    add_list(&hashes, options->defines);
    add_list(&hashes, options->constants);
    struct error error;
    if (!add_files(&hashes, input, options, &error))
        add_text(&hashes, error.message);
    struct digest key = digest_of(buffer_bytes(&hashes));
    arena_free(&scratch);
    return key;
}
