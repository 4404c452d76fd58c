#include "ir/function.h"

#include <stdio.h>

void function_free(struct function *function)
{
    if (!function)
        return;
    struct arena arena = function->arena;
    arena_free(&arena);
}

uint32_t words_read(const struct function *f, instruction_id i)
{
    uint32_t words = 0;
    for_each_id (value, uses_of(f, i))
        words += width_of(f, value);
    return words;
}

uint32_t words_written(const struct function *f, instruction_id i)
{
    uint32_t words = 0;
    for_each_result (value, f, i)
        words += width_of(f, value);
    return words;
}

uint32_t least_regs(const struct function *f, instruction_id *neediest)
{
    uint32_t least = 0;
    instruction_id at = 0;
    for_each_block (block, f) {
        for_each_non_phi (i, f, block) {
            uint32_t read = words_read(f, i), written = words_written(f, i);
            uint32_t needed =
                f->instructions[i].early_clobber ? read + written : MAX(read, written);
            if (needed > least) {
                least = needed;
                at = i;
            }
        }
    }
    if (neediest)
        *neediest = at;
    return least;
}

const char *value_name_in(const struct function *f, value_id value, struct name *space)
{
    if (f->value_names[value])
        return f->value_names[value];
    snprintf(space->text, sizeof space->text, "%u", value);
    return space->text;
}

const char *block_name_in(const struct function *f, block_id block, struct name *space)
{
    if (f->blocks[block].name)
        return f->blocks[block].name;
    snprintf(space->text, sizeof space->text, "b%u", block);
    return space->text;
}

struct id_lists find_users(struct arena *arena, const struct function *f)
{
    uint32_t count = f->instructions[f->instruction_count].first_use;
    instruction_id *users = arena_raw(arena, instruction_id, count);
    for (instruction_id i = 0; i < f->instruction_count; i++)
        for (uint32_t use = f->instructions[i].first_use; use < f->instructions[i + 1].first_use;
             use++)
            users[use] = i;
    return id_lists_group(arena, f->value_count, f->uses, users, count);
}
