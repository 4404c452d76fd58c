#include "util/ini.h"

#include "util/file.h"

#include <ini.h>
#include <string.h>

constexpr int MAX_LINE = 1 << 16;

struct reading {
    struct arena *arena;
    ini_entries *entries;
    const char *next;
    unsigned line;
    bool too_long;
};

/* Feeds inih a line at a time, because its callback is not told the line's number. */
static char *next_line(char *line, int size, void *stream)
{
    struct reading *reading = stream;
    if (!*reading->next)
        return nullptr;
    size_t length = strcspn(reading->next, "\n");
    reading->line++;
    reading->too_long = length >= (size_t)size;
    if (reading->too_long)
        return nullptr;
    memcpy(line, reading->next, length);
    line[length] = '\0';
    /* Text copied from a web page has no-break spaces. */
    for (char *space = line; (space = strstr(space, "\xc2\xa0"));)
        memset(space, ' ', 2);
    reading->next += length + (reading->next[length] == '\n');
    return line;
}

static const char *unquoted(struct arena *arena, const char *value)
{
    const char *closing = *value == '"' || *value == '\'' ? strchr(value + 1, *value) : nullptr;
    return closing && !closing[1] ? arena_substring(arena, value + 1, strlen(value) - 2)
                                  : arena_string(arena, value);
}

static int add_entry(void *user, const char *section, const char *key, const char *value)
{
    struct reading *reading = user;
    struct arena *arena = reading->arena;
    string_array trimmed = text_split(arena, section, "");
    struct ini_entry entry = {trimmed.count ? trimmed.items[0] : "", arena_string(arena, key),
                              unquoted(arena, value), reading->line};
    array_push(arena, reading->entries, entry);
    return 1;
}

bool ini_read(struct arena *arena, const char *path, struct bytes raw, ini_entries *entries,
              struct error *error)
{
    struct bytes text;
    if (!text_clean(arena, path, raw, &text, error))
        return false;
    /* Debian's inih takes its settings at run time. */
    ini_allow_multiline = false;
    ini_inline_comment_prefixes = (char *)";#";
    ini_max_line = MAX_LINE;
    *entries = (ini_entries){};
    struct reading reading = {.arena = arena, .entries = entries, .next = text.data};
    int bad_line = ini_parse_stream(next_line, &reading, add_entry, &reading);
    if (bad_line)
        return fail_at(error, path, (unsigned)bad_line, "expected 'key = value' or '[section]'");
    if (reading.too_long)
        return fail_at(error, path, reading.line, "a line of over %d bytes", MAX_LINE - 1);
    return true;
}
