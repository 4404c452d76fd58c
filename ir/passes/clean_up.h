/* The passes between lowering and scheduling. Each takes a function, frees it, and returns the
 * function that it made of it. None estimates frequencies. */
#ifndef IR_PASSES_CLEAN_UP_H
#define IR_PASSES_CLEAN_UP_H

#include "ir/analysis/dominators.h"
#include "ir/draft.h"

/* Folds constants and exact identities, a `split` of a `collect` and the reverse, trivial phis and
 * constant branches. Constants become immediates in arithmetic and addresses, and an address's
 * constant part becomes its `offset`. */
struct function *fold_constants(struct function *f);

/* Replaces each instruction without effects by an equal one that dominates it. */
struct function *number_values(struct function *f);

/* Removes all that no effect depends on, cycles of phis included. */
struct function *remove_dead_code(struct function *f);

/* Joins each block to a predecessor that only jumps to it. */
struct function *merge_blocks(struct function *f);

/* Cuts the unread elements from both ends of a load, and the unread channels from a texel. */
struct function *trim_loads(struct function *f);

/* Gives each block its own copy of each constant that it reads, just before the first read. */
struct function *place_constants(struct function *f);

constexpr int MAX_INDEXED_WORDS = 16;
constexpr int MAX_UNROLLED_INSTRUCTIONS = 200000; /* in the whole function */
constexpr int MAX_UNROLLED_TRIPS = 1024;          /* of a loop that asks for it */
constexpr int MAX_INDEXING_TRIPS = 32;            /* of one that only indexes a variable */
constexpr int MAX_EXPOSED_WORDS = 256;            /* of that variable */

/* Turns a private variable into values if its addresses are all constant or, with `indexed`, if it
 * has at most MAX_INDEXED_WORDS. `words` is each variable's size, by its binding. Private memory is
 * accessed in elements of 32 bits. Sets `promoted` if it did any. */
struct function *promote_variables(struct function *f, struct ids words, bool indexed,
                                   bool *promoted);

/* Unrolls the outermost loops with a constant trip count that ask for it, or whose counter indexes
 * a private variable, within the limits above. Sets `unrolled` if it did any. */
struct function *unroll_loops(struct function *f, struct ids words, bool *unrolled);

/* All of the above, in the order that import needs. */
struct function *clean_up(struct function *f, struct ids private_words, bool value_numbering);

/* The blocks, each before those that it dominates. */
struct ids dominator_preorder(struct arena *arena, const struct function *f,
                              const struct dominators *tree);

/* Ends a pass: finishes the draft made from `f`, and frees `f`. Where the pass has grown the
 * function too near MAX_INSTRUCTIONS, it drops the draft and returns `f`. */
struct function *replace_function(struct function *f, struct draft *draft);

#endif
