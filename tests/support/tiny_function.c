#include "tests/support/exhaustive.h"
#include "tests/support/testing.h"

#include "util/random.h"

#include <assert.h>

constexpr int MOST_BLOCKS = 8;
constexpr int MOST_TINY_VALUES = 80;

/* Each block's successors and its immediate dominator, as digits. */
static const struct layout {
    const char *successors[MOST_BLOCKS], *dominators;
} layouts[] = {
    {{""}, "0"},
    {{"12", "", ""}, "000"},
    {{"12", "3", "3", ""}, "0000"},
    {{"12", "2", ""}, "000"},
    {{"123", "4", "4", "4", ""}, "00000"},
    {{"14", "23", "5", "", "5", ""}, "001100"},
    {{"1", "12", ""}, "001"},
    {{"1", "23", "1", ""}, "0011"},
    {{"1", "2", "34", "1", ""}, "00122"},
    {{"1", "234", "1", "1", ""}, "00111"},
    {{"1", "1"}, "00"},
    {{"12", "23", "1", ""}, "0001"},
    {{"12", "3", "3", "34", ""}, "00003"},
    {{"12", "3", "3", "45", "6", "6", ""}, "0000333"},
    {{"15", "23", "4", "4", "6", "6", ""}, "0011100"},
    {{"14", "23", "5", "5", "5", ""}, "001100"},
    {{"14", "23", "1", "5", "5", ""}, "001100"},
    {{"1", "26", "34", "5", "5", "1", ""}, "0012221"},
    {{"1", "23", "4", "4", "15", ""}, "001114"},
    {{"1", "25", "34", "2", "1", ""}, "001221"},
    {{"1", "24", "34", "1", ""}, "00121"},
};

struct tiny {
    struct random random;
    const struct layout *layout;
    uint32_t value_count, wide_percent;
    uint32_t block_of[MOST_TINY_VALUES], width[MOST_TINY_VALUES];
};

static bool is_above(const struct tiny *t, uint32_t above, uint32_t block)
{
    while (block > above)
        block = (uint32_t)(t->layout->dominators[block] - '0');
    return block == above;
}

/* Among the first `count` values; of any width if `width` is 0. */
static uint32_t pick_value(struct tiny *t, uint32_t block, uint32_t count, uint32_t width)
{
    uint32_t picked = NONE, candidates = 0;
    for (uint32_t value = 0; value < count; value++)
        if (is_above(t, t->block_of[value], block) && (!width || t->width[value] == width) &&
            random_below(&t->random, ++candidates) == 0)
            picked = value;
    return picked;
}

static void define(struct tiny *t, struct buffer *out, uint32_t block, uint32_t width)
{
    t->block_of[t->value_count] = block;
    t->width[t->value_count] = width;
    buffer_printf(out, "%%v%u:%u", t->value_count++, width);
}

static void write_operands(struct tiny *t, struct buffer *out, uint32_t block, uint32_t defined)
{
    for (uint32_t n = random_below(&t->random, 3), i = 0; i < n; i++)
        buffer_printf(out, "%s %%v%u", i ? "," : "", pick_value(t, block, defined, 0));
    buffer_puts(out, "\n");
}

static void write_instruction(struct tiny *t, struct buffer *out, uint32_t block)
{
    uint32_t defined = t->value_count, kind = random_below(&t->random, 10);
    if (kind < 3 || defined == 0) {
        define(t, out, block, 1 + random_percent(&t->random, t->wide_percent));
        buffer_puts(out, kind < 2 ? " = const 1\n" : " = op\n");
        return;
    }
    for (uint32_t results = kind < 6 ? 0 : kind < 9 ? 1 : 2; results--;) {
        define(t, out, block, 1 + random_percent(&t->random, t->wide_percent));
        buffer_puts(out, results ? ", " : " = ");
    }
    buffer_puts(out, "op");
    write_operands(t, out, block, defined);
}

