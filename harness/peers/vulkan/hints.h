#ifndef HARNESS_PEERS_VULKAN_HINTS_H
#define HARNESS_PEERS_VULKAN_HINTS_H

#include "util/error.h"
#include "util/text.h"

/* Replaces the module by one without SPV_KHR_expect_assume, on which RADV 22.3 crashes. Those hints
 * do not change what a shader computes, and the importer drops them too. */
bool drop_hints(struct arena *arena, struct bytes *module, struct error *error);

#endif
