/* A document of headings, paragraphs and tables, which can be written in any of several formats.
 * All its text is plain: each format escapes what it must. */
#ifndef RESULTS_DOCUMENT_H
#define RESULTS_DOCUMENT_H

#include "util/text.h"

enum format { FORMAT_TEXT, FORMAT_MARKDOWN, FORMAT_CSV, FORMAT_LATEX, FORMAT_HTML, FORMAT_COUNT };

extern const char *const format_names[FORMAT_COUNT];
extern const char *const format_endings[FORMAT_COUNT];

struct table {
    struct arena *arena;
    string_array headers;
    ARRAY(bool) numeric;
    string_array cells; /* row by row */
    id_array rules;     /* the rows that start a part */
};

enum passage_kind {
    PASSAGE_HEADING,
    PASSAGE_PARAGRAPH,
    PASSAGE_WARNING,
    PASSAGE_LINES,
    PASSAGE_TABLE
};

struct passage {
    enum passage_kind kind;
    const char *text;
    struct table *table;
};

/* Set `arena` and zero the rest. */
struct document {
    struct arena *arena;
    bool bare; /* to be written as its tables alone */
    ARRAY(struct passage) passages;
};

/* PASSAGE_LINES keeps its line breaks. */
PRINTF_LIKE(3)
void document_add(struct document *document, enum passage_kind kind, const char *format, ...);
#define document_heading(document, ...) document_add(document, PASSAGE_HEADING, __VA_ARGS__)
#define document_note(document, ...) document_add(document, PASSAGE_PARAGRAPH, __VA_ARGS__)
#define document_warning(document, ...) document_add(document, PASSAGE_WARNING, __VA_ARGS__)

/* `headers` are separated by "|". One that starts with ">" heads a column of numbers. A table
 * without rows is not written. */
struct table *document_table(struct document *document, const char *headers);
/* These add the next cell. A NAN is written as a dash, or in CSV as nothing. */
void table_text(struct table *table, const char *text);
void table_number(struct table *table, double number);
void table_ratio(struct table *table, double ratio);
void table_percent(struct table *table, double change);
/* Sets the next row apart from those above. */
void table_rule(struct table *table);

/* CSV and a bare document hold the tables alone, and the rest goes to `remarks` as text. So do the
 * warnings of LaTeX, which would be lost in a comment. Otherwise `remarks` may be nullptr. */
void document_write(const struct document *document, enum format format, struct buffer *out,
                    struct buffer *remarks);

/* With at most two decimals, and none from 1000 up. */
const char *number_text(struct arena *arena, double number);
/* "1 shader", "2 shaders". */
const char *counted(struct arena *arena, uint64_t count, const char *noun);

#endif
