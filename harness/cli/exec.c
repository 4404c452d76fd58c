#include "harness/cli/subject.h"
#include "harness/measure/interpreter/listing.h"
#include "harness/measure/interpreter/lockstep.h"
#include "util/file.h"

#include <string.h>

static const struct flag flags[] = {
    {"seed", 0, "N", "the seed of all that is not supplied (1)"},
    {"steps", 0, "N", "stop after this many instructions (1000000)"},
    {"buffer", 0, "SET.BINDING=FILE", "take a buffer's bytes from a file; may be repeated"},
    {"save", 0, "SET.BINDING=FILE", "write a buffer's bytes to a file after the run"},
    {"quiet", 'q', nullptr, "do not list the writes"},
    {},
};

struct buffer_file {
    uint64_t memory;
    const char *path;
};

struct settings {
    uint32_t seed, steps;
    ARRAY(struct buffer_file) loaded, saved;
};

static bool read_settings(const struct arguments *arguments, struct settings *settings,
                          struct error *error)
{
    struct arena *arena = arguments->arena;
    for (uint32_t f = 0; f < arguments->flags.count; f++) {
        struct given_flag flag = arguments->flags.items[f];
        bool loads = !strcmp(flag.name, "buffer");
        if (!loads && strcmp(flag.name, "save") != 0)
            continue;
        const char *equals = strchr(flag.value, '=');
        if (!equals || !equals[1])
            return fail(error, "--%s takes SET.BINDING=FILE, not '%s'", flag.name, flag.value);
        struct buffer_file file = {.path = equals + 1};
        const char *binding = arena_substring(arena, flag.value, (size_t)(equals - flag.value));
        if (!parse_binding(arena, binding, &file.memory, error))
            return fail(error, "--%s: %s", flag.name, error->message);
        array_push(arena, loads ? &settings->loaded : &settings->saved, file);
    }
    return flag_unsigned(arguments, "seed", 0, UINT32_MAX, &settings->seed, error) &&
           flag_unsigned(arguments, "steps", 1, MAX_STEP_LIMIT, &settings->steps, error);
}

static bool load_buffers(struct arena *arena, const struct settings *settings,
                         struct inputs *inputs, struct error *error)
{
    for (uint32_t f = 0; f < settings->loaded.count; f++) {
        struct bytes content;
        if (!file_read(arena, settings->loaded.items[f].path, MAX_FILE_BYTES, &content, error))
            return false;
        inputs_add_buffer(arena, inputs, settings->loaded.items[f].memory, content);
    }
    return true;
}

static bool save_buffers(const struct lane *lane, const struct settings *settings,
                         struct error *error)
{
    for (uint32_t f = 0; f < settings->saved.count; f++) {
        struct buffer_file file = settings->saved.items[f];
        struct bytes content;
        if (!buffer_content(lane, file.memory, &content, error))
            return fail_at(error, file.path, 0, "%s", error->message);
        if (!file_write(file.path, content, error))
            return false;
    }
    return true;
}

/* Runs the lane, through allocated code for two register files if there is some. */
static bool run_lane(struct lane *lane, const struct cell *cell, uint32_t steps,
                     double *const *counts)
{
    if (!cell->code.wave)
        return lane_run(lane, steps, counts[REGISTER_VECTOR]);
    struct wave_run run = {lane, 1, steps, {counts[REGISTER_VECTOR], counts[REGISTER_SCALAR]}, 0};
    return wave_run(&cell->code, &run) == WAVE_ENDED;
}

/* A zeroed cell stands for the imported function. */
static enum exit_status run_once(const struct arguments *arguments, const struct settings *settings,
                                 const struct subject *subject, const struct cell *cell,
                                 struct error *error)
{
    struct arena *arena = arguments->arena;
    struct inputs inputs = *pipeline_inputs(subject->pipeline);
    if (!load_buffers(arena, settings, &inputs, error))
        return EXIT_FAILED;
    struct bytecode bytecode = bytecode_from_function(arena, pipeline_imported(subject->pipeline));
    struct seeding seeding = seeding_new(arena, &bytecode, &inputs);
    const struct machine *scalars = cell->code.machines[REGISTER_SCALAR];
    if (scalars)
        bytecode = bytecode_from_function(arena, cell->code.wave->whole);
    else if (cell->machine)
        bytecode = bytecode_from_machine(arena, cell->machine);
    struct lane lane = lane_new(arena, &bytecode, &seeding, settings->seed);
    double *counts[] = {arena_new(arena, double, bytecode.function->block_count),
                        arena_new(arena, double, scalars ? scalars->function->block_count : 0)};
    if (!run_lane(&lane, cell, settings->steps, counts)) {
        error_set(error, subject->name, 0,
                  "stopped at the step limit of %u instructions; "
                  "--steps sets another",
                  settings->steps);
        return EXIT_FAILED;
    }
    struct buffer out = {.arena = arena};
    if (!flag_value(arguments, "quiet"))
        list_events(&out, &lane);
    list_summary(&out, &lane, counts[REGISTER_VECTOR]);
    if (cell->machine)
        list_traffic(&out, cell->machine, counts[REGISTER_VECTOR], "registers");
    if (scalars)
        list_traffic(&out, scalars, counts[REGISTER_SCALAR], "scalar registers");
    if (!save_buffers(&lane, settings, error))
        return EXIT_FAILED;
    return write_output(arguments, buffer_bytes(&out), error);
}

static enum exit_status run_exec(const struct arguments *arguments, struct error *error)
{
    struct settings settings = {.seed = SEEDS_MEASURING, .steps = DEFAULT_STEP_LIMIT};
    if (!read_settings(arguments, &settings, error))
        return EXIT_USAGE;
    struct subject subject;
    struct cell cell = {};
    enum exit_status status = subject_load(arguments, &subject, error);
    if (status == EXIT_OK && (subject.strategy_given || flag_value(arguments, "regs") ||
                              flag_value(arguments, "cell"))) {
        status = subject_measure(arguments, &subject, &cell, error);
        if (status == EXIT_OK && !cell.machine) {
            error_set(error, subject.name, 0, "without assignment there is no code to run");
            status = EXIT_USAGE;
        }
    }
    if (status == EXIT_OK)
        status = run_once(arguments, &settings, &subject, &cell, error);
    subject_free(&subject);
    return status;
}

const struct command exec_command = {
    .name = "exec",
    .operands = "FILE",
    .most_operands = 1,
    .summary = "Run one invocation of a shader, and list what it writes",
    .details =
        "Runs the imported function or, with --regs or --cell, the allocated code. Inputs come\n"
        "from --buffer, then from the file FILE.ini, and are seeded otherwise.",
    .example =
        "exec fft.comp --strategy braun-hack --regs 24 --buffer 0.0=in.bin --save 0.1=out.bin",
    .flags = {flags, configuration_flags, subject_flags},
    .run = run_exec,
};
