#include "harness/peers/radv.h"

#include "harness/peers/vulkan/device.h"
#include "harness/peers/vulkan/hints.h"
#include "harness/workers/child.h"
#include "harness/workers/pool.h"
#include "harness/workers/wire.h"
#include "ir/sir.h"
#include "results/driver.h"
#include "util/digest.h"
#include "util/interner.h"
#include "util/process.h"

#include <cjson/cJSON.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

struct surveyor {
    struct radv_survey *survey;
    struct store *store;
    row_id run;
    ARRAY(struct stored_shader) shaders;
    struct interner keys; /* of the stored reports */
    driver_reports known; /* for each key */
    struct vulkan vulkan; /* a worker's own */
};

static bool open_driver(struct surveyor *s, struct error *error)
{
    if (s->vulkan.device)
        return true;
    setenv("RADV_FORCE_FAMILY", s->survey->family, true);
    /* The driver warns on every start that it is not conformant. */
    if (!getenv("RADV_DEBUG"))
        silence(STDERR_FILENO);
    return vulkan_open(s->survey->arena, VK_DRIVER_ID_MESA_RADV, true, &s->vulkan, error);
}

static void identify_in_worker(void *context, struct step_of_task, struct bytes,
                               struct buffer *reply)
{
    struct surveyor *s = context;
    struct error error;
    bool opened = open_driver(s, &error);
    wire_put_text(reply, opened ? s->vulkan.driver : nullptr);
    wire_put_text(reply, opened ? nullptr : error.message);
    wire_put(reply, &s->vulkan.least_lanes, sizeof s->vulkan.least_lanes);
}

static bool accept_identity(void *context, struct arena *, struct step_of_task, struct bytes reply,
                            struct error *error)
{
    struct radv_survey *survey = ((struct surveyor *)context)->survey;
    const char *driver = wire_take_text(&reply), *why = wire_take_text(&reply);
    if (!driver)
        return fail(error, "RADV does not start: %s. It is in Debian's mesa-vulkan-drivers", why);
    wire_take_into(&reply, &survey->least_lanes, sizeof survey->least_lanes);
    if (survey->lanes != 64 && survey->lanes != survey->least_lanes)
        return fail(error, "%s has no waves of %u lanes, which the target has", survey->family,
                    survey->lanes);
    survey->driver = arena_printf(survey->arena, "%s, %u lanes", driver, survey->lanes);
    /* These change the code, so they belong to the version. */
    static const char *const switches[] = {"RADV_DEBUG", "RADV_PERFTEST", "ACO_DEBUG"};
    for (size_t i = 0; i < COUNT_OF(switches); i++)
        if (getenv(switches[i]))
            survey->driver = arena_printf(survey->arena, "%s, %s=%s", survey->driver, switches[i],
                                          getenv(switches[i]));
    return true;
}

static bool lose_identity(void *context, struct arena *arena, struct step_of_task, int status,
                          struct error *error)
{
    return fail(error, "RADV does not start as the family '%s': it %s",
                ((struct surveyor *)context)->survey->family, describe_ending(arena, status));
}

bool radv_identify(struct radv_survey *survey, struct error *error)
{
    struct work work = {.context = &(struct surveyor){.survey = survey},
                        .task_count = 1,
                        .perform = identify_in_worker,
                        .accept = accept_identity,
                        .lose = lose_identity};
    return pool_run(&work, 1, error);
}

static const char *read_statistics(struct arena *arena, const struct vulkan *v, VkPipeline pipeline,
                                   struct error *error)
{
    VkPipelineExecutableStatisticKHR found[64];
    uint32_t count = COUNT_OF(found);
    for (uint32_t i = 0; i < count; i++)
        found[i] = *VULKAN_INFO(VkPipelineExecutableStatisticKHR, PIPELINE_EXECUTABLE_STATISTIC_KHR,
                                .pNext = nullptr);
    VkPipelineExecutableInfoKHR *executable = VULKAN_INFO(
        VkPipelineExecutableInfoKHR, PIPELINE_EXECUTABLE_INFO_KHR, .pipeline = pipeline);
    if (!vulkan_check(
            VULKAN(v, vkGetPipelineExecutableStatisticsKHR)(v->device, executable, &count, found),
            "give statistics", error))
        return nullptr;
    cJSON *object = cJSON_CreateObject();
    for (uint32_t i = 0; i < count; i++)
        if (found[i].format == VK_PIPELINE_EXECUTABLE_STATISTIC_FORMAT_UINT64_KHR &&
            !text_ends_with(found[i].name, "hash"))
            cJSON_AddNumberToObject(object, found[i].name, (double)found[i].value.u64);
    char *printed = cJSON_PrintUnformatted(object);
    const char *statistics = arena_string(arena, printed);
    cJSON_free(printed);
    cJSON_Delete(object);
    return statistics;
}

static const char *compile(struct arena *arena, struct surveyor *s,
                           struct compute_pipeline *pipeline, struct error *error)
{
    if (!open_driver(s, error))
        return nullptr;
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = s->survey->seconds}, nullptr);
    const char *statistics = vulkan_compile(&s->vulkan, pipeline, error)
                                 ? read_statistics(arena, &s->vulkan, pipeline->pipeline, error)
                                 : nullptr;
    setitimer(ITIMER_PROF, &(struct itimerval){{}, {}}, nullptr);
    vulkan_discard(&s->vulkan, pipeline);
    return statistics;
}

