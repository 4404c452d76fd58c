#include "strategies/optimum/coin.h"

#include "util/clock.h"

#include <coin/Cbc_C_Interface.h>
#include <coin/Clp_C_Interface.h>
#include <float.h>
#include <math.h>
#include <string.h>

/* A program in the compressed columns that both solvers load. */
struct matrix {
    int columns, rows;
    CoinBigIndex *start;
    int *row;
    double *factor, *most, *cost, *row_least, *row_most;
};

static struct matrix to_matrix(struct arena *arena, const struct program *p, double unit)
{
    struct id_lists entries = program_entries(arena, p, true);
    struct matrix m = {
        .columns = (int)p->columns.count,
        .rows = (int)p->constraints.count,
        .start = (CoinBigIndex *)entries.start,
        .row = arena_raw(arena, int, p->entries.count),
        .factor = arena_raw(arena, double, p->entries.count),
        .most = arena_raw(arena, double, p->columns.count),
        .cost = arena_raw(arena, double, p->columns.count),
        .row_least = arena_raw(arena, double, p->constraints.count),
        .row_most = arena_raw(arena, double, p->constraints.count),
    };
    for (uint32_t i = 0; i < p->entries.count; i++) {
        m.row[i] = (int)p->entries.items[entries.items[i]].constraint;
        m.factor[i] = p->entries.items[entries.items[i]].factor;
    }
    for (int i = 0; i < m.columns; i++) {
        m.most[i] = p->columns.items[i].most;
        m.cost[i] = p->columns.items[i].cost / unit;
    }
    for (int i = 0; i < m.rows; i++) {
        m.row_most[i] = p->constraints.items[i].right;
        m.row_least[i] = p->constraints.items[i].equality ? m.row_most[i] : -DBL_MAX;
    }
    return m;
}

struct solution solve_relaxation(struct arena *arena, const struct program *p,
                                 const struct solver_limits *limits)
{
    struct matrix m = to_matrix(arena, p, limits->unit);
    size_t bytes = sizeof(double) * p->columns.count;
    Clp_Simplex *clp = Clp_newModel();
    Clp_setLogLevel(clp, (int)0);
    Clp_loadProblem(clp, m.columns, m.rows, m.start, m.row, m.factor, nullptr, m.most, m.cost,
                    m.row_least, m.row_most);
    Clp_setMaximumIterations(clp, limits->steps);
    Clp_setPerturbation(clp, (int)50);
    Clp_initialDualSolve(clp);
    struct solution solution = {.finished = Clp_isProvenOptimal(clp), .bound = -INFINITY};
    if (solution.finished) {
        solution.bound = p->constant + Clp_getObjValue(clp) * limits->unit;
        solution.value = arena_copy(arena, Clp_getColSolution(clp), bytes);
        solution.reduced_cost = arena_copy(arena, Clp_getReducedCost(clp), bytes);
        for (int i = 0; i < m.columns; i++)
            solution.reduced_cost[i] *= limits->unit;
    }
    Clp_deleteModel(clp);
    return solution;
}

static void set_number(struct arena *arena, Cbc_Model *cbc, const char *name, double number)
{
    Cbc_setParameter(cbc, name, arena_printf(arena, "%.17g", number));
}

struct solution solve_integer(struct arena *arena, const struct program *p,
                              const struct solver_limits *limits)
{
    struct matrix m = to_matrix(arena, p, limits->unit);
    Cbc_Model *cbc = Cbc_newModel();
    Cbc_loadProblem(cbc, m.columns, m.rows, m.start, m.row, m.factor, nullptr, m.most, m.cost,
                    m.row_least, m.row_most);
    for (int i = 0; i < m.columns; i++)
        if (p->columns.items[i].integer)
            Cbc_setInteger(cbc, i);
    set_number(arena, cbc, "log", 0);
    set_number(arena, cbc, "maxNodes", limits->steps);
    set_number(arena, cbc, "cutoff", (limits->cutoff - p->constant) / limits->unit);
    set_number(arena, cbc, "increment", limits->step / limits->unit);
    if (limits->seconds > 0)
        set_number(arena, cbc, "seconds", limits->seconds);
    if (limits->plain) {
        Cbc_setParameter(cbc, "preprocess", "off");
        Cbc_setParameter(cbc, "heuristics", "off");
    }
    uint64_t start = cpu_ns();
    Cbc_solve(cbc);
    /* Cut short in its preprocessing, Cbc may report that there is no solution. */
    bool late = limits->seconds > 0 && (double)(cpu_ns() - start) >= limits->seconds * 1e9;
    struct solution solution = {.out_of_time = late || Cbc_isSecondsLimitReached(cbc),
                                .bound = -INFINITY};
    if (Cbc_bestSolution(cbc))
        solution.value =
            arena_copy(arena, Cbc_bestSolution(cbc), sizeof(double) * p->columns.count);
    solution.finished =
        !solution.out_of_time && (Cbc_isProvenOptimal(cbc) || Cbc_isProvenInfeasible(cbc));
    if (solution.finished)
        solution.bound =
            solution.value ? p->constant + Cbc_getObjValue(cbc) * limits->unit : INFINITY;
    else if (Cbc_status(cbc) == 1 && Cbc_getNodeCount(cbc) > 0)
        solution.bound = p->constant + Cbc_getBestPossibleObjValue(cbc) * limits->unit;
    Cbc_deleteModel(cbc);
    return solution;
}
