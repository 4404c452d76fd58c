/* Hashes that stand for content in keys. */
#ifndef UTIL_DIGEST_H
#define UTIL_DIGEST_H

#include "util/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <xxhash.h>

struct digest {
    char text[33];
};

static inline struct digest digest_of(struct bytes content)
{
    XXH128_hash_t hash = XXH3_128bits(content.data, content.size);
    struct digest hex;
    snprintf(hex.text, sizeof hex.text, "%016" PRIx64 "%016" PRIx64, hash.high64, hash.low64);
    return hex;
}

static inline const char *digest(struct arena *arena, struct bytes content)
{
    return arena_string(arena, digest_of(content).text);
}

#endif
