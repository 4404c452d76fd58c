#include "corpus/import.h"

#include "corpus/formats.h"
#include "corpus/fossilize.h"
#include "corpus/glsl/compile.h"
#include "corpus/growth.h"
#include "corpus/limits.h"
#include "corpus/shader_test.h"
#include "ir/sir.h"
#include "util/file.h"

#include <string.h>

struct importer {
    struct arena *arena; /* for the results */
    struct arena scratch;
    const struct input *input;
    const struct import_options *options;
    const char *stage;                  /* of the options, as glslang names it */
    const char *only;                   /* the name of the one shader wanted, or nullptr */
    const struct glsl_sources *sources; /* of the module at hand, if glslang made it */
    struct bytes sidecar_text;
    struct sidecar sidecar;
    imported_shaders shaders;
};

/* `failure` counts only where there is no function. */
static void add_shader(struct importer *importer, struct imported_shader shader,
                       const struct failure *failure)
{
    struct arena *arena = importer->arena;
    shader.name = arena_string(arena, shader.name);
    shader.stage = arena_string(arena, shader.stage ? shader.stage : "");
    shader.entry = arena_string(arena, shader.entry ? shader.entry : "");
    shader.sidecar = importer->sidecar_text;
    if (shader.module.size) {
        shader.module.data = arena_copy(arena, shader.module.data, shader.module.size);
    } else if (!shader.function) {
        shader.message = arena_string(arena, failure->error.message);
        shader.cause = arena_string(arena, failure->cause);
        shader.transient = failure->transient;
    }
    array_push(arena, &importer->shaders, shader);
}

static void add_failure(struct importer *importer, const char *name, const char *stage,
                        const struct failure *failure)
{
    add_shader(importer, (struct imported_shader){.name = name, .stage = stage}, failure);
}

/* For an error that does not name the file yet. */
static bool blame(struct failure *failure, const char *name, const char *kind)
{
    failure_because(failure, kind, failure->error.message);
    return fail_at(&failure->error, name, 0, "%s", failure->error.message);
}

static bool is_chosen(const char *wanted, const char *given)
{
    return !wanted || strcmp(wanted, given) == 0;
}

/* Whether the one shader wanted has this name, or is an entry point of the module that has. */
static bool leads_to_wanted(const struct importer *importer, const char *name)
{
    const char *only = importer->only;
    size_t length = strlen(name);
    return !only || (strncmp(only, name, length) == 0 && (!only[length] || only[length] == ':'));
}

static bool read_outline(struct arena *arena, const char *name, struct bytes module,
                         struct spirv_outline *outline, struct failure *failure)
{
    if (!is_module(module)) {
        error_set(&failure->error, nullptr, 0,
                  "the file does not start with SPIR-V's magic number");
        return blame(failure, name, "invalid SPIR-V");
    }
    if (!spirv_outline(arena, module, outline, &failure->error))
        return blame(failure, name, "invalid SPIR-V");
    if (outline->entry_points.count > MAX_ENTRY_POINTS)
        error_set(&failure->error, nullptr, 0, "over %d entry points", MAX_ENTRY_POINTS);
    else if (outline->entry_points.count)
        return true;
    else if (module_validate(arena, name, module, failure))
        error_set(&failure->error, nullptr, 0, "the module has no entry point");
    else
        return false;
    return blame(failure, name, "SPIR-V");
}

static bool prepare_module(struct importer *importer, const char *name,
                           const struct spirv_outline *outline, struct bytes *module,
                           struct specialization *constants, struct failure *failure)
{
    struct arena *arena = &importer->scratch;
    if (!specialize(arena, name, outline, importer->sidecar.constants, constants, &failure->error))
        return failure_because(failure, "invalid constant", nullptr);
    if (!module_check_growth(arena, *module, &failure->error))
        return blame(failure, name, "too large");
    /* glslang's modules are not validated: OpenGL allows `uniform bool`, and spirv-val does not. */
    return module_optimise(arena, name, module_in_host_order(arena, *module), !importer->sources,
                           constants->values, importer->options->module_only, module, failure);
}

static void restore_paths(struct function *f, const struct glsl_sources *sources)
{
    for (uint32_t i = 1; i < f->text_count; i++)
        f->texts[i] = arena_string(&f->arena, glsl_path_of(sources, f->texts[i]));
}

