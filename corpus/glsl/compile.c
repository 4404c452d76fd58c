/* Each source becomes a file in memory, and each #include names one of those. So glslang still
 * decides what is included, and gets built-in and cleaned texts as if they were on disk. */
#include "corpus/glsl/compile.h"

#include "corpus/formats.h"
#include "corpus/glsl/words.h"
#include "corpus/limits.h"
#include "util/file.h"

#include <errno.h>
#include <stdlib.h>
#include <strings.h>
#include <unistd.h>

#define COMMON_FLAGS \
    "glslangValidator -l -g --quiet --auto-map-locations --auto-map-bindings -I/dev/fd "
#define VULKAN_FLAGS COMMON_FLAGS "-V --target-env vulkan1.2"
#define OPENGL_FLAGS COMMON_FLAGS "-G --target-env spirv1.3"

/* glslang garbles a name that is not ASCII, so it knows each source by this and a number. */
#define ALIAS "source#"

struct attempt {
    const struct glsl_sources *sources;
    const struct glsl_request *request;
    struct opengl_dialect *opengl; /* nullptr for Vulkan */
    ARRAY(int) files;              /* one for each source, then the output */
    unsigned long error_line;
};

static struct glsl_version version_of(const char *text, struct glsl_version otherwise)
{
    for (const char *line = text; *line; line = line_after(line)) {
        const char *number = directive_on(line, "version");
        if (!number)
            continue;
        char *rest = nullptr;
        unsigned version = (unsigned)MIN(strtoul(number, &rest, 10), 9999UL);
        const char *profile = after_blanks(rest);
        return (struct glsl_version){version, version == 100 || starts_with_word(profile, "es"),
                                     starts_with_word(profile, "compatibility")};
    }
    return otherwise;
}

static const char *pragma_on(const char *line, const char *name)
{
    const char *pragma = directive_on(line, "pragma");
    return pragma && starts_with_word(pragma, name) ? pragma + strlen(name) : nullptr;
}

const char *glsl_declared_stage(const struct glsl_sources *sources)
{
    for (const char *line = sources->list.items[0].text; *line; line = line_after(line)) {
        const char *name = pragma_on(line, "shader_stage");
        if (!name)
            continue;
        name += strspn(name, " \t(");
        return stage_named(arena_substring(sources->arena, name, word_length(name)), nullptr);
    }
    return nullptr;
}

static void write_start(struct buffer *out, const struct attempt *attempt)
{
    const struct glsl_request *request = attempt->request;
    struct glsl_version version =
        version_of(attempt->sources->list.items[0].text, request->version);
    if (attempt->opengl)
        opengl_write_start(out, attempt->opengl, request->stage);
    else
        buffer_printf(out, "#version %u%s\n", version.number, version.es ? " es" : "");
    buffer_puts(out, "#extension GL_GOOGLE_include_directive : enable\n#line 1 \"(defines)\"\n");
    for (uint32_t i = 0; i < request->defines.count; i++) {
        const struct setting *define = &request->defines.items[i];
        buffer_printf(out, "#undef %s\n#define %s %s\n", define->key, define->key, define->value);
    }
}

const char *glsl_path_of(const struct glsl_sources *sources, const char *name)
{
    uint64_t index = 0;
    bool is_alias = strncmp(name, ALIAS, strlen(ALIAS)) == 0 &&
                    parse_unsigned(name + strlen(ALIAS), 0, sources->list.count - 1, &index);
    return is_alias ? sources->list.items[index].path : name;
}

static void write_lines(struct buffer *out, const struct attempt *attempt, uint32_t index)
{
    const struct glsl_source *source = &attempt->sources->list.items[index];
    uint32_t includes = 0;
    for (const char *line = source->text; *line; line = line_after(line)) {
        struct bytes name = glsl_included_on(line);
        uint32_t included = name.data ? source->includes.items[includes++] : NONE;
        if (included != NONE)
            buffer_printf(out, "#include \"%d\"\n", attempt->files.items[included]);
        else if (name.data)
            buffer_printf(out, "#error cannot find the included file \"%.*s\"\n", (int)name.size,
                          name.data);
        else if (directive_on(line, "version"))
            buffer_puts(out, "\n");
        else if (pragma_on(line, "once"))
            buffer_printf(out, "#define included_once_%u\n", index);
        else if (attempt->opengl)
            opengl_write_line(out, attempt->opengl, line);
        else
            buffer_append(out, line, (size_t)(line_after(line) - line));
    }
}

/* The condition around an included file serves `#pragma once`, and makes an endless cycle of
 * includes meet glslang's limit on nested conditions. */
static bool write_source(const struct attempt *attempt, uint32_t index)
{
    struct buffer out = {.arena = attempt->sources->arena};
    bool is_part = index < attempt->sources->part_count;
    if (is_part)
        write_start(&out, attempt);
    else
        buffer_printf(&out, "#ifndef included_once_%u\n", index);
    buffer_printf(&out, "#line %u \"" ALIAS "%u\"\n",
                  attempt->sources->list.items[index].first_line, index);
    write_lines(&out, attempt, index);
    buffer_puts(&out, is_part ? "\n" : "\n#endif\n");
    return write(attempt->files.items[index], out.data, out.size) == (ssize_t)out.size;
}

