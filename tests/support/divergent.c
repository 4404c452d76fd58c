/* The program is written with variables in private memory, which the clean-up passes make SSA. */
#include "tests/support/divergent.h"

#include "ir/passes/clean_up.h"
#include "ir/sir.h"
#include "util/random.h"

/* The variables. Each block also counts its own backward jumps. */
constexpr int NUMBERS = 9;
constexpr int BOOLEANS = 3;
constexpr int FIRST_COUNTER = NUMBERS + BOOLEANS;
constexpr int MOST_BLOCKS = 14;

struct writer {
    struct buffer out;
    struct random random;
    uint32_t values, blocks;
    uint32_t divergence; /* the chance in 100 that an input differs between lanes */
};

static uint32_t below(struct writer *w, uint32_t limit)
{
    return random_below(&w->random, limit);
}

/* Starts the line of a new value, and returns its number. */
static uint32_t define(struct writer *w, const char *width)
{
    buffer_printf(&w->out, "%%%u%s = ", w->values, width);
    return w->values++;
}

static uint32_t compute(struct writer *w, const char *opcode, uint32_t a, uint32_t b,
                        const char *rest)
{
    uint32_t result = define(w, "");
    buffer_printf(&w->out, "%s %%%u, %%%u %s\n", opcode, a, b, rest);
    return result;
}

static uint32_t constant(struct writer *w, uint32_t number)
{
    uint32_t result = define(w, "");
    buffer_printf(&w->out, "const %u\n", number);
    return result;
}

static uint32_t get(struct writer *w, uint32_t variable)
{
    uint32_t result = define(w, "");
    buffer_printf(&w->out, "load 0 space=private binding=%u\n", variable);
    return result;
}

static void set(struct writer *w, uint32_t variable, uint32_t value)
{
    buffer_printf(&w->out, "store 0, %%%u space=private binding=%u\n", value, variable);
}

static uint32_t input(struct writer *w)
{
    uint32_t result = define(w, ""), offset = 4 * below(w, 64);
    bool divergent = below(w, 100) < w->divergence;
    buffer_printf(&w->out, "load %u space=%s\n", offset,
                  divergent     ? "input"
                  : below(w, 2) ? "push"
                                : "uniform binding=3");
    return result;
}

static uint32_t number(struct writer *w)
{
    return below(w, 4) ? get(w, below(w, NUMBERS)) : input(w);
}

/* A few well-mixed bits of a number. */
static uint32_t bits_of(struct writer *w, uint32_t mask)
{
    uint32_t from = number(w);
    uint32_t mixed = compute(w, "imul", from, constant(w, 0x9e3779b1), "");
    uint32_t top = compute(w, "ushr", mixed, constant(w, 24), "");
    return compute(w, "and", top, constant(w, mask), "");
}

static uint32_t boolean(struct writer *w)
{
    if (!below(w, 3))
        return get(w, NUMBERS + below(w, BOOLEANS));
    uint32_t bits = bits_of(w, 7);
    uint32_t test = compute(w, "ult", bits, constant(w, 2 + below(w, 5)), "");
    return below(w, 4) ? test
                       : compute(w, "xor", test, get(w, NUMBERS + below(w, BOOLEANS)), "bits=1");
}

static void write_statement(struct writer *w)
{
    static const char *const opcodes[] = {"iadd", "iadd", "isub", "xor", "fmax"};
    uint32_t kind = below(w, 12), a = number(w), b = number(w), result;
    if (kind < 2) {
        result = below(w, 3) ? boolean(w) : constant(w, below(w, 2));
        set(w, NUMBERS + below(w, BOOLEANS), result);
        return;
    }
    if (kind < 4) {
        result = define(w, ":2");
        buffer_printf(&w->out, "collect %%%u, %%%u\nstore %u, %%%u binding=%u\n", a, b,
                      8 * below(w, 8), result, 1 + below(w, 2));
        return;
    }
    if (kind == 4) {
        uint32_t test = boolean(w);
        result = define(w, "");
        buffer_printf(&w->out, "select %%%u, %%%u, %%%u\n", test, a, b);
    } else if (kind == 5) {
        result = below(w, 2) ? a : constant(w, below(w, 9));
    } else {
        result = compute(w, opcodes[below(w, COUNT_OF(opcodes))], a, b, "");
    }
    set(w, below(w, NUMBERS), result);
}

