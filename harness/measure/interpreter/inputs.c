#include "harness/measure/interpreter/inputs.h"

#include "harness/measure/interpreter/hash.h"
#include "ir/evaluate.h"
#include "util/ini.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <xxhash.h>

constexpr int MAX_TRIPS = 1000000000;
constexpr int MAX_SUPPLIES = 1024;

const struct element_info element_table[ELEMENT_TYPE_COUNT] = {
    [ELEMENT_U8] = {"u8", 1, false, false},   [ELEMENT_I8] = {"i8", 1, true, false},
    [ELEMENT_U16] = {"u16", 2, false, false}, [ELEMENT_I16] = {"i16", 2, true, false},
    [ELEMENT_U32] = {"u32", 4, false, false}, [ELEMENT_I32] = {"i32", 4, true, false},
    [ELEMENT_U64] = {"u64", 8, false, false}, [ELEMENT_I64] = {"i64", 8, true, false},
    [ELEMENT_F16] = {"f16", 2, true, true},   [ELEMENT_F32] = {"f32", 4, true, true},
    [ELEMENT_F64] = {"f64", 8, true, true},
};

enum section { CONSTANTS, DEFINES, TRIPS, PUSH, BINDING, BUILTIN, INPUT, GLOBAL };

static const struct {
    const char *name, *argument;
    enum space space;
} sections[] = {
    [CONSTANTS] = {.name = "constants"},
    [DEFINES] = {.name = "defines"},
    [TRIPS] = {.name = "trips"},
    [PUSH] = {"push", nullptr, SPACE_PUSH},
    [BINDING] = {"binding", "SET.BINDING", SPACE_STORAGE},
    [BUILTIN] = {"builtin", "NAME", SPACE_INPUT},
    [INPUT] = {"input", nullptr, SPACE_INPUT},
    [GLOBAL] = {"global", nullptr, SPACE_GLOBAL},
};

/* Those from which no other follows; the other invocation ids are computed from them. */
static const char *const builtin_names[] = {
    "LocalInvocationIndex",
    "WorkgroupId",
    "NumWorkgroups",
    "SubgroupSize",
    "VertexIndex",
    "InstanceIndex",
    "VertexId",
    "InstanceId",
    "BaseVertex",
    "BaseInstance",
    "DrawIndex",
    "FragCoord",
    "FrontFacing",
    "PointCoord",
    "SampleId",
    "SamplePosition",
    "SampleMask",
    "PrimitiveId",
    "InvocationId",
    "Layer",
    "ViewIndex",
    "ViewportIndex",
    "TessCoord",
    "PatchVertices",
    "Position",
};

uint64_t memory_key(enum space space, uint32_t set, uint32_t binding, const char *name)
{
    if (space == SPACE_UNIFORM || space == SPACE_IMAGE)
        space = SPACE_STORAGE;
    uint64_t key = hash_with(hash_with(space, set), binding);
    return *name ? XXH64(name, strlen(name), key) : key;
}

bool parse_binding(struct arena *arena, const char *text, uint64_t *memory, struct error *error)
{
    const char *dot = strchr(text, '.');
    uint64_t set, binding;
    if (!dot ||
        !parse_unsigned(arena_substring(arena, text, (size_t)(dot - text)), 0, UINT32_MAX, &set) ||
        !parse_unsigned(dot + 1, 0, UINT32_MAX, &binding))
        return fail(error, "expected SET.BINDING, such as 0.1, but found '%s'", text);
    *memory = memory_key(SPACE_STORAGE, (uint32_t)set, (uint32_t)binding, "");
    return true;
}

void inputs_add_buffer(struct arena *arena, struct inputs *inputs, uint64_t memory,
                       struct bytes content)
{
    struct supply supply = {.memory = memory, .size = content.size, .data = content.data};
    array_push(arena, &inputs->supplies, supply);
    array_push(arena, &inputs->sizes, (struct buffer_size){memory, content.size});
}

static bool parse_number(const char *text, const struct element_info *type, uint64_t *pattern)
{
    uint32_t bits = 8 * type->bytes;
    if (type->is_float) {
        double number = 0;
        bool valid = parse_real(text, &number);
        *pattern = float_to_bits(number, bits);
        return valid && isfinite(float_from_bits(*pattern, bits));
    }
    if (!strncasecmp(text, "0x", 2)) {
        char *end;
        errno = 0;
        *pattern = strtoull(text, &end, 16);
        return !*end && !errno && *pattern <= low_bits(bits - type->is_signed);
    }
    bool negative = type->is_signed && *text == '-';
    if (!parse_unsigned(text + negative, 0, low_bits(bits - type->is_signed) + negative, pattern))
        return false;
    *pattern = negative ? -*pattern : *pattern;
    return true;
}

static bool is_ascending(const struct element *element)
{
    const struct element_info *type = &element_table[element->type];
    if (type->is_float)
        return float_from_bits(element->low, 8 * type->bytes) <=
               float_from_bits(element->high, 8 * type->bytes);
    return type->is_signed ? (int64_t)element->low <= (int64_t)element->high
                           : element->low <= element->high;
}

static bool parse_element(struct arena *arena, const char *word, struct element *element,
                          struct error *error)
{
    const struct element_info *type = &element_table[element->type];
    const char *dots = strstr(word, "..");
    const char *low = dots ? arena_substring(arena, word, (size_t)(dots - word)) : word;
    if (!parse_number(low, type, &element->low) ||
        !parse_number(dots ? dots + 2 : word, type, &element->high))
        return fail(error, "'%s' is no number or range of type %s", word, type->name);
    return is_ascending(element) || fail(error, "the range '%s' is empty", word);
}

