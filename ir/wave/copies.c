/* Writes classes and linear edges into a function, with the copies between its register files. */
#include "ir/wave/classes.h"

#include "ir/draft.h"

struct copier {
    const struct function *f;
    const struct route *route;
    const uint8_t *classes;
    struct draft *draft;
    value_id *kept;   /* of each scalar that escapes its loop: the copy that each lane keeps */
    id_array *at_end; /* of each block: the copies for its successor's phis */
};

static bool is_scalar(const struct copier *c, value_id value)
{
    return c->classes[value] >= VALUE_SCALAR;
}

static id_array *listing_of(const struct copier *c, block_id block)
{
    return &c->draft->blocks.items[block].instructions;
}

static value_id new_like(struct copier *c, value_id value, enum value_class class)
{
    value_id copy = draft_value(c->draft, width_of(c->f, value));
    c->draft->values.items[copy].padding = c->f->values[value].padding;
    c->draft->values.items[copy].register_class = (uint8_t)class;
    return copy;
}

static void add_copy(struct copier *c, id_array *list, value_id copy, value_id value,
                     instruction_id near)
{
    struct operand operand = value_operand(value);
    instruction_id added = draft_add(c->draft, NONE, OP_COPY, &copy, 1, &operand, 1);
    c->draft->instructions.items[added].attributes = (struct attributes){
        .file = c->f->attributes[near].file, .line = c->f->attributes[near].line};
    array_push(&c->draft->arena, list, added);
}

/* A phi of lane masks takes a uniform boolean too, as it merges the lanes' bits one by one. */
static enum value_class class_wanted(const struct copier *c, instruction_id i, uint32_t n,
                                     enum value_class offered)
{
    if (!is_phi(c->f, i))
        return reads_vector_only(c->f, i, n) ? VALUE_VECTOR : offered;
    enum value_class class = MAX(c->classes[phi_result(c->f, i)], VALUE_VECTOR);
    return class == VALUE_MASK && offered == VALUE_SCALAR ? offered : class;
}

static void redirect_operands(struct copier *c, instruction_id i)
{
    const struct function *f = c->f;
    struct operands operands = operands_of(f, i);
    for (uint32_t n = 0; n < operands.count; n++) {
        if (operands.items[n].kind != OPERAND_VALUE)
            continue;
        value_id value = operands.items[n].id, read = value;
        block_id block = reading_block(f, i, n);
        bool kept = c->kept[value] != NONE && escapes_to(c->route, f, value, block);
        bool scalar = is_scalar(c, value) && !kept;
        if (kept)
            read = c->kept[value];
        enum value_class class = !scalar ? VALUE_VECTOR : c->classes[value];
        enum value_class wanted = class_wanted(c, i, n, class);
        if (class != wanted) {
            value_id copy = new_like(c, value, wanted);
            add_copy(c, is_phi(f, i) ? &c->at_end[block] : listing_of(c, block), copy, read, i);
            read = copy;
        }
        c->draft->instructions.items[i].operands[n].id = read;
    }
}

static void keep_escaping(struct copier *c, instruction_id i)
{
    for_each_result (value, c->f, i)
        if (c->kept[value] != NONE)
            add_copy(c, listing_of(c, c->f->instructions[i].block), c->kept[value], value, i);
}

static void state_linear_edge(struct copier *c, block_id block)
{
    const struct function *f = c->f;
    struct ids successors = successors_of(f, block);
    block_id next = c->route->stops.items[stop_after(c->route, f, block)].block;
    bool differs = successors.count > 1 ? c->route->divergent_branch[block]
                                        : next != (successors.count ? successors.items[0] : NONE);
    if (differs)
        c->draft->instructions.items[f->blocks[block].terminator].attributes.linear =
            draft_text(c->draft, arena_printf(&c->draft->arena, "@%s", block_name(f, next)));
}

static void list_block(struct copier *c, block_id block)
{
    const struct function *f = c->f;
    struct arena *arena = &c->draft->arena;
    id_array *listing = listing_of(c, block);
    *listing = (id_array){};
    for_each_phi (phi, f, block)
        array_push(arena, listing, phi);
    for_each_phi (phi, f, block)
        keep_escaping(c, phi);
    for_each_non_phi (i, f, block) {
        if (i == f->blocks[block].terminator)
            for_each_id (copy, c->at_end[block])
                array_push(arena, listing_of(c, block), copy);
        redirect_operands(c, i);
        array_push(arena, listing, i);
        keep_escaping(c, i);
    }
    state_linear_edge(c, block);
}

struct function *apply_classes(const struct function *f, const struct route *route,
                               const uint8_t *classes)
{
    struct draft *draft = draft_from(f);
    struct copier c = {.f = f,
                       .route = route,
                       .classes = classes,
                       .draft = draft,
                       .kept = arena_ids(&draft->arena, f->value_count),
                       .at_end = arena_new(&draft->arena, id_array, f->block_count)};
    const bool *escaping = find_escaping(&draft->arena, route, f);
    for (value_id value = 0; value < f->value_count; value++) {
        draft->values.items[value].register_class = classes[value];
        if (escaping[value] && classes[value] == VALUE_SCALAR)
            c.kept[value] = new_like(&c, value, VALUE_VECTOR);
    }
    for_each_block (block, f)
        for_each_phi (phi, f, block)
            redirect_operands(&c, phi);
    for_each_block (block, f)
        list_block(&c, block);
    return draft_finish_pass(draft, nullptr);
}
