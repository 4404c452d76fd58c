/* Filters, identical shaders and the seeded sample. */
#include "corpus/formats.h"
#include "harness/sweep/shaders.h"

#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>
#include <xxhash.h>

/* A pattern may match the whole name, or any run of its folders, file, stage and entry point. */
static bool matches(const char *pattern, const char *name)
{
    struct arena scratch = {};
    char *parts = arena_string(&scratch, name), *wanted = arena_string(&scratch, pattern);
    for (char *colon = parts; (colon = strchr(colon, ':'));)
        *colon = '/';
    for (char *colon = wanted; !strstr(pattern, "[:") && (colon = strchr(colon, ':'));)
        *colon = '/';
    if (text_ends_with(wanted, "/"))
        wanted[strlen(wanted) - 1] = '\0';
    bool found = false;
    for (const char *tail = parts; tail && !found;
         tail = strchr(tail, '/') ? strchr(tail, '/') + 1 : nullptr)
        found = fnmatch(wanted, tail, FNM_LEADING_DIR) == 0;
    arena_free(&scratch);
    return found;
}

bool name_passes(const struct filters *filters, const char *name, bool is_file)
{
    for (uint32_t i = 0; i < filters->exclusions.count; i++)
        if (matches(filters->exclusions.items[i], name))
            return false;
    for (uint32_t i = 0; i < filters->matches.count; i++)
        if (matches(filters->matches.items[i], name) ||
            (is_file && strchr(filters->matches.items[i], ':')))
            return true;
    return !filters->matches.count;
}

static bool passes(const struct filters *filters, const struct shader *shader)
{
    const char *stage = shader->row.stage ? stage_named(shader->row.stage, nullptr) : nullptr;
    bool stage_passes = !filters->stages.count || (!shader->identity && !stage);
    for (uint32_t i = 0; i < filters->stages.count; i++)
        stage_passes = stage_passes || (stage && !strcmp(filters->stages.items[i], stage));
    if (!stage_passes || !name_passes(filters, shader->row.name, false))
        return false;
    uint32_t size = shader->facts[FACT_INSTRUCTIONS], pressure = shader->facts[FACT_PRESSURE];
    return !shader->identity ||
           (size >= filters->min_instructions && size <= filters->max_instructions &&
            pressure >= filters->min_pressure && pressure <= filters->max_pressure);
}

static int by_name(const void *a, const void *b)
{
    return strcmp(((const struct shader *)a)->row.name, ((const struct shader *)b)->row.name);
}

static void mark_duplicates(struct arena *arena, shader_array *shaders)
{
    struct interner identities = {.arena = arena};
    string_array first_names = {};
    for (struct shader *shader = shaders->items; shader < shaders->items + shaders->count;
         shader++) {
        if (!shader->identity)
            continue;
        uint32_t number = intern(&identities, shader->identity, strlen(shader->identity));
        if (number < first_names.count)
            shader->row.duplicate_of = first_names.items[number];
        else
            array_push(arena, &first_names, shader->row.name);
    }
}

/* By content, so that a sample is the same wherever the corpus lies. */
static uint64_t lot_of(const struct filters *filters, const struct shader *shader)
{
    return XXH3_64bits_withSeed(shader->identity, strlen(shader->identity), filters->seed);
}

static void keep_sample(struct arena *arena, const struct filters *filters, shader_array *shaders)
{
    uint64_t *lots = arena_raw(arena, uint64_t, shaders->count);
    uint32_t count = 0, kept = 0;
    for (uint32_t i = 0; i < shaders->count; i++)
        if (shader_runs(&shaders->items[i]))
            lots[count++] = lot_of(filters, &shaders->items[i]);
    if (count <= filters->sample)
        return;
    sort_keys(lots, count);
    for (uint32_t i = 0; i < shaders->count; i++)
        if (!shaders->items[i].identity ||
            lot_of(filters, &shaders->items[i]) < lots[filters->sample])
            shaders->items[kept++] = shaders->items[i];
    shaders->count = kept;
}

void shaders_select(struct arena *arena, const struct filters *filters, shader_array *shaders)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < shaders->count; i++)
        if (passes(filters, &shaders->items[i]))
            shaders->items[kept++] = shaders->items[i];
    shaders->count = kept;
    if (!kept)
        return;
    qsort(shaders->items, kept, sizeof *shaders->items, by_name);
    mark_duplicates(arena, shaders);
    if (filters->sample)
        keep_sample(arena, filters, shaders);
}
