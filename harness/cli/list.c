#include "harness/cli/sweeping.h"

#include <stdio.h>
#include <string.h>

static const struct flag list_flags[] = {
    {"plugin", 0, "FILE.so", "also list this plugin's strategy"},
    {},
};

static void list_option(struct arena *arena, const struct strategy_option *option)
{
    const char *values = option->type == OPTION_CHOICE
                             ? option->choices
                             : arena_printf(arena, "%.15g to %.15g", option->least, option->most);
    printf("    %-22s %s (%s)\n", arena_printf(arena, "%s=%s", option->name, option->initial),
           option->summary, values);
}

static void list_strategies(struct catalogue *catalogue)
{
    for (uint32_t row = 0; row < catalogue->strategies.count; row++) {
        const struct strategy *strategy = catalogue->strategies.items[row];
        bool is_default = false;
        for (const char *const *name = default_strategies; *name; name++)
            is_default = is_default || !strcmp(*name, strategy->name);
        printf("%-16s %s%s\n", strategy->name, strategy->summary,
               is_default ? " (runs by default)" : "");
        for (uint32_t option = 0; option < strategy->option_count; option++)
            list_option(catalogue->arena, &strategy->options[option]);
    }
    printf("%-16s %s\n", "exec:COMMAND", "any program that reads a .sir and prints it with edits");
}

static void list_targets(struct catalogue *catalogue)
{
    string_array names = builtin_target_names(catalogue->arena);
    for (uint32_t i = 0; i < names.count; i++) {
        struct error error;
        const struct target *target = catalogue_target(catalogue, names.items[i], &error);
        printf("%-20s %s\n", names.items[i], target ? target->summary : error.message);
    }
}

static void list_metrics(struct catalogue *)
{
    for (const struct metric_column *column = metric_columns;
         column < metric_columns + METRIC_COUNT; column++)
        printf("%-16s %s (%s)\n", column->name, column->meaning, column->unit);
}

static void list_opcodes(struct catalogue *)
{
    for (const struct opcode_info *info = opcode_table; info < opcode_table + OPCODE_COUNT; info++)
        printf("%-16s %-9s %s\n", info->name, opcode_class_names[info->opcode_class],
               info->meaning);
}

static void list_shaders(struct catalogue *catalogue)
{
    input_array inputs = inputs_find(catalogue->arena, (string_array){});
    for (uint32_t i = 0; i < inputs.count; i++)
        puts(inputs.items[i].name);
}

static const struct topic {
    const char *name;
    void (*list)(struct catalogue *catalogue);
} topics[] = {
    {"strategies", list_strategies}, {"targets", list_targets}, {"metrics", list_metrics},
    {"opcodes", list_opcodes},       {"shaders", list_shaders},
};

static enum exit_status list(const struct arguments *arguments, struct error *error)
{
    struct study study;
    setting_array settings = settings_from_flags(arguments);
    if (!study_read(arguments->arena, &settings, &study, error))
        return status_of_refusal(&study);
    if (!arguments->operands.count) {
        puts("Strategies, with each option's default:");
        list_strategies(&study.catalogue);
        puts("\nTargets:");
        list_targets(&study.catalogue);
        puts("\nSee also: spillbench list metrics, list opcodes, list shaders");
        return EXIT_OK;
    }
    uint32_t row = names_find(NAMES_IN(topics, COUNT_OF(topics), name), "topic",
                              arguments->operands.items[0], error);
    if (row == NONE)
        return EXIT_USAGE;
    topics[row].list(&study.catalogue);
    return EXIT_OK;
}

const struct command list_command = {
    .name = "list",
    .operands = "[strategies | targets | metrics | opcodes | shaders]",
    .most_operands = 1,
    .summary = "List the strategies, targets, metrics, opcodes or built-in shaders",
    .example = "list strategies",
    .flags = {list_flags},
    .run = list,
};
