/* LLVM as one more strategy of a sweep. Its cells have counts and times, but no plan. */
#ifndef HARNESS_PEERS_LLVM_CELL_H
#define HARNESS_PEERS_LLVM_CELL_H

#include "harness/cell/pipeline.h"

/* Fails, naming the flag to change, unless LLVM would face the problem that our strategies do. */
bool llvm_check_fairness(const struct configuration *configuration, struct error *error);

/* In place of record_cell. */
struct stored_cell llvm_record_cell(struct arena *arena, struct pipeline *pipeline,
                                    const struct trial *trial);

#endif
