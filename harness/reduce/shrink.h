/* The ways to make a function smaller. Each numbers the places where it could apply. */
#ifndef HARNESS_REDUCE_SHRINK_H
#define HARNESS_REDUCE_SHRINK_H

#include "ir/function.h"

constexpr int SHRINK_WAYS = 10;

uint32_t shrink_places(const struct function *f, uint32_t way);

/* Applies the way at the places from `first` up to `end`. Gives a function for function_free, or
 * nullptr where the outcome is not a valid one. */
struct function *shrink(const struct function *f, uint32_t way, uint32_t first, uint32_t end);

#endif