static void write_terminator(struct tiny *t, struct buffer *out, uint32_t block)
{
    static const char *const names[] = {"ret", "jmp", "br", "switch"};
    const char *successors = t->layout->successors[block];
    size_t count = strlen(successors);
    buffer_puts(out, names[count]);
    if (count == 0)
        write_operands(t, out, block, t->value_count);
    if (count > 1)
        buffer_printf(out, " %%v%u,", pick_value(t, block, t->value_count, 0));
    for (size_t i = 0; i < count; i++)
        buffer_printf(out, " @b%c%s", successors[i], i + 1 < count ? "," : "\n");
}

static id_array predecessors_in(struct arena *arena, const struct layout *layout, uint32_t block)
{
    id_array found = {};
    for (uint32_t from = 0; layout->dominators[from]; from++)
        if (strchr(layout->successors[from], '0' + (int)block))
            array_push(arena, &found, from);
    return found;
}

/* Phis are written last, as their operands may be defined further down. */
static struct bytes write_function(struct tiny *t, struct arena *arena)
{
    struct buffer out = {.arena = arena}, bodies[MOST_BLOCKS], phis[MOST_TINY_VALUES] = {};
    uint32_t block_count = (uint32_t)strlen(t->layout->dominators);
    for (uint32_t block = 0; block < block_count; block++) {
        bool join = predecessors_in(arena, t->layout, block).count > 1;
        for (uint32_t n = join ? random_below(&t->random, 4) : 0; n--;) {
            phis[t->value_count].arena = arena;
            uint32_t like = pick_value(t, 0, t->value_count, 0);
            assert(like != NONE); /* the entry defines a value */
            define(t, &phis[t->value_count], block, t->width[like]);
        }
        bodies[block] = (struct buffer){.arena = arena};
        uint32_t most = block_count == 1 ? 10 : 3;
        for (uint32_t n = random_below(&t->random, most) + (block ? 0 : 2); n--;)
            write_instruction(t, &bodies[block], block);
        write_terminator(t, &bodies[block], block);
    }
    buffer_puts(&out, "function tiny {\n");
    for (uint32_t block = 0; block < block_count; block++) {
        buffer_printf(&out, "@b%u\n", block);
        id_array predecessors = predecessors_in(arena, t->layout, block);
        for (uint32_t value = 0; value < t->value_count; value++) {
            if (!phis[value].size || t->block_of[value] != block)
                continue;
            buffer_printf(&out, "%s = phi", buffer_bytes(&phis[value]).data);
            for_each_id (from, predecessors)
                buffer_printf(&out, " @b%u %%v%u%s", from,
                              pick_value(t, from, t->value_count, t->width[value]),
                              from == array_last(&predecessors) ? "\n" : ",");
        }
        buffer_puts(&out, buffer_bytes(&bodies[block]).data);
    }
    buffer_puts(&out, "}\n");
    return buffer_bytes(&out);
}

struct function *tiny_function(uint64_t seed)
{
    static const double frequencies[] = {0, 0.125, 1.0 / 3, 1, 1, 3, 10, 1000};
    struct arena arena = {};
    struct tiny t = {.random = {seed}, .wide_percent = seed % 3 ? 0 : 25};
    t.layout = &layouts[random_below(&t.random, COUNT_OF(layouts))];
    struct function *f = function_from_text(write_function(&t, &arena).data);
    arena_free(&arena);
    if (random_percent(&t.random, 50))
        for_each_block (block, f)
            f->blocks[block].frequency =
                frequencies[random_below(&t.random, COUNT_OF(frequencies))];
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        if (f->instructions[i].opcode != OP_OPAQUE || result_count(f, i) == 0)
            continue;
        f->instructions[i].early_clobber = uses_of(f, i).count && random_percent(&t.random, 10);
        if (result_count(f, i) == 1 && !uses_of(f, i).count && random_percent(&t.random, 50))
            f->values[f->instructions[i].first_result].remat = REMAT_CHEAP;
    }
    return f;
}
