#include "ir/passes/builder.h"
#include "ir/passes/clean_up.h"
#include "ir/passes/tables.h"
#include "ir/sir.h"
#include "tests/support/testing.h"
#include "util/random.h"

#include <math.h>

#define FUNCTION(body) "function f {\n@entry\n" body "}\n"

/* The text without its names, so that only structure is compared. Frees `f`. */
static const char *anonymous(struct arena *arena, struct function *f)
{
    for_each_block (block, f)
        f->blocks[block].name = nullptr;
    for (value_id value = 0; value < f->value_count; value++)
        f->value_names[value] = nullptr;
    struct buffer text = {.arena = arena};
    sir_print(&text, f, nullptr, SIR_GIVEN_FREQUENCIES);
    function_free(f);
    return buffer_bytes(&text).data;
}

static void assert_function(struct function *f, const char *expected)
{
    struct arena arena = {};
    assert_string_equal(anonymous(&arena, f), anonymous(&arena, function_from_text(expected)));
    arena_free(&arena);
}

static struct function *cleaned(const char *text, uint32_t variable_words)
{
    return clean_up(function_from_text(text), (struct ids){&variable_words, 1}, true);
}

static struct operand draw_operand(struct random *random, unsigned bits, value_id earlier)
{
    const uint64_t special[] = {
        0, 1, 2, 8, UINT64_MAX, UINT64_C(1) << (bits - 1), float_to_bits(1, MAX(bits, 16))};
    if (random_below(random, 2))
        return value_operand(random_below(random, earlier));
    return immediate_operand(special[random_below(random, COUNT_OF(special))] & all_ones(bits));
}

static uint64_t run(enum opcode opcode, unsigned bits, unsigned to, const struct operand *operands,
                    const uint64_t *values)
{
    uint64_t numbers[MAX_EVALUATED_OPERANDS] = {};
    for (int o = 0; o < opcode_table[opcode].operands; o++)
        numbers[o] = is_immediate(operands[o]) ? operands[o].bits : values[operands[o].id];
    struct attributes sizes = {.bits = size_attribute(bits), .to = size_attribute(to)};
    return opcode == OP_COPY ? numbers[0] : evaluate(opcode, &sizes, numbers);
}

/* Value 0 is an input, and value 1 the same operation on it, for the rules that look inside. */
static void check_identity(struct random *random, enum opcode opcode, unsigned bits)
{
    struct draft *draft = draft_new("f");
    struct builder b = builder_on(draft);
    b.block = draft_block(draft);
    uint64_t values[2] = {random_below(random, 2) ? random_next(random) & all_ones(bits)
                                                  : draw_operand(random, bits, 1).bits};
    build(&b, OP_OPAQUE, (struct attributes){}, words_for(bits), nullptr, 0);
    struct expression inner = {opcode, bits, bits, {{}}}, outer = inner;
    for (uint32_t o = 0; o < MAX_EVALUATED_OPERANDS; o++) {
        inner.operands[o] = draw_operand(random, bits, 1);
        outer.operands[o] = draw_operand(random, bits, 2);
    }
    build(&b, opcode, (struct attributes){.bits = size_attribute(bits), .to = size_attribute(bits)},
          words_for(bits), inner.operands, (uint32_t)opcode_table[opcode].operands);
    values[1] = run(opcode, bits, bits, inner.operands, values);
    uint64_t expected = run(opcode, bits, bits, outer.operands, values);
    simplify(&b, &outer);
    uint64_t actual = run(outer.opcode, bits, bits, outer.operands, values);
    draft_free(draft);
    bool both_nan = opcode_table[opcode].flags & OPCODE_FLOAT_OPERANDS &&
                    isnan(float_from_bits(expected, bits)) && isnan(float_from_bits(actual, bits));
    if (actual != expected && !both_nan)
        fail_msg("%s of %u bits changed its value", opcode_table[opcode].name, bits);
}

TEST(identities_are_exact)
{
    struct random random = {test_seeds(1).first};
    for (enum opcode opcode = 0; opcode < OPCODE_COUNT; opcode++)
        for (unsigned bits = 16; opcode_table[opcode].flags & OPCODE_ARITHMETIC && bits <= 64;
             bits *= 2)
            for (int trial = 0; trial < 100 && (opcode != OP_SELECT || bits < 64); trial++)
                check_identity(&random, opcode, bits);
}

