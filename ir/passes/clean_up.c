#include "ir/passes/clean_up.h"

#include "ir/passes/tables.h"

/* Each round unrolls one level of a nest of loops. */
constexpr int MAX_ROUNDS = 12;

struct ids dominator_preorder(struct arena *arena, const struct function *f,
                              const struct dominators *tree)
{
    block_id *order = arena_ids(arena, f->block_count);
    for_each_block (block, f)
        order[tree->enter[block]] = block;
    return (struct ids){order, f->block_count};
}

struct function *replace_function(struct function *f, struct draft *draft)
{
    size_t size = 0;
    for (block_id block = 0; block < draft->blocks.count; block++)
        size += draft->blocks.items[block].instructions.count;
    /* Normal form may add a jump for each edge. */
    if (size > MAX_INSTRUCTIONS / 2 && size > f->instruction_count) {
        draft_free(draft);
        return f;
    }
    struct function *next = draft_finish_pass(draft, nullptr);
    function_free(f);
    return next;
}

/* Unrolling makes indices constant, and promotion makes trip counts constant. Selects are the last
 * resort, for the indices that stay computed. */
static struct function *expose_values(struct function *f, struct ids private_words)
{
    for (unsigned round = 0; round < MAX_ROUNDS; round++) {
        bool changed = false;
        f = promote_variables(f, private_words, false, &changed);
        if (!changed)
            f = unroll_loops(f, private_words, &changed);
        if (!changed || round == MAX_ROUNDS - 1)
            f = promote_variables(f, private_words, true, &changed);
        if (!changed)
            break;
        f = remove_dead_code(fold_constants(f));
    }
    return f;
}

struct function *clean_up(struct function *f, struct ids private_words, bool value_numbering)
{
    f = merge_blocks(remove_dead_code(fold_constants(f)));
    f = extract_tables(expose_values(f, private_words), private_words);
    if (value_numbering)
        f = remove_dead_code(fold_constants(number_values(f)));
    f = place_constants(trim_loads(merge_blocks(f)));
    for (instruction_id i = 0; i < f->instruction_count; i++)
        f->attributes[i].unroll = UNROLL_UNSAID;
    return f;
}
