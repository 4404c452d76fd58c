/* Brings a valid draft's graph into normal form. */
#include "ir/finish.h"

bool *find_reachable(struct draft *draft)
{
    bool *reachable = arena_new(&draft->arena, bool, draft->blocks.count);
    block_id *stack = arena_raw(&draft->arena, block_id, draft->blocks.count);
    reachable[stack[0] = 0] = true;
    for (uint32_t count = 1; count;) {
        const struct draft_instruction *end = draft_terminator(draft, stack[--count]);
        for (const struct operand *to = end->operands; to < end->operands + end->operand_count;
             to++)
            if (to->kind == OPERAND_BLOCK && !reachable[to->id])
                reachable[stack[count++] = to->id] = true;
    }
    return reachable;
}

struct id_lists draft_predecessors(struct draft *draft)
{
    struct arena *arena = &draft->arena;
    id_array targets = {}, sources = {};
    block_id *last_source = arena_ids(arena, draft->blocks.count);
    for (block_id block = 0; block < draft->blocks.count; block++) {
        const struct draft_instruction *end = draft_terminator(draft, block);
        for (const struct operand *to = end->operands; to < end->operands + end->operand_count;
             to++) {
            if (to->kind != OPERAND_BLOCK || last_source[to->id] == block)
                continue;
            last_source[to->id] = block;
            array_push(arena, &targets, to->id);
            array_push(arena, &sources, block);
        }
    }
    return id_lists_group(arena, draft->blocks.count, targets.items, sources.items, targets.count);
}

static block_id add_jump_block(struct draft *draft, block_id to)
{
    block_id block = draft_block(draft);
    struct operand target = block_operand(to);
    draft_add(draft, block, OP_JMP, nullptr, 0, &target, 1);
    return block;
}

/* The blocks put on edges, in the order of their sources. */
struct edge_blocks {
    block_id first;
    id_array sources, targets;
};

static void split_edges_from(struct draft *draft, block_id block, const uint32_t *edges_into,
                             struct edge_blocks *made)
{
    struct draft_instruction end = *draft_terminator(draft, block);
    for (uint32_t at = 0; end.opcode != OP_JMP && at < end.operand_count; at++) {
        struct operand *to = &end.operands[at];
        if (to->kind != OPERAND_BLOCK || edges_into[to->id] < 2)
            continue;
        array_push(&draft->arena, &made->sources, block);
        array_push(&draft->arena, &made->targets, to->id);
        to->id = add_jump_block(draft, to->id);
    }
}

/* `first_edge` gives, for a source, where its run of `edges` to the phi's block starts. */
static void redirect_phi(struct draft *draft, struct draft_instruction *phi,
                         const struct edge_blocks *made, struct ids edges,
                         const uint32_t *first_edge)
{
    struct operand *pairs =
        arena_raw(&draft->arena, struct operand, phi->operand_count + 2 * edges.count);
    uint32_t count = 0;
    for (uint32_t at = 0; at < phi->operand_count; at += 2) {
        block_id from = phi->operands[at].id;
        uint32_t edge = first_edge[from];
        do {
            pairs[count++] = block_operand(edge == NONE ? from : made->first + edges.items[edge++]);
            pairs[count++] = phi->operands[at + 1];
        } while (edge < edges.count && made->sources.items[edges.items[edge]] == from);
    }
    phi->operands = pairs;
    phi->operand_count = count;
}

static void redirect_phis(struct draft *draft, const struct edge_blocks *made)
{
    struct id_lists by_target = id_lists_group(&draft->arena, made->first, made->targets.items,
                                               nullptr, made->targets.count);
    uint32_t *first_edge = arena_ids(&draft->arena, made->first);
    for (block_id block = 0; block < made->first; block++) {
        struct ids edges = id_lists_at(&by_target, block);
        for (uint32_t at = edges.count; at-- > 0;)
            first_edge[made->sources.items[edges.items[at]]] = at;
        for_each_id (i, draft->blocks.items[block].instructions) {
            if (!edges.count || draft->instructions.items[i].opcode != OP_PHI)
                break;
            redirect_phi(draft, &draft->instructions.items[i], made, edges, first_edge);
        }
        for_each_id (edge, edges)
            first_edge[made->sources.items[edge]] = NONE;
    }
}

bool forward_lone_phis(struct draft *draft, const struct function *f, const struct origins *origins)
{
    bool any = false;
    for_each_block (block, f) {
        uint32_t phis = f->blocks[block].first_non_phi - f->blocks[block].first;
        if (!phis || predecessors_of(f, block).count > 1)
            continue;
        for_each_phi (phi, f, block)
            draft->values.items[origins->values[phi_result(f, phi)]].replacement =
                origins->values[uses_of(f, phi).items[0]];
        id_array *list = &draft->blocks.items[origins->blocks[block]].instructions;
        *list = (id_array){list->items + phis, list->count - phis, list->count - phis};
        any = true;
    }
    return any;
}

id_array normalise_draft(struct draft *draft)
{
    struct arena *arena = &draft->arena;
    uint32_t count = draft->blocks.count;
    const bool *reachable = find_reachable(draft);
    uint32_t *edges_into = arena_new(arena, uint32_t, count);
    edges_into[0] = 1; /* the call */
    for (block_id block = 0; block < count; block++) {
        const struct draft_instruction *end = draft_terminator(draft, block);
        for (uint32_t at = 0; reachable[block] && at < end->operand_count; at++)
            if (end->operands[at].kind == OPERAND_BLOCK)
                edges_into[end->operands[at].id]++;
    }

    id_array layout = {};
    if (edges_into[0] > 1) {
        block_id entry = add_jump_block(draft, 0);
        array_push(arena, &layout, entry);
    }
    struct edge_blocks made = {.first = draft->blocks.count};
    for (block_id block = 0; block < count; block++) {
        if (!reachable[block])
            continue;
        array_push(arena, &layout, block);
        block_id next = draft->blocks.count;
        split_edges_from(draft, block, edges_into, &made);
        for (; next < draft->blocks.count; next++)
            array_push(arena, &layout, next);
    }
    if (made.sources.count)
        redirect_phis(draft, &made);
    return layout;
}
