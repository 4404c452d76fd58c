#include "corpus/inputs.h"

#include "corpus/formats.h"
#include "corpus/fossilize.h"
#include "corpus/glsl/words.h"
#include "corpus/tools.h"
#include "util/embedded.h"
#include "util/interner.h"

#include <errno.h>
#include <fts.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

struct finder {
    struct arena *arena;
    input_array inputs;
    struct interner folders; /* by device and inode: links may lead to one in several ways */
};

static bool starts_as_module(const char *path)
{
    char start[4];
    FILE *file = source_exists(false, path) ? fopen(path, "rb") : nullptr;
    if (!file)
        return false;
    size_t size = fread(start, 1, sizeof start, file);
    fclose(file);
    return is_module((struct bytes){start, size});
}

static struct input file_input(const char *path)
{
    struct input input = {.name = path, .application = "", .format = format_of_name(path)};
    if (input.format == INPUT_UNKNOWN && starts_as_module(path))
        input.format = INPUT_SPIRV;
    return input;
}

struct input input_at(struct arena *arena, const char *path)
{
    if (strcmp(path, "-") == 0)
        return (struct input){.name = path, .application = "", .format = INPUT_SIR};
    const char *name = path_normal(arena, path, false);
    struct input input = file_input(name);
    struct stat status;
    if (stat(path, &status) != 0) {
        const char *cause = arena_string(arena, strerror(errno));
        input.built_in = source_exists(true, name);
        input.problem = input.built_in ? nullptr : cause;
    } else if (S_ISDIR(status.st_mode)) {
        input.problem = "is a folder, and one shader is needed";
    } else if (!S_ISREG(status.st_mode) && input.format == INPUT_UNKNOWN) {
        input.format = INPUT_SIR; /* a pipe from the shell */
    }
    if (!input.problem && input.format == INPUT_UNKNOWN && text_ends_with(name, ".ini"))
        input.problem = "an INI file is no shader; did you mean --experiment or --target?";
    else if (!input.problem && input.format == INPUT_UNKNOWN)
        input.problem = "unknown kind of file: expected .spv, .spvasm, .sir, .shader_test, .foz, "
                        "or GLSL as .vert, .frag, .comp and so on";
    return input;
}

static bool has_main(const char *text)
{
    for (const char *at = text; (at = strstr(at, "void"));) {
        at += strlen("void");
        if (starts_with_word(at + strspn(at, " \t\r\n"), "main"))
            return true;
    }
    return false;
}

/* A .glsl file is there to be included unless it has a main function, or a stage and a version. */
static bool is_shader(const struct input *input)
{
    if (input->format != INPUT_GLSL || !text_ends_with(input->name, ".glsl"))
        return input->format != INPUT_UNKNOWN;
    struct arena scratch = {};
    struct bytes text;
    struct error error;
    bool shader = !input_read(&scratch, input, &text, &error) || has_main(text.data) ||
                  (stage_of_name(input->name) && strstr(text.data, "#version"));
    arena_free(&scratch);
    return shader;
}

static void add_input(struct finder *finder, struct input input)
{
    if (input.format == INPUT_FOSSILIZE && !input.problem)
        fossilize_split(finder->arena, input, &finder->inputs);
    else
        array_push(finder->arena, &finder->inputs, input);
}

static void add_problem(struct finder *finder, const char *path, const char *problem)
{
    add_input(finder, (struct input){.name = path_normal(finder->arena, path, false),
                                     .problem = arena_string(finder->arena, problem)});
}

static void add_built_in(struct finder *finder, const char *folder)
{
    const char *prefix = arena_printf(finder->arena, BUILT_IN_FOLDER "%s", folder);
    for (size_t i = 0; i < embedded_file_count; i++) {
        const char *path = embedded_files[i].path;
        if (strncmp(path, prefix, strlen(prefix)) != 0)
            continue;
        struct input input = {.name = path + strlen(BUILT_IN_FOLDER),
                              .built_in = true,
                              .format = format_of_name(path)};
        if (is_shader(&input))
            add_input(finder, input);
    }
}

static int by_entry_name(const FTSENT **a, const FTSENT **b)
{
    return strcmp((*a)->fts_name, (*b)->fts_name);
}

static bool is_new_folder(struct finder *finder, const struct stat *status)
{
    uint64_t identity[] = {status->st_dev, status->st_ino};
    uint32_t count = finder->folders.keys.count;
    return intern(&finder->folders, identity, sizeof identity) == count;
}

static void visit(struct finder *finder, FTS *tree, FTSENT *entry)
{
    bool hidden = entry->fts_level > 0 && entry->fts_name[0] == '.';
    if (hidden || (entry->fts_info == FTS_D && !is_new_folder(finder, entry->fts_statp))) {
        fts_set(tree, entry, FTS_SKIP);
    } else if (entry->fts_info == FTS_F) {
        struct input input = file_input(path_normal(finder->arena, entry->fts_path, false));
        if (is_shader(&input))
            add_input(finder, input);
    } else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR) {
        add_problem(finder, entry->fts_path, strerror(entry->fts_errno));
    } else if ((entry->fts_info == FTS_SLNONE || entry->fts_info == FTS_NS) &&
               format_of_name(entry->fts_name) != INPUT_UNKNOWN) {
        add_input(finder, input_at(finder->arena, entry->fts_path));
    }
}

