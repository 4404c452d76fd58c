/* The validator. */
#include "ir/analysis/dominators.h"
#include "ir/analysis/loops.h"
#include "ir/finish.h"

#define refuse(draft, at, ...) fail_at(error, (draft)->path, (at)->text_line, __VA_ARGS__)

const char *draft_value_label(struct draft *draft, value_id value)
{
    const char *name = draft->values.items[value].name;
    return name ? arena_printf(&draft->arena, "%%%s", name)
                : arena_printf(&draft->arena, "%%%u", value);
}

static const char *block_label(struct draft *draft, block_id block)
{
    const char *name = draft->blocks.items[block].name;
    return name ? arena_printf(&draft->arena, "@%s", name)
                : arena_printf(&draft->arena, "@b%u", block);
}

static bool operand_fits(const struct draft_instruction *instruction, uint32_t at)
{
    enum operand_kind kind = instruction->operands[at].kind;
    switch (instruction->opcode) {
    case OP_PHI:
        return kind == (at % 2 ? OPERAND_VALUE : OPERAND_BLOCK);
    case OP_JMP:
        return kind == OPERAND_BLOCK;
    case OP_BR:
        return (kind == OPERAND_BLOCK) == (at > 0);
    case OP_SWITCH:
        return at ? kind != OPERAND_VALUE : kind != OPERAND_BLOCK;
    case OP_CONST:
        return kind == OPERAND_IMMEDIATE;
    default:
        return kind != OPERAND_BLOCK;
    }
}

static const char *operand_form(enum opcode opcode)
{
    switch (opcode) {
    case OP_PHI:
        return "pairs of a @block and a %value";
    case OP_JMP:
        return "one @block";
    case OP_BR:
        return "a condition and two @blocks";
    case OP_SWITCH:
        return "a selector, then @blocks and immediates, ending in a @block";
    case OP_CONST:
        return "one immediate";
    default:
        return "no @block";
    }
}

static bool check_instruction(struct draft *draft, struct draft_instruction *instruction,
                              struct error *error)
{
    const struct opcode_info *info = &opcode_table[instruction->opcode];
    uint32_t count = instruction->operand_count;
    if (info->results != ANY_COUNT && (uint32_t)info->results != instruction->result_count)
        return refuse(draft, instruction, "%s has %d result%s, not %u", info->name, info->results,
                      info->results == 1 ? "" : "s", instruction->result_count);
    if (info->operands != ANY_COUNT && (uint32_t)info->operands != count)
        return refuse(draft, instruction, "%s takes %d operand%s, not %u", info->name,
                      info->operands, info->operands == 1 ? "" : "s", count);
    bool fits = instruction->opcode != OP_PHI || count % 2 == 0;
    if (instruction->opcode == OP_SWITCH)
        fits = count > 1 && instruction->operands[count - 1].kind == OPERAND_BLOCK;
    for (uint32_t at = 0; at < count; at++) {
        struct operand *operand = &instruction->operands[at];
        fits = fits && operand_fits(instruction, at);
        if (operand->kind == OPERAND_VALUE)
            operand->id = draft_resolve(draft, operand->id);
    }
    return fits ||
           refuse(draft, instruction, "%s takes %s", info->name, operand_form(instruction->opcode));
}

static bool check_results(struct draft *draft, const struct draft_instruction *instruction,
                          bool *defined, struct error *error)
{
    for (uint32_t at = 0; at < instruction->result_count; at++) {
        value_id value = instruction->results[at];
        uint32_t width = draft->values.items[value].width;
        if (defined[value])
            return refuse(draft, instruction, "%s is defined a second time",
                          draft_value_label(draft, value));
        if (width < 1 || width > MAX_WIDTH)
            return refuse(draft, instruction, "the width of %s must be from 1 to %d words",
                          draft_value_label(draft, value), MAX_WIDTH);
        defined[value] = true;
    }
    return true;
}

static bool check_block(struct draft *draft, block_id b, bool *defined, struct error *error)
{
    const struct draft_block *block = &draft->blocks.items[b];
    bool past_phis = false, ended = false;
    for_each_id (i, block->instructions) {
        struct draft_instruction *instruction = &draft->instructions.items[i];
        if (ended)
            return refuse(draft, instruction, "an instruction after the end of %s",
                          block_label(draft, b));
        if (instruction->opcode == OP_PHI && past_phis)
            return refuse(draft, instruction, "a phi must come before the other instructions of %s",
                          block_label(draft, b));
        if (instruction->opcode == OP_PHI && b == 0)
            return refuse(draft, instruction,
                          "the entry block can have no phi: nothing is live into it");
        if (!check_instruction(draft, instruction, error) ||
            !check_results(draft, instruction, defined, error))
            return false;
        past_phis = instruction->opcode != OP_PHI;
        ended = opcode_table[instruction->opcode].flags & OPCODE_TERMINATOR;
    }
    return ended ||
           refuse(draft, block, "%s does not end in jmp, br, switch or ret", block_label(draft, b));
}

