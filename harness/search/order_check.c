#include "harness/search/order_check.h"

#include <string.h>

enum { MEMORIES = 4 };

/* How many instructions of each kind come before one in its block. An order of pairs that must keep
 * their order is right exactly when each sees the same counts of the kinds that it conflicts with.
 */
struct history {
    uint32_t pinned, barriers, convergent, writes[MEMORIES];
};

static size_t memory_of(const struct attributes *attributes)
{
    switch (attributes->space) {
    case SPACE_SHARED:
        return 1;
    case SPACE_PRIVATE:
        return 2;
    case SPACE_OUTPUT:
        return 3;
    default:
        return 0;
    }
}

/* What each instruction with an effect can observe of those before it. */
static struct history *histories(struct arena *arena, const struct function *f)
{
    struct history *seen = arena_new(arena, struct history, f->instruction_count);
    for_each_block (block, f) {
        struct history now = {0};
        for_each_non_phi (i, f, block) {
            unsigned effects = instruction_effects(f, i);
            size_t memory = memory_of(&f->attributes[i]);
            if (effects)
                seen[i] = (struct history){now.pinned,
                                           now.barriers,
                                           effects & EFFECT_CONVERGENT ? now.convergent : 0,
                                           {0}};
            if (effects & (EFFECT_READS | EFFECT_WRITES))
                seen[i].writes[memory] = now.writes[memory];
            now.pinned += (effects & EFFECT_PINNED) != 0;
            now.barriers += (effects & EFFECT_BARRIER) != 0;
            now.convergent += (effects & EFFECT_CONVERGENT) != 0;
            now.writes[memory] += (effects & EFFECT_WRITES) != 0;
        }
    }
    return seen;
}

static bool same_work(const struct function *f, const struct function *g, const uint32_t *sources,
                      instruction_id i)
{
    instruction_id was = sources[i];
    struct operands old = operands_of(f, was), new = operands_of(g, i);
    bool same = f->instructions[was].opcode == g->instructions[i].opcode &&
                old.count == new.count &&result_count(f, was) == result_count(g, i) &&
                words_written(f, was) == words_written(g, i) &&
                memcmp(&f->attributes[was], &g->attributes[i], sizeof *f->attributes) == 0;
    for (uint32_t at = 0; same && at < new.count; at++) {
        struct operand operand = new.items[at];
        if (operand.kind == OPERAND_VALUE) {
            instruction_id definition = g->values[operand.id].definition;
            operand.id += f->instructions[sources[definition]].first_result -
                          g->instructions[definition].first_result;
        }
        same = operand.kind == old.items[at].kind && operand.id == old.items[at].id &&
               operand.bits == old.items[at].bits;
    }
    return same;
}

static bool is_anchored(const struct function *f, instruction_id i)
{
    return is_phi(f, i) || instruction_effects(f, i);
}

static bool check(struct arena *arena, const struct function *f, const struct function *g,
                  const uint32_t *sources, struct error *error)
{
    const struct history *before = histories(arena, f), *after = histories(arena, g);
    uint32_t *copies = arena_new(arena, uint32_t, f->instruction_count);
    for (instruction_id i = 0; i < g->instruction_count; i++) {
        instruction_id was = sources[i];
        const char *fault =
            !same_work(f, g, sources, i) ? "does other work"
            : is_anchored(f, was) && f->instructions[was].block != g->instructions[i].block
                ? "has left its block"
            : memcmp(&before[was], &after[i], sizeof *before) != 0
                ? "has passed an instruction that it must not"
                : NULL;
        if (fault)
            return fail(error, "after scheduling, instruction %u (%s) %s", was,
                        opcode_table[f->instructions[was].opcode].name, fault);
        copies[was]++;
    }
    for (instruction_id i = 0; i < f->instruction_count; i++)
        if (is_anchored(f, i) && copies[i] != 1)
            return fail(error, "after scheduling, instruction %u (%s) is there %u times", i,
                        opcode_table[f->instructions[i].opcode].name, copies[i]);
    return true;
}

bool check_schedule(const struct function *original, const struct function *scheduled,
                    const uint32_t *sources, struct error *error)
{
    struct arena arena = {0};
    bool ok = check(&arena, original, scheduled, sources, error);
    arena_free(&arena);
    return ok;
}
