// The level's image, put together from its parts.
#pragma once

#include "clients/core/list.h"

#define CORE_MAX_DIGEST 128

typedef struct core_level {
    char digest[CORE_MAX_DIGEST + 1];
    core_list bytes;
    uint32_t size;
} core_level;

// What is wrong with the part, or NULL.
const char *core_level_take(core_level *level, const char *digest, uint32_t size, uint32_t offset,
                            const uint8_t *bytes, uint32_t count);

// "" until it is whole.
static inline const char *core_level_digest(const core_level *level)
{
    return level->size > 0 && level->bytes.count == level->size ? level->digest : "";
}