TEST(inexact_identities_are_left)
{
    const char *text = FUNCTION("%x = op\n%a = fadd %x, 0.0\n%b = fmul %x, 0.0\n%c = fsub %x, %x\n"
                                "%d = feq %x, %x\n%e = sdiv %x, 2\nret %a, %b, %c, %d, %e\n");
    assert_function(cleaned(text, 0), text);
}

TEST(constants_become_immediates_except_where_a_register_is_needed)
{
    assert_function(cleaned(FUNCTION("%two = const 2\n%x = op\n%six = imul %two, 3\n"
                                     "%y = iadd %six, %x\nret %y, %six\n"),
                            0),
                    FUNCTION("%x = op\n%y = iadd %x, 6\n%six = const 6\nret %y, %six\n"));
}

TEST(a_constant_branch_takes_its_phi_with_it)
{
    assert_function(
        cleaned(FUNCTION("%x, %y = op\n%c = ult 3, 2\nbr %c, @a, @b\n@a\nop\njmp @join\n"
                         "@b\njmp @join\n@join\n%p = phi @a %x, @b %y\nret %p\n"),
                0),
        FUNCTION("%x, %y = op\nret %y\n"));
}

TEST(dead_and_trivial_phi_cycles_go)
{
    assert_function(
        cleaned(FUNCTION("%x = op\njmp @head\n@head\n%same = phi @entry %x, @body %same\n"
                         "%dead = phi @entry %x, @body %next\n%c = op %same\nbr %c, @body, @exit\n"
                         "@body\n%next = iadd %dead, 1\njmp @head\n@exit\nret\n"),
                0),
        FUNCTION("%x = op\njmp @head\n@head\n%c = op %x\nbr %c, @body, @exit\n@body\njmp "
                 "@head\n@exit\nret\n"));
}

TEST(a_split_undoes_a_collect_of_the_same_shape)
{
    assert_function(
        cleaned(FUNCTION("%x, %y = op\n%w:2 = collect %x, %y\n%a, %b = split %w\nret %b, %a\n"), 0),
        FUNCTION("%x, %y = op\nret %y, %x\n"));
    const char *regrouped =
        FUNCTION("%x:2, %y = op\n%w:3 = collect %x, %y\n%a, %b:2 = split %w\nret %b, %a\n");
    assert_function(cleaned(regrouped, 0), regrouped);
}

TEST(the_constant_part_of_an_address_is_an_offset)
{
    assert_function(
        cleaned(FUNCTION("%i, %j = op\n%a = iadd %i, 3\n%b = iadd %a, %j\n%c = imul %b, 4\n"
                         "%v = load %c offset=8\nret %v\n"),
                0),
        FUNCTION(
            "%i, %j = op\n%b = iadd %i, %j\n%c = imul %b, 4\n%v = load %c offset=20\nret %v\n"));
    /* An offset is unsigned, so it cannot take a device address backwards. */
    const char *backwards = FUNCTION("%p:2 = op\n%q:2 = iadd %p, 0xfffffffffffffffc bits=64\n%v = "
                                     "load %q space=global\nret %v\n");
    assert_function(cleaned(backwards, 0), backwards);
}

TEST(value_numbering_respects_dominance_and_memory)
{
    assert_function(
        number_values(function_from_text(FUNCTION(
            "%x, %y = op\n%a = fmul %x, %y\n%l = load 0\nbr %x, @left, @right\n"
            "@left\n%b = fmul %y, %x\n%c = fsub %x, %y\n%d = fsub %y, %x\n%m = load 0\nret %b, %m\n"
            "@right\n%e = fsub %x, %y\nret %e\n"))),
        FUNCTION("%x, %y = op\n%a = fmul %x, %y\n%l = load 0\nbr %x, @left, @right\n"
                 "@left\n%c = fsub %x, %y\n%d = fsub %y, %x\n%m = load 0\nret %a, %m\n"
                 "@right\n%e = fsub %x, %y\nret %e\n"));
}

