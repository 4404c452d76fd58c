/* Writes a document as text, Markdown, CSV, LaTeX or a piece of HTML. */
#include "results/document.h"
#include "results/escape.h"

#include <assert.h>
#include <string.h>

constexpr int LINE_WIDTH = 100;

const char *const format_names[FORMAT_COUNT] = {"text", "markdown", "csv", "latex", "html"};
const char *const format_endings[FORMAT_COUNT] = {".txt", ".md", ".csv", ".tex", ".html"};

struct wrapping {
    const char *before, *after;
};

/* Row 0 is the header. */
static const char *cell_at(const struct table *table, uint32_t row, uint32_t column)
{
    return row ? table->cells.items[(row - 1) * table->headers.count + column]
               : table->headers.items[column];
}

static uint32_t row_count(const struct table *table)
{
    assert(table->headers.count); /* document_table takes at least one. */
    return 1 + table->cells.count / table->headers.count;
}

/* Whether a rule goes above the row. `*next` counts the rules passed. */
static bool has_rule(const struct table *table, uint32_t row, uint32_t *next)
{
    bool has = *next < table->rules.count && table->rules.items[*next] + 1 == row;
    *next += has;
    return has;
}

static void write_aligned(struct buffer *out, const struct table *table)
{
    uint32_t columns = table->headers.count, next_rule = 0;
    size_t *widths = arena_new(out->arena, size_t, columns);
    for (uint32_t row = 0; row < row_count(table); row++)
        for (uint32_t column = 0; column < columns; column++)
            widths[column] = MAX(widths[column], text_width(cell_at(table, row, column)));
    for (uint32_t row = 0; row < row_count(table); row++) {
        buffer_puts(out, has_rule(table, row, &next_rule) ? "\n" : "");
        for (uint32_t column = 0; column < columns; column++) {
            const char *cell = cell_at(table, row, column);
            int padding = (int)(widths[column] - text_width(cell));
            bool right = table->numeric.items[column], last = column + 1 == columns;
            buffer_printf(out, "%*s", right ? padding : 0, "");
            escape_plain(out, cell);
            buffer_printf(out, "%*s%s", right || last ? 0 : padding, "", last ? "\n" : "  ");
        }
    }
}

static void write_markdown(struct buffer *out, const struct table *table)
{
    for (uint32_t row = 0; row < row_count(table); row++) {
        for (uint32_t column = 0; column < table->headers.count; column++) {
            buffer_puts(out, column ? " " : "| ");
            escape_markdown(out, cell_at(table, row, column));
            buffer_puts(out, " |");
        }
        for (uint32_t column = 0; row == 0 && column < table->headers.count; column++)
            buffer_printf(out, "%s%s|", column ? "" : "\n|",
                          table->numeric.items[column] ? "--:" : "---");
        buffer_puts(out, "\n");
    }
}

static void write_csv(struct buffer *out, const struct table *table)
{
    for (uint32_t row = 0; row < row_count(table); row++)
        for (uint32_t column = 0; column < table->headers.count; column++) {
            const char *cell = cell_at(table, row, column);
            if (!row || !table->numeric.items[column])
                escape_csv(out, cell);
            else if (strcmp(cell, "-") != 0)
                buffer_puts(out, cell);
            buffer_puts(out, column + 1 < table->headers.count ? "," : "\n");
        }
}

/* A long header over numbers gets two lines, so that the table fits a page. */
static void write_latex_header(struct buffer *out, const char *header, bool numeric)
{
    constexpr int LONGEST = 10;
    const char *space = strrchr(header, ' ');
    if (!numeric || !space || strlen(header) <= LONGEST) {
        escape_latex(out, header);
        return;
    }
    buffer_puts(out, "\\begin{tabular}[b]{@{}r@{}}");
    escape_latex(out, arena_substring(out->arena, header, (size_t)(space - header)));
    buffer_puts(out, "\\\\");
    escape_latex(out, space + 1);
    buffer_puts(out, "\\end{tabular}");
}