/* A comma must be followed by a space, since "1,5" may be one number or two. */
static bool parse_elements(struct arena *arena, const char *text, struct supply *supply,
                           struct error *error)
{
    struct names types = NAMES_IN(element_table, ELEMENT_TYPE_COUNT, name);
    string_array words = text_split(arena, text, " \t");
    uint32_t type = NONE;
    bool ends_in_number = false;
    for (uint32_t w = 0; w < words.count; w++) {
        const char *word = words.items[w];
        word = arena_substring(arena, word, strlen(word) - text_ends_with(word, ","));
        ends_in_number = strchr("0123456789+-.", *word) != nullptr;
        if (!ends_in_number) {
            type = names_find(types, "type", word, error);
            if (type == NONE)
                return false;
            continue;
        }
        if (type == NONE)
            return fail(error, "a type must come before the numbers, as in 'u32 %s'", word);
        struct element element = {.type = type, .offset = (uint32_t)supply->size};
        if (!parse_element(arena, word, &element, error))
            return false;
        array_push(arena, &supply->elements, element);
        supply->size += element_table[type].bytes;
    }
    return ends_in_number || fail(error, "expected a type and then numbers, as in 'f32 0.5 1'");
}

static bool read_supply(struct arena *arena, const struct ini_entry *entry, uint64_t memory,
                        struct inputs *inputs, struct error *error)
{
    struct supply supply = {.memory = memory, .repeats = text_ends_with(entry->key, "..")};
    size_t length = strlen(entry->key) - (supply.repeats ? 2 : 0);
    if (!parse_unsigned(arena_substring(arena, entry->key, length), 0, INT64_MAX, &supply.start))
        return fail(error, "expected a byte offset, such as '16' or '16..', but found '%s'",
                    entry->key);
    if (inputs->supplies.count == MAX_SUPPLIES)
        return fail(error, "over %d lines of data; join them into longer ones", MAX_SUPPLIES);
    if (!parse_elements(arena, entry->value, &supply, error))
        return false;
    array_push(arena, &inputs->supplies, supply);
    return true;
}

static bool read_size(struct arena *arena, const char *text, uint64_t memory, struct inputs *inputs,
                      struct error *error)
{
    struct buffer_size size = {.memory = memory};
    if (!parse_unsigned(text, 0, UINT32_MAX, &size.bytes))
        return fail(error, "expected a size in bytes, but found '%s'", text);
    array_push(arena, &inputs->sizes, size);
    return true;
}

static bool read_trips(struct arena *arena, const struct ini_entry *entry, struct inputs *inputs,
                       struct error *error)
{
    uint64_t line;
    double trips;
    if (!parse_unsigned(entry->key, 1, UINT32_MAX, &line))
        return fail(error, "expected a loop's source line, but found '%s'", entry->key);
    if (!parse_real(entry->value, &trips) || trips < 0 || trips > MAX_TRIPS)
        return fail(error, "expected trips from 0 to %d, but found '%s'", MAX_TRIPS, entry->value);
    array_push(arena, &inputs->hints, (struct trip_hint){(uint32_t)line, trips});
    return true;
}

static bool find_builtin(const char *name, uint64_t *memory, struct error *error)
{
    uint32_t builtin = names_find(NAMES_OF(builtin_names), "built-in", name, error);
    if (builtin != NONE)
        *memory = memory_key(SPACE_INPUT, 0, 0, builtin_names[builtin]);
    return builtin != NONE;
}

static bool read_entry(struct arena *arena, const struct ini_entry *entry, struct inputs *inputs,
                       struct error *error)
{
    string_array words = text_split(arena, entry->section, " \t");
    if (!words.count)
        return fail(error, "'%s' comes before any [section]", entry->key);
    uint32_t section =
        names_find(NAMES_IN(sections, COUNT_OF(sections), name), "section", words.items[0], error);
    if (section == NONE)
        return false;
    const char *argument = sections[section].argument;
    if (words.count != (argument ? 2 : 1))
        return fail(error, "expected [%s%s%s], but found [%s]", sections[section].name,
                    argument ? " " : "", argument ? argument : "", entry->section);
    if (section == CONSTANTS || section == DEFINES)
        return true;
    if (section == TRIPS)
        return read_trips(arena, entry, inputs, error);
    uint64_t memory = memory_key(sections[section].space, 0, 0, "");
    if ((section == BINDING && !parse_binding(arena, words.items[1], &memory, error)) ||
        (section == BUILTIN && !find_builtin(words.items[1], &memory, error)))
        return false;
    if (section == BINDING && !strcasecmp(entry->key, "size"))
        return read_size(arena, entry->value, memory, inputs, error);
    return read_supply(arena, entry, memory, inputs, error);
}

bool inputs_read(struct arena *arena, const char *path, struct bytes text, struct inputs *inputs,
                 struct error *error)
{
    *inputs = (struct inputs){};
    ini_entries entries = {};
    if (text.size && !ini_read(arena, path, text, &entries, error))
        return false;
    for (uint32_t e = 0; e < entries.count; e++)
        if (!read_entry(arena, &entries.items[e], inputs, error))
            return fail_at(error, path, entries.items[e].line, "%s", error->message);
    return true;
}
