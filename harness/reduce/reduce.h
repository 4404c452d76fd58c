/* Shrinks a function as far as it still shows a strategy failing, or losing to another. */
#ifndef HARNESS_REDUCE_REDUCE_H
#define HARNESS_REDUCE_REDUCE_H

#include "harness/cell/configuration.h"

struct reduction {
    struct trial trial;          /* with a number for k */
    const struct spiller *rival; /* that the trial's strategy must cost more than, or nullptr */
    bool lower_regs;             /* k may fall too */
};

/* `f` is what the strategy was given. Appends the smaller function as .sir and changes the trial to
 * the one that shows the same on it. Fails where `f` shows nothing. */
bool reduce_function(struct reduction *reduction, const struct function *f, struct buffer *out,
                     struct error *error);

#endif
