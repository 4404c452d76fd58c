/* Blocks, phis, terminators and barriers. */
#include "corpus/spirv/lowering.h"

static void emit(struct lowering *l, enum opcode opcode)
{
    build(&l->b, opcode, (struct attributes){}, 0, nullptr, 0);
}

static void end_block(struct lowering *l, enum opcode opcode, const struct operand *operands,
                      uint32_t count)
{
    build(&l->b, opcode, (struct attributes){.unroll = l->unroll}, 0, operands, count);
    l->b.block = NONE;
    l->unroll = UNROLL_UNSAID;
}

static struct operand target(struct lowering *l, uint32_t at)
{
    return block_operand(block_of(l, word(l, at)));
}

static void lower_switch(struct lowering *l)
{
    struct operand selector = argument_scalar(l, 1, 0);
    unsigned bits = scalar_bits(argument(l, 1)->type, 0);
    struct operand *operands = arena_raw(&l->arena, struct operand, l->in.count + 2);
    uint32_t count = 0, literal_words = words_for(bits);
    operands[count++] = in_register(&l->b, selector, literal_words);
    operands[count++] = target(l, 2);
    for (uint32_t at = 3; at < l->in.count; at += literal_words + 1) {
        operands[count++] = immediate_operand(literal_number(l->in, at, bits));
        operands[count++] = target(l, at + literal_words);
    }
    if (count == 2)
        end_block(l, OP_JMP, &operands[1], 1);
    else
        end_block(l, OP_SWITCH, operands, count);
}

static void lower_phi(struct lowering *l)
{
    const struct type *type = l->result->type;
    if (type->scalars == 0 && type->kind != TYPE_STRUCT)
        refuse(l, "a choice between pointers or images is not supported");
    array_push(&l->arena, &l->phis,
               (struct pending_phi){l->in, type, l->b.draft->instructions.count});
    for (uint32_t i = 0; i < type->scalars; i++) {
        unsigned bits = scalar_bits(type, i);
        set_result(l, i,
                   build(&l->b, OP_PHI, (struct attributes){.bits = bits == 1}, words_for(bits),
                         nullptr, 0));
    }
}

void complete_phis(struct lowering *l)
{
    struct draft *draft = l->b.draft;
    for (uint32_t p = 0; p < l->phis.count; p++) {
        l->in = l->phis.items[p].source;
        const struct type *type = l->phis.items[p].type;
        uint32_t count = (l->in.count - 3) / 2 * 2;
        for (uint32_t i = 0; i < type->scalars; i++) {
            spend(l, count);
            unsigned bits = scalar_bits(type, i);
            struct operand *operands = arena_raw(&draft->arena, struct operand, count);
            for (uint32_t o = 0; o < count; o += 2) {
                operands[o] = target(l, 4 + o);
                operands[o + 1] = in_register(&l->b, sized(l, argument_scalar(l, 3 + o, i), bits),
                                              words_for(bits));
            }
            struct draft_instruction *phi = &draft->instructions.items[l->phis.items[p].first + i];
            phi->operands = operands;
            phi->operand_count = count;
        }
    }
}

static void lower_emit(struct lowering *l)
{
    const char *name = grammar_instruction(l->in.opcode)->name;
    struct operand stream = immediate_operand(l->in.count > 1 ? constant_argument(l, 1) : 0);
    build(&l->b, OP_EMIT, (struct attributes){.name = draft_text(l->b.draft, name)}, 0, &stream,
          l->in.count > 1);
}

static bool lower_terminator(struct lowering *l)
{
    switch (l->in.opcode) {
    case SpvOpBranch:
        end_block(l, OP_JMP, (struct operand[]){target(l, 1)}, 1);
        return true;
    case SpvOpBranchConditional: {
        struct operand condition = in_register(&l->b, sized(l, argument_scalar(l, 1, 0), 1), 1);
        if (word(l, 2) == word(l, 3))
            end_block(l, OP_JMP, (struct operand[]){target(l, 2)}, 1);
        else
            end_block(l, OP_BR, (struct operand[]){condition, target(l, 2), target(l, 3)}, 3);
        return true;
    }
    case SpvOpSwitch:
        lower_switch(l);
        return true;
    case SpvOpKill:
    case SpvOpTerminateInvocation:
    case SpvOpIgnoreIntersectionKHR:
        emit(l, OP_DISCARD);
        break;
    case SpvOpTerminateRayKHR:
    case SpvOpEmitMeshTasksEXT:
        lower_foreign(l, grammar_instruction(l->in.opcode));
        break;
    case SpvOpReturn:
    case SpvOpUnreachable:
        break;
    default:
        return false;
    }
    end_block(l, OP_RET, nullptr, 0);
    return true;
}

bool lower_control(struct lowering *l)
{
    switch (l->in.opcode) {
    case SpvOpLabel:
        if (l->b.block != NONE)
            refuse(l, "the block before it has no end");
        l->b.block = block_of(l, word(l, 1));
        return true;
    case SpvOpPhi:
        lower_phi(l);
        return true;
    case SpvOpLoopMerge:
        if (word(l, 3) & (SpvLoopControlUnrollMask | SpvLoopControlDontUnrollMask))
            l->unroll = word(l, 3) & SpvLoopControlUnrollMask ? UNROLL_ALWAYS : UNROLL_NEVER;
        return true;
    case SpvOpSelectionMerge:
    case SpvOpAssumeTrueKHR:
        return true;
    case SpvOpControlBarrier:
        emit(l, OP_BARRIER);
        return true;
    case SpvOpMemoryBarrier:
    case SpvOpBeginInvocationInterlockEXT:
    case SpvOpEndInvocationInterlockEXT:
        emit(l, OP_FENCE);
        return true;
    case SpvOpDemoteToHelperInvocation:
        emit(l, OP_DISCARD);
        return true;
    case SpvOpEmitVertex:
    case SpvOpEndPrimitive:
    case SpvOpEmitStreamVertex:
    case SpvOpEndStreamPrimitive:
        lower_emit(l);
        return true;
    case SpvOpFunctionCall:
        refuse(l, "a call could not be inlined");
    default:
        return lower_terminator(l);
    }
}
