/* Errors are values. A function that can fail takes a `struct error *` last, and returns false
 * or nullptr after filling it. Only the command line prints one. */
#ifndef UTIL_ERROR_H
#define UTIL_ERROR_H

#include "util/arena.h"

struct error {
    char message[2048]; /* "file:line: cause", as far as these are known */
};

/* `file` may be nullptr and `line` 0. The arguments may include the error's present message. */
PRINTF_LIKE(4)
void error_set(struct error *error, const char *file, unsigned line, const char *format, ...);

/* For a check on our own work that no input can fail. */
[[noreturn]] void abort_for_bug(const struct error *error);

/* For `return fail(error, ...)`: these fill the error and are false. */
#define fail_at(error, file, line, ...) (error_set(error, file, line, __VA_ARGS__), false)
#define fail(error, ...) fail_at(error, nullptr, 0, __VA_ARGS__)

#endif
