/* Solving a program with COIN-OR's Clp and Cbc. Neither keeps to a time limit, and both may print
 * or abort: call them in a child process. */
#ifndef STRATEGIES_OPTIMUM_COIN_H
#define STRATEGIES_OPTIMUM_COIN_H

#include "strategies/optimum/program.h"

struct solver_limits {
    double unit;    /* a cost that the solver sees as 1, so that its tolerances fit */
    int steps;      /* the most pivots of the relaxation, or nodes of the search */
    double seconds; /* of CPU time, after which the search should wind up; 0 for no limit */
    double cutoff;  /* the search only looks for solutions that cost less */
    double step;    /* by how much each of its solutions must improve on the last */
    bool plain;     /* the search neither preprocesses nor runs heuristics */
};

struct solution {
    bool finished, out_of_time;
    double bound;         /* no solution below the cutoff costs less; -INFINITY if unknown */
    double *value;        /* of each column, or nullptr */
    double *reduced_cost; /* of each column, from the relaxation only */
};

struct solution solve_relaxation(struct arena *arena, const struct program *program,
                                 const struct solver_limits *limits);

struct solution solve_integer(struct arena *arena, const struct program *program,
                              const struct solver_limits *limits);

#endif
