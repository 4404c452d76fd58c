/* The timings that no command gives. bench.py runs this. */
#include "bench/bench.h"

#include <string.h>

static const char usage[] = "usage: bench stages|cells study FILE.db\n"
                            "       bench stages|cells seed N\n"
                            "       bench growth seed N\n"
                            "       bench import [PATH]\n";

int main(int argc, char **argv)
{
    keep_freed_memory();
    const char *part = argc > 1 ? argv[1] : "";
    bool studied = argc == 4 && strcmp(argv[2], "study") == 0;
    bool seeded = argc == 4 && strcmp(argv[2], "seed") == 0;
    struct subjects subjects = {studied ? argv[3] : nullptr,
                                seeded ? strtoull(argv[3], nullptr, 10) : 0};
    if (strcmp(part, "stages") == 0 && (studied || seeded)) {
        bench_stages(&subjects);
    } else if (strcmp(part, "cells") == 0 && (studied || seeded)) {
        bench_cells(&subjects);
    } else if (strcmp(part, "growth") == 0 && seeded) {
        bench_growth(subjects.seed);
    } else if (strcmp(part, "import") == 0 && argc <= 3) {
        bench_import(argv[2]);
    } else {
        fputs(usage, stderr);
        return 2;
    }
    return 0;
}
