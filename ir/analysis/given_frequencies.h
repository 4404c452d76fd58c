/* Frequencies for a function that gives only some. */
#ifndef IR_ANALYSIS_GIVEN_FREQUENCIES_H
#define IR_ANALYSIS_GIVEN_FREQUENCIES_H

#include "ir/function.h"

/* Sets the others: by conservation of flow where that decides them, and elsewhere in the
 * proportions of `estimates`. */
void complete_frequencies(struct arena *scratch, struct function *f, const double *estimates);

#endif
