/* What lanes do together: derivatives and subgroup operations. A subgroup has at most 64 lanes. */
#include "corpus/spirv/lowering.h"

static struct operand across_lanes(struct lowering *l, enum opcode opcode, enum operation operation,
                                   struct operand x, struct operand second)
{
    struct attributes attributes = {.bits = size_attribute(l->bits), .operation = operation};
    struct operand operands[] = {in_register(&l->b, x, words_for(l->bits)), second};
    uint32_t width = opcode == OP_BALLOT ? 2 : words_for(l->bits);
    return build(&l->b, opcode, attributes, width, operands,
                 (uint32_t)opcode_table[opcode].operands);
}

static struct operand alone(struct lowering *l, enum opcode opcode, struct operand x)
{
    return across_lanes(l, opcode, OPERATION_NONE, x, x);
}

static void on_each_component(struct lowering *l, enum opcode opcode, enum operation operation,
                              uint32_t at, struct operand second)
{
    l->bits = l->result->type->bits;
    for (uint32_t i = 0; i < l->result->type->scalars; i++)
        set_result(l, i, across_lanes(l, opcode, operation, argument_scalar(l, at, i), second));
}

/* SPIR-V lists across, down and their sum three times: plain, fine and coarse. */
static void lower_derivative(struct lowering *l, uint32_t which)
{
    l->bits = l->result->type->bits;
    for (uint32_t i = 0; i < l->result->type->scalars; i++) {
        struct operand x = argument_scalar(l, 3, i),
                       change = alone(l, which == 1 ? OP_DDY : OP_DDX, x);
        if (which == 2) {
            change = unary(l, OP_FABS, change);
            change = binary(l, OP_FADD, change, unary(l, OP_FABS, alone(l, OP_DDY, x)));
        }
        set_result(l, i, change);
    }
}

static struct operand word_argument(struct lowering *l, uint32_t at)
{
    return convert(l, OP_U2U, argument_scalar(l, at, 0), argument(l, at)->type->bits, 32);
}

static struct operand own_lane(struct lowering *l)
{
    return load_built_in(l, SpvBuiltInSubgroupLocalInvocationId, 0);
}

static void lower_reduction(struct lowering *l)
{
    /* In the order of the opcodes from OpGroupNonUniformIAdd. */
    static const enum operation operations[] = {
        OPERATION_IADD, OPERATION_FADD, OPERATION_IMUL, OPERATION_FMUL,
        OPERATION_SMIN, OPERATION_UMIN, OPERATION_FMIN, OPERATION_SMAX,
        OPERATION_UMAX, OPERATION_FMAX, OPERATION_AND,  OPERATION_OR,
        OPERATION_XOR,  OPERATION_AND,  OPERATION_OR,   OPERATION_XOR,
    };
    static const enum opcode opcodes[] = {
        [SpvGroupOperationReduce] = OP_REDUCE,
        [SpvGroupOperationInclusiveScan] = OP_SCAN,
        [SpvGroupOperationExclusiveScan] = OP_SCAN_BEFORE,
        [SpvGroupOperationClusteredReduce] = OP_REDUCE_CLUSTER,
    };
    if (word(l, 4) >= COUNT_OF(opcodes)) {
        lower_foreign(l, grammar_instruction(l->in.opcode));
        return;
    }
    enum opcode opcode = opcodes[word(l, 4)];
    on_each_component(l, opcode, operations[l->in.opcode - SpvOpGroupNonUniformIAdd], 5,
                      immediate_operand(opcode == OP_REDUCE_CLUSTER ? constant_argument(l, 6) : 0));
}

static struct operand ballot(struct lowering *l, struct operand condition)
{
    l->bits = 1;
    return alone(l, OP_BALLOT, condition);
}

static struct operand in_no_lane(struct lowering *l, struct operand condition)
{
    return build_binary(&l->b, OP_IEQ, 64, ballot(l, condition), immediate_operand(0));
}

static void lower_all_equal(struct lowering *l, uint32_t at)
{
    const struct entity *value = argument(l, at);
    struct operand differs = immediate_operand(0);
    l->bits = value->type->bits;
    for (uint32_t i = 0; i < value->type->scalars; i++) {
        struct operand first = alone(l, OP_READ_FIRST, value->scalars[i]);
        differs =
            logical(l, OP_OR, differs,
                    binary(l, value->type->is_float ? OP_FNE : OP_INE, value->scalars[i], first));
    }
    set_result(l, 0, in_no_lane(l, differs));
}

/* `at` is the first operand after the scope, which the older instructions lack. */
static bool lower_vote(struct lowering *l, uint32_t at)
{
    struct operand words[2];
    switch (l->in.opcode) {
    case SpvOpGroupNonUniformElect:
        set_result(l, 0, build(&l->b, OP_ELECT, (struct attributes){.bits = 1}, 1, nullptr, 0));
        return true;
    case SpvOpGroupNonUniformAll:
    case SpvOpSubgroupAllKHR:
        set_result(l, 0, in_no_lane(l, negation(l, argument_scalar(l, at, 0))));
        return true;
    case SpvOpGroupNonUniformAny:
    case SpvOpSubgroupAnyKHR:
        set_result(l, 0, negation(l, in_no_lane(l, argument_scalar(l, at, 0))));
        return true;
    case SpvOpGroupNonUniformAllEqual:
    case SpvOpSubgroupAllEqualKHR:
        lower_all_equal(l, at);
        return true;
    case SpvOpGroupNonUniformBallot:
    case SpvOpSubgroupBallotKHR:
        build_split(&l->b, ballot(l, argument_scalar(l, at, 0)), words, 2, 1);
        set_result(l, 0, words[0]);
        set_result(l, 1, words[1]);
        return true;
    default:
        return false;
    }
}