static void import_module(struct importer *importer, const char *name, const char *entry,
                          struct bytes module)
{
    struct failure failure = {};
    struct spirv_outline outline = {};
    if (!read_outline(&importer->scratch, name, module, &outline, &failure)) {
        add_failure(importer, name, nullptr, &failure);
        return;
    }
    struct specialization constants = {};
    bool tried = false, prepared = false;
    for (uint32_t i = 0; i < outline.entry_points.count; i++) {
        const struct spirv_entry_point *point = &outline.entry_points.items[i];
        struct imported_shader shader = {.name = name, .stage = point->stage, .entry = point->name};
        if (outline.entry_points.count > 1)
            shader.name =
                arena_printf(&importer->scratch, "%s:%s:%s", name, point->stage, point->name);
        if (!is_chosen(importer->stage, point->stage) || !is_chosen(entry, point->name) ||
            !is_chosen(importer->only, shader.name))
            continue;
        if (!tried)
            prepared = prepare_module(importer, name, &outline, &module, &constants, &failure);
        tried = true;
        if (prepared && importer->options->module_only) {
            shader.module = module;
        } else if (prepared) {
            struct spirv_options options = {
                .entry = point->name,
                .stage = point->stage,
                .defaulted = *constants.defaulted ? constants.defaulted : nullptr,
                .no_value_numbering = importer->options->no_value_numbering};
            shader.function = spirv_import(module, &options, &failure.error);
            if (!shader.function)
                blame(&failure, shader.name, "import");
            else if (importer->sources)
                restore_paths(shader.function, importer->sources);
        }
        add_shader(importer, shader, &failure);
    }
}

static void import_spirv(struct importer *importer, struct bytes content)
{
    import_module(importer, importer->input->name, importer->options->entry, content);
}

static void import_assembly(struct importer *importer, struct bytes text)
{
    struct failure failure = {};
    struct bytes module;
    if (module_assemble(&importer->scratch, importer->input->name, text, &module, &failure))
        import_spirv(importer, module);
    else
        add_failure(importer, importer->input->name, nullptr, &failure);
}

static void import_sir(struct importer *importer, struct bytes text)
{
    struct failure failure = {.cause = "invalid .sir"};
    struct imported_shader shader = {.name = importer->input->name};
    struct function *f = sir_read(shader.name, text, &failure.error);
    shader.function = f;
    shader.stage = f ? f->texts[f->about.stage] : "";
    if (*shader.stage && !is_chosen(importer->stage, shader.stage))
        function_free(f);
    else
        add_shader(importer, shader, &failure);
}

static struct glsl_sources no_sources(struct importer *importer)
{
    return (struct glsl_sources){.arena = &importer->scratch,
                                 .built_in = importer->input->built_in,
                                 .include_folders = importer->options->include_folders};
}

static void import_stage(struct importer *importer, const char *name, struct glsl_sources *sources,
                         struct glsl_request request)
{
    if (!is_chosen(importer->stage, request.stage) || !leads_to_wanted(importer, name))
        return;
    struct failure failure = {.cause = "unreadable include"};
    struct bytes module;
    request.defines = importer->sidecar.defines;
    importer->sources = sources;
    if (glsl_add_includes(sources, &failure.error) &&
        glsl_compile(sources, &request, &module, &failure))
        import_module(importer, name, importer->options->entry, module);
    else
        add_failure(importer, name, request.stage, &failure);
    importer->sources = nullptr;
}

static void import_glsl(struct importer *importer, struct bytes text)
{
    const char *name = importer->input->name;
    struct glsl_sources sources = no_sources(importer);
    glsl_add_part(&sources, name, 1, text);
    const char *stage = glsl_declared_stage(&sources);
    stage = stage ? stage : stage_of_name(name);
    stage = stage ? stage : importer->stage;
    if (stage) {
        import_stage(importer, name, &sources, (struct glsl_request){.stage = stage});
        return;
    }
    struct failure failure = {.cause = "GLSL of no known stage"};
    error_set(&failure.error, name, 0, "which stage? Name it like a.frag.glsl, or give --stage");
    add_failure(importer, name, nullptr, &failure);
}

static void import_shader_test(struct importer *importer, struct bytes text)
{
    const char *path = importer->input->name;
    struct shader_test test = shader_test_read(&importer->scratch, text);
    if (!test.stages.count) {
        struct failure failure = {.cause = "no GLSL section"};
        error_set(&failure.error, path, 0, "no section holds GLSL, as [fragment shader] would");
        add_failure(importer, path, nullptr, &failure);
    }
    for (uint32_t i = 0; i < test.stages.count; i++) {
        const char *stage = test.stages.items[i];
        struct glsl_sources sources = no_sources(importer);
        for (uint32_t j = 0; j < test.sections.count; j++) {
            const struct test_section *section = &test.sections.items[j];
            if (strcmp(section->stage, stage) == 0)
                glsl_add_part(&sources, path, section->first_line, section->text);
        }
        const char *name =
            test.stages.count > 1 ? arena_printf(&importer->scratch, "%s:%s", path, stage) : path;
        struct glsl_request request = {
            .stage = stage, .opengl_only = true, .version = test.version};
        import_stage(importer, name, &sources, request);
    }
}

static void import_fossilize(struct importer *importer, struct bytes records)
{
    for (struct fossil_record record; fossilize_next(&records, &record);) {
        const char *name =
            arena_printf(&importer->scratch, "%s:%s", importer->input->name, record.hash);
        if (!record.is_module || !leads_to_wanted(importer, name))
            continue;
        struct failure failure = {};
        struct bytes module;
        if (fossilize_module(&importer->scratch, &record, &module, &failure.error)) {
            import_module(importer, name, importer->options->entry, module);
        } else {
            blame(&failure, name, "damaged .foz record");
            add_failure(importer, name, nullptr, &failure);
        }
    }
}

