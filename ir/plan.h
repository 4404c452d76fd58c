/* A plan: the edits and memory phis that fit a function into k registers, and what they cost. */
#ifndef IR_PLAN_H
#define IR_PLAN_H

#include "ir/function.h"

enum edit_kind { EDIT_SPILL, EDIT_FILL, EDIT_REMAT, EDIT_KIND_COUNT };
extern const char *const edit_names[EDIT_KIND_COUNT];
extern const char *const remat_level_names[REMAT_NEVER];

struct edit {
    instruction_id before; /* not a phi */
    value_id value;
    uint32_t kind; /* enum edit_kind */
};

struct plan {
    struct arena *arena;
    ARRAY(struct edit) edits;
    uint64_t *memory_phis; /* a bit set of phi results */
};

struct plan plan_new(struct arena *arena, const struct function *f);

/* Edits may be added in any order. Those before one instruction run in the order of adding, unless
 * plan_sort is told otherwise. */
static inline void plan_add(struct plan *plan, enum edit_kind kind, value_id value,
                            instruction_id before)
{
    array_push(plan->arena, &plan->edits, (struct edit){before, value, kind});
}

/* The first instruction before which a value that was just defined can be stored. */
static inline instruction_id after_definition(const struct function *f, value_id value)
{
    return MAX(f->values[value].definition + 1, f->blocks[defining_block(f, value)].first_non_phi);
}

/* Puts the edits in text order, which all that reads a plan needs. With `spills_first`, the spills
 * before an instruction go ahead of its fills and remats. Every `before` must be in range. */
void plan_sort(struct plan *plan, const struct function *f, bool spills_first);

/* The first edit of a sorted plan that is not ahead of instruction `i`. */
uint32_t plan_first_edit(const struct plan *plan, instruction_id i);

/* Each is for one word, once. */
struct prices {
    double store, load, remat_const, remat_other;
};

#define GENERIC_PRICES ((struct prices){1, 1, 0.25, 0.5})

static inline double remat_price(const struct function *f, const struct prices *prices,
                                 value_id value)
{
    return f->values[value].remat == REMAT_CONST ? prices->remat_const : prices->remat_other;
}

struct plan_counts {
    uint32_t spills, fills, remats, slot_copies;
    double weighted_spills, weighted_fills, traffic, cost;
};

/* `home_slot` is from ir/analysis/home_slots.h; it is read only if the plan has memory phis.
 * `frequencies` has one for each block, or is nullptr for the function's own. */
struct plan_counts plan_count(const struct function *f, const struct plan *plan,
                              const uint32_t *home_slot, const struct prices *prices,
                              const double *frequencies);

bool plan_has_memory_phis(const struct function *f, const struct plan *plan);

#endif