static struct operand mask_argument(struct lowering *l, uint32_t at)
{
    struct operand words[] = {sized(l, argument_scalar(l, at, 0), 32),
                              sized(l, argument_scalar(l, at, 1), 32)};
    l->bits = 64;
    return build_collect(&l->b, words, 2, 1);
}

static struct operand count_lanes(struct lowering *l)
{
    struct operand mask = mask_argument(l, 5);
    if (word(l, 4) != SpvGroupOperationReduce) {
        struct operand bit = integer(l, word(l, 4) == SpvGroupOperationInclusiveScan ? 2 : 1);
        mask = binary(l, OP_AND, mask,
                      binary(l, OP_IADD, binary(l, OP_SHL, bit, own_lane(l)), integer(l, -1)));
    }
    return convert(l, OP_BIT_COUNT, mask, 64, l->result->type->bits);
}

static bool lower_mask_reading(struct lowering *l)
{
    uint32_t opcode = l->in.opcode;
    if (opcode == SpvOpGroupNonUniformInverseBallot ||
        opcode == SpvOpGroupNonUniformBallotBitExtract) {
        struct operand lane =
            opcode == SpvOpGroupNonUniformInverseBallot ? own_lane(l) : word_argument(l, 5);
        struct operand mask = mask_argument(l, 4);
        set_result(l, 0,
                   binary(l, OP_INE, ternary(l, OP_UBFE, mask, lane, immediate_operand(1)),
                          integer(l, 0)));
    } else if (opcode == SpvOpGroupNonUniformBallotBitCount) {
        set_result(l, 0, count_lanes(l));
    } else if (opcode == SpvOpGroupNonUniformBallotFindLSB ||
               opcode == SpvOpGroupNonUniformBallotFindMSB) {
        enum opcode find = opcode == SpvOpGroupNonUniformBallotFindLSB ? OP_FIND_LSB : OP_FIND_MSB;
        set_result(l, 0, convert(l, find, mask_argument(l, 4), 64, l->result->type->bits));
    } else {
        return false;
    }
    return true;
}

static bool lower_exchange(struct lowering *l, uint32_t at)
{
    enum opcode opcode = OP_SHUFFLE;
    struct operand lane = immediate_operand(0);
    l->bits = 32;
    switch (l->in.opcode) {
    case SpvOpGroupNonUniformBroadcastFirst:
    case SpvOpSubgroupFirstInvocationKHR:
        opcode = OP_READ_FIRST;
        break;
    case SpvOpGroupNonUniformBroadcast:
    case SpvOpSubgroupReadInvocationKHR:
        opcode = OP_BROADCAST;
        lane = word_argument(l, at + 1);
        break;
    case SpvOpGroupNonUniformShuffle:
    case SpvOpGroupNonUniformShuffleXor:
        opcode = l->in.opcode == SpvOpGroupNonUniformShuffle ? OP_SHUFFLE : OP_SHUFFLE_XOR;
        lane = word_argument(l, at + 1);
        break;
    case SpvOpGroupNonUniformShuffleUp:
    case SpvOpGroupNonUniformShuffleDown:
        lane = own_lane(l);
        lane = binary(l, l->in.opcode == SpvOpGroupNonUniformShuffleUp ? OP_ISUB : OP_IADD, lane,
                      word_argument(l, at + 1));
        break;
    case SpvOpGroupNonUniformQuadBroadcast:
        lane = binary(l, OP_AND, own_lane(l), integer(l, ~3));
        lane = binary(l, OP_OR, lane, word_argument(l, at + 1));
        break;
    case SpvOpGroupNonUniformQuadSwap:
        opcode = OP_SHUFFLE_XOR;
        lane = binary(l, OP_IADD, word_argument(l, at + 1), integer(l, 1));
        break;
    default:
        return false;
    }
    on_each_component(l, opcode, OPERATION_NONE, at, lane);
    return true;
}

bool lower_subgroup(struct lowering *l)
{
    uint32_t opcode = l->in.opcode, at = opcode >= SpvOpSubgroupBallotKHR ? 3 : 4;
    if (opcode >= SpvOpDPdx && opcode <= SpvOpFwidthCoarse)
        lower_derivative(l, (opcode - SpvOpDPdx) % 3);
    else if (opcode >= SpvOpGroupNonUniformIAdd && opcode <= SpvOpGroupNonUniformLogicalXor)
        lower_reduction(l);
    else
        return lower_vote(l, at) || lower_mask_reading(l) || lower_exchange(l, at);
    return true;
}
