/* The parts of the benchmark program. Each prints raw figures, which bench.py turns into tables. */
#ifndef BENCH_BENCH_H
#define BENCH_BENCH_H

#include "ir/function.h"
#include "util/error.h"

#include <stdio.h>
#include <stdlib.h>

/* Prints one figure: the tab-separated `key`, a tab and the number. */
#define put_figure(number, ...) (printf(__VA_ARGS__), printf("\t%.17g\n", (double)(number)))

/* Ends the program with the error unless `ok`. */
static inline void require(bool ok, const struct error *error)
{
    if (!ok) {
        fprintf(stderr, "bench: %s\n", error->message);
        exit(1);
    }
}

/* The shaders of a study's latest run or, where that is nullptr, generated programs. */
struct subjects {
    const char *study;
    uint64_t seed;
};

/* Calls `visit` with each function, lowered for `generic` and in its source order. */
void visit_subjects(const struct subjects *subjects,
                    void (*visit)(void *context, const struct function *f), void *context);

/* Each stage and strategy at one k, and LLVM on the same functions. */
void bench_stages(const struct subjects *subjects);

/* The cells of a sweep: what checking and counting take, and the moves that affinities save. */
void bench_cells(const struct subjects *subjects);

/* Each stage and strategy on a smaller and a larger case of several kinds. */
void bench_growth(uint64_t seed);

/* Our own time and that of the tools, for the inputs under `path`; nullptr for the built-in ones.
 */
void bench_import(const char *path);

#endif