static void write_latex(struct buffer *out, const struct table *table)
{
    buffer_puts(out, "{\\setlength{\\tabcolsep}{3.5pt}%\n\\begin{tabular}{@{}");
    for (uint32_t column = 0; column < table->headers.count; column++)
        buffer_puts(out, table->numeric.items[column] ? "r" : "l");
    buffer_puts(out, "@{}}\n\\toprule\n");
    for (uint32_t row = 0, next_rule = 0; row < row_count(table); row++) {
        bool rule = has_rule(table, row, &next_rule) || row == 1;
        buffer_puts(out, rule ? "\\midrule\n" : "");
        for (uint32_t column = 0; column < table->headers.count; column++) {
            const char *cell = cell_at(table, row, column);
            bool numeric = table->numeric.items[column];
            bool minus = numeric && cell[0] == '-' && cell[1];
            buffer_puts(out, minus ? "$-$" : "");
            if (!row)
                write_latex_header(out, cell, numeric);
            else if (column || numeric || rule || strcmp(cell, cell_at(table, row - 1, 0)) != 0)
                escape_latex(out, cell + minus);
            buffer_puts(out, column + 1 < table->headers.count ? " & " : " \\\\\n");
        }
    }
    buffer_puts(out, "\\bottomrule\n\\end{tabular}}\n");
}

static void write_html(struct buffer *out, const struct table *table)
{
    buffer_puts(out, "<table>\n");
    for (uint32_t row = 0, next_rule = 0; row < row_count(table); row++) {
        const char *tag = row ? "td" : "th";
        buffer_puts(out, has_rule(table, row, &next_rule) ? "<tr class=\"rule\">" : "<tr>");
        for (uint32_t column = 0; column < table->headers.count; column++) {
            buffer_printf(out, "<%s%s>", tag, table->numeric.items[column] ? " class=\"n\"" : "");
            escape_html(out, cell_at(table, row, column));
            buffer_printf(out, "</%s>", tag);
        }
        buffer_puts(out, "</tr>\n");
    }
    buffer_puts(out, "</table>\n");
}

static void write_paragraph(struct buffer *out, const char *text)
{
    write_wrapped(out, text, LINE_WIDTH);
}

static const struct style {
    void (*text)(struct buffer *, const char *);
    void (*table)(struct buffer *, const struct table *);
    struct wrapping passages[PASSAGE_TABLE];
    const char *line_break;
} styles[FORMAT_COUNT] = {
    [FORMAT_TEXT] = {write_paragraph,
                     write_aligned,
                     {{"== ", " =="}, {"", ""}, {"Warning: ", ""}, {"", ""}},
                     "\n"},
    [FORMAT_MARKDOWN] = {escape_markdown,
                         write_markdown,
                         {{"## ", ""}, {"", ""}, {"**Warning:** ", ""}, {"", ""}},
                         "\\\n"},
    [FORMAT_CSV] = {.table = write_csv},
    /* A paper has its own headings and captions, so ours are comments to copy from. */
    [FORMAT_LATEX] = {escape_latex,
                      write_latex,
                      {{"% ", ""}, {"% ", ""}, {"% Warning: ", ""}, {"% ", ""}},
                      "\n% "},
    [FORMAT_HTML] = {escape_html,
                     write_html,
                     {{"<h2>", "</h2>"},
                      {"<p>", "</p>"},
                      {"<p><strong>Warning:</strong> ", "</p>"},
                      {"<pre>", "</pre>"}},
                     "\n"},
};

static void write_passage(struct buffer *out, const struct style *style,
                          const struct passage *passage)
{
    buffer_puts(out, style->passages[passage->kind].before);
    if (passage->kind == PASSAGE_LINES) {
        string_array lines = text_split(out->arena, passage->text, "\n");
        for (uint32_t i = 0; i < lines.count; i++) {
            buffer_puts(out, i ? style->line_break : "");
            style->text(out, lines.items[i]);
        }
    } else {
        style->text(out, passage->text);
    }
    buffer_printf(out, "%s\n", style->passages[passage->kind].after);
}

void document_write(const struct document *document, enum format format, struct buffer *out,
                    struct buffer *remarks)
{
    for (uint32_t i = 0; i < document->passages.count; i++) {
        const struct passage *passage = &document->passages.items[i];
        if (passage->table && !passage->table->cells.count)
            continue;
        bool aside = !passage->table && (document->bare || format == FORMAT_CSV);
        if (aside || (passage->kind == PASSAGE_WARNING && format == FORMAT_LATEX))
            write_passage(remarks, &styles[FORMAT_TEXT], passage);
        if (aside)
            continue;
        /* An empty line would end a paragraph around a LaTeX table. */
        buffer_puts(out, out->size && (format != FORMAT_LATEX || passage->table) ? "\n" : "");
        if (passage->table)
            styles[format].table(out, passage->table);
        else
            write_passage(out, &styles[format], passage);
    }
}
