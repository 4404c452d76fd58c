/* A small module can keep spirv-opt busy for hours. These limits are checked before it runs. */
#ifndef CORPUS_GROWTH_H
#define CORPUS_GROWTH_H

#include "util/error.h"
#include "util/text.h"

/* Refuses a module whose loops nest too deep, or one of whose functions has too many instructions
 * once its calls are inlined. The module need not be valid. The message does not name the file. */
bool module_check_growth(struct arena *arena, struct bytes bytes, struct error *error);

#endif
