#include "harness/search/order_check.h"

#include <string.h>

constexpr int MEMORIES = 4;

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
        struct history now = {};
        for_each_non_phi (i, f, block) {
            unsigned effects = instruction_effects(f, i);
            size_t memory = memory_of(&f->attributes[i]);
            if (effects)
                seen[i] = (struct history){
                    now.pinned, now.barriers, effects & EFFECT_CONVERGENT ? now.convergent : 0, {}};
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

/* Whether `i` loads one element from among those that its source loads. */
static bool loads_element(const struct function *f, const struct function *g, instruction_id was,
                          instruction_id i)
{
    uint32_t bits = operand_bits(&f->attributes[was]), words = (bits + 31) / 32,
             skipped = (g->attributes[i].offset - f->attributes[was].offset) * 8;
    return f->instructions[was].opcode == OP_LOAD && words_written(g, i) == words &&
           skipped % bits == 0 && skipped / bits < words_written(f, was) / words;
}

static bool same_value(const struct function *f, const struct function *g, const uint32_t *sources,
                       value_id old, value_id now)
{
    instruction_id i = g->values[now].definition, was = sources[i],
                   definition = f->values[old].definition;
    if (definition == was)
        return words_written(g, i) == words_written(f, was) &&
               old - f->instructions[was].first_result == now - g->instructions[i].first_result;
    if (f->instructions[definition].opcode != OP_SPLIT || uses_of(f, definition).count != 1 ||
        uses_of(f, definition).items[0] != f->instructions[was].first_result)
        return false;
    uint32_t words_before = 0;
    for (value_id part = f->instructions[definition].first_result; part < old; part++)
        words_before += width_of(f, part);
    return width_of(f, old) == width_of(g, now) &&
           words_before * operand_bits(&f->attributes[was]) ==
               (g->attributes[i].offset - f->attributes[was].offset) * 8 * width_of(g, now);
}

static bool same_work(const struct function *f, const struct function *g, const uint32_t *sources,
                      instruction_id i)
{
    instruction_id was = sources[i];
    struct operands old = operands_of(f, was), now = operands_of(g, i);
    struct attributes attributes = g->attributes[i];
    bool element = loads_element(f, g, was, i);
    if (element)
        attributes.offset = f->attributes[was].offset;
    bool same = f->instructions[was].opcode == g->instructions[i].opcode &&
                old.count == now.count && result_count(f, was) == result_count(g, i) &&
                (element || words_written(f, was) == words_written(g, i)) &&
                memcmp(&f->attributes[was], &attributes, sizeof attributes) == 0;
    for (uint32_t at = 0; same && at < now.count; at++) {
        struct operand a = old.items[at], b = now.items[at];
        same = a.kind == b.kind && a.bits == b.bits &&
               (a.kind == OPERAND_VALUE ? same_value(f, g, sources, a.id, b.id) : a.id == b.id);
    }
    return same;
}

/* Between two instructions that could change it, local memory may be read any number of times. */
static bool runs_once(const struct function *f, instruction_id i)
{
    uint32_t space = f->attributes[i].space;
    return is_phi(f, i) ||
           (instruction_effects(f, i) &
            ~(space == SPACE_SHARED || space == SPACE_PRIVATE ? (unsigned)EFFECT_READS : 0));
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
                : nullptr;
        if (fault)
            return fail(error, "after scheduling, instruction %u (%s) %s", was,
                        opcode_table[f->instructions[was].opcode].name, fault);
        copies[was]++;
    }
    for (instruction_id i = 0; i < f->instruction_count; i++)
        if (runs_once(f, i) && copies[i] != 1)
            return fail(error, "after scheduling, instruction %u (%s) is there %u times", i,
                        opcode_table[f->instructions[i].opcode].name, copies[i]);
    return true;
}

bool check_schedule(const struct function *original, const struct function *scheduled,
                    const uint32_t *sources, struct error *error)
{
    struct arena arena = {};
    bool ok = check(&arena, original, scheduled, sources, error);
    arena_free(&arena);
    return ok;
}
