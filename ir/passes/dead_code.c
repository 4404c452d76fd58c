/* Mark and sweep, from the instructions that are seen from outside. */
#include "ir/passes/clean_up.h"

static bool *mark(struct arena *arena, const struct function *f)
{
    bool *live = arena_new(arena, bool, f->instruction_count);
    instruction_id *work = arena_raw(arena, instruction_id, f->instruction_count);
    uint32_t waiting = 0;
    for (instruction_id i = 0; i < f->instruction_count; i++)
        if (instruction_effects(f, i) & (EFFECT_WRITES | EFFECT_BARRIER | EFFECT_PINNED)) {
            live[i] = true;
            work[waiting++] = i;
        }
    while (waiting > 0) {
        struct ids uses = uses_of(f, work[--waiting]);
        for_each_id (value, uses) {
            instruction_id definition = f->values[value].definition;
            if (!live[definition]) {
                live[definition] = true;
                work[waiting++] = definition;
            }
        }
    }
    return live;
}

struct function *remove_dead_code(struct function *f)
{
    struct draft *draft = draft_from(f);
    const bool *live = mark(&draft->arena, f);
    for_each_block (block, f) {
        id_array *list = &draft->blocks.items[block].instructions;
        list->count = 0;
        for_each_instruction (i, f, block)
            if (live[i])
                list->items[list->count++] = i;
    }
    return replace_function(f, draft);
}
