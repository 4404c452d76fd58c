/* The text form of functions and plans. docs/sir.md defines it. */
#ifndef IR_SIR_H
#define IR_SIR_H

#include "ir/plan.h"
#include "util/error.h"
#include "util/text.h"

/* Reads a function without edits, for function_free. Frequencies that the text leaves out are
 * still to be estimated. `path` is for messages. */
struct function *sir_read(const char *path, struct bytes text, struct error *error);

/* Reads `f` with a plan's edits into a sorted plan, and refuses a text that differs from `f` in any
 * other way. `lines`, unless nullptr, gets where each part stood in the text. */
struct plan_lines {
    uint32_t *instructions, *edits;
};
bool sir_read_plan(struct arena *arena, const struct function *f, const char *path,
                   struct bytes text, struct plan *plan, struct plan_lines *lines,
                   struct error *error);

/* Cuts a text of two functions into one for each. The lines keep their numbers. */
bool sir_split_pair(struct arena *arena, const char *path, struct bytes text, struct bytes *first,
                    struct bytes *second, struct error *error);

enum sir_frequencies {
    SIR_ALL_FREQUENCIES,
    SIR_GIVEN_FREQUENCIES, /* for storing a function: estimates are made again on reading */
};

/* `plan` is sorted, or nullptr. */
void sir_print(struct buffer *out, const struct function *f, const struct plan *plan,
               enum sir_frequencies frequencies);

/* Pieces of a line, for listings. An instruction is printed without indentation or line end. */
void sir_print_instruction(struct buffer *out, const struct function *f, const struct plan *plan,
                           instruction_id i);
void sir_print_operand(struct buffer *out, const struct function *f, instruction_id i,
                       struct operand operand);
void sir_print_attributes(struct buffer *out, const struct function *f, instruction_id i);

/* The line on which sir_print puts the instruction, or the edit if `edit` is not NONE. */
uint32_t sir_line_of(const struct function *f, const struct plan *plan, instruction_id i,
                     uint32_t edit);

#endif
