/* The second checker. It runs backwards: each read demands a word of a value in some location, and
 * the demand follows copies and phis up all paths until it meets that value's definition. Any other
 * write to the location is a fault. So is reaching the entry, which also catches a word left over
 * from an earlier trip of a loop: its demand passes the definition and goes on to the entry. */
#include "harness/measure/machine.h"

#include "util/sparse_set.h"

/* Locations are the registers, then the stack words. */
struct demand {
    uint32_t location;
    value_id value;
    uint32_t word;
};
typedef ARRAY(struct demand) demands;

struct checker {
    struct arena arena;
    const struct machine *machine;
    const struct function *f;
    const struct plan *plan;
    bool aligned;
    struct error *error;
    instruction_id at;
    value_id *edited;       /* of each step of the plan: its value */
    uint32_t *written_by;   /* of each register: the last instruction seen to write it */
    struct sparse_set open; /* the locations with a demand at the present point */
    struct demand *demand;  /* of each of those */
    demands *at_entry;      /* of each block, just after its phis */
    bool *settled; /* of each block: its successors' demands have not grown since it was run */
};

static bool refuse(struct checker *checker, const char *cause)
{
    const struct function *f = checker->f;
    block_id block = f->instructions[checker->at].block;
    return fail(checker->error, "assigned code, block @%s, instruction %u (%s): %s",
                block_name(f, block), checker->at - f->blocks[block].first + 1,
                opcode_table[f->instructions[checker->at].opcode].name, cause);
}

static bool refuse_demand(struct checker *checker, struct demand demand, const char *fate)
{
    uint32_t regs = checker->machine->regs_used;
    bool on_stack = demand.location >= regs;
    return refuse(checker,
                  arena_printf(&checker->arena, "%c%u should hold word %u of %%%s, but %s",
                               on_stack ? 's' : 'r', demand.location - (on_stack ? regs : 0),
                               demand.word, value_name(checker->f, demand.value), fate));
}

/* Cold and apart, so that the functions that run for every word stay small. */
[[gnu::cold, gnu::noinline]] static bool refuse_rival(struct checker *checker, uint32_t location,
                                                      value_id rival, const char *fate)
{
    return refuse_demand(
        checker, checker->demand[location],
        arena_printf(&checker->arena, "%%%s %s", value_name(checker->f, rival), fate));
}

static inline bool add_demand(struct checker *checker, struct demand demand)
{
    struct demand *present = &checker->demand[demand.location];
    if (sparse_set_add(&checker->open, demand.location)) {
        *present = demand;
        return true;
    }
    return (present->value == demand.value && present->word == demand.word) ||
           refuse_rival(checker, demand.location, demand.value, "is looked for there too");
}

static inline bool read_value(struct checker *checker, value_id value, uint32_t first)
{
    for (uint32_t word = 0, words = data_words(checker->f, value); word < words; word++)
        if (!add_demand(checker, (struct demand){first + word, value, word}))
            return false;
    return true;
}

static inline bool define_value(struct checker *checker, value_id value, uint32_t first)
{
    for (uint32_t word = 0, words = data_words(checker->f, value); word < words; word++) {
        const struct demand *demand = &checker->demand[first + word];
        if (sparse_set_remove(&checker->open, first + word) &&
            (demand->value != value || demand->word != word))
            return refuse_rival(checker, first + word, value, "is written there");
    }
    return true;
}

/* Takes the location's demand away, to be put on `source`; its value is NONE if there was none. */
static struct demand redirect(struct checker *checker, uint32_t location, uint32_t source)
{
    if (!sparse_set_remove(&checker->open, location))
        return (struct demand){source, NONE, 0};
    return (struct demand){source, checker->demand[location].value, checker->demand[location].word};
}

static bool undo_step(struct checker *checker, const struct step *step)
{
    if (step->kind == STEP_REMAT)
        return define_value(checker, step->from, step->to);
    uint32_t stack = checker->machine->regs_used;
    uint32_t to = step->to + (step->kind == STEP_SPILL ? stack : 0);
    uint32_t from = step->from + (step->kind == STEP_FILL ? stack : 0);
    for (uint32_t word = 0; word < step->words; word++) {
        struct demand moved[2] = {redirect(checker, to + word, from + word), {0, NONE, 0}};
        if (step->kind == STEP_SWAP)
            moved[1] = redirect(checker, from + word, to + word);
        for (int n = 0; n < 2; n++)
            if (moved[n].value != NONE && !add_demand(checker, moved[n]))
                return false;
    }
    /* The plan's loads and stores must move their own value, whether or not it is read. */
    return step->cause != CAUSE_PLAN ||
           read_value(checker, checker->edited[step - checker->machine->steps], from);
}

