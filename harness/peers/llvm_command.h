/* The llc command line, which llvm_write prints and llvm_allocate runs. */
#ifndef HARNESS_PEERS_LLVM_COMMAND_H
#define HARNESS_PEERS_LLVM_COMMAND_H

#include "util/array.h"

#define LLC "llc-14"

/* Without input or output. */
string_array llc_command(struct arena *arena, uint32_t regs);

#endif
