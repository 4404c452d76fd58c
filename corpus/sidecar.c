#include "corpus/sidecar.h"

#include "corpus/glsl/words.h"
#include "util/ini.h"
#include "util/interner.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static bool is_name(const char *text)
{
    return *text && !text[word_length(text)] && (*text < '0' || *text > '9');
}

static const char *truth_of(const char *value)
{
    if (strcasecmp(value, "true") == 0 || strcmp(value, "1") == 0)
        return "true";
    return strcasecmp(value, "false") == 0 || strcmp(value, "0") == 0 ? "false" : nullptr;
}

/* Returns the integer in decimal, or nullptr where it is none or does not fit. */
static const char *integer_of(struct arena *arena, const char *value, bool is_signed, uint32_t bits)
{
    bool negative = *value == '-';
    const char *digits = value + (negative || *value == '+');
    char *end = nullptr;
    errno = 0;
    unsigned long long size = strtoull(digits, &end, strncasecmp(digits, "0x", 2) == 0 ? 16 : 10);
    if (*digits < '0' || *digits > '9' || *end || errno || !bits || bits > 64)
        return nullptr;
    uint64_t most = UINT64_MAX >> (64 - bits) >> is_signed;
    if (negative ? !is_signed || size > most + 1 : size > most)
        return nullptr;
    return arena_printf(arena, "%s%llu", negative ? "-" : "", size);
}

static bool add_constant(struct arena *arena, struct setting setting, struct sidecar *sidecar,
                         struct error *error)
{
    uint64_t id = 0;
    double real = 0;
    if (parse_unsigned(setting.key, 0, UINT32_MAX, &id))
        setting.key = arena_printf(arena, "%u", (unsigned)id);
    else if (!is_name(setting.key))
        return fail_at(error, setting.file, setting.line, "'%s' is not a constant's id or name",
                       setting.key);
    if (!truth_of(setting.value) && !parse_real(setting.value, &real) &&
        !integer_of(arena, setting.value, false, 64))
        return fail_at(error, setting.file, setting.line,
                       "constant %s needs a number, true or false, not '%s'", setting.key,
                       setting.value);
    array_push(arena, &sidecar->constants, setting);
    return true;
}

static bool add_define(struct arena *arena, struct setting setting, struct sidecar *sidecar,
                       struct error *error)
{
    if (!is_name(setting.key))
        return fail_at(error, setting.file, setting.line, "'%s' is not a macro's name",
                       setting.key);
    if (strpbrk(setting.value, "\r\n\\"))
        return fail_at(error, setting.file, setting.line,
                       "the value of %s has a line end or a backslash", setting.key);
    array_push(arena, &sidecar->defines, setting);
    return true;
}

bool sidecar_read(struct arena *arena, const char *path, struct bytes text, struct sidecar *sidecar,
                  struct error *error)
{
    ini_entries entries;
    if (!ini_read(arena, path, text, &entries, error))
        return false;
    for (uint32_t i = 0; i < entries.count; i++) {
        const struct ini_entry *entry = &entries.items[i];
        struct setting setting = {entry->key, entry->value, path, entry->line};
        if (strcasecmp(entry->section, "constants") == 0 &&
            !add_constant(arena, setting, sidecar, error))
            return false;
        if (strcasecmp(entry->section, "defines") == 0 &&
            !add_define(arena, setting, sidecar, error))
            return false;
    }
    return true;
}

static struct setting setting_of(struct arena *arena, const char *text, const char *otherwise)
{
    size_t length = strcspn(text, "=");
    return (struct setting){.key = arena_substring(arena, text, length),
                            .value = text[length] ? text + length + 1 : otherwise};
}

bool sidecar_override(struct arena *arena, string_array constants, string_array defines,
                      struct sidecar *sidecar, struct error *error)
{
    for (uint32_t i = 0; i < constants.count; i++)
        if (!add_constant(arena, setting_of(arena, constants.items[i], ""), sidecar, error))
            return false;
    for (uint32_t i = 0; i < defines.count; i++)
        if (!add_define(arena, setting_of(arena, defines.items[i], "1"), sidecar, error))
            return false;
    return true;
}