static const struct {
    bool is_text;
    void (*import)(struct importer *importer, struct bytes content);
} FORMATS[] = {
    [INPUT_SIR] = {true, import_sir},
    [INPUT_SPIRV] = {false, import_spirv},
    [INPUT_SPIRV_ASSEMBLY] = {true, import_assembly},
    [INPUT_GLSL] = {true, import_glsl},
    [INPUT_SHADER_TEST] = {true, import_shader_test},
    [INPUT_FOSSILIZE] = {false, import_fossilize},
};

static bool read_settings(struct importer *importer, struct failure *failure)
{
    struct arena *scratch = &importer->scratch;
    const char *path = input_sidecar(scratch, importer->input);
    struct error *error = &failure->error;
    struct bytes raw;
    if (path &&
        (!source_read(scratch, importer->input->built_in, path, MAX_SOURCE_BYTES, &raw, error) ||
         !text_clean(importer->arena, path, raw, &importer->sidecar_text, error) ||
         !sidecar_read(scratch, path, importer->sidecar_text, &importer->sidecar, error)))
        return failure_because(failure, "invalid sidecar", nullptr);
    return sidecar_override(scratch, importer->options->constants, importer->options->defines,
                            &importer->sidecar, error) ||
           failure_because(failure, "invalid option", nullptr);
}

static bool read_content(struct importer *importer, enum input_format *format,
                         struct bytes *content, struct failure *failure)
{
    const struct input *input = importer->input;
    if (!input_read(&importer->scratch, input, content, &failure->error))
        return failure_because(failure, "unreadable", input->problem);
    *format = is_module(*content) ? INPUT_SPIRV : input->format; /* compiled, under its old name */
    return !FORMATS[*format].is_text ||
           text_clean(&importer->scratch, input->name, *content, content, &failure->error) ||
           failure_because(failure, "unreadable", "not text");
}

static void import_into(struct importer *importer)
{
    const char *stage = importer->options->stage;
    importer->stage = stage ? stage_named(stage, nullptr) : nullptr;
    importer->sidecar_text = (struct bytes){"", 0};
    importer->sidecar = (struct sidecar){};
    struct failure failure = {};
    enum input_format format = INPUT_UNKNOWN;
    struct bytes content;
    if (read_content(importer, &format, &content, &failure) && read_settings(importer, &failure))
        FORMATS[format].import(importer, content);
    else
        add_failure(importer, importer->input->name, nullptr, &failure);
    arena_free(&importer->scratch);
}

imported_shaders import_input(struct arena *arena, const struct input *input,
                              const struct import_options *options)
{
    struct importer importer = {.arena = arena, .input = input, .options = options};
    import_into(&importer);
    return importer.shaders;
}

bool import_options_check(const struct import_options *options, struct error *error)
{
    struct arena scratch = {};
    struct sidecar sidecar = {};
    bool valid =
        sidecar_override(&scratch, options->constants, options->defines, &sidecar, error) &&
        (!options->stage || stage_named(options->stage, error));
    arena_free(&scratch);
    return valid;
}

/* The file that holds the shader of this name. */
static struct input input_holding(struct arena *arena, const char *name)
{
    struct input whole = input_at(arena, name);
    char *path = arena_string(arena, name);
    for (char *colon; whole.problem && (colon = strrchr(path, ':'));) {
        *colon = '\0';
        struct input input = input_at(arena, path);
        if (!input.problem)
            return input;
    }
    return whole;
}

static bool refuse_several(struct arena *arena, const char *path, imported_shaders shaders,
                           struct error *error)
{
    struct buffer names = {.arena = arena};
    for (uint32_t i = 0; i < shaders.count; i++) {
        if (i < 20)
            buffer_printf(&names, "\n  %s", shaders.items[i].name);
        function_free(shaders.items[i].function);
    }
    return fail_at(error, path, 0,
                   "holds several shaders; choose with --stage or --entry, or by a name such as:%s",
                   names.data);
}

bool import_one(struct arena *arena, const char *path, const struct import_options *options,
                struct imported_shader *shader, struct error *error)
{
    struct input input = input_holding(arena, path);
    const char *name = path_normal(arena, path, false);
    input_array pieces = {};
    if (input.format == INPUT_FOSSILIZE && !input.problem)
        fossilize_split(arena, input, &pieces);
    else
        array_push(arena, &pieces, input);
    struct importer importer = {
        .arena = arena, .options = options, .only = strcmp(name, input.name) != 0 ? name : nullptr};
    for (uint32_t i = 0; i < pieces.count && importer.shaders.count < 2; i++) {
        importer.input = &pieces.items[i];
        if (importer.input->problem && importer.shaders.count)
            break;
        import_into(&importer);
    }
    if (!importer.shaders.count)
        return fail_at(error, path, 0, "no shader has this name, stage and entry point");
    if (importer.shaders.count > 1)
        return refuse_several(arena, path, importer.shaders, error);
    *shader = importer.shaders.items[0];
    return !shader->message || fail(error, "%s", shader->message);
}
