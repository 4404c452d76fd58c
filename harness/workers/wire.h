/* Messages between a process and its forked children: a run of fields, each with its size. */
#ifndef HARNESS_WORKERS_WIRE_H
#define HARNESS_WORKERS_WIRE_H

#include "util/text.h"

void wire_put(struct buffer *message, const void *data, size_t size);
void wire_put_text(struct buffer *message, const char *text); /* or nullptr */

/* Each takes the next field off `message`, which must be aligned for any type, and points into it.
 * They give nullptr `data`, nullptr or false where the message has no such field. */
struct bytes wire_take(struct bytes *message);
const char *wire_take_text(struct bytes *message);
bool wire_take_into(struct bytes *message, void *data, size_t size);

#endif
