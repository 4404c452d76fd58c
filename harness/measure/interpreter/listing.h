/* What a finished run did, for people to read, and its buffers for other programs. */
#ifndef HARNESS_MEASURE_INTERPRETER_LISTING_H
#define HARNESS_MEASURE_INTERPRETER_LISTING_H

#include "harness/measure/interpreter/run.h"

/* A line for each event, in the order in which they happened. */
void list_events(struct buffer *out, const struct lane *lane);

/* Lines that start with '#': of the run, and of what the code in one register file moved. */
void list_summary(struct buffer *out, const struct lane *lane, const double *block_counts);
void list_traffic(struct buffer *out, const struct machine *machine, const double *block_counts,
                  const char *registers);

/* The buffer's bytes, in the lane's arena: up to its given size, or to the last that was written
 * if that is more. Fails where the code has no such buffer, or it would be too large. */
bool buffer_content(const struct lane *lane, uint64_t memory, struct bytes *content,
                    struct error *error);

#endif
