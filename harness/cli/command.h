/* A command of the command line. Each lives in its own file and has a row in commands.c. Parsing
 * and `--help` follow from its lists of flags. Only harness/cli/ prints errors and exits. */
#ifndef HARNESS_CLI_COMMAND_H
#define HARNESS_CLI_COMMAND_H

#include "util/error.h"
#include "util/text.h"

enum exit_status { EXIT_OK, EXIT_FAILED, EXIT_USAGE };

/* A list of flags ends with a zeroed one. */
struct flag {
    const char *name;
    char letter;          /* or 0 */
    const char *argument; /* its name in the help, or nullptr where the flag takes none */
    const char *help;
};

struct given_flag {
    const char *name, *value;
};

struct arguments {
    struct arena *arena; /* lives until the program ends */
    const struct command *command;
    ARRAY(struct given_flag) flags; /* in the order given */
    string_array operands;
    const char *command_line; /* as a shell would take it */
};

struct command {
    const char *name;
    const char *operands; /* for the usage line */
    uint32_t least_operands, most_operands;
    const char *summary;
    const char *details;         /* more help, or nullptr */
    const char *example;         /* without the program's name */
    const struct flag *flags[4]; /* lists, so that commands can share some */
    /* Unless it returns EXIT_OK, main prints `error`, if that has a message. */
    enum exit_status (*run)(const struct arguments *arguments, struct error *error);
};

/* The flag's last value, "" for one that takes none, or nullptr where it was not given. */
const char *flag_value(const struct arguments *arguments, const char *name);
string_array flag_values(const struct arguments *arguments, const char *name);

/* Leaves `*number` as it is where the flag was not given. */
bool flag_unsigned(const struct arguments *arguments, const char *name, uint32_t least,
                   uint32_t most, uint32_t *number, struct error *error);

/* That of --db, or the default. */
const char *database_path(const struct arguments *arguments);

/* Prints an error on standard error, for a command that goes on after it. */
void print_error(const struct error *error);
void print_errors(string_array messages);

/* Writes to the file of `--output`, or else to standard output. */
enum exit_status write_output(const struct arguments *arguments, struct bytes content,
                              struct error *error);

/* All commands, ending in nullptr. */
extern const struct command *const all_commands[];

#endif
