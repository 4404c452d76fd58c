#include "corpus/glsl/opengl.h"

#include "corpus/glsl/words.h"
#include "util/embedded.h"

#include <stdio.h>

#define OLD_BUILT_INS "corpus/glsl/old_built_ins.glsl"

/* Names that a shader was free to take before the version which gave them a meaning. */
static const struct {
    const char *word;
    unsigned version;
} LATER_WORDS[] = {
    {"texture", 130},
    {"textureLod", 130},
    {"textureProj", 130},
    {"textureGrad", 130},
    {"flat", 130},
    {"smooth", 130},
    {"noperspective", 130},
    {"layout", 140},
    {"sample", 400},
    {"patch", 400},
    {"precise", 400},
    {"subroutine", 400},
    {"coherent", 420},
    {"restrict", 420},
    {"readonly", 420},
    {"writeonly", 420},
    {"resource", 420},
    {"buffer", 430},
    {"shared", 430},
    /* Reserved, but drivers for old versions take them. */
    {"filter", 130},
    {"active", 130},
    {"common", 130},
    {"partition", 130},
};

static bool is_type(const char *word)
{
    static const char *const SCALARS[] = {"void", "bool", "int", "uint", "float", "double"};
    for (size_t i = 0; i < COUNT_OF(SCALARS); i++)
        if (starts_with_word(word, SCALARS[i]))
            return true;
    word += *word && strchr("biud", *word);
    return strncmp(word, "sampler", 7) == 0 ||
           ((strncmp(word, "vec", 3) == 0 || strncmp(word, "mat", 3) == 0) &&
            isdigit((unsigned char)word[3]));
}

static uint32_t add_word(struct opengl_dialect *dialect, const char *word)
{
    uint32_t id = intern(&dialect->words, word, word_length(word));
    if (id == dialect->declared.count)
        array_push(dialect->arena, &dialect->declared, false);
    return id;
}

static bool uses(const struct opengl_dialect *dialect, const char *word)
{
    return interner_find(&dialect->words, word, word_length(word)) != NONE;
}

static bool declares(const struct opengl_dialect *dialect, const char *word)
{
    uint32_t id = interner_find(&dialect->words, word, word_length(word));
    return id != NONE && dialect->declared.items[id];
}

struct opengl_dialect opengl_dialect(struct arena *arena, struct glsl_version version)
{
    version.number = version.number ? version.number : 110;
    return (struct opengl_dialect){.arena = arena, .version = version, .words.arena = arena};
}

void opengl_survey(struct opengl_dialect *dialect, const char *text)
{
    bool in_declaration = false, name_is_next = false;
    for (const char *at = text; *at; at += MAX(word_length(at), (size_t)1)) {
        if (word_length(at)) {
            uint32_t id = add_word(dialect, at);
            dialect->declared.items[id] |= name_is_next;
            in_declaration = name_is_next;
            name_is_next = is_type(at);
        } else if (!isspace((unsigned char)*at)) {
            name_is_next = in_declaration && *at == ',';
            in_declaration = false;
        }
    }
    if (uses(dialect, "ftransform")) {
        add_word(dialect, "gl_Vertex");
        add_word(dialect, "gl_ModelViewProjectionMatrix");
    }
}

static bool stays_es(const struct opengl_dialect *dialect)
{
    return dialect->version.es && dialect->version.number >= 310;
}

/* glslang starts twice as fast with the built-ins of 3.30 as with those of 4.60. */
static unsigned raised_version(const struct opengl_dialect *dialect, const char *stage)
{
    struct glsl_version version = dialect->version;
    bool is_old_stage = strcmp(stage, "vert") == 0 || strcmp(stage, "frag") == 0;
    bool is_old = version.number <= (version.es ? 100 : 330);
    return is_old && is_old_stage && !uses(dialect, "extension") ? 330 : 460;
}

/* A declaration of old_NAME is needed where the shader uses gl_NAME and does not declare it. */
static bool is_needed(const struct opengl_dialect *dialect, const char *line)
{
    const char *old = memmem(line, strcspn(line, "\n"), " old_", 5);
    if (!old || *line == '#')
        return true;
    const char *name = old + strlen(" old_");
    const char *word = arena_printf(dialect->arena, "gl_%.*s", (int)word_length(name), name);
    return uses(dialect, word) && !declares(dialect, word);
}

void opengl_write_start(struct buffer *out, const struct opengl_dialect *dialect, const char *stage)
{
    if (stays_es(dialect)) {
        buffer_printf(out, "#version %u es\n", dialect->version.number);
        return;
    }
    buffer_printf(out, "#version %u\n#define stage_is_%s\n%s", raised_version(dialect, stage),
                  stage, dialect->version.es ? "#define was_GL_ES 1\n" : "");
    for (const char *line = embedded(OLD_BUILT_INS).data; *line; line = line_after(line))
        if (is_needed(dialect, line))
            buffer_append(out, line, (size_t)(line_after(line) - line));
}

static bool is_old_built_in(const char *word, size_t length)
{
    char old[64];
    if (strncmp(word, "gl_", 3) != 0 || length > sizeof old - 8)
        return false;
    int size = snprintf(old, sizeof old, " old_%.*s", (int)length - 3, word + 3);
    for (const char *at = embedded(OLD_BUILT_INS).data; (at = strstr(at, old)); at += size)
        if (!word_length(at + size))
            return true;
    return false;
}

static bool is_taken(const struct opengl_dialect *dialect, const char *word)
{
    for (size_t row = 0; row < COUNT_OF(LATER_WORDS); row++)
        if (starts_with_word(word, LATER_WORDS[row].word))
            return dialect->version.number < LATER_WORDS[row].version && declares(dialect, word);
    return false;
}

static void write_raised(struct buffer *out, const struct opengl_dialect *dialect, const char *word,
                         size_t length)
{
    if (starts_with_word(word, "__VERSION__"))
        buffer_printf(out, "%u", dialect->version.number);
    else if (starts_with_word(word, "GL_ES"))
        buffer_puts(out, "was_GL_ES");
    else if (is_old_built_in(word, length))
        buffer_printf(out, "old_%.*s", (int)length - 3, word + 3);
    else if (is_taken(dialect, word))
        buffer_printf(out, "own_%.*s", (int)length, word);
    else
        buffer_append(out, word, length);
}

void opengl_write_line(struct buffer *out, const struct opengl_dialect *dialect, const char *line)
{
    bool is_extension = directive_on(line, "extension") != nullptr, in_layout = false;
    for (const char *at = line, *end = line_after(line); at < end;) {
        size_t length = word_length(at);
        in_layout = starts_with_word(at, "layout") || (in_layout && *at != ')');
        /* Most extensions that glslang does not know are part of the raised version. */
        if (is_extension && starts_with_word(at, "require"))
            buffer_puts(out, "enable");
        else if (in_layout && (starts_with_word(at, "shared") || starts_with_word(at, "packed")))
            buffer_puts(out, "std140");
        else if (length && !stays_es(dialect))
            write_raised(out, dialect, at, length);
        else
            buffer_append(out, at, MAX(length, (size_t)1));
        at += MAX(length, (size_t)1);
    }
}
