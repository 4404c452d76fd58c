#!/bin/sh
# Prints spillbench.h: the strategy interface and the helpers that a plugin may use, as one file.
set -eu

echo '/* The interface of spilling strategies for spillbench. Start at struct strategy. */'
echo '#ifndef SPILLBENCH_H'
echo '#define SPILLBENCH_H'
printf '#if __STDC_VERSION__ < 202311L\n#error "spillbench.h is C23: compile with GCC 16, or with -std=c23"\n#endif\n'
# wall_ns() needs POSIX clocks, also under -std=c23.
printf '#if defined __STRICT_ANSI__ && !defined _POSIX_C_SOURCE\n#define _POSIX_C_SOURCE 200809L\n#endif\n'
awk '
function expand(file,    line, quoted) {
    if (seen[file]++)
        return
    while ((getline line < file) > 0)
        if (split(line, quoted, "\"") == 3 && quoted[1] == "#include ")
            expand(quoted[2])
        else
            print line
}
BEGIN {
    for (i = 1; i < ARGC; i++)
        expand(ARGV[i])
}' strategies/table.h util/clock.h util/heap.h util/sparse_set.h
echo 'extern const struct strategy spillbench_strategy;'
echo '#endif'
