#include "corpus/growth.h"

#include "corpus/limits.h"
#include "corpus/spirv/module.h"
#include "ir/function.h"

struct call_node {
    uint64_t size;    /* its own, and that of the callees that are counted */
    uint32_t waiting; /* calls that are not counted yet */
    id_array callers; /* one for each call */
};

struct call_graph {
    struct arena *arena;
    struct interner ids;
    ARRAY(struct call_node) nodes;
};

static uint32_t node_of(struct call_graph *graph, uint32_t id)
{
    uint32_t node = intern(&graph->ids, &id, sizeof id);
    if (node == graph->nodes.count)
        array_push(graph->arena, &graph->nodes, (struct call_node){});
    return node;
}

static struct call_graph call_graph_of(struct arena *arena, const struct module *module)
{
    struct call_graph graph = {.arena = arena, .ids.arena = arena};
    uint32_t caller = node_of(&graph, 0); /* stands for what lies before the first function */
    for (uint32_t at = 0; at < module->instructions.count; at++) {
        struct spirv_instruction in = module->instructions.items[at];
        if (in.opcode == SpvOpFunction && in.count > 2) {
            caller = node_of(&graph, in.words[2]);
        } else if (in.opcode == SpvOpFunctionCall && in.count > 3) {
            uint32_t callee = node_of(&graph, in.words[3]);
            array_push(arena, &graph.nodes.items[callee].callers, caller);
            graph.nodes.items[caller].waiting++;
        }
        graph.nodes.items[caller].size += in.opcode != SpvOpLine;
    }
    return graph;
}

/* Callees first. That never comes to a recursive function, and nor does inlining. */
static bool check_inlined_sizes(struct call_graph graph, struct error *error)
{
    id_array ready = {};
    for (uint32_t node = 0; node < graph.nodes.count; node++)
        if (!graph.nodes.items[node].waiting)
            array_push(graph.arena, &ready, node);
    while (ready.count) {
        const struct call_node *callee = &graph.nodes.items[array_pop(&ready)];
        if (callee->size > MAX_INLINED_INSTRUCTIONS)
            return fail(error, "more than the limit of %d instructions once calls are inlined",
                        MAX_INLINED_INSTRUCTIONS);
        for_each_id (caller, callee->callers) {
            graph.nodes.items[caller].size += callee->size;
            if (!--graph.nodes.items[caller].waiting)
                array_push(graph.arena, &ready, caller);
        }
    }
    return true;
}

/* A loop is open from its header to its merge block. */
static bool check_nesting(struct arena *arena, const struct module *module, struct error *error)
{
    struct interner merges = {.arena = arena};
    uint32_t depth = 0;
    for (uint32_t at = 0; at < module->instructions.count && depth <= MAX_LOOP_DEPTH; at++) {
        struct spirv_instruction in = module->instructions.items[at];
        if (in.opcode == SpvOpLoopMerge && in.count > 1) {
            intern(&merges, &in.words[1], sizeof *in.words);
            depth++;
        } else if (in.opcode == SpvOpLabel && in.count > 1 && depth) {
            depth -= interner_find(&merges, &in.words[1], sizeof *in.words) != NONE;
        }
    }
    return depth <= MAX_LOOP_DEPTH ||
           fail(error, "loops nest deeper than the limit of %d", MAX_LOOP_DEPTH);
}

bool module_check_growth(struct arena *arena, struct bytes bytes, struct error *error)
{
    struct module module;
    return module_read(arena, bytes, &module, error) && check_nesting(arena, &module, error) &&
           check_inlined_sizes(call_graph_of(arena, &module), error);
}
