#include "harness/cli/command.h"

#include "results/store.h"
#include "util/file.h"

#include <stdio.h>
#include <string.h>

string_array flag_values(const struct arguments *arguments, const char *name)
{
    string_array values = {};
    for (uint32_t i = 0; i < arguments->flags.count; i++)
        if (strcmp(arguments->flags.items[i].name, name) == 0)
            array_push(arguments->arena, &values, arguments->flags.items[i].value);
    return values;
}

const char *flag_value(const struct arguments *arguments, const char *name)
{
    string_array values = flag_values(arguments, name);
    return values.count ? array_last(&values) : nullptr;
}

bool flag_unsigned(const struct arguments *arguments, const char *name, uint32_t least,
                   uint32_t most, uint32_t *number, struct error *error)
{
    const char *text = flag_value(arguments, name);
    uint64_t parsed = *number;
    if (text && !parse_unsigned(text, least, most, &parsed))
        return fail(error, "--%s takes a whole number from %u to %u, not '%s'", name, least, most,
                    text);
    *number = (uint32_t)parsed;
    return true;
}

const char *database_path(const struct arguments *arguments)
{
    const char *path = flag_value(arguments, "db");
    return path ? path : DEFAULT_DATABASE;
}

void print_errors(string_array messages)
{
    fflush(stdout);
    for (uint32_t i = 0; i < messages.count; i++)
        fprintf(stderr, "spillbench: %s\n", messages.items[i]);
}

void print_error(const struct error *error)
{
    print_errors((string_array){(const char *[]){error->message}, 1, 0});
}

enum exit_status write_output(const struct arguments *arguments, struct bytes content,
                              struct error *error)
{
    const char *path = flag_value(arguments, "output");
    if (path && strcmp(path, "-") != 0)
        return file_write(path, content, error) ? EXIT_OK : EXIT_FAILED;
    /* main finds a failure when it closes the stream. */
    fwrite(content.data, 1, content.size, stdout);
    return EXIT_OK;
}
