/* Whatever reads as an experiment must expand into trials or be refused. */
#include "harness/sweep/study.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* These would read, or load, whichever file the fuzzer happened to name. */
static bool names_files(const struct study_setting *setting)
{
    return !strcmp(setting->name, "plugin") || is_command_strategy(setting->value) ||
           (!strcmp(setting->name, "target") && strpbrk(setting->value, "./"));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    struct arena arena = {};
    struct error error;
    setting_array settings = {}, kept = {};
    experiment_read(&arena, "fuzz.ini", (struct bytes){(const char *)data, size}, &settings,
                    &error);
    for (uint32_t i = 0; i < settings.count; i++)
        if (!names_files(&settings.items[i]))
            array_push(&arena, &kept, settings.items[i]);
    struct study study;
    trial_array trials;
    if (study_read(&arena, &kept, &study, &error) && study_trials(&study, &trials, &error))
        trial_to_stored(&arena, &array_last(&trials));
    arena_free(&arena);
    return 0;
}