/* glslang's first "ERROR: file:line: cause". A link error has no place. */
static bool report(struct attempt *attempt, const struct process *process, struct failure *failure)
{
    struct arena *arena = attempt->sources->arena;
    const char *found = strstr(process->output.data, "ERROR: ");
    const char *text = found ? found + strlen("ERROR: ") : process->errors.data;
    text = arena_substring(arena, text, strcspn(text, "\n"));
    const char *file = attempt->sources->list.items[0].path, *cause = text;
    attempt->error_line = 0;
    for (const char *colon = text; cause == text && (colon = strchr(colon, ':')); colon++) {
        size_t digits = strspn(colon + 1, "0123456789");
        if (!digits || strncmp(colon + 1 + digits, ": '", 3) != 0)
            continue;
        file = glsl_path_of(attempt->sources, arena_substring(arena, text, (size_t)(colon - text)));
        attempt->error_line = strtoul(colon + 1, nullptr, 10);
        cause = colon + digits + 3;
    }
    if (strncmp(cause, "'' :", 4) == 0)
        cause += 4;
    string_array trimmed = text_split(arena, cause, "");
    cause = trimmed.count ? trimmed.items[0] : "glslangValidator failed";
    error_set(&failure->error, file, (unsigned)attempt->error_line, "%s", cause);
    return failure_because(failure, "GLSL", cause);
}

static bool run_glslang(struct attempt *attempt, struct bytes *module, struct failure *failure)
{
    struct arena *arena = attempt->sources->arena;
    const char *output = arena_printf(arena, "/dev/fd/%d", array_last(&attempt->files));
    struct buffer command = {.arena = arena};
    buffer_printf(&command, "%s -S %s -o %s", attempt->opengl ? OPENGL_FLAGS : VULKAN_FLAGS,
                  attempt->request->stage, output);
    for (uint32_t i = 0; i < attempt->sources->part_count; i++)
        buffer_printf(&command, " /dev/fd/%d", attempt->files.items[i]);
    string_array argv = text_split(arena, command.data, " ");
    array_push(arena, &argv, nullptr);
    struct process process = {.argv = argv.items};
    if (!tool_run(arena, attempt->sources->list.items[0].path, &process, failure))
        return false;
    if (process.status)
        return report(attempt, &process, failure);
    return file_read(arena, output, MAX_MODULE_BYTES, module, &failure->error) ||
           failure_because(failure, "GLSL", "the module is too large");
}

static bool try_compiling(struct attempt *attempt, struct bytes *module, struct failure *failure)
{
    const struct glsl_sources *sources = attempt->sources;
    bool ready = true;
    while (ready && attempt->files.count <= sources->list.count) {
        int file = memory_file((struct bytes){});
        ready = file >= 0;
        if (ready)
            array_push(sources->arena, &attempt->files, file);
    }
    for (uint32_t i = 0; ready && i < sources->list.count; i++)
        ready = write_source(attempt, i);
    if (!ready) {
        error_set(&failure->error, sources->list.items[0].path, 0, "%s", strerror(errno));
        failure_because(failure, "cannot run", "glslangValidator");
        failure->transient = true;
    }
    bool done = ready && run_glslang(attempt, module, failure);
    while (attempt->files.count)
        close(array_pop(&attempt->files));
    return done;
}

/* Unlike the other keys of a sidecar, a macro's name has a letter case. In the wrong one it would
 * do nothing, in silence. */
static bool check_define(const struct glsl_sources *sources, const struct setting *define,
                         struct failure *failure)
{
    const char *other = nullptr;
    size_t length = strlen(define->key);
    for (uint32_t i = 0; i < sources->list.count; i++) {
        for (const char *at = sources->list.items[i].text; *at;
             at += MAX(word_length(at), (size_t)1)) {
            if (starts_with_word(at, define->key))
                return true;
            if (word_length(at) == length && strncasecmp(at, define->key, length) == 0)
                other = at;
        }
    }
    if (!other)
        return true;
    error_set(&failure->error, define->file, define->line, "the shader has '%.*s', not '%s'",
              (int)length, other, define->key);
    return failure_because(failure, "invalid sidecar", nullptr);
}

/* Nothing in a text says which API it is for, so Vulkan is tried and then OpenGL. Where both fail,
 * the one that got further has the error that the user means. */
bool glsl_compile(const struct glsl_sources *sources, const struct glsl_request *request,
                  struct bytes *module, struct failure *failure)
{
    /* A define of the command line is for many shaders. */
    for (uint32_t i = 0; i < request->defines.count; i++)
        if (request->defines.items[i].file &&
            !check_define(sources, &request->defines.items[i], failure))
            return false;
    struct glsl_version version = version_of(sources->list.items[0].text, request->version);
    for (uint32_t i = 1; i < sources->part_count; i++)
        version.number =
            MAX(version.number, version_of(sources->list.items[i].text, version).number);
    struct attempt vulkan = {.sources = sources, .request = request}, opengl = vulkan;
    bool may_be_vulkan = !request->opengl_only && !version.compatibility &&
                         version.number >= (version.es ? 310 : 140);
    if (may_be_vulkan && try_compiling(&vulkan, module, failure))
        return true;
    if (failure->transient)
        return false;
    struct opengl_dialect dialect = opengl_dialect(sources->arena, version);
    for (uint32_t i = 0; i < sources->list.count; i++)
        opengl_survey(&dialect, sources->list.items[i].text);
    opengl.opengl = &dialect;
    struct failure second = {};
    if (try_compiling(&opengl, module, &second))
        return true;
    bool vulkan_only = strstr(second.error.message, "Vulkan") != nullptr;
    bool opengl_only = strstr(failure->error.message, "Vulkan") != nullptr;
    if (!may_be_vulkan || second.transient ||
        (!vulkan_only && (opengl_only || opengl.error_line > vulkan.error_line)))
        *failure = second;
    return false;
}