static bool undo_instruction(struct checker *checker, instruction_id i)
{
    const struct machine *machine = checker->machine;
    const struct function *f = checker->f;
    checker->at = i;
    for_each_result (value, f, i)
        if (!define_value(checker, value, machine->result_register[value]))
            return false;
    for_each_use (use, f, i)
        if (!read_value(checker, f->uses[use], machine->use_register[use]))
            return false;
    for (uint32_t n = machine->first_step[i + 1]; n-- > machine->first_step[i];)
        if (!undo_step(checker, &machine->steps[n]))
            return false;
    return true;
}

/* Leaves the demands at the block's entry in `open`. */
static bool undo_block(struct checker *checker, block_id block)
{
    const struct function *f = checker->f;
    sparse_set_clear(&checker->open);
    checker->at = f->blocks[block].terminator;
    for_each_id (next, successors_of(f, block)) {
        const demands entry = checker->at_entry[next];
        bool has_phis = f->blocks[next].first < f->blocks[next].first_non_phi;
        for (uint32_t n = 0; n < entry.count; n++) {
            struct demand demand = entry.items[n];
            if (has_phis)
                demand.value = value_on_edge(f, demand.value, block, next);
            if (!add_demand(checker, demand))
                return false;
        }
    }
    for (instruction_id i = f->blocks[block].terminator + 1; i-- > f->blocks[block].first_non_phi;)
        if (!undo_instruction(checker, i))
            return false;
    return block != 0 || !checker->open.count ||
           refuse_demand(checker, checker->demand[checker->open.items[0]], "nothing put it there");
}

/* Demands only grow, so a block's have changed when there are more of them. */
static bool settle(struct checker *checker, block_id block, bool *grew)
{
    checker->settled[block] = true;
    if (!undo_block(checker, block))
        return false;
    demands *entry = &checker->at_entry[block];
    if (!(*grew = entry->count != checker->open.count))
        return true;
    array_reserve(&checker->arena, entry, checker->open.count);
    entry->count = 0;
    for_each_id (location, checker->open)
        entry->items[entry->count++] = checker->demand[location];
    for_each_id (from, predecessors_of(checker->f, block))
        checker->settled[from] = false;
    return true;
}

/* One pass backwards leaves only the back edges. Going on from the outermost of them first takes
 * its demands round the inner loops together with their own, whatever the depth. */
static bool follow_demands(struct checker *checker)
{
    const struct function *f = checker->f;
    bool grew;
    for (uint32_t n = f->block_count; n-- > 0;)
        if (!settle(checker, f->order[n], &grew))
            return false;
    id_array grown = {};
    for (uint32_t n = f->block_count; n-- > 0;)
        array_push(&checker->arena, &grown, f->order[n]);
    while (grown.count) {
        block_id block = array_pop(&grown);
        for_each_id (from, predecessors_of(f, block)) {
            if (checker->settled[from])
                continue;
            if (!settle(checker, from, &grew))
                return false;
            if (grew)
                array_push(&checker->arena, &grown, from);
        }
    }
    return true;
}

/* `*fixed` is NONE, or the register where the value must lie, and is then advanced past it. */
static bool check_place(struct checker *checker, value_id value, uint32_t first, uint32_t *fixed)
{
    const struct function *f = checker->f;
    uint32_t width = *fixed == NONE ? width_of(f, value) : data_words(f, value);
    const char *fault = nullptr;
    if ((uint64_t)first + width > checker->machine->regs_used)
        fault = "past the registers in use";
    else if (*fixed != NONE && first != *fixed)
        fault = "not in its fixed register";
    else if (*fixed == NONE && checker->aligned && first % width)
        fault = "not aligned";
    *fixed += *fixed == NONE ? 0 : width;
    return !fault || refuse(checker, arena_printf(&checker->arena, "%%%s in r%u is %s",
                                                  value_name(f, value), first, fault));
}

