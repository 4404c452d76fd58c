#include "results/escape.h"

#include "util/embedded.h"

#include <assert.h>
#include <csv.h>
#include <math.h>
#include <string.h>

struct character {
    uint32_t code;
    struct bytes bytes;
};

/* Takes the next character from `*text`. */
static struct character next_character(const char **text)
{
    static const uint32_t least[] = {0, 0, 0x80, 0x800, 0x10000};
    const unsigned char *at = (const unsigned char *)(*text)++;
    uint32_t size = at[0] < 0x80 ? 1 : at[0] < 0xe0 ? 2 : at[0] < 0xf0 ? 3 : 4;
    uint32_t code = size == 1 ? at[0] : at[0] & (0x7fU >> size);
    bool valid = size == 1 || (at[0] >= 0xc0 && at[0] < 0xf8);
    for (uint32_t i = 1; valid && i < size; i++) {
        valid = (at[i] & 0xc0) == 0x80;
        code = code << 6 | (at[i] & 0x3f);
    }
    if (!valid || code < least[size] || code > 0x10ffff || code >> 11 == 0xd800 >> 11 ||
        code >> 1 == 0xfffe >> 1)
        return (struct character){'?', {"?", 1}};
    *text += size - 1;
    if (code < ' ' || (code >= 0x7f && code < 0xa0))
        return (struct character){' ', {" ", 1}};
    return (struct character){code, {(const char *)at, size}};
}

/* Writes each of the `special` characters through a format that takes its code. */
static void escape(struct buffer *out, const char *text, const char *special, const char *format)
{
    buffer_puts(out, "");
    while (*text) {
        struct character next = next_character(&text);
        if (next.code < 0x80 && strchr(special, (int)next.code))
            buffer_printf(out, format, next.code);
        else
            buffer_append(out, next.bytes.data, next.bytes.size);
    }
}

char *spell_stray_bytes(struct arena *arena, const char *text)
{
    struct buffer out = {.arena = arena};
    buffer_puts(&out, "");
    for (const char *start = text; *text; start = text) {
        if (next_character(&text).code == '?' && *start != '?')
            buffer_printf(&out, "\\x%02X", (unsigned char)*start);
        else
            buffer_append(&out, start, (size_t)(text - start));
    }
    return out.data;
}

void escape_plain(struct buffer *out, const char *text)
{
    escape(out, text, "", "%c");
}

void write_wrapped(struct buffer *out, const char *text, size_t width)
{
    size_t line = out->size, space = 0;
    escape_plain(out, text);
    for (size_t at = line; at < out->size; at++) {
        space = out->data[at] == ' ' ? at : space;
        if (at - line >= width && space > line) {
            out->data[space] = '\n';
            line = space + 1;
        }
    }
}

void escape_markdown(struct buffer *out, const char *text)
{
    escape(out, text, "\\`*_[]<>|&~$", "\\%c");
}

void escape_html(struct buffer *out, const char *text)
{
    escape(out, text, "<>&\"'", "&#%u;");
}

void escape_json(struct buffer *out, const char *text)
{
    buffer_puts(out, "\"");
    escape(out, text, "\"\\<>&", "\\u%04x");
    buffer_puts(out, "\"");
}

void escape_url(struct buffer *out, const char *text)
{
    escape(out, text, "%#\"<>&", "%%%02X");
}

void escape_word(struct buffer *out, const char *text)
{
    escape(out, text, " ", "%%%02X");
}

void escape_gnuplot(struct buffer *out, const char *text)
{
    /* Backquotes and macros are expanded before octal escapes are. One that starts with a zero
     * takes four digits. */
    buffer_puts(out, "\"");
    escape(out, text, "\"'`\\@#${};", "\\%04o");
    buffer_puts(out, "\"");
}

/* The letters that LaTeX's default font encoding can build. */
static bool latex_has(uint32_t code)
{
    static const char lacking[] = "ÐÞðþĄąĐđĘęĦħĮįĸĿŀŉŊŋŦŧŲųſ";
    for (const char *at = lacking; code >= 0xc0 && *at;)
        if (next_character(&at).code == code)
            return false;
    return code < 0x80 || (code >= 0xc0 && code < 0x180);
}

void escape_latex(struct buffer *out, const char *text)
{
    static const char *const replacements[0x80] = {
        ['#'] = "\\#",
        ['$'] = "\\$",
        ['%'] = "\\%",
        ['&'] = "\\&",
        ['_'] = "\\_",
        ['{'] = "\\{",
        ['}'] = "\\}",
        ['['] = "{[}",
        ['*'] = "{*}",
        ['"'] = "\\texttt{\\char34}",
        ['\''] = "\\textquotesingle{}",
        ['`'] = "\\textasciigrave{}",
        ['<'] = "\\textless{}",
        ['>'] = "\\textgreater{}",
        ['|'] = "\\textbar{}",
        ['\\'] = "\\textbackslash{}",
        ['^'] = "\\textasciicircum{}",
        ['~'] = "\\textasciitilde{}",
    };
    while (*text) {
        struct character next = next_character(&text);
        if (next.code < 0x80 && replacements[next.code])
            buffer_puts(out, replacements[next.code]);
        else if (next.code == '-' && *text == '-') /* Two would make a dash. */
            buffer_puts(out, "-{}");
        else if (latex_has(next.code))
            buffer_append(out, next.bytes.data, next.bytes.size);
        else
            buffer_printf(out, "(U+%04X)", next.code);
    }
}

void escape_csv(struct buffer *out, const char *text)
{
    if (text[0] && strchr("=+-@\t\r", text[0]))
        text = arena_printf(out->arena, "'%s", text);
    size_t length = strlen(text), size = csv_write(nullptr, 0, text, length);
    char *field = arena_alloc(out->arena, size);
    csv_write(field, size, text, length);
    buffer_append(out, field, size);
}

void write_number(struct buffer *out, double number)
{
    /* The search for the shortest digits is slow, and gains little unless there are few. */
    if (rint(number * 1e8) / 1e8 != number) {
        buffer_printf(out, "%.17g", number);
        return;
    }
    if (!(number >= 0 && number < 1e15 && number == (double)(uint64_t)number)) {
        buffer_real(out, number);
        return;
    }
    char digits[16], *first = digits + sizeof digits;
    for (uint64_t rest = (uint64_t)number; rest || first == digits + sizeof digits; rest /= 10)
        *--first = (char)('0' + rest % 10);
    buffer_append(out, first, (size_t)(digits + sizeof digits - first));
}

size_t text_width(const char *text)
{
    size_t width = 0;
    for (; *text; width++)
        next_character(&text);
    return width;
}

void fill_template(struct buffer *out, const char *path, const char *const *values)
{
    const char *text = embedded(path).data;
    for (const char *open; (open = strstr(text, "{{")); text = strstr(open, "}}") + 2) {
        size_t length = strcspn(open + 2, "}");
        const char *const *pair = values;
        while (*pair && !(strlen(*pair) == length && memcmp(*pair, open + 2, length) == 0))
            pair += 2;
        assert(*pair); /* Templates are our own. */
        buffer_append(out, text, (size_t)(open - text));
        buffer_puts(out, pair[1]);
    }
    buffer_puts(out, text);
}
