#include "util/error.h"

#include <stdio.h>
#include <stdlib.h>

void error_set(struct error *error, const char *file, unsigned line, const char *format, ...)
{
    struct error made;
    int used = 0;
    if (file && line)
        used = snprintf(made.message, sizeof made.message, "%.1000s:%u: ", file, line);
    else if (file)
        used = snprintf(made.message, sizeof made.message, "%.1000s: ", file);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(made.message + used, sizeof made.message - (size_t)used, format, arguments);
    va_end(arguments);
    *error = made;
}

void abort_for_bug(const struct error *error)
{
    fprintf(stderr, "spillbench: bug: %s\n", error->message);
    abort();
}
