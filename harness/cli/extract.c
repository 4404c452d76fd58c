#include "corpus/extract.h"

#include "corpus/tools.h"
#include "harness/cli/command.h"
#include "util/file.h"

#include <regex.h>
#include <stdio.h>
#include <string.h>

static const struct flag FLAGS[] = {
    {"output", 'o', "FOLDER", "where to write NAME.spv for each module"},
    {"match", 0, "REGEX", "only the modules whose names match this extended regular expression"},
    {},
};

/* An invalid module is reported and left out: it may be bytes that only look like one. */
static bool write_modules(struct arena *arena, const char *path, const char *folder,
                          const regex_t *wanted, struct error *error)
{
    struct bytes file;
    if (!file_read(arena, path, MAX_FILE_BYTES, &file, error))
        return false;
    const char *last = basename(path);
    found_modules found =
        modules_inside(arena, file, arena_substring(arena, last, strcspn(last, ".")));
    uint32_t written = 0;
    for (uint32_t i = 0; i < found.count; i++) {
        const struct found_module *one = &found.items[i];
        struct failure failure = {};
        if (regexec(wanted, one->name, 0, nullptr, 0) != 0)
            continue;
        if (!module_validate(arena, one->name, one->module, &failure)) {
            if (failure.transient)
                return fail(error, "%s", failure.error.message);
            error_set(&failure.error, path, 0, "left out %s", failure.error.message);
            print_error(&failure.error);
            continue;
        }
        const char *target = arena_printf(arena, "%s/%s.spv", folder, one->name);
        if (!file_write(target, one->module, error))
            return false;
        puts(target);
        written++;
    }
    if (!found.count)
        return fail_at(error, path, 0, "holds no SPIR-V module");
    return written ||
           fail_at(error, path, 0, "none of its %u modules is valid and selected", found.count);
}

static enum exit_status run(const struct arguments *arguments, struct error *error)
{
    const char *folder = flag_value(arguments, "output"), *match = flag_value(arguments, "match");
    if (!folder || !*folder) {
        error_set(error, nullptr, 0, "extract needs a folder to write to: -o FOLDER");
        return EXIT_USAGE;
    }
    regex_t wanted;
    int problem = regcomp(&wanted, match ? match : "^", REG_EXTENDED | REG_NOSUB);
    if (problem) {
        char cause[100];
        regerror(problem, &wanted, cause, sizeof cause);
        error_set(error, nullptr, 0, "--match '%s': %s", match, cause);
        return EXIT_USAGE;
    }
    bool done =
        write_modules(arguments->arena, arguments->operands.items[0], folder, &wanted, error);
    regfree(&wanted);
    return done ? EXIT_OK : EXIT_FAILED;
}

const struct command extract_command = {
    .name = "extract",
    .operands = "FILE -o FOLDER",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Copy the SPIR-V modules out of a program, library or any other file",
    .details = "Looks inside gzip streams too, and prints the path of each valid module that it\n"
               "writes. A module is named after its symbol, its source file, or FILE.",
    .example = "extract /usr/lib/x86_64-linux-gnu/libvulkan_radeon.so -o shaders/radv",
    .flags = {FLAGS},
    .run = run,
};