static uint32_t later_block(struct writer *w, uint32_t block)
{
    uint32_t left = w->blocks - block, reach = below(w, 4) ? 3 : left;
    return block + 1 + below(w, MIN(left, reach));
}

static void write_terminator(struct writer *w, uint32_t block)
{
    uint32_t kind = below(w, 20), next = later_block(w, block);
    if (kind < 6) {
        uint32_t taken = get(w, FIRST_COUNTER + block);
        taken = compute(w, "iadd", taken, constant(w, 1), "");
        set(w, FIRST_COUNTER + block, taken);
        uint32_t trips = below(w, 2) ? bits_of(w, 7) : constant(w, 4);
        uint32_t again = compute(w, "ult", taken, trips, "");
        buffer_printf(&w->out, "br %%%u, @b%u, @b%u\n", again, block - below(w, MIN(block + 1, 5)),
                      block + 1);
    } else if (kind < 13) {
        /* A number is as good a condition as a boolean. */
        uint32_t test = below(w, 5) ? boolean(w) : bits_of(w, 1);
        buffer_printf(&w->out, "br %%%u, @b%u, @b%u\n", test, block + 1, next);
    } else if (kind < 15) {
        uint32_t selector = bits_of(w, 3);
        buffer_printf(&w->out, "switch %%%u, @b%u, 0, @b%u, 2, @b%u\n", selector, block + 1, next,
                      later_block(w, block));
    } else if (kind == 15 && block > 1) {
        uint32_t result = number(w);
        buffer_printf(&w->out, "ret %%%u\n", result);
    } else {
        buffer_printf(&w->out, "jmp @b%u\n", kind < 18 ? block + 1 : next);
    }
}

static void write_function(struct writer *w)
{
    buffer_puts(&w->out, "function divergent {\n@entry\n");
    for (uint32_t variable = 0; variable < FIRST_COUNTER + w->blocks; variable++)
        set(w, variable, variable < NUMBERS ? input(w) : constant(w, 0));
    buffer_puts(&w->out, "jmp @b0\n");
    for (uint32_t block = 0; block < w->blocks; block++) {
        buffer_printf(&w->out, "@b%u\n", block);
        for (uint32_t statements = below(w, 5); statements > 0; statements--)
            write_statement(w);
        write_terminator(w, block);
    }
    buffer_printf(&w->out, "@b%u\n", w->blocks);
    for (uint32_t variable = 0; variable < FIRST_COUNTER; variable++) {
        uint32_t value = get(w, variable);
        buffer_printf(&w->out, "store %u, %%%u\n", 4 * variable, value);
    }
    buffer_puts(&w->out, "ret\n}\n");
}

struct bytes divergent_program(struct arena *arena, uint64_t seed)
{
    struct writer w = {.out.arena = arena, .random = {seed}};
    w.blocks = 2 + below(&w, MOST_BLOCKS - 1);
    w.divergence = 3 + below(&w, 6) * 8;
    write_function(&w);
    struct error error;
    struct function *f = sir_read("divergent", buffer_bytes(&w.out), &error);
    if (!f)
        abort_for_bug(&error);
    uint32_t words[FIRST_COUNTER + MOST_BLOCKS];
    for (size_t n = 0; n < COUNT_OF(words); n++)
        words[n] = 1;
    f = clean_up(f, (struct ids){words, COUNT_OF(words)}, seed % 2);
    struct buffer text = {.arena = arena};
    sir_print(&text, f, nullptr, SIR_GIVEN_FREQUENCIES);
    function_free(f);
    return buffer_bytes(&text);
}
