/* For the commands on one shader. They take `run`'s configuration flags with its defaults, so that
 * they show the very cell that it measured. List both `configuration_flags` and `subject_flags`
 * in the command, and allow zero operands: `--cell ID` stands in for the file. */
#ifndef HARNESS_CLI_SUBJECT_H
#define HARNESS_CLI_SUBJECT_H

#include "harness/cell/cell.h"
#include "harness/cli/command.h"

/* --strategy, --regs, --target, --schedule, --remat, --freq, --plugin, and those of import. */
extern const struct flag configuration_flags[];
/* --stage, --entry, --cell, --db, --timeout, --memory */
extern const struct flag subject_flags[];

struct subject {
    const char *name;
    struct pipeline *pipeline;
    /* Without --strategy it has the first default strategy; without --regs, k is 0. */
    struct configuration configuration;
    bool strategy_given;
    struct measures measures;
    struct catalogue catalogue;      /* with the plugins that were loaded */
    const struct prepared *prepared; /* for `configuration` */
};

/* Imports and prepares the first operand, or the shader of `--cell`. Call subject_free after it,
 * whatever it returns. */
enum exit_status subject_load(const struct arguments *arguments, struct subject *subject,
                              struct error *error);
void subject_free(struct subject *subject);

/* Fails where neither --regs nor --cell gave a k. */
bool subject_has_regs(const struct subject *subject, struct error *error);

/* Measures the subject's cell. A missing --regs is wrong usage, and a cell that is not ok fails. */
enum exit_status subject_measure(const struct arguments *arguments, const struct subject *subject,
                                 struct cell *cell, struct error *error);

#endif
