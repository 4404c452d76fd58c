#include "results/document.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

void document_add(struct document *document, enum passage_kind kind, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
    va_end(arguments);
    char *text = arena_alloc(document->arena, size);
    va_start(arguments, format);
    vsnprintf(text, size, format, arguments);
    va_end(arguments);
    array_push(document->arena, &document->passages, (struct passage){kind, text, nullptr});
}

struct table *document_table(struct document *document, const char *headers)
{
    struct arena *arena = document->arena;
    struct table *table = arena_new(arena, struct table, 1);
    table->arena = arena;
    table->headers = text_split(arena, headers, "|");
    for (uint32_t i = 0; i < table->headers.count; i++) {
        bool numeric = table->headers.items[i][0] == '>';
        table->headers.items[i] += numeric;
        array_push(arena, &table->numeric, numeric);
    }
    array_push(arena, &document->passages, (struct passage){PASSAGE_TABLE, nullptr, table});
    return table;
}

void table_text(struct table *table, const char *text)
{
    array_push(table->arena, &table->cells, text);
}

void table_number(struct table *table, double number)
{
    table_text(table, number_text(table->arena, number));
}

void table_ratio(struct table *table, double ratio)
{
    table_text(table, isnan(ratio) ? "-" : arena_printf(table->arena, "%.3f", ratio));
}

void table_percent(struct table *table, double change)
{
    const char *format = change != 0 ? "%+.2f%%" : "%.2f%%";
    table_text(table, isfinite(change) ? arena_printf(table->arena, format, 100 * change) : "-");
}

void table_rule(struct table *table)
{
    uint32_t row = table->cells.count / table->headers.count;
    if (row && !(table->rules.count && array_last(&table->rules) == row))
        array_push(table->arena, &table->rules, row);
}

const char *number_text(struct arena *arena, double number)
{
    if (isnan(number))
        return "-";
    if (fabs(number) >= 1e15 || (number != 0 && fabs(number) < 0.005))
        return arena_printf(arena, "%.3g", number);
    return arena_printf(arena, "%.*f", fabs(number) >= 1000 || number == rint(number) ? 0 : 2,
                        number);
}

const char *counted(struct arena *arena, uint64_t count, const char *noun)
{
    return arena_printf(arena, "%llu %s%s", (unsigned long long)count, noun, count == 1 ? "" : "s");
}
