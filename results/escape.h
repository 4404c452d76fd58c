/* Writes users' text so that it stays text. All but CSV turn control characters into spaces and
 * bytes that are not UTF-8 into question marks. */
#ifndef RESULTS_ESCAPE_H
#define RESULTS_ESCAPE_H

#include "util/text.h"

/* A copy for the database, in which each byte that is not UTF-8 is spelt as \xE9 is. */
NEVER_NULL char *spell_stray_bytes(struct arena *arena, const char *text);

void escape_plain(struct buffer *out, const char *text);
/* The same, broken at spaces into lines of at most `width` bytes where that can be done. */
void write_wrapped(struct buffer *out, const char *text, size_t width);
void escape_markdown(struct buffer *out, const char *text);
/* For pdfLaTeX without packages: a character that it lacks is written as its code point. */
void escape_latex(struct buffer *out, const char *text);
void escape_html(struct buffer *out, const char *text);
/* A string with its quotes, which is also safe inside a script element. */
void escape_json(struct buffer *out, const char *text);
/* The data of a `data:` address in an attribute. */
void escape_url(struct buffer *out, const char *text);
/* One word: spaces become %20. */
void escape_word(struct buffer *out, const char *text);
/* A quoted field, with an apostrophe before text that a spreadsheet would take for a formula. */
void escape_csv(struct buffer *out, const char *text);
/* A string with its quotes, for a terminal without enhanced text. */
void escape_gnuplot(struct buffer *out, const char *text);

/* A finite number in full, and quickly where it is whole. */
void write_number(struct buffer *out, double number);

/* The characters in UTF-8 text. */
size_t text_width(const char *text);

/* Appends the embedded file with each {{name}} replaced. `values` holds pairs of a name and its
 * text, which is already escaped, and ends in nullptr. */
void fill_template(struct buffer *out, const char *path, const char *const *values);

#endif
