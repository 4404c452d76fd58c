#include "results/export.h"
#include "harness/cli/reporting.h"
#include "harness/cli/subject.h"
#include "harness/peers/llvm.h"
#include "harness/peers/narrow.h"
#include "strategies/optimum/lp_format.h"
#include "util/file.h"

#include <errno.h>
#include <string.h>

static const struct flag flags[] = {
    {"csv", 0, nullptr, "the selected cells, with the columns of the `results` view"},
    {"shader-db", 0, nullptr, "one configuration's cells, as lines for shader-db's report.py"},
    {"lp", 0, nullptr, "FILE's spilling problem at --regs, as an integer program in LP format"},
    {"llvm", 0, nullptr, "the same problem for LLVM's allocator, with wide values taken apart"},
    {"output", 'o', "FILE", "write to this file"},
    RUN_AND_SHADER_FLAGS,
    {},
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
        error_set(error, nullptr, 0,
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

static enum exit_status write_for_solver(struct buffer *out, const struct subject *subject,
                                         struct error *error)
{
    const struct configuration *configuration = &subject->configuration;
    if (!check_feasible(subject->prepared, configuration->regs, error))
        return EXIT_FAILED;
    /* With two files it is the vector problem that the strategy's spilled scalars leave. */
    struct cell cell = {};
    if (subject->prepared->wave &&
        !cell_measure(out->arena, subject->pipeline, configuration, &subject->measures, &cell)) {
        *error = cell.why;
        return EXIT_FAILED;
    }
    write_lp(out, &(struct request){.function = subject->prepared->function,
                                    .analyses = subject->prepared->analyses,
                                    .arena = out->arena,
                                    .regs = configuration->regs - cell.code.lane_regs,
                                    .prices = configuration->target->prices,
                                    .aligned = configuration->target->registers.aligned,
                                    .remat = configuration->remat});
    return EXIT_OK;
}

static enum exit_status write_for_llvm(struct buffer *out, const struct subject *subject,
                                       struct error *error)
{
    if (subject->configuration.regs > LLVM_MAX_REGS) {
        error_set(error, nullptr, 0, "LLVM's RISC-V has at most %d registers to give",
                  LLVM_MAX_REGS);
        return EXIT_USAGE;
    }
    if (!check_feasible(subject->prepared, subject->configuration.regs, error))
        return EXIT_FAILED;
    struct function *narrow = narrow_values(subject->prepared->function);
    llvm_write(out, narrow, subject->configuration.regs);
    function_free(narrow);
    return EXIT_OK;
}

static enum exit_status write_problem(const struct arguments *arguments, struct error *error)
{
    struct subject subject;
    struct buffer out = {.arena = arguments->arena};
    enum exit_status status = subject_load(arguments, &subject, error);
    if (status == EXIT_OK && !(subject_has_regs(&subject, error) &&
                               output_spares(arguments, database_path(arguments), error)))
        status = EXIT_USAGE;
    if (status == EXIT_OK)
        status = (flag_value(arguments, "lp") ? write_for_solver : write_for_llvm)(&out, &subject,
                                                                                   error);
    subject_free(&subject);
    return status == EXIT_OK ? write_output(arguments, buffer_bytes(&out), error) : status;
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    bool csv = flag_value(arguments, "csv"), lines = flag_value(arguments, "shader-db");
    int problems = !!flag_value(arguments, "lp") + !!flag_value(arguments, "llvm");
    if (csv + lines + problems != 1)
        error_set(error, nullptr, 0, "give one of --csv, --shader-db, --lp and --llvm");
    else if (problems)
        return write_problem(arguments, error);
    else if (arguments->operands.count || flag_value(arguments, "cell") ||
             flag_value(arguments, "stage") || flag_value(arguments, "entry"))
        error_set(error, nullptr, 0,
                  "--csv and --shader-db read a database: name it with --db, and choose shaders "
                  "with --shader");
    else
        return csv ? answer_question(arguments, 0, write_csv, error)
                   : answer_question(arguments, SHADER_DB_FIGURES, write_shader_db, error);
    return EXIT_USAGE;
}

const struct command export_command = {
    .name = "export",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Write cells as CSV or for shader-db, or one problem for a solver or LLVM",
    .details = "With --csv and --shader-db, the options of a configuration choose among the cells\n"
               "of --db.",
    .example = "export --csv -o cells.csv",
    .flags = {flags, configuration_flags, subject_flags},
    .run = run,
};
