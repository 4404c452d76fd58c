/* What lavapipe cannot judge: rounding to the bit, and the results that SPIR-V leaves open. */
#include "tests/support/testing.h"

#include "ir/evaluate.h"
#include "util/random.h"

#include <math.h>

constexpr uint64_t TOP = UINT64_C(1) << 63;

TEST(edge_cases_follow_the_opcode_table)
{
    static const struct {
        enum opcode opcode;
        uint32_t bits, to;
        uint64_t operands[MAX_EVALUATED_OPERANDS], result;
    } rows[] = {
        {OP_SDIV, 64, 0, {TOP, UINT64_MAX}, TOP},
        {OP_SDIV, 8, 0, {0xf9, 2}, 0xfd},
        {OP_SREM, 8, 0, {0xf9, 2}, 0xff},
        {OP_SREM, 64, 0, {TOP, UINT64_MAX}, 0},
        {OP_UDIV, 16, 0, {5, 0x10000}, 0xffff},
        {OP_SHL, 16, 0, {1, 17}, 2},
        {OP_NOT, 1, 0, {1}, 0},
        {OP_SADD_SAT, 64, 0, {TOP, TOP}, TOP},
        {OP_UADD_SAT, 8, 0, {200, 56}, 255},
        {OP_SBFE, 32, 0, {0x80000000, 28, 9}, 0xfffffff8},
        {OP_SBFE, 32, 0, {0xffffffff, 4, 0}, 0},
        {OP_BFI, 64, 0, {0, UINT64_MAX, 0, 64}, UINT64_MAX},
        {OP_FIND_MSB, 64, 0, {}, 0xffffffff},
        {OP_FMIN, 32, 0, {0, 0x80000000}, 0x80000000},
        {OP_FMAX, 32, 0, {0x80000000, 0}, 0},
        {OP_FSAT, 32, 0, {0x7fc00000}, 0},
        {OP_F2S, 32, 8, {0x43960000 /* 300 */}, 127},
        {OP_F2S, 32, 64, {0xff800000}, TOP},
        {OP_F2U, 32, 0, {0xbf800000}, 0},
        {OP_F2U, 32, 64, {0x7f800000}, UINT64_MAX},
        /* 2^63 + 2^39 + 1 is just past a tie, which a double in between would lose. */
        {OP_U2F, 64, 0, {TOP + (UINT64_C(1) << 39) + 1}, 0x5f000001},
        /* (1 + 2^-23)(1 - 2^-23) - 1 is -2^-46 only if the product is not rounded. */
        {OP_FFMA, 32, 0, {0x3f800001, 0x3f7ffffe, 0xbf800000}, 0xa8800000},
    };
    for (size_t r = 0; r < COUNT_OF(rows); r++) {
        struct attributes attributes = {.bits = rows[r].bits, .to = rows[r].to};
        assert_int_equal(evaluate(rows[r].opcode, &attributes, rows[r].operands), rows[r].result);
    }
}

TEST(halves_round_to_nearest_even)
{
    assert_true(float_from_bits(0x3c00, 16) == 1 && float_from_bits(1, 16) == 0x1p-24);
    assert_true(float_from_bits(0xfbff, 16) == -65504 && isinf(float_from_bits(0x7c00, 16)));
    for (uint64_t half = 0; half < 0x7c00; half++) {
        double low = float_from_bits(half, 16);
        double tie = (low + (half == 0x7bff ? 65536 : float_from_bits(half + 1, 16))) / 2;
        assert_int_equal(float_to_bits(-low, 16), half | 0x8000);
        assert_int_equal(float_to_bits(nextafter(tie, 0), 16), half);
        assert_int_equal(float_to_bits(tie, 16), half + half % 2);
        assert_int_equal(float_to_bits(nextafter(tie, INFINITY), 16), half + 1);
    }
}

TEST(results_fit_their_size_and_commute_where_the_table_says_so)
{
    struct random random = {1};
    for (enum opcode opcode = 0; opcode < OPCODE_COUNT; opcode++) {
        for (uint32_t trial = 0; can_evaluate(opcode) && trial < 600; trial++) {
            struct attributes attributes = {.bits = 16u << trial % 3, .to = 16u << trial / 3 % 3};
            uint64_t a = random_next(&random), b = random_next(&random), c = random_next(&random);
            uint64_t result = evaluate(opcode, &attributes, (uint64_t[]){a, b, c, a ^ c});
            assert_true(result <= low_bits(result_bits(opcode, &attributes)));
            if (opcode_table[opcode].flags & OPCODE_COMMUTATIVE)
                assert_int_equal(evaluate(opcode, &attributes, (uint64_t[]){b, a, c, a ^ c}),
                                 result);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(edge_cases_follow_the_opcode_table),
        cmocka_unit_test(halves_round_to_nearest_even),
        cmocka_unit_test(results_fit_their_size_and_commute_where_the_table_says_so),
    };
    return cmocka_run_group_tests(tests, nullptr, nullptr);
}
