#include "corpus/generator.h"
#include "harness/cli/command.h"
#include "ir/sir.h"
#include "util/file.h"

static const struct flag flags[] = {
    {"seed", 0, "N", "the first program's seed (default 1)"},
    {"count", 0, "N", "write this many programs into the folder of --output"},
    {"output", 'o', "PATH", "the file to write, or with --count the folder"},
    {"blocks", 0, "N", "about this many blocks"},
    {"instructions", 0, "N", "about this many instructions"},
    {"pressure", 0, "N", "about this many words live"},
    {"phis", 0, "N", "the most phis at one join"},
    {"width", 0, "N", "the widest value, in words"},
    {"loop-depth", 0, "N", "the deepest nest of loops"},
    {"switch-cases", 0, "N", "the most cases of one switch"},
    {"irreducible", 0, nullptr, "include cycles with two entries"},
    {},
};

static bool read_shape(const struct arguments *arguments, uint32_t seed, struct shape *shape,
                       struct error *error)
{
    *shape = random_shape(seed, 200);
    shape->irreducible = shape->irreducible || flag_value(arguments, "irreducible");
    uint32_t per_block = shape->instructions / shape->blocks;
    if (!flag_unsigned(arguments, "blocks", 1, 500000, &shape->blocks, error))
        return false;
    if (flag_value(arguments, "blocks"))
        shape->instructions = MIN(shape->blocks * MIN(per_block, 16U), 2000000U);
    return flag_unsigned(arguments, "instructions", 1, 2000000, &shape->instructions, error) &&
           flag_unsigned(arguments, "pressure", 1, 10000, &shape->pressure, error) &&
           flag_unsigned(arguments, "phis", 0, 10000, &shape->phis, error) &&
           flag_unsigned(arguments, "width", 1, 16, &shape->max_width, error) &&
           flag_unsigned(arguments, "loop-depth", 0, 100, &shape->loop_depth, error) &&
           flag_unsigned(arguments, "switch-cases", 0, 10000, &shape->switch_cases, error) &&
           (shape_fits(shape) || fail(error,
                                      "such a program could pass the limit of %d instructions; ask "
                                      "for fewer blocks or phis",
                                      MAX_INSTRUCTIONS));
}

static enum exit_status write_program(const struct arguments *arguments, uint32_t seed,
                                      const char *folder, struct error *error)
{
    struct shape shape;
    if (!read_shape(arguments, seed, &shape, error))
        return EXIT_USAGE;
    struct arena arena = {};
    struct buffer text = {.arena = &arena};
    struct function *f = generate_function(seed, &shape);
    sir_print(&text, f, nullptr, SIR_ALL_FREQUENCIES);
    function_free(f);
    enum exit_status status = EXIT_OK;
    if (!folder)
        status = write_output(arguments, buffer_bytes(&text), error);
    else if (!file_write(arena_printf(&arena, "%s/seed-%u.sir", folder, seed), buffer_bytes(&text),
                         error))
        status = EXIT_FAILED;
    arena_free(&arena);
    return status;
}

static enum exit_status generate(const struct arguments *arguments, struct error *error)
{
    uint32_t seed = 1, count = 0;
    const char *output = flag_value(arguments, "output");
    if (!flag_unsigned(arguments, "seed", 0, INT32_MAX, &seed, error) ||
        !flag_unsigned(arguments, "count", 1, 1000000, &count, error))
        return EXIT_USAGE;
    if (count && !output) {
        error_set(error, nullptr, 0, "--count needs a folder: add -o FOLDER");
        return EXIT_USAGE;
    }
    enum exit_status status = EXIT_OK;
    for (uint32_t at = 0; at < MAX(count, 1U) && status == EXIT_OK; at++)
        status = write_program(arguments, seed + at, count ? output : nullptr, error);
    return status;
}

const struct command generate_command = {
    .name = "generate",
    .operands = "",
    .summary = "Write random programs as .sir",
    .details = "The seed decides whatever the options leave open: 1 to 200 blocks, some "
               "irreducible, some\nwith wide values, some with hundreds of phis.",
    .example = "generate --count 100 --pressure 40 -o generated",
    .flags = {flags},
    .run = generate,
};
