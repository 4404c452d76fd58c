/* The little of GLSL's spelling that preparing a source for glslang needs. */
#ifndef CORPUS_GLSL_WORDS_H
#define CORPUS_GLSL_WORDS_H

#include <ctype.h>
#include <string.h>

/* Of the name or number at the start of `text`. */
static inline size_t word_length(const char *text)
{
    size_t length = 0;
    while (isalnum((unsigned char)text[length]) || text[length] == '_')
        length++;
    return length;
}

static inline bool starts_with_word(const char *text, const char *word)
{
    size_t length = strlen(word);
    return strncmp(text, word, length) == 0 && !word_length(text + length);
}

static inline const char *after_blanks(const char *text)
{
    return text + strspn(text, " \t");
}

static inline const char *line_after(const char *line)
{
    line += strcspn(line, "\n");
    return line + (*line == '\n');
}

/* What follows `#name` where the line is that directive, else nullptr. */
static inline const char *directive_on(const char *line, const char *name)
{
    line = after_blanks(line);
    if (*line != '#' || !starts_with_word(after_blanks(line + 1), name))
        return nullptr;
    return after_blanks(after_blanks(line + 1) + strlen(name));
}

#endif
