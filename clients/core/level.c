#include "clients/core/level.h"

#include <string.h>

const char *core_level_take(core_level *level, const char *digest, uint32_t size, uint32_t offset,
                            const uint8_t *bytes, uint32_t count)
{
    // It goes back to the server inside JSON.
    size_t digits = strspn(digest, "0123456789abcdef");
    if (digits == 0 || digits > CORE_MAX_DIGEST || digest[digits] != 0)
        return "a level's digest is not hex digits";
    if (offset == 0) {
        memmove(level->digest, digest, digits + 1);
        level->size = size;
        level->bytes.count = 0;
    }
    if (strcmp(digest, level->digest) != 0 || size != level->size || offset != level->bytes.count ||
        count > size - offset)
        return "a part of the level's image is out of place";
    return core_append(&level->bytes, bytes, count) ? NULL : CORE_NO_MEMORY;
}