static bool check_instruction(struct checker *checker, instruction_id i)
{
    const struct function *f = checker->f;
    uint32_t fixed = f->attributes[i].fixed - 1, anywhere = NONE;
    for_each_result (value, f, i) {
        uint32_t first = checker->machine->result_register[value];
        if (!check_place(checker, value, first, &fixed))
            return false;
        for (uint32_t reg = first; reg < first + data_words(f, value); reg++) {
            if (checker->written_by[reg] == i)
                return refuse(checker, "two results overlap");
            checker->written_by[reg] = i;
        }
    }
    for_each_use (use, f, i) {
        uint32_t first = checker->machine->use_register[use];
        if (!check_place(checker, f->uses[use], first, result_count(f, i) ? &anywhere : &fixed))
            return false;
        for (uint32_t reg = first; reg < first + data_words(f, f->uses[use]); reg++)
            if (f->instructions[i].early_clobber && checker->written_by[reg] == i)
                return refuse(checker, "a result overlaps an operand that it may not");
    }
    return true;
}

static bool check_plan_step(struct checker *checker, const struct step *step, uint32_t e)
{
    const struct edit *edit =
        e < checker->plan->edits.count ? &checker->plan->edits.items[e] : nullptr;
    if (!edit || edit->before != checker->at || edit->kind != step->kind ||
        step->words != data_words(checker->f, edit->value) ||
        (step->kind == STEP_REMAT && step->from != edit->value))
        return refuse(checker, "a step is not the plan's next edit");
    checker->edited[step - checker->machine->steps] = edit->value;
    uint32_t anywhere = NONE;
    return check_place(checker, edit->value, step->kind == STEP_SPILL ? step->from : step->to,
                       &anywhere);
}

static bool check_added_step(struct checker *checker, const struct step *step)
{
    const struct function *f = checker->f;
    bool on_edge = f->instructions[checker->at].opcode == OP_JMP &&
                   (step->cause == CAUSE_SLOT_COPY || step->cause == CAUSE_BORROW);
    bool allowed =
        step->kind == STEP_MOVE || step->kind == STEP_SWAP || (step->kind < STEP_REMAT && on_edge);
    return (allowed && step->words == 1) ||
           refuse(checker, "a step that neither the plan nor a copy calls for");
}

static bool check_step_bounds(struct checker *checker, const struct step *step)
{
    const struct machine *machine = checker->machine;
    uint32_t to_end = step->kind == STEP_SPILL ? machine->stack_words : machine->regs_used;
    uint32_t from_end = step->kind == STEP_FILL ? machine->stack_words : machine->regs_used;
    return ((uint64_t)step->to + step->words <= to_end &&
            (step->kind == STEP_REMAT || (uint64_t)step->from + step->words <= from_end)) ||
           refuse(checker, "a step lies outside the registers or the stack in use");
}

/* All that can be seen without following a path. */
static bool check_form(struct checker *checker)
{
    const struct function *f = checker->f;
    uint32_t edits = 0;
    for_each_block (b, f)
        for_each_non_phi (i, f, b) {
            checker->at = i;
            for_each_step (step, checker->machine, i)
                if (!check_step_bounds(checker, step) ||
                    !(step->cause == CAUSE_PLAN ? check_plan_step(checker, step, edits++)
                                                : check_added_step(checker, step)))
                    return false;
            if (edits < checker->plan->edits.count && checker->plan->edits.items[edits].before == i)
                return refuse(checker, "an edit of the plan is missing");
            if (!check_instruction(checker, i))
                return false;
        }
    return true;
}

bool check_machine(const struct machine *machine, const struct plan *plan, uint32_t regs,
                   bool aligned, struct error *error)
{
    if (machine->regs_used > regs)
        return fail(error, "assigned code: it uses %u registers of %u", machine->regs_used, regs);
    struct checker checker = {.machine = machine,
                              .f = machine->function,
                              .plan = plan,
                              .aligned = aligned,
                              .error = error};
    uint32_t locations = machine->regs_used + machine->stack_words;
    checker.edited = arena_raw(&checker.arena, value_id, machine->step_count);
    checker.written_by = arena_ids(&checker.arena, machine->regs_used);
    checker.open = sparse_set_new(&checker.arena, locations);
    checker.demand = arena_raw(&checker.arena, struct demand, locations);
    checker.at_entry = arena_new(&checker.arena, demands, checker.f->block_count);
    checker.settled = arena_new(&checker.arena, bool, checker.f->block_count);
    bool valid = check_form(&checker) && follow_demands(&checker);
    arena_free(&checker.arena);
    return valid;
}
