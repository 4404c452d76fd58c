/* Imports in workers, with the database as the cache. */
#include "harness/measure/interpreter/inputs.h"
#include "harness/sweep/describe.h"
#include "harness/sweep/shaders.h"
#include "harness/workers/child.h"
#include "harness/workers/pool.h"
#include "harness/workers/wire.h"
#include "results/escape.h"

#include <string.h>

struct missing_input {
    const struct input *input;
    struct digest key;
};

struct importer {
    struct arena *arena;
    const struct import_options *options;
    const struct importing *how;
    ARRAY(struct missing_input) missing;
    shader_array *shaders;
};

static const char *kept_text(struct arena *arena, const char *text)
{
    return text && *text ? arena_string(arena, text) : nullptr;
}

/* A message may quote any bytes of a file, and readers of the database expect UTF-8. */
static const char *kept_message(struct arena *arena, const char *text)
{
    struct buffer plain = {.arena = arena};
    if (text && *text)
        escape_plain(&plain, text);
    return plain.data;
}

static void add_shaders(struct importer *importer, const struct input *input,
                        const struct stored_file *file)
{
    struct arena *arena = importer->arena;
    for (uint32_t i = 0; i < file->shaders.count; i++) {
        const struct stored_import *import = &file->shaders.items[i];
        const char *name = arena_printf(arena, "%s%s", input->name, import->suffix);
        struct shader shader = {.row = {.name = spell_stray_bytes(arena, name),
                                        .application = spell_stray_bytes(arena, input->application),
                                        .stage = kept_text(arena, import->stage),
                                        .cause = kept_message(arena, import->cause),
                                        .message = kept_message(arena, import->message),
                                        .function_id = import->function_id},
                                .identity = kept_text(arena, import->function.identity)};
        memcpy(shader.facts, import->function.facts, sizeof shader.facts);
        array_push(arena, importer->shaders, shader);
    }
}

/* Where each text of a stored_import lies, for both ends of the channel. */
#define IMPORT_TEXTS(import)                                                    \
    {&(import).suffix,          &(import).stage,   &(import).entry,             \
     &(import).cause,           &(import).message, &(import).function.identity, \
     &(import).function.sidecar}

static struct stored_import describe_shader(struct arena *arena, const struct input *input,
                                            const struct imported_shader *shader)
{
    struct stored_import import = {.suffix = shader->name + strlen(input->name),
                                   .stage = shader->stage,
                                   .entry = shader->entry,
                                   .cause = shader->cause,
                                   .message = shader->message};
    struct error error;
    if (shader->function && shader->sidecar.size &&
        !inputs_read(arena, arena_printf(arena, "%s.ini", input->name), shader->sidecar,
                     &(struct inputs){}, &error)) {
        import.cause = "bad sidecar";
        import.message = arena_string(arena, error.message);
    } else if (shader->function) {
        import.function = describe_function(arena, shader->function, shader->sidecar);
    }
    return import;
}

static void import_in_worker(void *context, struct step_of_task at, struct bytes,
                             struct buffer *reply)
{
    const struct importer *importer = context;
    const struct missing_input *missing = &importer->missing.items[at.task];
    imported_shaders shaders = import_input(reply->arena, missing->input, importer->options);
    /* A file that was edited after its key was made must not be cached under that key. */
    struct digest key = import_key(missing->input, importer->options, importer->how->tool_versions);
    bool lasting = strcmp(key.text, missing->key.text) == 0;
    for (uint32_t i = 0; i < shaders.count; i++)
        lasting = lasting && !shaders.items[i].transient;
    wire_put(reply, &lasting, sizeof lasting);
    for (uint32_t i = 0; i < shaders.count; i++) {
        struct stored_import import =
            describe_shader(reply->arena, missing->input, &shaders.items[i]);
        function_free(shaders.items[i].function);
        const char **texts[] = IMPORT_TEXTS(import);
        wire_put(reply, &import, sizeof import);
        for (size_t text = 0; text < COUNT_OF(texts); text++)
            wire_put_text(reply, *texts[text]);
        wire_put(reply, import.function.sir.compressed.data, import.function.sir.compressed.size);
    }
}

static bool accept_import(void *context, struct arena *arena, struct step_of_task at,
                          struct bytes reply, struct error *error)
{
    struct importer *importer = context;
    const struct missing_input *missing = &importer->missing.items[at.task];
    bool lasting = false;
    wire_take_into(&reply, &lasting, sizeof lasting);
    /* Only a stored import has ids, so one that must not be found again gets a key of no input. */
    struct stored_file file = {.key = lasting ? missing->key.text
                                              : arena_printf(arena, "once:%s", missing->key.text)};
    for (struct stored_import import; wire_take_into(&reply, &import, sizeof import);) {
        const char **texts[] = IMPORT_TEXTS(import);
        for (size_t text = 0; text < COUNT_OF(texts); text++)
            *texts[text] = wire_take_text(&reply);
        import.function.sir.compressed = wire_take(&reply);
        array_push(arena, &file.shaders, import);
    }
    if (!importer->how->read_only && !store_put_import(importer->how->store, &file, error))
        return false;
    add_shaders(importer, missing->input, &file);
    progress_step(importer->how->progress);
    return true;
}

static bool lose_import(void *context, struct arena *arena, struct step_of_task at, int status,
                        struct error *)
{
    struct importer *importer = context;
    const struct input *input = importer->missing.items[at.task].input;
    struct stored_file file = {};
    const char *message =
        arena_printf(arena, "%s: the import %s", input->name, describe_ending(arena, status));
    array_push(
        arena, &file.shaders,
        (struct stored_import){.suffix = "", .cause = "the import crashed", .message = message});
    add_shaders(importer, input, &file);
    progress_step(importer->how->progress);
    return true;
}

static bool look_up(struct importer *importer, const struct input *input, struct error *error)
{
    const struct importing *how = importer->how;
    struct digest key = import_key(input, importer->options, how->tool_versions);
    struct arena scratch = {};
    struct stored_file file = {};
    bool ok = !how->store || how->force || input->problem ||
              store_find_import(how->store, &scratch, key.text, &file, error);
    if (ok && file.key)
        add_shaders(importer, input, &file);
    else
        array_push(importer->arena, &importer->missing, (struct missing_input){input, key});
    arena_free(&scratch);
    return ok;
}

bool shaders_import(struct arena *arena, const struct study *study, const struct importing *how,
                    shader_array *shaders, struct error *error)
{
    struct importer importer = {arena, &study->import, how, .shaders = shaders};
    input_array inputs = inputs_find(arena, study->paths);
    for (const struct input *input = inputs.items; input < inputs.items + inputs.count; input++)
        if (name_passes(&study->filters, input->name, true) && !look_up(&importer, input, error))
            return false;
    progress_begin(how->progress, "files imported", importer.missing.count);
    struct work work = {.context = &importer,
                        .task_count = importer.missing.count,
                        .perform = import_in_worker,
                        .accept = accept_import,
                        .lose = lose_import};
    return pool_run(&work, how->jobs, error);
}