struct phi_check {
    struct draft *draft;
    const bool *reachable;
    block_id *leads_to;       /* the block being checked, for its predecessors */
    instruction_id *named_by; /* the last phi that named each block */
    value_id *brings;         /* and what that phi takes from it */
};

/* Drops the pairs that repeat another or come from an unreachable block. */
static bool check_phi(struct phi_check *c, block_id block, struct ids predecessors,
                      instruction_id i, struct error *error)
{
    struct draft *draft = c->draft;
    struct draft_instruction *phi = &draft->instructions.items[i];
    uint32_t kept = 0, width = draft->values.items[phi->results[0]].width;
    for (uint32_t at = 0; at < phi->operand_count; at += 2) {
        block_id from = phi->operands[at].id;
        value_id value = phi->operands[at + 1].id;
        if (!c->reachable[from] || (c->named_by[from] == i && c->brings[from] == value))
            continue;
        if (c->leads_to[from] != block)
            return refuse(draft, phi, "the phi names %s, which is no predecessor of %s",
                          block_label(draft, from), block_label(draft, block));
        if (c->named_by[from] == i)
            return refuse(draft, phi, "the phi has two values for %s", block_label(draft, from));
        if (draft->values.items[value].width != width)
            return refuse(draft, phi, "the phi's width is %u, but that of %s is %u", width,
                          draft_value_label(draft, value), draft->values.items[value].width);
        c->named_by[from] = i;
        c->brings[from] = value;
        phi->operands[kept++] = block_operand(from);
        phi->operands[kept++] = value_operand(value);
    }
    phi->operand_count = kept;
    for_each_id (from, predecessors)
        if (c->reachable[from] && c->named_by[from] != i)
            return refuse(draft, phi, "the phi has no value for the predecessor %s",
                          block_label(draft, from));
    return true;
}

static bool check_phis(struct draft *draft, const bool *reachable, struct error *error)
{
    uint32_t count = draft->blocks.count;
    struct arena *arena = &draft->arena;
    struct phi_check c = {draft, reachable, arena_ids(arena, count), arena_ids(arena, count),
                          arena_ids(arena, count)};
    struct id_lists lists = draft_predecessors(draft);
    for (block_id block = 0; block < count; block++) {
        struct ids predecessors = id_lists_at(&lists, block);
        for_each_id (from, predecessors)
            c.leads_to[from] = block;
        for_each_id (i, draft->blocks.items[block].instructions) {
            if (!reachable[block] || draft->instructions.items[i].opcode != OP_PHI)
                break;
            if (!check_phi(&c, block, predecessors, i, error))
                return false;
        }
    }
    return true;
}

bool validate_draft(struct draft *draft, struct error *error)
{
    if (!draft->blocks.count)
        return fail_at(error, draft->path, 0, "the function has no block");
    bool *defined = arena_new(&draft->arena, bool, draft->values.count);
    size_t instructions = 0;
    for (block_id block = 0; block < draft->blocks.count; block++) {
        instructions += draft->blocks.items[block].instructions.count;
        if (instructions > MAX_INSTRUCTIONS)
            return fail_at(error, draft->path, 0, "more than the limit of %d instructions",
                           MAX_INSTRUCTIONS);
        if (!check_block(draft, block, defined, error))
            return false;
    }
    return check_phis(draft, find_reachable(draft), error);
}

static bool check_dominance(struct draft *draft, const struct function *f,
                            const struct origins *origins, struct error *error)
{
    const struct dominators *tree = find_dominators(&draft->arena, f);
    for (instruction_id i = 0; i < f->instruction_count; i++) {
        struct ids uses = uses_of(f, i);
        block_id block = f->instructions[i].block;
        for (uint32_t at = 0; at < uses.count; at++) {
            value_id value = uses.items[at];
            block_id home = defining_block(f, value);
            bool reached = is_phi(f, i) ? dominates(tree, home, predecessors_of(f, block).items[at])
                           : home == block ? f->values[value].definition < i
                                           : dominates(tree, home, block);
            if (!reached)
                return refuse(draft, &draft->instructions.items[origins->instructions[i]],
                              "the definition of %s does not dominate this use",
                              draft_value_label(draft, origins->values[value]));
        }
    }
    return true;
}

bool validate_function(struct draft *draft, const struct function *f, const struct origins *origins,
                       struct error *error)
{
    if (f->block_count > MAX_LOOP_DEPTH) {
        const struct loops *loops = find_loops(&draft->arena, f);
        for (loop_id loop = 0; loop < loops->count; loop++)
            if (loops->items[loop].depth > MAX_LOOP_DEPTH)
                return refuse(draft,
                              &draft->blocks.items[origins->blocks[loops->items[loop].header]],
                              "loops nest deeper than the limit of %d", MAX_LOOP_DEPTH);
    }
    return check_dominance(draft, f, origins, error);
}
