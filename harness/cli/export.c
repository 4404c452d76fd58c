#include "results/export.h"
#include "harness/cli/reporting.h"
#include "util/file.h"

#include <errno.h>
#include <string.h>

static const struct flag flags[] = {
    {"csv", 0, NULL, "the selected cells, with the columns of the `results` view"},
    {"shader-db", 0, NULL, "one configuration's cells, as lines for shader-db's report.py"},
    {"output", 'o', "FILE", "write to this file"},
    {0},
};

/* A million rows are written as they are read. */
static enum exit_status write_csv(const struct arguments *arguments,
                                  const struct question *question, struct error *error)
{
    const char *path = flag_value(arguments, "output");
    print_warnings(question->selection);
    if (!path || strcmp(path, "-") == 0)
        return export_csv(stdout, question->selection, error) ? EXIT_OK : EXIT_FAILED;
    if (!file_write(path, (struct bytes){"", 0}, error))
        return EXIT_FAILED;
    FILE *out = fopen(path, "w");
    bool read = out && export_csv(out, question->selection, error);
    if (!out || (ferror(out) | fclose(out)))
        read = fail_at(error, path, 0, "%s", strerror(errno));
    return read ? EXIT_OK : EXIT_FAILED;
}

static enum exit_status write_shader_db(const struct arguments *arguments,
                                        const struct question *question, struct error *error)
{
    const struct selection *selection = question->selection;
    struct buffer out = {.arena = arguments->arena};
    if (selection->columns.count != 1) {
        for (uint32_t axis = 0; axis < AXIS_COUNT; axis++)
            if (selection->varying & BIT(axis))
                buffer_printf(&out, " --%s", axis_columns[axis].option);
        error_set(error, NULL, 0,
                  "shader-db's format holds one configuration, and %u are "
                  "selected; choose one with%s",
                  selection->columns.count, buffer_bytes(&out).data);
        return EXIT_USAGE;
    }
    print_warnings(selection);
    uint32_t left_out = 0;
    for (uint32_t shader = 0; shader < selection->shaders.count; shader++)
        left_out += selection->columns.items->status[shader] != CELL_OK;
    if (left_out)
        fprintf(stderr, "Left out, as not ok: %s.\n", counted(out.arena, left_out, "shader"));
    export_shader_db(&out, selection, selection->columns.items);
    return write_output(arguments, buffer_bytes(&out), error);
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    if (flag_value(arguments, "csv"))
        return answer_question(arguments, 0, write_csv, error);
    return answer_question(arguments, SHADER_DB_FIGURES, write_shader_db, error);
}

const struct command export_command = {
    .name = "export",
    .operands = "",
    .summary = "Write cells as CSV or for shader-db, or one problem for a solver or LLVM",
    .example = "export --csv -o cells.csv",
    .flags = {flags, selection_flags},
    .run = run,
};
