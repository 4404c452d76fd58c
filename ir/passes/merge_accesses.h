/* Joins loads, and stores, of neighbouring addresses in one block, as drivers do. */
#ifndef IR_PASSES_MERGE_ACCESSES_H
#define IR_PASSES_MERGE_ACCESSES_H

#include "ir/function.h"

/* Returns a new function with the same blocks and frequencies, for function_free. A merged load
 * stands where its first part stood and a merged store where its last did, so values live longer.
 * No access moves past another that may touch its memory, or past a barrier. Alignment is not
 * looked at.
 *
 * A store has at most `bytes` bytes, and half as many elements. A load fills at most as many
 * registers as `bytes` bytes would: narrow elements take a word each here, and less in a driver. */
struct function *merge_accesses(const struct function *f, uint32_t bytes);

#endif
