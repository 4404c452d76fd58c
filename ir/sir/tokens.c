#include "ir/sir/tokens.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

enum letter_kind { IN_WORD, GAP, ALONE, LINE_END };

static const unsigned char letter_kinds[256] = {
    [' '] = GAP,      ['\t'] = GAP,      ['\f'] = GAP,      ['\v'] = GAP,
    [','] = GAP,      ['='] = ALONE,     ['{'] = ALONE,     ['}'] = ALONE,
    ['#'] = LINE_END, ['\n'] = LINE_END, ['\0'] = LINE_END,
};

static enum letter_kind kind_of(char c)
{
    return (enum letter_kind)letter_kinds[(unsigned char)c];
}

/* A backslash and two hexadecimal digits stand for a byte. Returns nullptr if the text is
 * malformed.
 */
static const char *unquote(const char *c, char **out)
{
    for (c++; *c != '"'; c++) {
        char letter = *c;
        if (letter == '\\') {
            if (!isxdigit((unsigned char)c[1]) || !isxdigit((unsigned char)c[2]))
                return nullptr;
            letter = (char)strtol((char[]){c[1], c[2], '\0'}, nullptr, 16);
            c += 2;
        } else if (letter == '\n') {
            return nullptr;
        }
        if (!letter)
            return nullptr;
        *(*out)++ = letter;
    }
    return c + 1;
}

static bool cut_line(struct tokenizer *t, const char *c, char *out, struct error *error)
{
    while (kind_of(*c) != LINE_END) {
        struct token token = {out, 0, *c == '"'};
        if (kind_of(*c) == GAP) {
            c++;
            continue;
        }
        if (token.quoted) {
            c = unquote(c, &out);
            if (!c)
                return fail_at(error, t->path, t->line,
                               "a quoted text must end on its line, and a backslash in it needs "
                               "two hexadecimal digits");
        } else if (kind_of(*c) == ALONE) {
            *out++ = *c++;
        } else {
            while (kind_of(*c) == IN_WORD)
                *out++ = *c++;
        }
        token.length = (uint32_t)(out - token.text);
        *out++ = '\0';
        array_push(t->arena, &t->tokens, token);
    }
    return true;
}

bool next_tokens(struct tokenizer *t, struct error *error)
{
    t->tokens.count = 0;
    while (!t->tokens.count && *t->next) {
        const char *line = t->next;
        uint32_t length = (uint32_t)(strchrnul(line, '\n') - line);
        t->next += length + (line[length] == '\n');
        t->line++;
        array_reserve(t->arena, &t->letters, 2 * length + 1);
        if (!cut_line(t, line, t->letters.items, error))
            return false;
    }
    return true;
}
