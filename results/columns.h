/* What is recorded about cells, configurations and functions, each listed once. The schema, the
 * views, CSV, the filters and the help follow from these lists. */
#ifndef RESULTS_COLUMNS_H
#define RESULTS_COLUMNS_H

#include "util/text.h"

/* X(constant, column, SQL type, unit, meaning) */
#define METRICS(X)                                                                                \
    X(SPILLS, spills, INT, "instructions", "stores in the plan")                                  \
    X(FILLS, fills, INT, "instructions", "loads in the plan")                                     \
    X(REMATS, remats, INT, "instructions", "definitions that the plan repeats")                   \
    X(SLOT_COPIES, slot_copies, INT, "copies", "copies between slots for memory phis")            \
    X(WEIGHTED_SPILLS, weighted_spills, REAL, "words per invocation",                             \
      "frequency x width of stores")                                                              \
    X(WEIGHTED_FILLS, weighted_fills, REAL, "words per invocation", "frequency x width of loads") \
    X(TRAFFIC, traffic, REAL, "words per invocation", "weighted_spills + weighted_fills")         \
    X(COST, cost, REAL, "priced words per invocation",                                            \
      "traffic and remats at the target's prices")                                                \
    X(SCHEDULE_COST, schedule_cost, REAL, "priced words per invocation",                          \
      "work that the order added")                                                                \
    X(LOWER_BOUND, lower_bound, REAL, "priced words per invocation", "no plan has a lower cost")  \
    X(EXECUTED_SPILLS, executed_spills, REAL, "words per invocation",                             \
      "stores, by measured counts")                                                               \
    X(EXECUTED_FILLS, executed_fills, REAL, "words per invocation", "loads, by measured counts")  \
    X(REACHED, reached, REAL, "share of instructions",                                            \
      "what the measured runs reached, from 0 to 1")                                              \
    X(INPUTS_SUPPLIED, inputs_supplied, INT, "shaders",                                           \
      "1 if those runs had inputs given, 0 if not")                                               \
    X(WROTE_OUTPUT, wrote_output, INT, "shaders",                                                 \
      "1 if one of those runs wrote anything, 0 if not")                                          \
    X(PRESSURE_BEFORE, pressure_before, INT, "registers", "peak pressure before spilling")        \
    X(PRESSURE_AFTER, pressure_after, INT, "registers", "peak pressure after spilling")           \
    X(STACK_BYTES, stack_bytes, INT, "bytes", "stack space for slots")                            \
    X(MOVES, moves, INT, "instructions", "moves and swaps after assignment")                      \
    X(REGS_USED, regs_used, INT, "registers", "registers that the assignment uses")               \
    X(WAVES, waves, INT, "waves", "waves that run together")                                      \
    X(CYCLES, cycles, REAL, "estimated cycles", "the cycle model's estimate")                     \
    X(VECTOR_REGS, vector_regs, INT, "registers",                                                 \
      "the vector k: regs less those that hold spilled scalars")                                  \
    X(SCALAR_REGS, scalar_regs, INT, "registers", "the scalar k")                                 \
    X(SCALAR_SPILLS, scalar_spills, INT, "instructions",                                          \
      "scalars written to lanes of vector registers")                                             \
    X(SCALAR_FILLS, scalar_fills, INT, "instructions", "scalars read from those lanes")           \
    X(SCALAR_REMATS, scalar_remats, INT, "instructions",                                          \
      "scalar definitions that the plan repeats")                                                 \
    X(SCALAR_SLOT_COPIES, scalar_slot_copies, INT, "copies",                                      \
      "copies between lanes for memory phis")                                                     \
    X(SCALAR_TRAFFIC, scalar_traffic, REAL, "words per wave",                                     \
      "frequency x width of scalar spills and fills")                                             \
    X(SCALAR_COST, scalar_cost, REAL, "priced words per wave",                                    \
      "scalar traffic and remats at the target's prices")                                         \
    X(SCALAR_LOWER_BOUND, scalar_lower_bound, REAL, "priced words per wave",                      \
      "no scalar plan has a lower cost")                                                          \
    X(SCALAR_PRESSURE_BEFORE, scalar_pressure_before, INT, "registers",                           \
      "peak scalar pressure before spilling")                                                     \
    X(SCALAR_PRESSURE_AFTER, scalar_pressure_after, INT, "registers",                             \
      "peak scalar pressure after spilling")                                                      \
    X(SCALAR_STACK_WORDS, scalar_stack_words, INT, "lanes", "lanes that hold spilled scalars")    \
    X(SCALAR_MOVES, scalar_moves, INT, "instructions", "scalar moves and swaps after assignment") \
    X(SCALAR_REGS_USED, scalar_regs_used, INT, "registers",                                       \
      "scalar registers that the assignment uses")                                                \
    X(SCHEDULE_NS, schedule_ns, INT, "ns", "CPU time of one run of the schedule")                 \
    X(ANALYSIS_NS, analysis_ns, INT, "ns",                                                        \
      "CPU time of the shared analyses that the strategy needs")                                  \
    X(STRATEGY_NS, strategy_ns, INT, "ns", "CPU time of the strategy")                            \
    X(ASSIGN_NS, assign_ns, INT, "ns", "CPU time of rewrite and assignment")

