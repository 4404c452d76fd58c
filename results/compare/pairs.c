#include "results/compare/pairs.h"

#include "util/interner.h"

#include <math.h>
#include <string.h>

static void number_names(struct pairing *pairing)
{
    struct interner names = {.arena = pairing->sides->arena};
    for (uint32_t side = 0; side < SIDES; side++) {
        const struct selection *selection = &pairing->sides[side];
        pairing->names[side] = arena_raw(names.arena, uint32_t, selection->shaders.count);
        for (uint32_t i = 0; i < selection->shaders.count; i++) {
            const char *name = selection->shaders.items[i].stored.name;
            pairing->names[side][i] = intern(&names, name, strlen(name));
        }
    }
    pairing->name_count = names.keys.count;
}

/* Leaves out the pairs of a column with itself, unless there is nothing else. */
static void drop_identical(struct pairing *pairing)
{
    uint32_t kept = 0;
    for (uint32_t i = 0; i < pairing->pairs.count; i++) {
        struct column_pair pair = pairing->pairs.items[i];
        if (!columns_agree(pair.columns[BEFORE], pair.columns[AFTER], ~UINT64_C(0)))
            pairing->pairs.items[kept++] = pair;
    }
    pairing->pairs.count = kept ? kept : pairing->pairs.count;
}

struct pairing pair_columns(const struct selection sides[SIDES], uint64_t named)
{
    struct arena *arena = sides->arena;
    struct pairing pairing = {sides,
                              .across = named | ~(sides[BEFORE].varying | sides[AFTER].varying)};
    number_names(&pairing);
    uint32_t count = sides[AFTER].columns.count, *keys = arena_raw(arena, uint32_t, count);
    struct interner shared = {.arena = arena};
    for (uint32_t j = 0; j < count; j++) {
        const char *axes = describe_axes(arena, &sides[AFTER].columns.items[j], ~pairing.across);
        keys[j] = intern(&shared, axes, strlen(axes));
    }
    struct id_lists partners = id_lists_group(arena, shared.keys.count, keys, nullptr, count);
    bool *paired = arena_new(arena, bool, shared.keys.count);
    group_array groups = group_columns(&sides[BEFORE], BIT(AXIS_STRATEGY));
    for (const struct group *group = groups.items; group < groups.items + groups.count; group++)
        for (uint32_t i = 0; i < group->columns.count; i++) {
            const struct column *column = group->columns.items[i];
            const char *axes = describe_axes(arena, column, ~pairing.across);
            uint32_t key = interner_find(&shared, axes, strlen(axes));
            if (key == NONE) {
                array_push(arena, &pairing.unpaired, column);
                continue;
            }
            paired[key] = true;
            for_each_id (j, id_lists_at(&partners, key))
                array_push(arena, &pairing.pairs,
                           (struct column_pair){{column, &sides[AFTER].columns.items[j]}});
        }
    for (uint32_t j = 0; j < count; j++)
        if (!paired[keys[j]])
            array_push(arena, &pairing.unpaired, &sides[AFTER].columns.items[j]);
    if (sides[BEFORE].store == sides[AFTER].store && sides[BEFORE].sweep == sides[AFTER].sweep)
        drop_identical(&pairing);
    return pairing;
}

/* A copy of the column whose shader i is the original's `shaders[i]`, or missing for NONE. */
static struct column reorder(struct arena *arena, const struct column *column, id_array shaders)
{
    struct column copy = {
        column->configuration, arena_raw(arena, uint8_t, shaders.count), nullptr, {}};
    for (uint32_t i = 0; i < shaders.count; i++)
        copy.status[i] = shaders.items[i] == NONE ? CELL_MISSING : column->status[shaders.items[i]];
    for (uint32_t figure = 0; figure < FIGURE_COUNT; figure++) {
        if (!column->figures[figure])
            continue;
        copy.figures[figure] = arena_raw(arena, double, shaders.count);
        for (uint32_t i = 0; i < shaders.count; i++)
            copy.figures[figure][i] =
                shaders.items[i] == NONE ? NAN : column->figures[figure][shaders.items[i]];
    }
    return copy;
}

struct matched *match_shaders(struct arena *arena, const struct pairing *pairing,
                              struct column_pair pair)
{
    const struct selection *sides = pairing->sides;
    uint32_t *shader_of[SIDES]; /* by name */
    for (uint32_t side = 0; side < SIDES; side++) {
        shader_of[side] = arena_ids(arena, pairing->name_count);
        for (uint32_t i = 0; i < sides[side].shaders.count; i++)
            if (pair.columns[side]->status[i] != CELL_MISSING)
                shader_of[side][pairing->names[side][i]] = i;
    }
    struct matched *matched = arena_new(arena, struct matched, 1);
    struct selection *both = &matched->selection;
    *both = (struct selection){.arena = arena, .applications = sides[BEFORE].applications};
    id_array order[SIDES] = {};
    for (uint32_t name = 0; name < pairing->name_count; name++) {
        uint32_t before = shader_of[BEFORE][name], after = shader_of[AFTER][name];
        if (before == NONE && after == NONE)
            continue;
        /* A shader that only the second side has is in no sample, so its application is unread. */
        const struct selected_shader *shader = before != NONE ? &sides[BEFORE].shaders.items[before]
                                                              : &sides[AFTER].shaders.items[after];
        matched->changed +=
            after != NONE &&
            strcmp(shader->identity, sides[AFTER].shaders.items[after].identity) != 0;
        array_push(arena, &both->shaders, *shader);
        array_push(arena, &order[BEFORE], before);
        array_push(arena, &order[AFTER], after);
    }
    matched->group.label = "";
    for (uint32_t side = 0; side < SIDES; side++)
        array_push(arena, &both->columns, reorder(arena, pair.columns[side], order[side]));
    for (uint32_t side = 0; side < SIDES; side++)
        array_push(arena, &matched->group.columns, &both->columns.items[side]);
    return matched;
}
