/* Allocated code: a function with a register for each read and result, and the steps that run
 * between its instructions.
 *
 * To run it, take each non-phi in turn: run its steps, read all its operands, then write all its
 * results. Phis do nothing, for the steps before each `jmp` have done their work. A value lies in
 * data_words() adjacent registers or stack words; its padding holds nothing. */
#ifndef HARNESS_MEASURE_MACHINE_H
#define HARNESS_MEASURE_MACHINE_H

#include "ir/passes/lower.h"

enum step_kind {
    STEP_SPILL = EDIT_SPILL, /* stack[to...] = registers[from...] */
    STEP_FILL = EDIT_FILL,   /* registers[to...] = stack[from...] */
    STEP_REMAT = EDIT_REMAT, /* registers[to...] = the definition of the value `from`, run again */
    STEP_MOVE,               /* registers[to] = registers[from] */
    STEP_SWAP,               /* registers[to] and registers[from] change places */
    STEP_KIND_COUNT
};

enum step_cause {
    CAUSE_PLAN,      /* one of the plan's edits */
    CAUSE_PHI,       /* a join expects the word elsewhere */
    CAUSE_ROOM,      /* a wide value or a fixed register needs the place */
    CAUSE_SLOT_COPY, /* a memory phi's operand has another home slot */
    CAUSE_BORROW,    /* slot copies lack a register, so a word is parked on the stack */
};

struct step {
    instruction_id before;
    uint32_t to, from;
    uint16_t words; /* 1 for a move or swap */
    uint8_t kind;   /* enum step_kind */
    uint8_t cause;  /* enum step_cause */
};

struct machine {
    const struct function *function;
    uint16_t *use_register;    /* beside the function's `uses`, for non-phis */
    uint16_t *result_register; /* of each value, at its definition; not of memory or unread phis */
    struct step *steps;        /* in text order */
    uint32_t step_count;
    uint32_t *first_step; /* of each instruction, and one more at the end */
    uint32_t regs_used, stack_words;
};

/* The indices in the function's `uses` of what an instruction reads. */
#define for_each_use(use, f, i)                         \
    for (uint32_t use = (f)->instructions[i].first_use; \
         (use) < (f)->instructions[(i) + 1].first_use; (use)++)

#define for_each_step(each, machine, i)                                           \
    for (const struct step *(each) = (machine)->steps + (machine)->first_step[i]; \
         (each) < (machine)->steps + (machine)->first_step[(i) + 1]; (each)++)

/* The first register from which the non-phi `i` reads `value`, one of its operands. */
static inline uint32_t operand_register(const struct machine *machine, instruction_id i,
                                        value_id value)
{
    uint32_t use = machine->function->instructions[i].first_use;
    while (machine->function->uses[use] != value)
        use++;
    return machine->use_register[use];
}

/* `collect`, `split` and `copy` only rearrange words. */
static inline bool is_rearrangement(const struct function *f, instruction_id i)
{
    uint16_t opcode = f->instructions[i].opcode;
    return opcode == OP_COLLECT || opcode == OP_SPLIT || opcode == OP_COPY;
}

/* The words that such an instruction does not find in place, each of which takes a move. */
uint32_t misplaced_words(const struct machine *machine, instruction_id i);

struct machine_counts {
    uint32_t moves; /* moves, swaps and misplaced words */
    uint32_t regs_used, stack_bytes;
    double weighted_phi_moves; /* those on edges, by block frequency: what affinities remove */
};

struct machine_counts machine_count(const struct machine *machine);

/* The listing of `spill --assigned`. */
void machine_print(struct buffer *out, const struct machine *machine, const struct plan *plan);

/* The second checker, which shares no code with assignment. It follows symbolic values through
 * registers and stack words on all paths, and accepts the code if each read finds the latest
 * definition of its value, the plan's edits are all there, and the code keeps to `regs`, the
 * alignment, the fixed registers and the early clobbers. */
bool check_machine(const struct machine *machine, const struct plan *plan, uint32_t regs,
                   bool aligned, struct error *error);

#endif
