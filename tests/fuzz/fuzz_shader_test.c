/* Sections must lie inside the text, and raising their GLSL must keep each line a line. */
#include "corpus/glsl/sources.h"
#include "corpus/glsl/words.h"
#include "corpus/shader_test.h"
#include "util/file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static size_t line_ends(const char *text)
{
    size_t count = 0;
    for (; *text; text++)
        count += *text == '\n';
    return count;
}

static void raise_section(struct arena *arena, struct glsl_version version,
                          const struct test_section *section)
{
    struct glsl_sources sources = {.arena = arena, .built_in = true};
    struct error error;
    glsl_add_part(&sources, "a/fuzz", section->first_line, section->text);
    glsl_add_includes(&sources, &error);
    const char *text = sources.list.items[0].text;
    struct opengl_dialect dialect = opengl_dialect(arena, version);
    opengl_survey(&dialect, text);
    struct buffer start = {.arena = arena}, raised = start;
    opengl_write_start(&start, &dialect, section->stage);
    for (const char *line = text; *line; line = line_after(line))
        opengl_write_line(&raised, &dialect, line);
    if (line_ends(buffer_bytes(&raised).data) !=
        line_ends(arena_substring(arena, section->text.data, section->text.size)))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {};
    struct error error;
    struct bytes text;
    if (text_clean(&arena, "fuzz", (struct bytes){(const char *)data, size}, &text, &error)) {
        struct shader_test test = shader_test_read(&arena, text);
        for (uint32_t i = 0; i < test.sections.count; i++) {
            struct bytes part = test.sections.items[i].text;
            if (part.data < text.data || part.data + part.size > text.data + text.size)
                abort();
            raise_section(&arena, test.version, &test.sections.items[i]);
        }
    }
    arena_free(&arena);
    return 0;
}