/* Of all that the driver is given, and of the driver. */
static const char *key_of(struct arena *arena, const struct compute_pipeline *pipeline,
                          const char *driver)
{
    struct buffer text = {.arena = arena};
    buffer_printf(&text, "%s\n%s\n%s\n", digest(arena, pipeline->module), pipeline->entry, driver);
    for (uint32_t set = 0; set < pipeline->bindings->set_count; set++)
        for (uint32_t i = 0; i < pipeline->bindings->sets[set].count; i++) {
            const VkDescriptorSetLayoutBinding *b = &pipeline->bindings->sets[set].items[i];
            buffer_printf(&text, "%u %u %d %u\n", set, b->binding, b->descriptorType,
                          b->descriptorCount);
        }
    return digest(arena, buffer_bytes(&text));
}

/* Fills in the key and, unless the store has that, the statistics. */
static bool ask_driver(struct arena *arena, struct surveyor *s, const char *name,
                       struct driver_report *report, struct error *error)
{
    struct import_options options = s->survey->import;
    options.module_only = true;
    struct imported_shader shader;
    if (!import_one(arena, name, &options, &shader, error))
        return false;
    if (!shader.module.size)
        return fail_at(error, name, 0, "a driver needs SPIR-V or GLSL, and this is .sir");
    struct vulkan_layout layout;
    if (!drop_hints(arena, &shader.module, error) ||
        !layout_of_module(arena, shader.module, &layout, error))
        return fail_at(error, name, 0, "%s", error->message);
    struct compute_pipeline pipeline = {.module = shader.module,
                                        .entry = shader.entry,
                                        .bindings = &layout,
                                        .flags = VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR,
                                        .lanes = s->survey->lanes};
    const char *key = key_of(arena, &pipeline, s->survey->driver);
    if (interner_find(&s->keys, key, strlen(key)) == NONE &&
        !(report->statistics = compile(arena, s, &pipeline, error)))
        return fail_at(error, name, 0, "%s", error->message);
    report->key = key;
    return true;
}

static void survey_in_worker(void *context, struct step_of_task at, struct bytes,
                             struct buffer *reply)
{
    struct surveyor *s = context;
    struct driver_report report = {};
    struct error error;
    bool answered = ask_driver(reply->arena, s, s->shaders.items[at.task].name, &report, &error);
    wire_put_text(reply, report.key);
    wire_put_text(reply, report.statistics);
    wire_put_text(reply, answered ? nullptr : error.message);
}

/* The workgroup's size is what the importer found. */
static bool count_threads(struct arena *arena, struct surveyor *s, struct driver_report *report,
                          struct error *error)
{
    struct stored_function stored;
    struct bytes sir;
    if (!store_get_function(s->store, arena, report->function_id, &stored, error) ||
        !text_unpack(arena, stored.sir, &sir, error))
        return false;
    struct function *f = sir_read("the database", sir, error);
    if (!f)
        return false;
    report->threads = MAX(f->about.workgroup_x * f->about.workgroup_y * f->about.workgroup_z, 1);
    function_free(f);
    return true;
}

static bool keep_report(struct arena *arena, struct surveyor *s, uint32_t task,
                        struct driver_report report, struct error *error)
{
    struct radv_survey *survey = s->survey;
    report.function_id = s->shaders.items[task].function_id;
    report.target = survey->target;
    report.driver = survey->driver;
    report.lanes = survey->lanes;
    report.least_lanes = survey->least_lanes;
    survey->failed += !report.statistics;
    progress_step(&survey->progress);
    return count_threads(arena, s, &report, error) &&
           store_put_report(s->store, s->run, &report, error);
}

static bool accept_report(void *context, struct arena *arena, struct step_of_task at,
                          struct bytes reply, struct error *error)
{
    struct surveyor *s = context;
    struct driver_report report = {.key = wire_take_text(&reply)};
    report.statistics = wire_take_text(&reply);
    report.message = wire_take_text(&reply);
    if (report.statistics) {
        s->survey->compiled++;
    } else if (report.key) {
        report = s->known.items[interner_find(&s->keys, report.key, strlen(report.key))];
        s->survey->found++;
    }
    return keep_report(arena, s, at.task, report, error);
}

static bool lose_report(void *context, struct arena *arena, struct step_of_task at, int status,
                        struct error *error)
{
    struct surveyor *s = context;
    const char *ending = WIFSIGNALED(status) && WTERMSIG(status) == SIGPROF
                             ? arena_printf(arena, "took over %u s of CPU time", s->survey->seconds)
                             : describe_ending(arena, status);
    struct driver_report report = {
        .message = arena_printf(arena, "%s: RADV %s", s->shaders.items[at.task].name, ending)};
    return keep_report(arena, s, at.task, report, error);
}

bool radv_survey(struct radv_survey *survey, struct store *store, row_id run, struct error *error)
{
    struct arena *arena = survey->arena;
    struct surveyor s = {survey, store, run, .keys = {.arena = arena}};
    struct request_list asked = {};
    driver_reports stored = {};
    if (!store_get_asked(store, arena, &run, &asked, error) ||
        (!survey->force && !store_get_reports(store, arena, &stored, error)))
        return false;
    for (uint32_t i = 0; i < stored.count; i++) {
        const char *key = stored.items[i].key;
        if (key && intern(&s.keys, key, strlen(key)) == s.known.count)
            array_push(arena, &s.known, stored.items[i]);
    }
    for (uint32_t i = 0; i < asked.shaders.count; i++)
        if (asked.shaders.items[i].function_id && !asked.shaders.items[i].duplicate_of)
            array_push(arena, &s.shaders, asked.shaders.items[i]);
    progress_begin(&survey->progress, "shaders given to RADV", s.shaders.count);
    struct work work = {.context = &s,
                        .task_count = s.shaders.count,
                        .perform = survey_in_worker,
                        .accept = accept_report,
                        .lose = lose_report};
    return pool_run(&work, survey->jobs, error);
}