/* What tells one configuration from another. X(constant, column, option, meaning) */
#define AXES(X)                                                                              \
    X(STRATEGY, strategy, "strategy", "strategy, options sorted and defaults left out")      \
    X(REGS, budget, "regs", "register budget: k, or a share of the pressure such as 50%")    \
    X(SCALAR_REGS, scalar_budget, "scalar-regs", "scalar register budget: a number, or all") \
    X(TARGET, target, "target", "target")                                                    \
    X(SCHEDULE, schedule, "schedule", "schedule")                                            \
    X(REMAT, remat, "remat", "remat level")                                                  \
    X(FREQ, freq, "freq", "frequency source")                                                \
    X(VALUE_NUMBERING, value_numbering, "value-numbering", "value numbering: on or off")     \
    X(WIDE, wide, "wide", "form of wide values: whole, or split into words")

/* The scalar budget that leaves nothing out. */
#define ALL_REGS "all"

/* Of an imported function. X(constant, column) */
#define FACTS(X)                  \
    X(INSTRUCTIONS, instructions) \
    X(BLOCKS, blocks)             \
    X(LOOPS, loops)               \
    X(PRESSURE, pressure)         \
    X(OPAQUE, opaque)             \
    X(PRIVATE_BYTES, private_bytes)

#define X(constant, ...) METRIC_##constant,
enum metric { METRICS(X) METRIC_COUNT };
#undef X
#define X(constant, ...) AXIS_##constant,
enum axis { AXES(X) AXIS_COUNT };
#undef X
#define X(constant, ...) FACT_##constant,
enum fact { FACTS(X) FACT_COUNT };
#undef X

enum cell_status { CELL_OK, CELL_INFEASIBLE, CELL_INVALID, CELL_TIMEOUT, CELL_CRASH };
constexpr int CELL_STATUS_COUNT = CELL_CRASH + 1;

struct metric_column {
    const char *name, *type, *unit, *meaning;
};

struct axis_column {
    const char *name, *option;
};

extern const struct metric_column metric_columns[METRIC_COUNT];
extern const struct axis_column axis_columns[AXIS_COUNT];
extern const char *const fact_names[FACT_COUNT];
extern const char *const cell_status_names[CELL_STATUS_COUNT];

/* Times are the only metrics that differ between two runs of one cell. */
bool metric_is_time(enum metric metric);

/* Makes all METRIC_COUNT of them NAN, which stands for not measured and is stored as NULL. */
void metrics_clear(double *metrics);

#endif
