/* What the commands that read a database share: its filters, and writing a document. */
#ifndef HARNESS_CLI_REPORTING_H
#define HARNESS_CLI_REPORTING_H

#include "harness/cli/command.h"
#include "results/tables/tables.h"

/* clang-format off */
#define RUN_AND_SHADER_FLAGS \
    {"run", 0, "N", "this run's cells, in place of the latest run's"}, \
    {"all", 0, nullptr, "the latest cell of each shader and configuration, from any run"}, \
    {"mix-versions", 0, nullptr, "allow cells from different versions of the code"}, \
    {"shader", 0, "PATTERN", "only shaders with this name, part of a name or shell pattern"}, \
    {"exclude-shader", 0, "PATTERN", "leave out those that match"}, \
    {"application", 0, "LIST", "only these applications, with commas between them"}, \
    {"exclude-application", 0, "LIST", "leave out these applications"}
/* clang-format on */

/* --db, --run, --all, and a filter for each axis. */
extern const struct flag selection_flags[];
/* --metric, --across and --baseline. */
extern const struct flag question_flags[];
/* --format, --output and --bare. */
extern const struct flag document_flags[];

/* For a command's details. */
#define METRIC_HELP_LINE(constant, column, type, unit, meaning) "\n  " #column ": " meaning
#define DERIVED_HELP_LINE(constant, name, type, unit, meaning, sql) "\n  " #name ": " meaning
#define METRIC_HELP "Metrics:" METRICS(METRIC_HELP_LINE) DERIVED_FIGURES(DERIVED_HELP_LINE)

/* The strategy's name as the database has it. Text that names no built-in one is left alone. */
const char *canonical_strategy(struct arena *arena, const char *text);

/* The values of a flag that takes lists with commas. */
string_array listed_values(const struct arguments *arguments, const char *flag);

bool read_filter(const struct arguments *arguments, struct filter *filter, struct error *error);

/* NAME@AXIS=VALUE,... taken apart. What is not given is "", nullptr or 0. */
struct designation {
    const char *name;
    const char *axes[AXIS_COUNT];
    row_id run;
};

bool read_designation(struct arena *arena, const char *text, struct designation *designation,
                      struct error *error);

/* Refuses --metric and --baseline where the kind that the first operand names has no use for them.
 */
bool check_question_flags(const struct arguments *arguments, bool takes_metric, bool takes_baseline,
                          struct error *error);

/* Reads the flags, selects cells with these figures, and has `answer` look at them. */
enum exit_status answer_question(const struct arguments *arguments, uint64_t figures,
                                 enum exit_status (*answer)(const struct arguments *,
                                                            const struct question *,
                                                            struct error *),
                                 struct error *error);

/* By --format, or else by the ending of --output. */
bool read_format(const struct arguments *arguments, enum format *format, struct error *error);
enum exit_status write_document(const struct arguments *arguments, const struct document *document,
                                struct error *error);

/* On standard error, for output that has no place for them. */
void print_warnings(const struct selection *selection);

bool same_file(const char *a, const char *b);
/* Refuses an --output that is this database. */
bool output_spares(const struct arguments *arguments, const char *database, struct error *error);

#endif
