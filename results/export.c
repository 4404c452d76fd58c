#include "results/export.h"

#include "results/escape.h"
#include "results/store/sql.h"

#include <math.h>

#define SELECT_CELL                                                                              \
    "SELECT (SELECT l.id FROM paths p JOIN latest l ON l.path_id = p.id "                        \
    "JOIN inputs i ON i.id = l.input_id WHERE p.name = ?2 AND l.setting_id = g.setting_id "      \
    "AND l.configuration_id = g.id AND i.function_id = c.function_id) AS id, "                   \
    "?2 AS shader, ?3 AS application, ?4 AS stage, ?5 AS instructions, {axes @}, regs, status, " \
    "message, {metrics @}, time_limited, outside AS outside_checker, code, strategy_code "       \
    "FROM cells c JOIN configurations g ON g.id = c.configuration_id "                           \
    "JOIN settings s ON s.id = g.setting_id WHERE c.id = ?1"

static void write_row(struct buffer *line, sqlite3_stmt *row, bool header)
{
    for (int i = 0, count = sqlite3_column_count(row); i < count; i++) {
        int type = header ? SQLITE_NULL : sqlite3_column_type(row, i);
        if (header)
            buffer_puts(line, sqlite3_column_name(row, i));
        else if (type == SQLITE_TEXT)
            escape_csv(line, (const char *)sqlite3_column_text(row, i));
        else if (type != SQLITE_NULL)
            write_number(line, sqlite3_column_double(row, i));
        buffer_append(line, i + 1 < count ? "," : "\n", 1);
    }
}

static void write_cells(struct buffer *lines, const struct selection *selection, uint32_t index)
{
    const struct selected_shader *shader = &selection->shaders.items[index];
    for (uint32_t i = 0; i < selection->columns.count; i++) {
        sqlite3_stmt *row = sql_query(selection->store, SELECT_CELL, "utttu",
                                      selection->columns.items[i].cell[index], shader->stored.name,
                                      shader->stored.application, shader->stored.stage,
                                      shader->facts[FACT_INSTRUCTIONS]);
        if (sql_row(selection->store, row))
            write_row(lines, row, false);
    }
}

bool export_csv(FILE *out, const struct selection *selection, struct error *error)
{
    sql_begin(selection->store, STORE_READ);
    struct buffer header = {.arena = selection->arena};
    write_row(&header, sql_query(selection->store, SELECT_CELL, ""), true);
    fputs(buffer_bytes(&header).data, out);
    for (uint32_t shader = 0; shader < selection->shaders.count && !ferror(out); shader++) {
        struct arena scratch = {};
        struct buffer lines = {.arena = &scratch};
        write_cells(&lines, selection, shader);
        fputs(buffer_bytes(&lines).data, out);
        arena_free(&scratch);
    }
    return sql_end(selection->store, error);
}

void export_shader_db(struct buffer *out, const struct selection *selection,
                      const struct column *column)
{
    for (uint32_t i = 0; i < selection->shaders.count; i++) {
        const struct selected_shader *shader = &selection->shaders.items[i];
        if (column->status[i] != CELL_OK)
            continue;
        escape_word(out, shader->stored.name);
        buffer_puts(out, " - ");
        escape_word(out, shader->stored.stage && *shader->stored.stage ? shader->stored.stage
                                                                       : "unknown");
        buffer_printf(out, " shader: %u inst, ", shader->facts[FACT_INSTRUCTIONS]);
        if (!isnan(column->figures[METRIC_CYCLES][i]))
            buffer_printf(out, "%.0f cycles, ", column->figures[METRIC_CYCLES][i]);
        buffer_printf(out, "%.0f:%.0f spills:fills\n", column->figures[METRIC_SPILLS][i],
                      column->figures[METRIC_FILLS][i]);
    }
}
