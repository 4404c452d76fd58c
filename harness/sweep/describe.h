/* An imported function as the database holds it. */
#ifndef HARNESS_SWEEP_DESCRIBE_H
#define HARNESS_SWEEP_DESCRIBE_H

#include "ir/function.h"
#include "results/store.h"

/* Its text, facts and identity, in `arena`. The identity leaves out the function's name and where
 * its source lies, and to find it this takes them off `f`. */
struct stored_function describe_function(struct arena *arena, struct function *f,
                                         struct bytes sidecar);

#endif
