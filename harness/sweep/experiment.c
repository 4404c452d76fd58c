/* Experiment files. docs/experiments.md lists the keys. */
#include "corpus/formats.h"
#include "harness/sweep/settings.h"
#include "util/ini.h"

#include <dirent.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct section {
    const char *name, *keys;
} sections[] = {
    {"corpus", "path define include constant value-numbering"},
    {"filter", "match exclude stage min-instructions max-instructions min-pressure max-pressure "
               "sample seed"},
    {"axes", "strategy regs scalar-regs target schedule remat freq wide"},
    {"run", "plugin timeout memory assign execute verify curves repeat"},
};

bool settings_have(const setting_array *settings, const char *name)
{
    for (uint32_t i = 0; i < settings->count; i++)
        if (strcmp(settings->items[i].name, name) == 0)
            return true;
    return false;
}

static const char *key_in(struct arena *arena, const struct section *section, const char *key,
                          struct error *error)
{
    string_array keys = text_split(arena, section->keys, " ");
    uint32_t row = names_find(names_listed(keys), "key", key, error);
    return row == NONE ? nullptr : keys.items[row];
}

static const char *setting_name(struct arena *arena, const struct ini_entry *entry,
                                struct error *error)
{
    uint32_t own =
        names_find(NAMES_IN(sections, COUNT_OF(sections), name), "section", entry->section, error);
    if (own == NONE && *entry->section)
        return nullptr;
    const char *name = own == NONE ? nullptr : key_in(arena, &sections[own], entry->key, error);
    if (name)
        return name;
    if (own == NONE)
        error_set(error, nullptr, 0, "'%s' stands before any section", entry->key);
    for (size_t other = 0; other < COUNT_OF(sections); other++)
        if (key_in(arena, &sections[other], entry->key, nullptr))
            error_set(error, nullptr, 0, "'%s' belongs in [%s]", entry->key, sections[other].name);
    return nullptr;
}

/* Without "folder/.." where that names the same, so that a shader has its usual name. */
static const char *tidy_path(struct arena *arena, const char *path)
{
    const char *tidy = path_normal(arena, path, true);
    char real[PATH_MAX], real_tidy[PATH_MAX];
    bool same = realpath(path, real) && realpath(tidy, real_tidy) && !strcmp(real, real_tidy);
    return same ? tidy : path;
}

/* What is not beside the experiment stays as it is: it may name something built in. */
static const char *path_beside(struct arena *arena, const char *experiment, const char *path)
{
    const char *slash = strrchr(experiment, '/');
    if (*path == '/' || !slash)
        return path;
    const char *joined =
        arena_printf(arena, "%.*s/%s", (int)(slash - experiment), experiment, path);
    return access(joined, F_OK) == 0 ? tidy_path(arena, joined) : path;
}

/* A path on the command line that leads nowhere fails alone. Here it is a typo like any other. */
static bool check_path(struct arena *arena, const struct study_setting *setting,
                       struct error *error)
{
    const char *name = setting->name, *path = setting->value;
    if (access(path, F_OK) == 0 || (!strcmp(name, "path") && is_built_in(arena, path)))
        return true;
    /* Of the names that lie where it was looked for, and as they would be written. */
    const char *folder = dirname(arena_string(arena, path));
    string_array beside = {};
    DIR *listing = opendir(path_beside(arena, setting->file, folder));
    for (struct dirent *entry; listing && (entry = readdir(listing));)
        if (entry->d_name[0] != '.')
            array_push(
                arena, &beside,
                path_normal(arena, arena_printf(arena, "%s/%s", folder, entry->d_name), false));
    if (listing)
        closedir(listing);
    sort_strings(beside);
    error_set(error, nullptr, 0, "%s '%s': no such file or folder", name, path);
    if (beside.count)
        names_find(names_listed(beside), name, path, error);
    return fail_at(error, setting->file, setting->line, "%s", error->message);
}

static bool add_setting(struct arena *arena, struct study_setting setting, setting_array *settings,
                        struct error *error)
{
    bool is_target = !strcmp(setting.name, "target");
    bool is_path = !strcmp(setting.name, "path") || !strcmp(setting.name, "include") ||
                   !strcmp(setting.name, "plugin");
    const char *whole = setting.value;
    bool is_list =
        is_target || (is_path && access(path_beside(arena, setting.file, whole), F_OK) != 0);
    string_array values = text_split(arena, whole, is_list ? "," : "");
    for (uint32_t i = 0; i < values.count; i++) {
        setting.value = values.items[i];
        if (is_path || (is_target && strpbrk(setting.value, "./")))
            setting.value = path_beside(arena, setting.file, setting.value);
        if (is_path && !check_path(arena, &setting, error))
            return false;
        array_push(arena, settings, setting);
    }
    return true;
}

bool experiment_read(struct arena *arena, const char *path, struct bytes text,
                     setting_array *settings, struct error *error)
{
    ini_entries entries = {};
    if (!ini_read(arena, path, text, &entries, error))
        return false;
    if (!entries.count)
        return fail_at(error, path, 0, "the experiment is empty");
    const setting_array given = *settings;
    for (const struct ini_entry *entry = entries.items; entry < entries.items + entries.count;
         entry++) {
        const char *name = setting_name(arena, entry, error);
        if (!name)
            return fail_at(error, path, entry->line, "%s", error->message);
        if (!text_split(arena, entry->value, ",").count)
            return fail_at(error, path, entry->line, "%s has no value", name);
        struct study_setting setting = {name, entry->value, path, entry->line};
        if ((!settings_have(&given, name) || !strcmp(name, "plugin")) &&
            !add_setting(arena, setting, settings, error))
            return false;
    }
    return true;
}