TEST(unread_elements_are_not_loaded)
{
    assert_function(
        cleaned(
            FUNCTION("%x = op\n%v:4 = load %x bits=16\n%a, %b, %c, %d = split %v\n"
                     "%t:4 = sample %x space=image\n%e, %f, %g, %h = split %t\nret %c, %e, %h\n"),
            0),
        FUNCTION("%x = op\n%c = load %x bits=16 offset=4\n%t:2 = sample %x space=image offset=6\n"
                 "%e, %h = split %t\nret %c, %e, %h\n"));
}

TEST(a_variable_gets_a_phi_where_its_stores_meet)
{
    assert_function(
        cleaned(FUNCTION("%x, %y = op\nstore 0, %x space=private offset=400\nbr %x, @a, @b\n"
                         "@a\nstore 0, %y space=private offset=400\njmp @join\n@b\njmp @join\n"
                         "@join\n%v = load 0 space=private offset=400\nret %v\n"),
                101),
        FUNCTION("%x, %y = op\nbr %x, @a, @b\n@a\njmp @join\n@b\njmp @join\n"
                 "@join\n%v = phi @a %y, @b %x\nret %v\n"));
}

TEST(a_computed_index_selects_among_the_words_that_it_can_reach)
{
    const char *text = FUNCTION(
        "%i, %x, %y = op\nstore 0, %x space=private offset=4\nstore 0, %y space=private offset=36\n"
        "%at = imul %i, 32\n%v = load %at space=private offset=4\nret %v\n");
    assert_function(cleaned(text, MAX_INDEXED_WORDS),
                    FUNCTION("%i, %x, %y = op\n%c = ieq %i, 1\n%v = select %c, %y, %x\nret %v\n"));
    assert_function(cleaned(text, MAX_INDEXED_WORDS + 1), text);
}

TEST(a_variable_of_constants_is_a_table)
{
    struct function *f =
        cleaned(FUNCTION("%at = op\n%c = const 0xabc\nstore 0, %c space=private offset=8\n"
                         "%v = load %at space=private\nret %v\n"),
                20);
    assert_int_equal(f->instruction_count, 3);
    assert_int_equal(f->attributes[1].space, SPACE_CONSTANT);
    assert_int_equal(constant_word(f, 2), 0xabc);
    assert_int_equal(constant_word(f, 20), 0);
    function_free(f);
}

#define LOOP_WITH_TWO_EXITS                                                                      \
    FUNCTION("%zero = const 0\njmp @head\n@head\n%i = phi @entry %zero, @latch %next\n"          \
             "%v = load %i\n%more = ult %i, 1\nbr %more, @body, @done unroll=always\n@body\nbr " \
             "%v, @early, @latch\n"                                                              \
             "@latch\n%next = iadd %i, 1\njmp @head\n@early\njmp @exit\n@done\njmp "             \
             "@exit\n@exit\nret %v\n")

TEST(an_unrolled_loop_hands_on_the_value_of_the_trip_that_left)
{
    assert_function(cleaned(LOOP_WITH_TWO_EXITS, 0),
                    FUNCTION("%v0 = load 0\nbr %v0, @early, @second\n@early\njmp @exit\n"
                             "@second\n%v1 = load 0 offset=1\njmp @exit\n@exit\n%v = phi @early "
                             "%v0, @second %v1\nret %v\n"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(identities_are_exact),
        cmocka_unit_test(inexact_identities_are_left),
        cmocka_unit_test(constants_become_immediates_except_where_a_register_is_needed),
        cmocka_unit_test(a_constant_branch_takes_its_phi_with_it),
        cmocka_unit_test(dead_and_trivial_phi_cycles_go),
        cmocka_unit_test(a_split_undoes_a_collect_of_the_same_shape),
        cmocka_unit_test(the_constant_part_of_an_address_is_an_offset),
        cmocka_unit_test(value_numbering_respects_dominance_and_memory),
        cmocka_unit_test(unread_elements_are_not_loaded),
        cmocka_unit_test(a_variable_gets_a_phi_where_its_stores_meet),
        cmocka_unit_test(a_computed_index_selects_among_the_words_that_it_can_reach),
        cmocka_unit_test(a_variable_of_constants_is_a_table),
        cmocka_unit_test(an_unrolled_loop_hands_on_the_value_of_the_trip_that_left),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
