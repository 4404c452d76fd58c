#include "bench/bench.h"

#include "corpus/generator.h"
#include "harness/cell/pipeline.h"

constexpr int GENERATED_PROGRAMS = 60;

typedef void visitor(void *context, const struct function *f);

static void visit_stored(struct store *store, const struct stored_shader *shader, visitor *visit,
                         void *context)
{
    struct arena arena = {};
    struct error error;
    struct stored_function stored;
    struct target target;
    require(store_get_function(store, &arena, shader->function_id, &stored, &error) &&
                target_load(&arena, "generic", &target, &error),
            &error);
    struct pipeline *pipeline = pipeline_from_stored(shader->name, &stored, &error);
    require(pipeline, &error);
    struct configuration configuration = {.target = &target, .schedule = SCHEDULE_SOURCE};
    const struct prepared *prepared = pipeline_prepare(pipeline, &configuration, &error);
    require(prepared, &error);
    visit(context, prepared->function);
    pipeline_free(pipeline);
    arena_free(&arena);
}

static void visit_study(const char *path, visitor *visit, void *context)
{
    struct arena arena = {};
    struct error error;
    struct request_list asked = {};
    struct store *store = store_open(path, STORE_READ, &error);
    require(store && store_get_asked(store, &arena, &(row_id){}, &asked, &error), &error);
    for (uint32_t at = 0; at < asked.shaders.count; at++)
        if (asked.shaders.items[at].function_id && !asked.shaders.items[at].duplicate_of)
            visit_stored(store, &asked.shaders.items[at], visit, context);
    store_close(store);
    arena_free(&arena);
}

void visit_subjects(const struct subjects *subjects, visitor *visit, void *context)
{
    if (subjects->study) {
        visit_study(subjects->study, visit, context);
        return;
    }
    for (uint32_t at = 0; at < GENERATED_PROGRAMS; at++) {
        struct shape shape = {20 + 3 * at, 500 + 50 * at, 24 + at, 8, 1 + at % 4, 3, 5, false};
        struct function *f = generate_function(subjects->seed + at, &shape);
        visit(context, f);
        function_free(f);
    }
}