static void add_folder(struct finder *finder, const char *path)
{
    uint32_t before = finder->inputs.count;
    finder->folders = (struct interner){.arena = finder->arena};
    char *roots[] = {arena_string(finder->arena, path), nullptr};
    FTS *tree = fts_open(roots, FTS_LOGICAL | FTS_NOCHDIR, by_entry_name);
    if (!tree) {
        add_problem(finder, path, strerror(errno));
        return;
    }
    for (FTSENT *entry; (entry = fts_read(tree));)
        visit(finder, tree, entry);
    fts_close(tree);
    if (finder->inputs.count == before)
        add_problem(finder, path, "no shaders in this folder");
}

static void add_application(struct finder *finder, const char *path)
{
    add_built_in(finder,
                 arena_printf(finder->arena, "%s/", path_normal(finder->arena, path, false)));
}

bool is_built_in(struct arena *arena, const char *path)
{
    struct finder finder = {.arena = arena};
    add_application(&finder, path);
    return finder.inputs.count || input_at(arena, path).built_in;
}

static void add_file(struct finder *finder, const char *path)
{
    struct input input = input_at(finder->arena, path);
    struct error error;
    struct bytes content;
    if (!input.problem && !source_exists(input.built_in, input.name) &&
        input_read(finder->arena, &input, &content, &error))
        input.piped = content;
    add_input(finder, input);
}

static void add_path(struct finder *finder, const char *path)
{
    struct stat status;
    uint32_t before = finder->inputs.count;
    if (stat(path, &status) != 0)
        add_application(finder, path);
    else if (S_ISDIR(status.st_mode))
        add_folder(finder, path);
    if (finder->inputs.count == before)
        add_file(finder, path);
}

static bool is_sidecar(struct arena *arena, const char *path)
{
    return text_ends_with(path, ".ini") &&
           source_exists(false, arena_substring(arena, path, strlen(path) - strlen(".ini")));
}

static int by_name(const void *left, const void *right)
{
    const struct input *a = left, *b = right;
    int order = strcmp(a->name, b->name);
    return order ? order : (a->offset > b->offset) - (a->offset < b->offset);
}

/* Inputs on disk are compared by their whole paths, so that it does not matter how each was typed.
 * One that lies in the shared folder itself takes that folder's name. */
static void name_applications(struct arena *arena, input_array inputs)
{
    char *here = getcwd(nullptr, 0);
    const char **whole = arena_new(arena, const char *, inputs.count);
    const char *first = nullptr;
    size_t shared = SIZE_MAX; /* up to the slash that ends the shared folder */
    for (uint32_t i = 0; i < inputs.count; i++) {
        const struct input *input = &inputs.items[i];
        const char *base = input->built_in || *input->name == '/' || !here ? "" : here;
        whole[i] = path_normal(arena, arena_printf(arena, "%s/%s", base, input->name), true);
        if (input->built_in || input->problem)
            continue;
        first = first ? first : whole[i];
        size_t slash = 0;
        for (size_t at = 0; at <= shared && first[at] && first[at] == whole[i][at]; at++)
            slash = first[at] == '/' ? at : slash;
        shared = slash;
    }
    free(here);
    for (uint32_t i = 0; i < inputs.count; i++) {
        size_t end = inputs.items[i].built_in ? 0 : shared;
        if (inputs.items[i].problem && (!first || strncmp(first, whole[i], shared + 1) != 0))
            end = (size_t)(strrchr(whole[i], '/') - whole[i]);
        const char *below = whole[i] + end + 1;
        const char *name = strchr(below, '/') ? arena_substring(arena, below, strcspn(below, "/"))
                                              : basename(arena_substring(arena, whole[i], end));
        inputs.items[i].application = *name ? name : "/";
    }
}

input_array inputs_find(struct arena *arena, string_array paths)
{
    struct finder finder = {.arena = arena};
    if (!paths.count)
        add_built_in(&finder, "");
    /* The shell's `*` brings the sidecars along. */
    for (uint32_t i = 0; i < paths.count; i++)
        if (paths.count == 1 || !is_sidecar(arena, paths.items[i]))
            add_path(&finder, paths.items[i]);
    input_array found = finder.inputs, distinct = {};
    if (found.count)
        qsort(found.items, found.count, sizeof *found.items, by_name);
    for (uint32_t i = 0; i < found.count; i++)
        if (!i || by_name(&found.items[i - 1], &found.items[i]) != 0)
            array_push(arena, &distinct, found.items[i]);
    name_applications(arena, distinct);
    return distinct;
}
