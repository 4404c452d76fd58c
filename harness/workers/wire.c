#include "harness/workers/wire.h"

#include <string.h>

/* With the zero bytes that end a text and align the next field. */
static size_t padded(size_t size)
{
    return (size + 8) & ~(size_t)7;
}

void wire_put(struct buffer *message, const void *data, size_t size)
{
    buffer_append(message, &size, sizeof size);
    if (size)
        buffer_append(message, data, size);
    buffer_append(message, &(uint64_t){}, padded(size) - size);
}

void wire_put_text(struct buffer *message, const char *text)
{
    wire_put(message, text, text ? strlen(text) + 1 : 0);
}

struct bytes wire_take(struct bytes *message)
{
    size_t size = 0;
    if (message->size < sizeof size)
        return (struct bytes){};
    memcpy(&size, message->data, sizeof size);
    size_t rest = message->size - sizeof size;
    if (size >= rest || padded(size) > rest)
        return (struct bytes){};
    struct bytes field = {message->data + sizeof size, size};
    *message = (struct bytes){field.data + padded(size), rest - padded(size)};
    return field;
}

const char *wire_take_text(struct bytes *message)
{
    struct bytes field = wire_take(message);
    return field.size && !field.data[field.size - 1] ? field.data : nullptr;
}

bool wire_take_into(struct bytes *message, void *data, size_t size)
{
    struct bytes field = wire_take(message);
    if (!field.data || field.size != size)
        return false;
    memcpy(data, field.data, size);
    return true;
}