/* As spirv-opt takes it, or nullptr where the value does not fit the type. */
static const char *value_for(struct arena *arena, const struct spirv_constant *constant,
                             const char *value)
{
    double real = 0;
    if (constant->kind == SPIRV_BOOLEAN)
        return truth_of(value);
    if (constant->kind == SPIRV_FLOAT)
        return parse_real(value, &real) ? arena_printf(arena, "%.17g", real) : nullptr;
    return integer_of(arena, value, constant->kind == SPIRV_SIGNED, constant->bits);
}

static const struct setting *setting_for(settings constants, const char *id, const char *name)
{
    for (uint32_t i = constants.count; i-- > 0;) {
        const char *key = constants.items[i].key;
        if (strcmp(key, id) == 0 || (name && strcasecmp(key, name) == 0))
            return &constants.items[i];
    }
    return nullptr;
}

/* An id that the module lacks is allowed, as in Vulkan, and so is a name on the command line, which
 * is for many shaders. A sidecar's name is for this one. */
static bool check_names(struct arena *arena, const struct spirv_outline *outline,
                        settings constants, struct error *error)
{
    string_array names = {};
    for (uint32_t i = 0; i < outline->constants.count; i++)
        if (outline->constants.items[i].name)
            array_push(arena, &names, outline->constants.items[i].name);
    for (uint32_t i = 0; i < constants.count; i++) {
        const struct setting *setting = &constants.items[i];
        if (setting->file && is_name(setting->key) &&
            names_find(names_listed(names), "constant", setting->key, error) == NONE)
            return fail_at(error, setting->file, setting->line, "%s", error->message);
    }
    return true;
}

bool specialize(struct arena *arena, const char *name, const struct spirv_outline *outline,
                settings constants, struct specialization *result, struct error *error)
{
    static const char *const KINDS[] = {
        [SPIRV_BOOLEAN] = "true or false",
        [SPIRV_SIGNED] = "a signed integer",
        [SPIRV_UNSIGNED] = "an unsigned integer",
        [SPIRV_FLOAT] = "a real number",
    };
    struct buffer values = {.arena = arena}, defaulted = {.arena = arena};
    struct interner seen = {.arena = arena}; /* glslang gives one id to several constants */
    const struct setting **chosen =
        arena_new(arena, const struct setting *, outline->constants.count);
    ARRAY(const struct spirv_constant *) distinct = {};
    for (uint32_t i = 0; i < outline->constants.count; i++) {
        const struct spirv_constant *constant = &outline->constants.items[i];
        uint32_t row = intern(&seen, &constant->id, sizeof constant->id);
        if (row == distinct.count)
            array_push(arena, &distinct, constant);
        const struct setting *setting =
            setting_for(constants, arena_printf(arena, "%u", constant->id), constant->name);
        if (setting && (!chosen[row] || setting > chosen[row]))
            chosen[row] = setting;
    }
    for (uint32_t row = 0; row < distinct.count; row++) {
        const struct spirv_constant *constant = distinct.items[row];
        const struct setting *setting = chosen[row];
        if (!setting) {
            buffer_printf(&defaulted, "%s%u", defaulted.size ? "," : "", constant->id);
            continue;
        }
        const char *value = value_for(arena, constant, setting->value);
        if (!value)
            return fail_at(error, setting->file ? setting->file : name, setting->line,
                           "constant %s is %s, and '%s' does not fit it", setting->key,
                           KINDS[constant->kind], setting->value);
        buffer_printf(&values, "%u:%s ", constant->id, value);
    }
    *result = (struct specialization){buffer_bytes(&values).data, buffer_bytes(&defaulted).data};
    return check_names(arena, outline, constants, error);
}
