/* The check on a schedule. It shares nothing with the schedulers but the opcodes' effects. */
#ifndef HARNESS_SEARCH_ORDER_CHECK_H
#define HARNESS_SEARCH_ORDER_CHECK_H

#include "ir/function.h"
#include "util/error.h"

/* `sources` gives the instruction of `original` that each of `scheduled` claims to be. Accepts if
 * each does the same to the same operands, and each phi and each instruction with an effect
 * (memory, barriers, derivatives, subgroups) is in its own block and has passed no other with
 * which it could interact. Each must be there once, but for reads of shared and private memory. A
 * load of one element may stand for that part of a wider one. */
bool check_schedule(const struct function *original, const struct function *scheduled,
                    const uint32_t *sources, struct error *error);

#endif
