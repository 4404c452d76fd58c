#include "harness/search/steps.h"

#include "ir/draft.h"

constexpr int LOOK_BACK = 6;
constexpr int MOST_CLIMBED = 512;

struct sinker {
    const struct function *f;
    const struct dominators *tree;
    const struct loops *loops;
    const struct liveness *liveness;
    struct id_lists users;
    block_id *block; /* of each instruction, as moved so far */
    /* Of each instruction: the first and last of the blocks that read it, in the tree's pre-order.
     */
    block_id *first_reader, *last_reader;
};

static void note_read(struct sinker *s, value_id value, block_id block)
{
    instruction_id i = s->f->values[value].definition;
    const uint32_t *enter = s->tree->enter;
    if (s->first_reader[i] == NONE || enter[block] < enter[s->first_reader[i]])
        s->first_reader[i] = block;
    if (s->last_reader[i] == NONE || enter[block] > enter[s->last_reader[i]])
        s->last_reader[i] = block;
}

static block_id latest_block(const struct sinker *s, instruction_id i)
{
    const struct function *f = s->f;
    block_id home = s->block[i], block = s->first_reader[i];
    for (uint32_t climbed = 0; block != NONE && block != home && climbed < MOST_CLIMBED;
         climbed++) {
        loop_id loop = s->loops->innermost[block];
        if (dominates(s->tree, block, s->last_reader[i]) &&
            (loop == NONE || loop_contains(s->loops, loop, home)) &&
            f->blocks[block].frequency <= f->blocks[home].frequency * (1 + 1e-9))
            return block;
        block = s->tree->parent[block];
    }
    return home;
}

/* The words that must newly be carried to `block` for the instruction to run there. An operand's
 * words are divided among its users, on the hope that they go too. */
static double carried_for(const struct sinker *s, instruction_id i, block_id block, unsigned depth,
                          double enough)
{
    const struct function *f = s->f;
    double words = 0;
    for_each_id (value, uses_of(f, i)) {
        if (words > enough)
            break;
        if (live_index(&s->liveness->live_in, block, value) != NONE)
            continue;
        instruction_id definition = f->values[value].definition;
        double own = width_of(f, value);
        if (depth && is_movable(f, definition)) {
            double instead =
                carried_for(s, definition, block, depth - 1, own * result_count(f, definition)) /
                result_count(f, definition);
            own = MIN(own, instead);
        }
        words += own / id_lists_at(&s->users, value).count;
    }
    return words;
}

static bool choose_blocks(struct sinker *s, double tolerance)
{
    const struct function *f = s->f;
    bool moved = false;
    for_each_block (block, f)
        for_each_phi (phi, f, block)
            for_each_id (from, predecessors_of(f, block))
                note_read(s, phi_operand(f, phi, from), from);
    for (uint32_t at = f->block_count; at-- > 0;) {
        const struct block *home = &f->blocks[f->order[at]];
        for (instruction_id i = home->terminator + 1; i-- > home->first_non_phi;) {
            block_id late = s->block[i] = f->order[at];
            if (is_movable(f, i))
                late = latest_block(s, i);
            double allowed = tolerance * words_written(f, i);
            if (late != s->block[i] && carried_for(s, i, late, LOOK_BACK, allowed) < allowed) {
                s->block[i] = late;
                moved = true;
            }
            for_each_id (value, uses_of(f, i))
                note_read(s, value, s->block[i]);
        }
    }
    return moved;
}

/* The function with each instruction in its new block. Dominators are taken first, so definitions
 * stay ahead of their uses. */
static struct function *move_to(const struct function *f, const block_id *new_block,
                                uint32_t **sources)
{
    struct draft *draft = draft_from(f);
    for_each_block (block, f)
        draft->blocks.items[block].instructions.count =
            f->blocks[block].first_non_phi - f->blocks[block].first;
    for (uint32_t at = 0; at < f->block_count; at++)
        for (instruction_id i = f->blocks[f->order[at]].first_non_phi;
             i < f->blocks[f->order[at]].terminator; i++)
            array_push(&draft->arena, &draft->blocks.items[new_block[i]].instructions, i);
    for_each_block (block, f)
        array_push(&draft->arena, &draft->blocks.items[block].instructions,
                   f->blocks[block].terminator);
    struct origins origins;
    struct function *moved = draft_finish_pass(draft, &origins);
    *sources = origins.instructions;
    return moved;
}

struct function *sink_instructions(const struct function *f, struct analyses *analyses,
                                   double tolerance, uint32_t **sources)
{
    struct arena arena = {};
    uint32_t count = f->instruction_count;
    struct sinker s = {f,
                       get_dominators(analyses),
                       get_loops(analyses),
                       get_liveness(analyses),
                       find_users(&arena, f),
                       arena_ids(&arena, count),
                       arena_ids(&arena, count),
                       arena_ids(&arena, count)};
    struct function *sunk = choose_blocks(&s, tolerance) ? move_to(f, s.block, sources) : nullptr;
    arena_free(&arena);
    return sunk;
}

/* Arithmetic cannot trap, so it may also run where the program would have passed it by. */
static bool can_hoist(const struct function *f, instruction_id i)
{
    enum opcode opcode = (enum opcode)f->instructions[i].opcode;
    return is_movable(f, i) && (opcode_table[opcode].flags & OPCODE_ARITHMETIC ||
                                opcode == OP_SPLIT || opcode == OP_COLLECT);
}

struct function *hoist_instructions(const struct function *f, struct analyses *analyses,
                                    double tolerance, uint32_t **sources)
{
    struct arena arena = {};
    const uint32_t *depth_first = get_dominators(analyses)->enter;
    struct id_lists users = find_users(&arena, f);
    block_id *new_block = arena_raw(&arena, block_id, f->instruction_count);
    bool moved = false;
    for (uint32_t at = 0; at < f->block_count; at++) {
        block_id home = f->order[at];
        for_each_instruction (i, f, home) {
            new_block[i] = home;
            if (!can_hoist(f, i))
                continue;
            block_id earliest = 0;
            double freed = 0;
            for_each_id (value, uses_of(f, i)) {
                block_id ready = new_block[f->values[value].definition];
                earliest = depth_first[ready] > depth_first[earliest] ? ready : earliest;
                freed += (double)width_of(f, value) / id_lists_at(&users, value).count;
            }
            if (earliest != home && freed * tolerance > words_written(f, i) &&
                f->blocks[earliest].frequency <= f->blocks[home].frequency) {
                new_block[i] = earliest;
                moved = true;
            }
        }
    }
    struct function *hoisted = moved ? move_to(f, new_block, sources) : nullptr;
    arena_free(&arena);
    return hoisted;
}
