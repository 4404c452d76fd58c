/* Hashes that stand for content in keys. */
#ifndef HARNESS_CELL_DIGEST_H
#define HARNESS_CELL_DIGEST_H

#include "util/text.h"

#include <inttypes.h>
#include <xxhash.h>

static inline const char *digest(struct arena *arena, struct bytes content)
{
    XXH128_hash_t hash = XXH3_128bits(content.data, content.size);
    return arena_printf(arena, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
}

#endif
