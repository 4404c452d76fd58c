/* Finds the command, parses its flags, prints its help or runs it. */
#include "harness/cli/command.h"
#include "harness/workers/pool.h"
#include "results/escape.h"
#include "util/embedded.h"

#include <errno.h>
#include <getopt.h>
#include <stdio.h>
#include <string.h>

constexpr int FIRST_FLAG_CODE = 256;
constexpr int HELP_COLUMN = 26;

typedef ARRAY(struct flag) flag_array;

static flag_array flags_of(struct arena *arena, const struct command *command)
{
    flag_array flags = {};
    for (size_t list = 0; list < COUNT_OF(command->flags); list++)
        for (const struct flag *flag = command->flags[list]; flag && flag->name; flag++)
            array_push(arena, &flags, *flag);
    array_push(arena, &flags, (struct flag){"help", 'h', nullptr, "print this help"});
    return flags;
}

static void print_overview(FILE *stream)
{
    fputs("spillbench compares register spilling strategies on real shaders.\n\n"
          "Usage: spillbench COMMAND [OPTION]...\n\n",
          stream);
    for (const struct command *const *row = all_commands; *row; row++)
        fprintf(stream, "  %-10s %s\n", (*row)->name, (*row)->summary);
    fputs("\n'spillbench COMMAND --help' gives a command's options and an example.\n", stream);
}

static void print_help(struct arena *arena, const struct command *command)
{
    printf("Usage: spillbench %s [OPTION]... %s\n\n%s\n", command->name, command->operands,
           command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    puts("\nOptions:");
    flag_array flags = flags_of(arena, command);
    for (const struct flag *flag = flags.items; flag < flags.items + flags.count; flag++) {
        const char *letter = flag->letter ? arena_printf(arena, "-%c, ", flag->letter) : "";
        const char *form = arena_printf(arena, "%s--%s %s", letter, flag->name,
                                        flag->argument ? flag->argument : "");
        printf("  %-*s %s\n", HELP_COLUMN, form, flag->help);
    }
    printf("\nExample:\n  spillbench %s\n", command->example);
}

static const struct flag *flag_with_code(const flag_array *flags, int code)
{
    for (uint32_t i = 0; code && i < flags->count; i++)
        if (code == FIRST_FLAG_CODE + (int)i || code == flags->items[i].letter)
            return &flags->items[i];
    return nullptr;
}

static bool refuse_flag(struct arena *arena, const flag_array *flags, const char *word,
                        struct error *error)
{
    const struct flag *known = flag_with_code(flags, optopt);
    if (known)
        return fail(error, "--%s %s", known->name,
                    known->argument ? "needs a value" : "takes no value");
    if (optopt)
        return fail(error, "unknown option '-%c'", optopt);
    word += strspn(word, "-");
    const char *name = arena_substring(arena, word, strcspn(word, "="));
    uint32_t row = names_find(NAMES_IN(flags->items, flags->count, name), "option", name, error);
    return row != NONE &&
           fail(error, "unknown option '%s'; write '--%s'", name, flags->items[row].name);
}

static bool parse_flags(struct arguments *arguments, int argc, char **argv, struct error *error)
{
    struct arena *arena = arguments->arena;
    flag_array flags = flags_of(arena, arguments->command);
    struct option *options = arena_new(arena, struct option, flags.count + 1);
    struct buffer letters = {.arena = arena};
    /* The dash keeps operands in their places, whatever the environment says. */
    buffer_puts(&letters, "-:");
    for (uint32_t i = 0; i < flags.count; i++) {
        const struct flag *flag = &flags.items[i];
        options[i] = (struct option){flag->name, flag->argument ? required_argument : no_argument,
                                     nullptr, FIRST_FLAG_CODE + (int)i};
        if (flag->letter)
            buffer_printf(&letters, "%c%s", flag->letter, flag->argument ? ":" : "");
    }
    for (int code; (code = getopt_long(argc, argv, letters.data, options, nullptr)) != -1;) {
        const struct flag *flag = flag_with_code(&flags, code);
        if (code == 1)
            array_push(arena, &arguments->operands, optarg);
        else if (flag)
            array_push(arena, &arguments->flags,
                       (struct given_flag){flag->name, flag->argument ? optarg : ""});
        else
            return refuse_flag(arena, &flags, argv[optind - 1], error);
    }
    for (int i = optind; i < argc; i++)
        array_push(arena, &arguments->operands, argv[i]);
    return true;
}

static const struct command *find_command(struct arena *arena, const char *name,
                                          struct error *error)
{
    string_array names = {};
    for (const struct command *const *row = all_commands; *row; row++)
        array_push(arena, &names, (*row)->name);
    uint32_t row = names_find((struct names){names.items, names.count, sizeof *names.items},
                              "command", name, error);
    return row == NONE ? nullptr : all_commands[row];
}

static enum exit_status run_command_line(struct arguments *arguments, int argc, char **argv,
                                         struct error *error)
{
    struct arena *arena = arguments->arena;
    if (argc == 3 && !strcmp(argv[1], "help")) {
        argv[1] = argv[2];
        argv[2] = "--help";
    }
    if (argc < 2 || !strcmp(argv[1], "--help") || !strcmp(argv[1], "-h") ||
        !strcmp(argv[1], "help")) {
        print_overview(argc < 2 ? stderr : stdout);
        return argc < 2 ? EXIT_USAGE : EXIT_OK;
    }
    if (strcmp(argv[1], "--version") == 0) {
        printf("spillbench %s (code %s)\n", spillbench_version, cell_code_hash);
        return EXIT_OK;
    }
    struct buffer line = {.arena = arena};
    buffer_puts(&line, "spillbench");
    for (int i = 1; i < argc; i++) {
        buffer_puts(&line, " ");
        buffer_shell_word(&line, argv[i]);
    }
    arguments->command_line = spell_stray_bytes(arena, line.data);
    const struct command *command = arguments->command = find_command(arena, argv[1], error);
    if (!command || !parse_flags(arguments, argc - 1, argv + 1, error))
        return EXIT_USAGE;
    if (flag_value(arguments, "help")) {
        print_help(arena, command);
        return EXIT_OK;
    }
    uint32_t count = arguments->operands.count;
    if (count < command->least_operands || count > command->most_operands) {
        error_set(error, nullptr, 0, "usage: spillbench %s [OPTION]... %s", command->name,
                  command->operands);
        return EXIT_USAGE;
    }
    return command->run(arguments, error);
}

int main(int argc, char **argv)
{
    keep_freed_memory();
    struct arena arena = {};
    struct arguments arguments = {.arena = &arena};
    struct error error = {{}};
    enum exit_status status = run_command_line(&arguments, argc, argv, &error);
    if ((fflush(stdout) != 0 || ferror(stdout)) && status == EXIT_OK) {
        error_set(&error, "standard output", 0, "%s", strerror(errno));
        status = EXIT_FAILED;
    }
    if (status != EXIT_OK && error.message[0])
        print_error(&error);
    arena_free(&arena);
    end_if_interrupted();
    return (int)status;
}
