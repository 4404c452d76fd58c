/* Cuts `.sir` into lines of words. Commas and white space part words, `=`, `{` and `}` are words by
 * themselves, and `#` starts a comment. */
#ifndef IR_SIR_TOKENS_H
#define IR_SIR_TOKENS_H

#include "util/error.h"
#include "util/text.h"

struct token {
    const char *text;
    uint32_t length;
    bool quoted;
};

/* Set the first three fields; `next` is cleaned text. The words last until the next line. */
struct tokenizer {
    struct arena *arena;
    const char *path, *next;
    uint32_t line;
    ARRAY(struct token) tokens;
    ARRAY(char) letters;
};

/* Goes to the next line that has words. At the end of the text there are none. */
bool next_tokens(struct tokenizer *tokenizer, struct error *error);

#endif
