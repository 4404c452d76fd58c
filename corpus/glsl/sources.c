#include "corpus/glsl/sources.h"

#include "corpus/formats.h"
#include "corpus/glsl/words.h"
#include "corpus/limits.h"
#include "util/file.h"

#include <limits.h>
#include <stdlib.h>

static char *blank_line_comment(char *at)
{
    for (bool joined = false; *at && (*at != '\n' || joined); at++) {
        joined = *at == '\\';
        if (*at != '\n')
            *at = ' ';
    }
    return at;
}

/* In a directive the marks stay, because the comment's line ends do not end the directive. So do
 * those of a comment that never ends, for glslang to refuse. */
static char *blank_block_comment(char *at, bool in_directive)
{
    char *end = strstr(at + 2, "*/");
    if (!end)
        return at + strlen(at);
    size_t marks = in_directive && memchr(at, '\n', (size_t)(end - at)) ? 2 : 0;
    for (char *inside = at + marks; inside < end + 2 - marks; inside++)
        if (*inside != '\n')
            *inside = ' ';
    return end + 2;
}

static void blank_comments(char *text)
{
    bool in_directive = false;
    for (char *at = text; *at;) {
        if (at[0] == '/' && at[1] == '/') {
            at = blank_line_comment(at);
        } else if (at[0] == '/' && at[1] == '*') {
            at = blank_block_comment(at, in_directive);
        } else if (*at == '"') {
            at += 1 + strcspn(at + 1, "\"\n");
            at += *at == '"';
        } else {
            in_directive = *at == '#' || (in_directive && *at != '\n');
            at += at[0] == '\\' && at[1] == '\n' ? 2 : 1;
        }
    }
}

static void add_source(struct glsl_sources *sources, const char *path, unsigned first_line,
                       struct bytes text)
{
    char *copy = arena_substring(sources->arena, text.data, text.size);
    blank_comments(copy);
    array_push(sources->arena, &sources->list, (struct glsl_source){path, first_line, copy, {}});
}

void glsl_add_part(struct glsl_sources *sources, const char *path, unsigned first_line,
                   struct bytes text)
{
    add_source(sources, path, first_line, text);
    sources->part_count++;
}

struct bytes glsl_included_on(const char *line)
{
    const char *name = directive_on(line, "include");
    if (!name || (*name != '"' && *name != '<'))
        return (struct bytes){};
    size_t length = strcspn(name + 1, *name == '"' ? "\"\n" : ">\n");
    bool closed = name[length + 1] && name[length + 1] != '\n';
    return (struct bytes){closed ? name + 1 : nullptr, length};
}

/* Beside the including file, beside the shader, then in the include folders. */
static const char *find_included(const struct glsl_sources *sources, const char *from,
                                 struct bytes included)
{
    struct arena *arena = sources->arena;
    char *name = arena_substring(arena, included.data, included.size);
    for (char *at = name; (at = strchr(at, '\\'));)
        *at = '/';
    const char *beside[] = {from, sources->list.items[0].path};
    for (uint32_t i = 0; i < COUNT_OF(beside) + sources->include_folders.count; i++) {
        const char *path = name;
        if (*name != '/' && i < COUNT_OF(beside))
            path = arena_printf(arena, "%.*s%s", (int)(basename(beside[i]) - beside[i]), beside[i],
                                name);
        else if (*name != '/')
            path = arena_printf(arena, "%s/%s",
                                sources->include_folders.items[i - COUNT_OF(beside)], name);
        path = path_normal(arena, path, sources->built_in);
        if (source_exists(sources->built_in, path))
            return path;
    }
    return nullptr;
}

/* `known` numbers the included files by their real paths, since links give a file many. */
static bool read_included(struct glsl_sources *sources, struct interner *known, const char *path,
                          uint32_t *source, struct error *error)
{
    char real[PATH_MAX];
    const char *identity = !sources->built_in && realpath(path, real) ? real : path;
    *source = sources->part_count + intern(known, identity, strlen(identity));
    if (*source < sources->list.count)
        return true;
    struct bytes raw, text;
    if (!source_read(sources->arena, sources->built_in, path, MAX_SOURCE_BYTES, &raw, error) ||
        !text_clean(sources->arena, path, raw, &text, error))
        return false;
    add_source(sources, path, 1, text);
    return true;
}

bool glsl_add_includes(struct glsl_sources *sources, struct error *error)
{
    struct interner known = {.arena = sources->arena};
    for (uint32_t i = 0; i < sources->list.count; i++) {
        for (const char *line = sources->list.items[i].text; *line; line = line_after(line)) {
            if (sources->list.count > MAX_SOURCE_FILES)
                return fail_at(error, sources->list.items[0].path, 0,
                               "over %d sections and included files", MAX_SOURCE_FILES);
            struct bytes name = glsl_included_on(line);
            if (!name.data)
                continue;
            const char *path = find_included(sources, sources->list.items[i].path, name);
            uint32_t source = NONE;
            if (path && !read_included(sources, &known, path, &source, error))
                return false;
            array_push(sources->arena, &sources->list.items[i].includes, source);
        }
    }
    return true;
}
